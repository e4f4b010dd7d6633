"""Voting. Only a person can, and nothing that a model drives may import this."""

from dataclasses import replace

from minutebook.bot.actions.cards import post_card, refresh_cards, under_card
from minutebook.bot.actions.cues import ask_why, stop_asking_why
from minutebook.bot.actions.posting import say, whisper
from minutebook.bot.actions.publishing import settle
from minutebook.bot.actions.queues import log
from minutebook.bot.events import APPROVE, Reacted
from minutebook.bot.origin import Origin
from minutebook.bot.reads import ballots
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.projects import reads_project
from minutebook.bot.reads.proposals import proposer_person_id, require_waiting, roster_for, tally, thread_under
from minutebook.bot.reads.remarks import own_votes
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.lockout import mends
from minutebook.bot.rules.review import Tally, in_turn, may_approve_own, may_vote, merged, standing
from minutebook.bot.rules.rights import Roster
from minutebook.bot.wording import drafts
from minutebook.bot.wording import votes as wording
from minutebook.bot.wording.projects import naming
from minutebook.bot.wording.proposals import closed, text_has_changed
from minutebook.storage.records.review import Card, Proposal, State, Vote
from minutebook.storage.tx import Tx


class Unseen(Refused):
    """No card showed the voter this text when they voted."""

    def __init__(self, reply: Reply, proposal: Proposal, *, needs_a_card: bool) -> None:
        super().__init__(reply)
        self.proposal, self.needs_a_card = proposal, needs_a_card


class NoVote(Refused):
    """They are not among this proposal's voters."""


def require_seen(tx: Tx, actor: Person, proposal: Proposal, origin: Origin) -> None:
    """For a vote that names a proposal by its number, or not at all, and so not by its text."""
    require_waiting(proposal)
    cards = ballots.cards_in_sight(tx, actor, proposal, origin)
    if any(ballots.was_up(tx, card, channel, origin) for card, channel in cards):
        return
    needs_a_card = not any(ballots.is_up_or_coming(tx, card) for card, _ in cards)
    lost = origin.thread is not None and ballots.may_hold_a_lost_card(tx, origin.channel, origin.thread)
    raise Unseen(wording.unseen(proposal, lost=lost), proposal, needs_a_card=needs_a_card)


def show_what_was_unseen(tx: Tx, refusal: Unseen, origin: Origin) -> None:
    """Someone who has no card to read gets one where they voted."""
    if refusal.needs_a_card:
        post_card(tx, refusal.proposal, origin.channel, origin.reply_thread)


def vote(tx: Tx, actor: Person, proposal: Proposal, origin: Origin, choice: bool | None, reason: str = "") -> Tally:
    """A typed or clicked vote. None takes back whatever they had. The caller has checked that they saw this text."""
    require_waiting(proposal)
    if origin.cards_up is None and proposal.version > 1 and origin.at < proposal.amended_at:
        raise Refused(text_has_changed(proposal))
    cast = _vote(actor, proposal, origin, "", bool(choice))
    return _count(tx, actor, proposal, origin, replace(cast, removed=choice is None, reason=reason))


def react(tx: Tx, actor: Person, card: Card, origin: Origin, event: Reacted) -> None:
    proposal = tx.proposals.get(card.proposal_id)
    refusal = None
    if not reads_project(tx, origin.channel, proposal.project_id):
        refusal = wording.left_the_project(proposal)
    elif proposal.state is not State.WAITING:
        # After a gap, an approval may be found on the card first, and then heard of as well.
        counted = _same(tx, _vote(actor, proposal, origin, reaction_name(card, APPROVE), True))
        if event.emoji == APPROVE and proposal.state is State.PUBLISHED and counted and not counted.removed:
            return
        refusal = closed(proposal)
    elif card.version != proposal.version:
        refusal = text_has_changed(proposal)
    elif event.reread and event.emoji == APPROVE and not event.removed and ballots.was_restored(tx, proposal):
        # It may be older than an objection that the restore lost.
        refusal = wording.tick_may_be_old(proposal)
    if refusal:
        if event.removed:
            return
        raise Refused(refusal)
    origin = replace(origin, thread=thread_under(tx, card, origin.channel))
    cast = _vote(actor, proposal, origin, reaction_name(card, event.emoji), event.emoji == APPROVE)
    if event.reread and (old := _same(tx, cast)):
        if old.removed == event.removed:
            return
        # What is on the card now outranks whatever was heard before, though its time is only a guess.
        cast = replace(cast, changed_at=max(cast.changed_at, old.changed_at))
    cast = replace(cast, removed=event.removed)
    after = _count(tx, actor, proposal, origin, cast, guessed=event.reread)
    if cast.approve and not (event.removed or event.reread or after.approves(actor.id)):
        whisper(tx, origin, actor.account, wording.later_vote_stands(proposal))


