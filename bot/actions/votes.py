"""Voting. Only a person can, and nothing that a model drives may import this."""

from dataclasses import replace

from minutebook.bot.actions.cards import refresh_cards, under_card
from minutebook.bot.actions.posting import say, whisper
from minutebook.bot.actions.publishing import settle
from minutebook.bot.actions.queues import log
from minutebook.bot.events import APPROVE, Reacted
from minutebook.bot.origin import Origin
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.projects import reads_project, roster
from minutebook.bot.reads.proposals import proposer_person_id, require_waiting, tally, thread_under
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.review import Tally, may_approve_own, may_vote, merged, standing
from minutebook.bot.wording import drafts
from minutebook.bot.wording import votes as wording
from minutebook.bot.wording.projects import naming
from minutebook.bot.wording.proposals import text_has_changed
from minutebook.storage.records.review import Card, Proposal, State, Vote
from minutebook.storage.tx import Tx


def vote(tx: Tx, actor: Person, proposal: Proposal, origin: Origin, choice: bool | None, reason: str = "") -> Tally:
    """A typed or clicked vote. None takes back whatever they had."""
    require_waiting(proposal)
    if proposal.version > 1 and origin.at < proposal.amended_at:
        raise Refused(text_has_changed(proposal))
    cast = _vote(actor, proposal, origin, "", bool(choice))
    return _count(tx, actor, proposal, origin, replace(cast, removed=choice is None, reason=reason))


def react(tx: Tx, actor: Person, card: Card, origin: Origin, event: Reacted) -> None:
    proposal = tx.proposals.get(card.proposal_id)
    if proposal.state is not State.WAITING or not reads_project(tx, origin.channel, proposal.project_id):
        return
    if card.version != proposal.version:
        if event.removed:
            return
        raise Refused(text_has_changed(proposal))
    origin = replace(origin, thread=thread_under(tx, card, origin.channel))
    cast = _vote(actor, proposal, origin, reaction_name(card, event.emoji), event.emoji == APPROVE)
    if event.reread and (old := _same(tx, cast)):
        if old.removed == event.removed:
            return
        # What is on the card now outranks whatever was heard before, though its time is only a guess.
        cast = replace(cast, changed_at=max(cast.changed_at, old.changed_at))
    _count(tx, actor, proposal, origin, replace(cast, removed=event.removed))


def share_reason(tx: Tx, actor: Person, proposal: Proposal) -> None:
    """Put the reason for one's objection on every side's card."""
    require_waiting(proposal)
    own = {account.id for account in tx.accounts.where(person_id=actor.id)}
    objection = standing([each for each in tx.votes.on(proposal) if each.account_id in own])
    if not (objection and objection.reason):
        raise Refused(wording.no_reason(proposal))
    for each in tx.votes.on(proposal):
        if each.account_id in own and each.reason == objection.reason:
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


def _count(tx: Tx, actor: Person, proposal: Proposal, origin: Origin, cast: Vote) -> Tally:
    voters = roster(tx, tx.projects.get(proposal.project_id))
    voter, before = voters.voters.get(actor.id), tally(tx, proposal, voters)
    if voter is None or not may_vote(proposal, voter):
        # A reaction that is taken back must not count again should its owner's rights return.
        if not (cast.removed and cast.reaction):
            raise Refused(wording.not_an_approver(proposal, voters))
        if not _same(tx, cast):
            return before
    own = proposer_person_id(tx, proposal) == actor.id
    if cast.approve and not cast.removed and own and voter and not may_approve_own(voters, voter):
        raise Refused(wording.own_proposal(proposal, before))

    if old := _same(tx, cast):
        tx.votes.delete(id=old.id)
    tx.votes.add(merged(old, cast, proposal.amended_at))
    name = "VoteTakenBack" if cast.removed else "ProposalApproved" if cast.approve else "ProposalRejected"
    log(tx, actor, name, proposal.project_id, proposal=proposal.number, version=proposal.version)

    after = settle(tx, proposal, origin)
    if not (cast.approve or cast.removed) and after.objects(actor.id):
        if cast.reason or not before.objects(actor.id):
            _announce_objection(tx, actor, proposal, origin, cast.reason)
        elif not cast.reaction:
            whisper(tx, origin, actor.account, wording.objection_stands(proposal))
    return after


def _announce_objection(tx: Tx, actor: Person, proposal: Proposal, origin: Origin, reason: str) -> None:
    """The reason stays where it was given, until its author has seen who else would read it."""
    project = tx.projects.get(proposal.project_id)
    say(tx, origin, naming(project, origin.channel, wording.objected(proposal, actor.name, reason)))
    under_card(tx, proposal, wording.objected(proposal, actor.name, ""), but=origin.channel)
    if reason and (readers := wider_readers(tx, project, origin.channel)):
        whisper(tx, origin, actor.account, drafts.reason_held(proposal, reason, readers))
