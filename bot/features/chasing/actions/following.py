"""What in a proposal's life gives someone a notice."""

from collections.abc import Sequence

from minutebook.bot import hooks
from minutebook.bot.actions.cards import refresh_cards
from minutebook.bot.actions.posting import new_key
from minutebook.bot.features.chasing import reads, rules, wording
from minutebook.bot.features.chasing.actions.sending import SOON, keep_true, look_again, send_soon
from minutebook.bot.origin import Origin
from minutebook.bot.reads.proposals import live_cards, proposer_person_id
from minutebook.bot.rules.actors import Actor, Person
from minutebook.bot.rules.working_hours import DAY
from minutebook.bot.wording.changes import revised
from minutebook.storage.records.notices import Notice, Occasion
from minutebook.storage.records.places import Channel
from minutebook.storage.records.review import Proposal, State
from minutebook.storage.tx import Tx

hooks.holds_expiry(reads.held_until)


@hooks.at_start
def begin(tx: Tx) -> None:
    if reads.began_at(tx) is None:
        tx.marks.set(reads.CHASING, reads.BEGAN, tx.now.isoformat())
    if tx.notices.unsent() or any(reads.singles_out(tx, each) for each in tx.proposals.where(state=State.WAITING)):
        look_again(tx, tx.now + SOON)


@hooks.restored
def forget_what_was_unsent(tx: Tx) -> None:
    """It went out after the backup was taken."""
    for notice in tx.notices.unsent():
        tx.notices.update(notice, key=new_key())


@hooks.review_begun
def ask(tx: Tx, proposal: Proposal, before: Proposal | None) -> None:
    if proposal.by_act:
        return
    proposer = proposer_person_id(tx, proposal)
    notices = _changes(tx, proposal, before) if before else _line(tx, proposal)
    told = {proposer, *(tx.accounts.get(each.account_id).person_id for each in notices if each.account_id)}
    notices += [
        Notice(proposal.id, proposal.version, Occasion.REQUEST, person.account.id, tx.now)
        for person in reads.waited_for(tx, proposal)
        if person.id not in told
    ]
    if before:
        keep_true(tx, proposal)
    _tell(tx, proposal, notices)
    if reads.singles_out(tx, proposal):
        look_again(tx, tx.now + DAY)


def _line(tx: Tx, proposal: Proposal) -> list[Notice]:
    return [
        Notice(proposal.id, proposal.version, Occasion.LINE, None, tx.now, channel_id=channel.id)
        for card, channel in reads.channel_cards(tx, proposal)
        if reads.is_buried(tx, proposal, card)
    ]


def _changes(tx: Tx, proposal: Proposal, before: Proposal) -> list[Notice]:
    """For those who voted on an earlier text, and those whose request has just been retired."""
    earlier = tx.notices.where(proposal_id=proposal.id)
    _drop_differences(tx, earlier)
    # An edit erases the words that it replaces.
    edited = before.message is not None and _source(before) == _source(proposal)
    difference = "" if proposal.sent_back_by else revised(before.changes, proposal.changes, old_words=not edited)
    asked = {each.account_id for each in earlier if each.key and each.occasion in rules.ASKING}
    behind = {each.account_id for each in earlier if not each.key and each.occasion is Occasion.CHANGE}
    voters = tx.accounts.among(vote.account_id for vote in tx.votes.where(proposal_id=proposal.id))
    waiting = [person.account for person in reads.waited_for(tx, proposal)]
    proposer = tx.accounts.get(proposal.proposer_id) if proposal.proposer_id else None
    notices = []
    for person in reads.recipients(tx, [*waiting, *voters, proposer]):
        if proposer and person.id == proposer.person_id:
            concerned = bool(proposal.sent_back_by)
        else:
            concerned = bool(reads.last_vote(tx, proposal, person) or asked & person.account_ids)
        if concerned:
            # Someone who never saw the last text would be misled by how this one differs from it.
            shown = "" if behind & person.account_ids else difference
            which = (proposal.id, proposal.version, Occasion.CHANGE, person.account.id, tx.now)
            notices.append(Notice(*which, difference=shown, source=_source(before)))
    return notices


def _source(where: Proposal) -> str | None:
    return where.message and f"{where.channel_id}/{where.message}"


def _drop_differences(tx: Tx, notices: Sequence[Notice]) -> None:
    for notice in notices:
        if notice.difference:
            tx.notices.update(notice, difference="", source=None)


