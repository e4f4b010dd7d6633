"""Concerns, suggestions and reasons: keeping them, showing them and erasing them. None is a vote."""

from collections.abc import Sequence

from minutebook.bot import hooks
from minutebook.bot.actions.cards import refresh_cards
from minutebook.bot.actions.cues import stop_asking_why
from minutebook.bot.actions.errands import erase_errands_showing
from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.actions.queues import log
from minutebook.bot.origin import Origin
from minutebook.bot.reads.projects import reads_project
from minutebook.bot.reads.proposals import live_cards, proposer_person_id, thread_under
from minutebook.bot.reads.remarks import own_remarks
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.rules.actors import Actor, Person
from minutebook.bot.wording import remarks as wording
from minutebook.bot.wording.changes import revised
from minutebook.storage.records.pack import Change
from minutebook.storage.records.places import Channel
from minutebook.storage.records.queues import Logged
from minutebook.storage.records.remarks import CueKind, Remark, RemarkKind
from minutebook.storage.records.review import Proposal, State, Vote
from minutebook.storage.tx import Tx


def add_remark(
    tx: Tx, actor: Person, proposal: Proposal, origin: Origin, kind: RemarkKind, text: str, *, shared: bool
) -> Remark:
    """A person has one of each kind on a proposal: the latest."""
    for old in own_remarks(tx, actor, proposal, kind):
        if kind is not RemarkKind.REASON or old.version == proposal.version:
            _drop(tx, old, "replaced by a newer one")
    where = (proposal.id, proposal.version, actor.account.id, origin.channel.id, origin.message)
    log(tx, actor, f"{kind.title()}Given", proposal.project_id, proposal=proposal.number, version=proposal.version)
    return tx.remarks.add(Remark(kind, *where, text, shared=shared))


def leave(
    tx: Tx, actor: Person, proposal: Proposal, origin: Origin, kind: RemarkKind, text: str, *, shared: bool
) -> None:
    """On the card."""
    add_remark(tx, actor, proposal, origin, kind, text, shared=shared)
    tx.cues.delete(account_id=actor.account.id, proposal_id=proposal.id, kind=CueKind.CONCERN)
    refresh_cards(tx, proposal)


def take_back(tx: Tx, actor: Person, proposal: Proposal, concerns: Sequence[Remark]) -> None:
    erase(tx, concerns)
    for concern in concerns:
        log(
            tx,
            actor,
            "ConcernWithdrawn",
            proposal.project_id,
            proposal=proposal.number,
            remark=concern.id,
            account=concern.account_id,
        )


@hooks.repeats("ConcernWithdrawn")
def take_back_again(tx: Tx, event: Logged) -> None:
    # One that took the place of an earlier concern has no row in an older backup, so the earlier one goes.
    proposal = tx.proposals.find(project_id=event.project_id, number=event.details["proposal"])
    if proposal:
        which = {"proposal_id": proposal.id, "kind": RemarkKind.CONCERN, "account_id": event.details["account"]}
        erase(tx, [each for each in tx.remarks.where(**which) if each.id <= int(event.details["remark"] or 0)])


def share(tx: Tx, actor: Person, proposal: Proposal, remarks: Sequence[Remark]) -> None:
    for remark in remarks:
        tx.remarks.update(remark, shared=True)
    log(tx, actor, "ConcernShared", proposal.project_id, proposal=proposal.number)
    refresh_cards(tx, proposal)


def give_reason(
    tx: Tx, actor: Person, proposal: Proposal, objection: Vote, origin: Origin, text: str, *, shared: bool
) -> None:
    """The vote keeps its own message, so that editing or deleting the reason does not lift the objection."""
    add_remark(tx, actor, proposal, origin, RemarkKind.REASON, text, shared=shared)
    for account in tx.accounts.where(person_id=actor.id):
        for vote in tx.votes.where(proposal_id=proposal.id, version=proposal.version, account_id=account.id):
            tx.scrub |= bool(vote.reason)
            tx.votes.update(vote, reason="", shared=False)
    tx.votes.update(objection, reason=text, shared=shared)
    stop_asking_why(tx, actor, proposal)
    refresh_cards(tx, proposal)


