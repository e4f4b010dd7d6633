"""Amending a proposal so that it takes the place of a standing decision."""

from dataclasses import replace

from minutebook.bot.actions.proposals import replace_text, require_amendable
from minutebook.bot.actions.queues import log
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.reads.changes import access_item, check_changes
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.topics import only_new_decision
from minutebook.bot.wording.cards import cannot_replace
from minutebook.bot.wording.proposals import same_text
from minutebook.storage.records.pack import ItemChange
from minutebook.storage.records.review import Proposal
from minutebook.storage.tx import Tx


def replace_decision(tx: Tx, actor: Person, proposal: Proposal, number: int, origin: Origin, options: Options) -> None:
    """It adds no words, so it needs no preview, and the proposal stays tied to the message that made it."""
    require_amendable(tx, actor, proposal)
    project = tx.projects.get(proposal.project_id)
    old = access_item(tx.revisions.pack(project), f"D{number}")
    if (new := only_new_decision(proposal.changes)) is None:
        raise Refused(cannot_replace(proposal, old))
    if number in new.record.replaces:
        raise Refused(same_text(proposal))
    linked = replace(new, record=replace(new.record, replaces=(*new.record.replaces, number)))
    removal = ItemChange(old, None)
    kept = [ItemChange(None, linked) if each.after == new else each for each in proposal.changes if each != removal]
    changes = (*kept, removal)
    check_changes(tx, project, changes, options)
    proposal = replace_text(tx, tx.proposals.update(proposal, bare=False), changes, origin=origin)
    log(tx, actor, "ProposalAmended", project.id, proposal=proposal.number, version=proposal.version, replaces=number)


def replaced_since(tx: Tx, proposal: Proposal) -> set[int]:
    """The decisions that it was made to replace in this way, which its message need not name."""
    amendments = (each.details for each in tx.events.where(name="ProposalAmended", project_id=proposal.project_id))
    return {int(each.get("replaces") or 0) for each in amendments if each["proposal"] == proposal.number} - {0}
