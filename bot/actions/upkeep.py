"""Noting what a digest has told, and the answer to a review. Neither changes the pack."""

from datetime import date, timedelta

from minutebook.bot.actions.queues import log
from minutebook.bot.reads.projects import own_roster
from minutebook.bot.reads.upkeep import notebook, noted, proposer_of
from minutebook.bot.reply import Refused
from minutebook.bot.rules import upkeep as rules
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording import upkeep as wording
from minutebook.storage.records.pack import Item
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx


def note_told(tx: Tx, project: Project, channel: Channel, upkeep: rules.Upkeep) -> None:
    names = [
        *(rules.end_told(each, channel.id) for each in upkeep.ended),
        *(rules.leaving_told(each, channel.id) for each in upkeep.left_behind),
        *(rules.review_told(each.decision, channel.id) for each in upkeep.reviews),
        *(rules.proposer_asked(each.decision) for each in upkeep.reviews if each.notified),
    ]
    for name in names:
        tx.marks.set(notebook(project), name, "yes")


def keep(tx: Tx, actor: Person, project: Project, decision: Item, today: date) -> None:
    due, answered = decision.record.review, rules.review_answered(decision)
    # The digest that asked may be in a zone where it is already tomorrow.
    if due is None or due > today + timedelta(days=1) or answered in noted(tx, project):
        raise Refused(wording.no_review(decision))
    if decision.has_ended(today):
        raise Refused(wording.cannot_keep_ended(decision))
    proposer = tx.accounts.by_handle(proposer_of(tx, project, decision).handle)
    rights = own_roster(tx, project, tx.revisions.pack(project).policy, actor.id)
    if not ((proposer and proposer.person_id == actor.id) or rights.approves(actor.id) or rights.owns(actor.id)):
        raise Refused(wording.may_not_keep(decision))
    tx.marks.set(notebook(project), answered, "yes")
    log(tx, actor, "DecisionKept", project.id, decision=decision.number)