def suggest(
    tx: Tx, actor: Person, proposal: Proposal, origin: Origin, changes: Sequence[Change], *, shared: bool
) -> tuple[Channel, str | None]:
    """Post it under a card that the proposer can read, the suggester's own if it can. Returns where."""
    proposer = proposer_person_id(tx, proposal) or 0
    seats = {seat.channel_id: seat.account_id for seat in tx.memberships.of_person(proposer)}
    cards = [(card, at) for card, at in live_cards(tx, proposal) if not at.direct]
    if not cards:
        raise Refused(wording.nobody_to_take_it(proposal))
    card, channel = min(cards, key=lambda each: (each[1].id not in seats, each[1].id != origin.channel.id))
    remark = add_remark(tx, actor, proposal, origin, RemarkKind.SUGGESTION, "", shared=shared)
    remark = tx.remarks.update(remark, changes=tuple(changes), key=new_key(), card_id=card.id)
    account = tx.accounts.get(seats[channel.id]) if channel.id in seats else None
    thread = thread_under(tx, card, channel)
    post(tx, channel, thread, wording.suggestion(proposal, remark, actor.name, account), key=remark.key)
    return channel, thread


def place_of(tx: Tx, suggestion: Remark) -> tuple[Channel, str | None]:
    card = tx.cards.get(suggestion.card_id or 0)
    channel = tx.channels.get(card.channel_id)
    return channel, thread_under(tx, card, channel)


def decline(tx: Tx, actor: Person, proposal: Proposal, suggestion: Remark) -> None:
    _drop(tx, suggestion, "declined")
    log(tx, actor, "SuggestionDeclined", proposal.project_id, proposal=proposal.number)


def note_wording(tx: Tx, proposal: Proposal, changes: Sequence[Change], origin: Origin) -> None:
    """Before an amendment. The old words go with the message that held them, so an edit of it keeps none."""
    tx.remarks.delete(proposal_id=proposal.id, kind=RemarkKind.WORDING)
    edited = origin.message is not None and (origin.channel.id, origin.message) == (
        proposal.channel_id,
        proposal.message,
    )
    if proposal.proposer_id and (text := revised(proposal.changes, changes, old_words=not edited)):
        source = (proposal.channel_id or origin.channel.id, None if edited else proposal.message)
        tx.remarks.add(
            Remark(RemarkKind.WORDING, proposal.id, proposal.version + 1, proposal.proposer_id, *source, text)
        )


def erase(tx: Tx, remarks: Sequence[Remark]) -> None:
    for remark in remarks:
        _drop(tx, remark, "withdrawn")
        erase_errands_showing(tx, remark.changes)
        proposal = tx.proposals.get(remark.proposal_id)
        if remark.kind is RemarkKind.REASON:
            said = {"proposal_id": proposal.id, "version": remark.version, "reason": remark.text}
            for account in tx.accounts.where(person_id=tx.accounts.get(remark.account_id).person_id):
                tx.votes.update_where(said | {"account_id": account.id}, reason="", shared=False)
        if proposal.state is State.WAITING:
            refresh_cards(tx, proposal)


def _drop(tx: Tx, remark: Remark, how: str) -> None:
    tx.remarks.delete(id=remark.id)
    tx.scrub = True
    if remark.key:
        proposal, name = tx.proposals.get(remark.proposal_id), tx.accounts.get(remark.account_id).name
        _edit(tx, remark, wording.suggestion_ended(proposal, name, how))


def _edit(tx: Tx, suggestion: Remark, reply: Reply) -> None:
    post(tx, *place_of(tx, suggestion), reply, key=suggestion.key, update=True)


@hooks.review_begun
def follow_amendment(tx: Tx, proposal: Proposal, before: Proposal | None) -> None:
    for remark in tx.remarks.where(proposal_id=proposal.id, kind=RemarkKind.SUGGESTION) if before else ():
        if remark.changes == proposal.changes:
            _drop(tx, remark, "taken")
        elif reads_project(tx, place_of(tx, remark)[0], proposal.project_id):
            _edit(tx, remark, wording.outdated(proposal, remark, tx.accounts.get(remark.account_id).name))


@hooks.review_ended
def follow_ending(tx: Tx, proposal: Proposal, actor: Actor | None, channel: Channel | None) -> None:
    """A vote keeps its reason, and a published revert its own."""
    kept = (RemarkKind.REASON, *[RemarkKind.MOTIVE] * (proposal.state is State.PUBLISHED))
    for remark in tx.remarks.where(proposal_id=proposal.id):
        if remark.kind not in kept:
            _drop(tx, remark, "closed with its proposal")


@hooks.command_erased
def erase_from_message(tx: Tx, origin: Origin) -> None:
    erase(tx, tx.remarks.where(channel_id=origin.channel.id, message=origin.message))


@hooks.person_erased
def erase_from_person(tx: Tx, person: Person) -> None:
    for account in tx.accounts.where(person_id=person.id):
        erase(tx, tx.remarks.where(account_id=account.id))


@hooks.restored
def skip_numbers(tx: Tx) -> None:
    tx.remarks.skip_ids()
