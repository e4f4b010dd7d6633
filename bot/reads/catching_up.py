"""What a catch-up has to read again."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from minutebook.bot.events import ChannelChanged, Event, Reacted, Said
from minutebook.bot.jobs import ChannelJob, Job, Received
from minutebook.bot.ports.platform import Need
from minutebook.bot.reads.watching import Heard, watched_in
from minutebook.storage.records.places import Channel
from minutebook.storage.records.review import Card, State
from minutebook.storage.tx import Tx

_ACTIVE = timedelta(days=7)


def reading_order(tx: Tx, installation: str) -> list[str]:
    """Channels with open cards first, since votes may wait there, and then by how lately anyone spoke."""
    voting = {card.channel_id for each in tx.proposals.where(state=State.WAITING) for card in tx.cards.standing(each)}

    def claim(channel: Channel) -> tuple[bool, datetime, bool]:
        spoken = (thread.last_at for thread in tx.threads.active(channel.id, tx.now - _ACTIVE))
        return channel.id in voting, max(spoken, default=tx.now - _ACTIVE), not channel.direct

    channels = tx.channels.where(installation=installation, present=True)
    return [channel.external_id for channel in sorted(channels, key=claim, reverse=True)]


def need_in(tx: Tx, job: ChannelJob) -> Need:
    """The most that any event in a channel's lane asks for."""
    if len(tx.inbox.front(job.lane)) < 2:
        return Need.NONE
    channel = tx.channels.find(installation=job.installation, external_id=job.channel)
    entries = tx.inbox.unfinished(lane=job.lane, kind=Received.__name__)
    jobs = (Job.load(entry.kind, entry.payload or "") for entry in entries)
    return max((_need(each.event, channel) for each in jobs if isinstance(each, Received)), default=Need.NONE)


def _need(event: Event, channel: Channel | None) -> Need:
    if isinstance(event, ChannelChanged) or (isinstance(event, Said) and event.from_bot):
        return Need.NONE
    # A reply in a thread may go on with a conversation, and so need no mention.
    if isinstance(event, Said) and channel and not (event.addressed or event.thread or channel.direct):
        return Need.TALK
    return Need.ANSWER


def open_cards(tx: Tx, channel: Channel) -> list[tuple[Card, bool]]:
    """Each with whether its post is on record. One that is not may be up, and have reactions, all the same."""
    waiting = tx.proposals.where(state=State.WAITING)
    cards = [card for each in waiting for card in tx.cards.standing(each) if card.channel_id == channel.id]
    return [(card, not tx.posts.find(key=card.key, external_id=None)) for card in cards]


def active_threads(tx: Tx, channel: Channel, since: datetime) -> list[str]:
    """Those that moved lately, and those of open cards however old."""
    threads = [each.external_id for each in tx.threads.active(channel.id, since - _ACTIVE)]
    for card, _ in open_cards(tx, channel):
        threads += [card.thread] if card.thread else _parts(tx, card.key)
    for watched in watched_in(tx, channel):
        threads += [watched.thread] if watched.thread else _parts(tx, watched.key)
    return [thread for thread in dict.fromkeys(threads) if thread and not channel.direct]


def heard_reactions(
    tx: Tx, channel: Channel, card: Card, names: Mapping[str, str]
) -> tuple[list[str], dict[tuple[str, str], tuple[bool, datetime]]]:
    """The card's messages, and for each account and emoji whether it was last heard to be there, and when.

    `names` gives the emoji for each of the names that votes are stored under. Events still in the inbox count.
    """
    heard = {
        (tx.accounts.get(vote.account_id).external_id, names[vote.reaction]): (not vote.removed, vote.changed_at)
        for vote in tx.votes.where(proposal_id=card.proposal_id, version=card.version)
        if vote.reaction in names
    }
    return with_waiting(tx, channel, card.key, heard)


def with_waiting(
    tx: Tx, channel: Channel, key: str, stored: Heard
) -> tuple[list[str], dict[tuple[str, str], tuple[bool, datetime]]]:
    """A post's messages, and what has been heard of its reactions once those in the inbox are counted."""
    parts, heard = _parts(tx, key), dict(stored)
    lane = ChannelJob(channel.installation, channel.external_id).lane
    for entry in tx.inbox.unfinished(lane=lane, kind=Received.__name__):
        job = Job.load(entry.kind, entry.payload or "")
        event = job.event if isinstance(job, Received) and job.kind == Reacted.__name__ else None
        if isinstance(event, Reacted) and event.message in parts:
            which = event.sender, event.emoji
            if which not in heard or heard[which][1] <= event.at:
                heard[which] = not event.removed, event.at
    return parts, heard


def _parts(tx: Tx, key: str) -> list[str]:
    return [part.external_id for part in tx.posts.where(key=key) if part.external_id]