def refuse_reaction(tx: Tx, actor: Person, card: Card, origin: Origin, event: Reacted, reply: Reply) -> None:
    """Catching up sees a refused reaction again each time, and must not nag."""
    if note_told(tx, actor, card, origin, event) or not event.reread:
        whisper(tx, origin, actor.account, reply)


def note_told(tx: Tx, actor: Person, card: Card, origin: Origin, event: Reacted) -> bool:
    """That this reaction has had its answer. False if it had one before."""
    installation, told = origin.channel.installation, f"told:{card.key}:{actor.account.id}:{event.emoji}"
    new = not tx.marks.value(installation, told)
    tx.marks.set(installation, told, "yes")
    return new


def follow_message(tx: Tx, actor: Person, cast: Vote, origin: Origin, objection: str | None) -> None:
    """A vote goes with an edit or a deletion of its message. `objection` is the reason, if the new text objects."""
    proposal = tx.proposals.get(cast.proposal_id)
    origin = replace(origin, thread=None, message=None) if origin.channel.direct else origin
    if proposal.state is not State.WAITING or cast.version != proposal.version:
        if objection is not None and cast.approve:
            waiting = proposal.state is State.WAITING
            whisper(tx, origin, actor.account, text_has_changed(proposal) if waiting else closed(proposal))
        return
    tx.scrub |= bool(cast.reason)
    tx.votes.update(cast, approve=False, removed=objection is None, reason=objection or "", shared=False)
    name = "VoteTakenBack" if objection is None else "ProposalRejected"
    log(tx, actor, name, proposal.project_id, proposal=proposal.number, version=proposal.version)
    after = tally(tx, proposal, roster_for(tx, tx.projects.get(proposal.project_id), [proposal]))
    if after.passed:
        # A moderator can delete anyone's message, so a deleted objection publishes nothing by itself.
        refresh_cards(tx, proposal)
    else:
        settle(tx, proposal)
    whisper(tx, origin, actor.account, wording.message_changed(proposal, after, actor.id))


def share_reason(tx: Tx, actor: Person, proposal: Proposal) -> None:
    """Put the reason for one's objection on every side's card."""
    require_waiting(proposal)
    own = own_votes(tx, actor, proposal)
    objection = standing(own)
    if not (objection and objection.reason):
        raise Refused(wording.no_reason(proposal))
    for each in own:
        if each.reason == objection.reason:
            tx.votes.update(each, shared=True)
    log(tx, actor, "ReasonShared", proposal.project_id, proposal=proposal.number, version=proposal.version)
    refresh_cards(tx, proposal)


def reaction_name(card: Card, emoji: str) -> str:
    return f"{card.id}{emoji}"


def _vote(actor: Person, proposal: Proposal, origin: Origin, reaction: str, approve: bool) -> Vote:
    where = (proposal.id, proposal.version, actor.account.id, origin.channel.id)
    return Vote(*where, reaction, approve, origin.at, origin.at, message=origin.message)


def _same(tx: Tx, cast: Vote) -> Vote | None:
    return tx.votes.find(
        proposal_id=cast.proposal_id, version=cast.version, account_id=cast.account_id, reaction=cast.reaction
    )


