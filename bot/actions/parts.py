"""An objection to some of a proposal's changes sets them apart, as a proposal of their own.

No approval is kept: one that was given to the whole may have rested on the part that has gone.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from minutebook.bot.actions.cards import refresh_cards
from minutebook.bot.actions.cues import ask_why, stop_asking_why
from minutebook.bot.actions.errands import erase_errands_showing
from minutebook.bot.actions.forgetting import erase_proposal
from minutebook.bot.actions.posting import say, whisper
from minutebook.bot.actions.proposals import add_proposal, begin_review, replace_text
from minutebook.bot.actions.queues import log
from minutebook.bot.actions.submitting import send_changes
from minutebook.bot.actions.votes import require_a_vote
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.proposals import roster_for, tally
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.parts import changes_in, parts_of, shared_out
from minutebook.bot.rules.review import may_vote, standing
from minutebook.bot.wording import parts as wording
from minutebook.bot.wording.drafts import reason_held
from minutebook.bot.wording.projects import naming
from minutebook.storage.records.pack import Change
from minutebook.storage.records.remarks import Remark, RemarkKind
from minutebook.storage.records.review import Proposal, State, Vote
from minutebook.storage.tx import Tx


def set_apart(tx: Tx, actor: Person, whole: Proposal, numbers: Collection[int], origin: Origin, reason: str) -> None:
    """The caller has checked that they saw this text, and that the numbers are some of its parts and not all."""
    require_a_vote(tx, actor, whole, approve=False)
    project, parts = tx.projects.get(whole.project_id), parts_of(whole)
    objected, rest = changes_in(parts, numbers), changes_in(parts, parts.keys() - set(numbers))
    _require_no_objection_lost(tx, actor, whole, objected, rest)
    apart = replace(whole, id=0, changes=objected, version=1, passed_at=None, sent_back_by=None, set_apart=())
    apart = replace(apart, apart_from=whole.number, created_at=tx.now, amended_at=max(tx.now, origin.at))
    apart = add_proposal(tx, actor, apart)

    # Objections are in place before any card goes up, or anyone is asked.
    for objection in _others_objections(tx, actor, whole):
        _carry(tx, objection, whole.id, whole.version + 1)
        _carry(tx, objection, apart.id, apart.version)
    where = (apart.id, apart.version, actor.account.id, origin.channel.id)
    tx.votes.add(Vote(*where, "", False, origin.at, origin.at, reason=reason, message=origin.message))
    log(tx, actor, "ChangesSetApart", project.id, proposal=whole.number, version=whole.version, into=apart.number)
    log(tx, actor, "ProposalRejected", project.id, proposal=apart.number, version=apart.version)

    say(tx, origin, naming(project, origin.channel, wording.set_apart(whole, numbers, apart, actor.name, reason)))
    erase_errands_showing(tx, whole.changes)
    stop_asking_why(tx, actor, whole)
    gone = (*whole.set_apart, *((number, apart.number) for number in sorted(numbers)))
    replace_text(tx, whole, rest, origin=origin, set_apart=gone)
    begin_review(tx, apart)
    # As after any objection, so that the proposer hears of it.
    refresh_cards(tx, apart)
    if not reason:
        ask_why(tx, actor, apart, origin)
    elif readers := wider_readers(tx, project, origin.channel):
        whisper(tx, origin, actor.account, reason_held(apart, reason, readers))


def _require_no_objection_lost(
    tx: Tx, actor: Person, whole: Proposal, objected: tuple[Change, ...], rest: tuple[Change, ...]
) -> None:
    """An owner who is no approver has a vote only where the rules would change."""
    voters = roster_for(tx, tx.projects.get(whole.project_id), [whole], actor.id)
    others = [voter for voter, _ in tally(tx, whole, voters).objections if voter.person_id != actor.id]
    for voter, changes in [(voters.voters[actor.id], objected), *((v, c) for v in others for c in (objected, rest))]:
        if not may_vote(replace(whole, changes=changes), voter):
            raise Refused(wording.would_lose_objection(whole, voter.who.name))


def _others_objections(tx: Tx, actor: Person, proposal: Proposal) -> list[Vote]:
    """Also of those who have no vote just now, since theirs counts again if they come back."""
    by_person = defaultdict(list)
    for vote in tx.votes.on(proposal):
        by_person[tx.accounts.get(vote.account_id).person_id].append(vote)
    latest = (standing(votes) for person_id, votes in by_person.items() if person_id != actor.id)
    return [vote for vote in latest if vote and not vote.approve]


def _carry(tx: Tx, objection: Vote, proposal_id: int, version: int) -> None:
    """A ❌ stays behind on a retired card, so it goes on as a typed vote that no message holds."""
    here = {"proposal_id": objection.proposal_id, "version": objection.version, "kind": RemarkKind.REASON}
    reasons = tx.remarks.where(**here, text=objection.reason)
    if objection.reaction and objection.message:
        # Its reason came from a message, and must still go when that does.
        said = (objection.account_id, objection.channel_id, objection.message, objection.reason)
        reasons.append(Remark(RemarkKind.REASON, proposal_id, version, *said))
    for reason in reasons:
        tx.remarks.add(replace(reason, id=0, proposal_id=proposal_id, version=version))
    message = None if objection.reaction else objection.message
    tx.votes.add(replace(objection, id=0, proposal_id=proposal_id, version=version, reaction="", message=message))


def follow_edit(
    tx: Tx, actor: Person, family: Sequence[Proposal], changes: Sequence[Change], origin: Origin, options: Options
) -> None:
    """For a message whose proposal has been divided. Mending one line must not bring back what was set apart."""
    waiting = [each for each in family if each.state is State.WAITING]
    for proposal, own in zip(waiting, shared_out(changes, family, waiting), strict=True):
        if not own:
            erase_proposal(tx, proposal)
        elif len(own) != len(proposal.changes) or any(change not in proposal.changes for change in own):
            send_changes(tx, actor, tx.projects.get(proposal.project_id), own, origin, options, amends=proposal)
    for proposal in family:
        if proposal.state not in (State.WAITING, State.PUBLISHED) and any(c not in changes for c in proposal.changes):
            erase_proposal(tx, proposal)
