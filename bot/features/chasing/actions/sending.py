"""Sending notices, one message to a person at a time, and keeping those messages true."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from minutebook.bot import hooks
from minutebook.bot.actions.cards import card_text
from minutebook.bot.actions.direct import write_to
from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.actions.queues import queue, set_timer
from minutebook.bot.commands.call import Linker
from minutebook.bot.events import APPROVE, NODS, REJECT, Reacted
from minutebook.bot.features.chasing import reads, rules, wording
from minutebook.bot.features.chasing.jobs import AfterCard, RenewLetter, SendNotices
from minutebook.bot.features.chasing.reads import Recipient
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.projects import reads_project, visible_projects
from minutebook.bot.reads.proposals import card_message, thread_under
from minutebook.bot.reply import Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.working_hours import DAY
from minutebook.bot.wording import cards
from minutebook.bot.wording.text import gist
from minutebook.storage.records.notices import Notice, Occasion
from minutebook.storage.records.places import Channel, Visibility
from minutebook.storage.records.review import Card, Proposal, State
from minutebook.storage.tx import Tx

TIMER = "chasing"
SOON = timedelta(minutes=10)
# Begins the key of a request for one proposal. That message is a card, which the core counts votes on and keeps true.
# Any other direct message is a letter.
_CARD = "card-"


def send_soon(tx: Tx, proposal: Proposal) -> None:
    coming = [(card, channel) for card, channel in reads.channel_cards(tx, proposal) if reads.is_coming(tx, card)]
    for card, channel in coming:
        queue(tx, AfterCard(channel.installation, Place(channel.external_id, card.thread)))
    if not coming:
        queue(tx, SendNotices())


def after_card(tx: Tx, job: AfterCard) -> None:
    # The last of a run of cards asks about them all.
    if len(tx.outbox.unfinished(lane=job.lane, kind=AfterCard.__name__)) <= 1:
        queue(tx, SendNotices())


def look_again(tx: Tx, at: datetime) -> None:
    timer = tx.timers.find(key=TIMER)
    if timer is None or timer.due_at > at:
        set_timer(tx, TIMER, at, SendNotices(reminding=True))


def add_reminders(tx: Tx) -> None:
    for each in reads.rounds(tx):
        if each.at <= tx.now:
            for proposal in [*each.due, *each.others]:
                occasion = Occasion.REMINDER if proposal in each.due else Occasion.LISTED
                tx.notices.add(Notice(proposal.id, proposal.version, occasion, each.person.account.id, tx.now))


def send_notices(tx: Tx, job: SendNotices, link: Linker) -> None:
    unsent: dict[int, list[Notice]] = defaultdict(list)
    for notice in tx.notices.unsent():
        if notice.account_id:
            unsent[tx.accounts.get(notice.account_id).person_id].append(notice)
        else:
            _post_line(tx, notice, link)
    for theirs in unsent.values():
        _send_to(tx, theirs, link)
    if job.reminding and (at := min((each.at for each in reads.rounds(tx)), default=None)):
        look_again(tx, at if at > tx.now else tx.now + SOON)


def _post_line(tx: Tx, notice: Notice, link: Linker) -> None:
    proposal = tx.proposals.get(notice.proposal_id)
    found = next((each for each in reads.channel_cards(tx, proposal) if each[1].id == notice.channel_id), None)
    if found is None or proposal.state is not State.WAITING:
        tx.notices.delete(id=notice.id)
    elif not reads.is_coming(tx, found[0]):
        notice = tx.notices.update(notice, key=new_key(), link=_address(tx, *found, link))
        post(tx, found[1], None, wording.in_the_channel(proposal, notice.link), key=notice.key)


def _address(tx: Tx, card: Card, channel: Channel, link: Linker) -> str | None:
    message = card_message(tx, card)
    return link(channel.installation, Place(channel.external_id, card.thread), message) if message else None


def _send_to(tx: Tx, unsent: Sequence[Notice], link: Linker) -> None:
    person = reads.recipient(tx, tx.accounts.get(unsent[0].account_id or 0))
    ready: dict[tuple[int, int | None], Notice] = {}
    for notice in unsent:
        proposal = tx.proposals.get(notice.proposal_id)
        allowed = reads.may_read(tx, person, proposal.project_id)
        # Two accounts may have been linked since each was given a notice.
        which = proposal.id, notice.by_id if notice.occasion is Occasion.OBJECTION else None
        if person.muted or allowed is False or which in ready or not _still_true(matter_of(tx, notice, person)):
            tx.notices.delete(id=notice.id)
        elif not allowed:
            look_again(tx, tx.now + SOON)
        elif (found := reads.card_for(tx, proposal, person.account)) and reads.is_coming(tx, found[0]):
            # The rest wait for it, so that proposals submitted together come as one message.
            look_again(tx, tx.now + SOON)
            return
        else:
            ready[which] = notice
    if not ready:
        return
    free_at = rules.burst_ends(tx.notices.sent_since(person.account_ids, tx.now - rules.BURST_WINDOW), tx.now)
    if person.absence:
        free_at = max(free_at, person.absence.back_at)
    if free_at > tx.now:
        look_again(tx, free_at)
    else:
        _send(tx, person, list(ready.values()), link)


def _still_true(matter: wording.Matter) -> bool:
    match matter.notice.occasion:
        case Occasion.OUTCOME:
            return bool(matter.proposal.changes)
        case Occasion.OBJECTION:
            return matter.is_open and matter.objection is not None
    return matter.asks


def _send(tx: Tx, person: Recipient, notices: Sequence[Notice], link: Linker) -> None:
    first = matter_of(tx, notices[0], person)
    as_card = len(notices) == 1 and first.asks and first.can_vote
    key, matters, beside, otherwise = _CARD * as_card + new_key(), [], None, None
    for notice in notices:
        found = reads.card_for(tx, tx.proposals.get(notice.proposal_id), person.account)
        where = {"channel_id": found[1].id, "link": _address(tx, *found, link)} if found else {}
        sent = tx.notices.update(notice, key=key, at=tx.now, account_id=person.account.id, **where)
        matters.append(matter_of(tx, sent, person))
        if found and not beside:
            mention = wording.at_the_card(person.account, matters[-1], len(notices) - 1)
            beside, otherwise = found[1], (thread_under(tx, *found), mention)
    if beside := beside or _any_channel(tx, person):
        reply = wording.letter(matters)
        if as_card:
            # Until the direct channel is known, the card is as for one that has heard no objection's reason.
            unknown = replace(beside, visibility=Visibility.DIRECT, side_id=None, id=0)
            reply = card_text(tx, first.proposal, _card(notices[0], unknown, key), unknown)
        write_to(tx, person.account, reply, beside=beside, key=key, otherwise=otherwise)
    look_again(tx, tx.now + DAY)


def _any_channel(tx: Tx, person: Recipient) -> Channel | None:
    channels = tx.channels.among(seat.channel_id for seat in tx.memberships.where(account_id=person.account.id))
    return min((each for each in channels if each.present), key=lambda each: each.direct, default=None)


def _card(notice: Notice, channel: Channel, key: str) -> Card:
    return Card(notice.proposal_id, notice.version, channel.id, None, key)


@hooks.reached
def count_as_a_card(tx: Tx, key: str, channel: Channel) -> None:
    if key.startswith(_CARD) and (notice := tx.notices.find(key=key)) and not tx.cards.find(key=key):
        card, proposal = tx.cards.add(_card(notice, channel, key)), tx.proposals.get(notice.proposal_id)
        # The proposal may have moved on while the channel was being opened.
        now = card_text(tx, proposal, card, channel) if card.version == proposal.version else cards.retired(proposal)
        post(tx, channel, None, now, key=key, update=True)


@hooks.above_card
def say_why(tx: Tx, proposal: Proposal, card: Card) -> str:
    notice = tx.notices.find(key=card.key) if card.key.startswith(_CARD) else None
    if not (notice and notice.account_id):
        return ""
    return wording.above_request(matter_of(tx, notice, reads.recipient(tx, tx.accounts.get(notice.account_id))))


def matter_of(tx: Tx, notice: Notice, person: Recipient) -> wording.Matter:
    proposal = tx.proposals.get(notice.proposal_id)
    by = tx.accounts.get(notice.by_id) if notice.by_id else None
    objection = None
    if by and notice.occasion is Occasion.OBJECTION and proposal.state is State.WAITING:
        near = {seat.channel_id for seat in tx.memberships.of_person(person.id)}
        for voter, vote in reads.tally_of(tx, proposal).objections:
            if voter.person_id == by.person_id:
                objection = gist(vote.reason, cards.LONGEST_REASON) if vote.shared or vote.channel_id in near else ""
    return wording.Matter(
        notice,
        tx.projects.get(proposal.project_id),
        proposal,
        by.name if by else "",
        reads.can_vote(tx, proposal, person.id),
        reads.last_vote(tx, proposal, person),
        objection,
    )


def keep_true(tx: Tx, proposal: Proposal) -> None:
    """Edit each message that tells of the proposal. An edit notifies nobody."""
    for key, notice in {each.key: each for each in tx.notices.where(proposal_id=proposal.id) if each.key}.items():
        if notice.account_id is None:
            channel = tx.channels.get(notice.channel_id or 0)
            inside = reads_project(tx, channel, proposal.project_id)
            line = wording.in_the_channel(proposal, notice.link) if inside else Reply(cards.left_behind(proposal).text)
            post(tx, channel, None, line, key=key, update=True)
        elif not key.startswith(_CARD):
            queue(tx, RenewLetter(key))


def renew_letter(tx: Tx, key: str) -> None:
    notices = tx.notices.where(key=key)
    person = reads.recipient(tx, tx.accounts.get(notices[0].account_id or 0))
    visible = visible_projects(tx, person.id)
    matters = (matter_of(tx, each, person) for each in notices)
    reply = wording.letter([each for each in matters if each.project.id in visible])
    if beside := _any_channel(tx, person):
        write_to(tx, person.account, reply, beside=beside, key=key, update=True)


@hooks.points_to
def line_at(tx: Tx, channel: Channel, message: str) -> Proposal | None:
    posted = None if channel.direct else tx.posts.find(channel_id=channel.id, external_id=message)
    notice = tx.notices.find(key=posted.key, occasion=Occasion.LINE) if posted else None
    return tx.proposals.get(notice.proposal_id) if notice else None


@hooks.reacted
def explain_reaction(tx: Tx, person: Person, channel: Channel, event: Reacted) -> bool:
    """A ✅ or a 👍 on a letter is no vote, and must not seem to have been one."""
    if not channel.direct or event.removed or event.emoji not in (APPROVE, REJECT, *NODS):
        return False
    posted = tx.posts.find(channel_id=channel.id, external_id=event.message)
    notices = tx.notices.where(key=posted.key) if posted and not posted.key.startswith(_CARD) else []
    reader = reads.recipient(tx, person.account)
    matters = (matter_of(tx, each, reader) for each in notices)
    if example := next((each for each in matters if each.asks and each.can_vote), None):
        post(tx, channel, None, wording.no_vote_by_reaction(example))
    return example is not None