def require_a_vote(tx: Tx, actor: Person, proposal: Proposal, *, approve: bool) -> None:
    """For offering a vote, which must not be one that would be refused."""
    require_waiting(proposal)
    voters = roster_for(tx, tx.projects.get(proposal.project_id), [proposal], actor.id)
    if (voter := voters.voters.get(actor.id)) is None or not may_vote(proposal, voter):
        raise Refused(wording.not_an_approver(proposal, voters))
    if approve:
        _require_not_own(tx, actor, proposal, voters)


def _require_not_own(tx: Tx, actor: Person, proposal: Proposal, voters: Roster) -> None:
    voter = voters.voters.get(actor.id)
    if mends(proposal, voters):
        return
    if voter and proposer_person_id(tx, proposal) == actor.id and not may_approve_own(voters, voter):
        raise Refused(wording.own_proposal(proposal, tally(tx, proposal, voters)))


def _count(tx: Tx, actor: Person, proposal: Proposal, origin: Origin, cast: Vote, *, guessed: bool = False) -> Tally:
    voters = roster_for(tx, tx.projects.get(proposal.project_id), [proposal], actor.id)
    voter, before = voters.voters.get(actor.id), tally(tx, proposal, voters)
    if voter is None or not may_vote(proposal, voter):
        # A reaction that is taken back must not count again should its owner's rights return.
        if not (cast.removed and cast.reaction):
            raise NoVote(wording.not_an_approver(proposal, voters))
        if not _same(tx, cast):
            return before
    if cast.approve and not cast.removed:
        _require_not_own(tx, actor, proposal, voters)

    if not guessed:
        cast = in_turn(cast, own_votes(tx, actor, proposal))
    if old := _same(tx, cast):
        tx.votes.delete(id=old.id)
    tx.votes.add(_keeping_reason(merged(old, cast, proposal.amended_at), before, actor))
    name = "VoteTakenBack" if cast.removed else "ProposalApproved" if cast.approve else "ProposalRejected"
    log(tx, actor, name, proposal.project_id, proposal=proposal.number, version=proposal.version)

    if cast.removed and before.passed and not (proposal.passed_at or proposal.by_act):
        # It waits for an approver to confirm it, and taking a vote back does not.
        refresh_cards(tx, proposal)
        return tally(tx, proposal, voters)
    after = settle(tx, proposal, origin)
    if not (cast.approve or cast.removed) and after.objects(actor.id):
        if cast.reason or not before.objects(actor.id):
            _announce_objection(tx, actor, proposal, origin, cast.reason)
        elif not cast.reaction:
            whisper(tx, origin, actor.account, wording.objection_stands(proposal))
        if any(vote.reason for voter, vote in after.objections if voter.person_id == actor.id):
            stop_asking_why(tx, actor, proposal)
        else:
            ask_why(tx, actor, proposal, origin)
    elif not (cast.approve or cast.removed or guessed):
        whisper(tx, origin, actor.account, wording.objection_overtaken(proposal))
    return after


def _keeping_reason(cast: Vote, before: Tally, actor: Person) -> Vote:
    """A reason that was added to a ❌ outlasts a press on Reject."""
    held = next((vote for voter, vote in before.objections if voter.person_id == actor.id), None)
    if cast.approve or cast.removed or cast.reason or not (held and held.reaction and held.message is None):
        return cast
    return (
        replace(cast, reason=held.reason, shared=held.shared)
        if held.shared or held.channel_id == cast.channel_id
        else cast
    )


def _announce_objection(tx: Tx, actor: Person, proposal: Proposal, origin: Origin, reason: str) -> None:
    """The reason stays where it was given, until its author has seen who else would read it."""
    project = tx.projects.get(proposal.project_id)
    say(tx, origin, naming(project, origin.channel, wording.objected(proposal, actor.name, reason)))
    under_card(tx, proposal, wording.objected(proposal, actor.name, ""), but=origin.channel)
    if reason and (readers := wider_readers(tx, project, origin.channel)):
        whisper(tx, origin, actor.account, drafts.reason_held(proposal, reason, readers))