@hooks.command_erased
def erase_earlier_words(tx: Tx, origin: Origin) -> None:
    notices = [each for each in tx.notices.where(source=f"{origin.channel.id}/{origin.message}") if each.difference]
    _drop_differences(tx, notices)
    for proposal in tx.proposals.among(each.proposal_id for each in notices):
        refresh_cards(tx, proposal)
        tx.scrub = True


@hooks.cards_refreshed
def follow(tx: Tx, proposal: Proposal) -> None:
    if proposal.state is not State.WAITING:
        _drop_differences(tx, tx.notices.where(proposal_id=proposal.id))
    else:
        _tell(tx, proposal, _objections(tx, proposal))
        if reads.singles_out(tx, proposal):
            # Someone new may be waited for.
            look_again(tx, tx.now + SOON)
    keep_true(tx, proposal)


def _objections(tx: Tx, proposal: Proposal) -> list[Notice]:
    """Each objector is told of once for a text."""
    if not proposal.proposer_id or all(vote.approve or vote.removed for vote in tx.votes.on(proposal)):
        return []
    if any(_is_proposers(tx, proposal, channel) for _, channel in live_cards(tx, proposal)[:1]):
        # The core says it there.
        return []
    known = tx.notices.where(proposal_id=proposal.id, version=proposal.version, occasion=Occasion.OBJECTION)
    told = {each.person_id for each in tx.accounts.among(each.by_id for each in known if each.by_id)}
    began = reads.began_at(tx) or tx.now
    return [
        Notice(proposal.id, proposal.version, Occasion.OBJECTION, proposal.proposer_id, tx.now, vote.account_id)
        for voter, vote in reads.tally_of(tx, proposal).objections
        if voter.person_id not in (*told, proposer_person_id(tx, proposal)) and vote.changed_at >= began
    ]


def _is_proposers(tx: Tx, proposal: Proposal, channel: Channel | None) -> bool:
    """Whether it is the proposer's direct channel."""
    seats = tx.memberships.in_channel(channel.id) if channel and channel.direct else ()
    return any(seat.person_id == proposer_person_id(tx, proposal) for seat in seats)


@hooks.review_ended
def tell_outcome(tx: Tx, proposal: Proposal, by: Actor | None, announced_in: Channel | None) -> None:
    if not (proposal.proposer_id and proposal.changes) or proposal.by_act or _is_proposers(tx, proposal, announced_in):
        return
    closer = by.account if isinstance(by, Person) else None
    if proposal.state is State.PUBLISHED and not proposal.passed_at and (votes := tx.votes.on(proposal)):
        closer = tx.accounts.get(votes[-1].account_id)
    if not (closer and closer.person_id == proposer_person_id(tx, proposal)):
        which = (proposal.id, proposal.version, Occasion.OUTCOME, proposal.proposer_id, tx.now)
        _tell(tx, proposal, [Notice(*which, by_id=closer.id if closer else None)])


def _tell(tx: Tx, proposal: Proposal, notices: Sequence[Notice]) -> None:
    for notice in notices:
        tx.notices.add(notice)
    if notices:
        send_soon(tx, proposal)


@hooks.below_card
def show_who_is_away(tx: Tx, proposal: Proposal, channel: Channel) -> str:
    if not tx.marks.find(installation=reads.AWAY):
        return ""
    awaited = [tx.accounts.by_handle(voter.who.handle) for voter in reads.tally_of(tx, proposal).awaited]
    people = reads.recipients(tx, [*awaited, *reads.named_for(tx, proposal)])
    away = (each for each in people if each.is_away(tx.now) and not reads.has_voted(tx, proposal, each))
    return wording.who_is_away([(each.account.name, each.absence.last_day) for each in away if each.absence])


@hooks.asked_about
def asked_about(tx: Tx, actor: Person) -> list[Proposal]:
    """Those that wait for their answer, and whatever they were asked last, even if it has just closed."""
    person = reads.recipient(tx, actor.account)
    sent = tx.notices.sent_since([actor.account.id], tx.now - rules.LONGEST_LIFE)
    calls = [each for each in sent if each.occasion in (*rules.ASKING, Occasion.LISTED)]
    last = {each.proposal_id for each in calls if each.key == calls[-1].key}
    proposals = tx.proposals.among(each.proposal_id for each in calls)
    waiting = [each for each in proposals if each.state is State.WAITING]
    found = [each for each in waiting if each.id in last or not reads.has_voted(tx, each, person)]
    if len(last) == 1 and (found or tx.now - calls[-1].at < DAY):
        found += [each for each in proposals if each.id in last and each not in found]
    return found
