"""Events into the inbox, and catching up on those that never came."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TypeVar

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions.channel_ids import follow_new_id
from minutebook.bot.actions.directory import doubt_channel
from minutebook.bot.actions.drafts import LIFETIME as DRAFT_LIFETIME
from minutebook.bot.actions.errands import drop_lapsed_errands
from minutebook.bot.actions.failures import drop_old_failures, skipped_if_faulty
from minutebook.bot.actions.posting import post
from minutebook.bot.actions.put_off import follow_change
from minutebook.bot.actions.queues import (
    BETWEEN_TIDYINGS,
    FIRST,
    MendTimers,
    drop_unreadable_timers,
    queue,
    rank_at,
    resume_lanes,
    set_timer,
)
from minutebook.bot.actions.remainders import drop_old_remainders
from minutebook.bot.events import ChannelChanged, Command, Deleted, Edited, Event, Said
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.text import clean
from minutebook.bot.jobs import CatchUp, Discover, Job, Received, Tidy
from minutebook.bot.ports.platform import PlatformError, Rejected
from minutebook.bot.reads.connection import (
    BEGAN,
    HEARD,
    LEAPS,
    began_at,
    heard_at,
    inbox_key,
    leaps,
    settled_until,
    unseen,
)
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.wording import outages
from minutebook.storage.records.places import Channel
from minutebook.storage.records.queues import Entry
from minutebook.storage.tx import Tx

AnyEvent = TypeVar("AnyEvent", bound=Event)
logger = structlog.get_logger()
# A dead connection can look alive for this long, and clocks differ. Reading twice costs nothing.
_MARGIN = timedelta(minutes=2)
# Far longer than any platform redelivers for.
_KEYS_KEPT = timedelta(days=30)
# How far back to read when a clock was put back and nothing says since when it was wrong.
_UNKNOWN_LEAP = timedelta(hours=12)
_LEAPS_KEPT = 20
_CATCH_UP_AGAIN, _CATCH_UP_ROUNDS = timedelta(minutes=5), 12


def receive(
    tx: Tx,
    installation: str,
    events: Sequence[Event],
    notes: Mapping[str, str | None] | None = None,
    at_once: Callable[[Tx, Event], bool] | None = None,
) -> None:
    """`at_once` is offered each new event that has nothing ahead of it, and says whether it has handled it."""
    _read_first(tx, installation, {event.channel for event in events} - {""})
    for event in events:
        if isinstance(event, Said | Command | Edited):
            for screen in hooks.screens_text:
                screen(tx, event.text)
        try:
            job = Received.of(installation, event := _cleaned(event))
        except ValueError as error:
            # It would fail the same way at every delivery, and take the events beside it along.
            logger.error("an event cannot be stored, and is dropped", cause=type(error).__name__)
            continue
        key = inbox_key(installation, event)
        if at_once and not (tx.inbox.find(key=key) or tx.inbox.head(job.lane)) and at_once(tx, event):
            _spend(tx, key)
        elif queue(tx, job, once=key, rank=rank_at(event.at)):
            _call_forward(tx, job.lane)
            if isinstance(event, Deleted):
                follow_change(tx, installation, event)
            elif isinstance(event, ChannelChanged) and event.old_id:
                # At once, or whatever runs first under the new id would make a new channel of it.
                follow_new_id(tx, installation, event.old_id, event.channel)
    for name, value in (notes or {}).items():
        tx.marks.set(installation, f"adapter:{name}", value)


def wait_for_turn(tx: Tx, entry: Entry, seconds: float) -> None:
    """Put a catch-up off until its turn, or until an event comes to its channel. It is not a failed attempt."""
    tx.inbox.update(entry, due_at=tx.now + timedelta(seconds=seconds), subject=_awaiting_turn(entry))


def _call_forward(tx: Tx, lane: str) -> None:
    head = tx.inbox.head(lane)
    if head and head.subject == _awaiting_turn(head):
        tx.inbox.update(head, due_at=min(head.due_at, tx.now))


def _awaiting_turn(entry: Entry) -> str:
    """The count tells this wait from the pause after a later failure, which no event may cut short."""
    return f"turn:{entry.attempts}"


def receive_missed(tx: Tx, installation: str, events: Sequence[Event]) -> None:
    """History gives a message as it reads now, so the edits of one that was never seen are spent already."""
    events = unseen(tx, installation, events)
    new = {each.id for each in events if isinstance(each, Said)}
    for event in events:
        if isinstance(event, Edited) and event.message in new:
            _spend(tx, inbox_key(installation, event))
    receive(tx, installation, events)


def _spend(tx: Tx, key: str) -> None:
    """A finished row, whose key drops every repeat."""
    tx.inbox.add(Entry("", 0, Received.__name__, None, tx.now, key))


def _cleaned(event: AnyEvent) -> AnyEvent:
    if isinstance(event, Said | Command) and event.mentions:
        event = replace(event, mentions=tuple(replace(each, text=clean(each.text)) for each in event.mentions))
    if isinstance(event, Said) and (event.reply_to or event.attachments):
        event = replace(event, reply_to=event.reply_to and _cleaned(event.reply_to))
        event = replace(event, attachments=tuple(replace(each, name=clean(each.name)) for each in event.attachments))
    if isinstance(event, Said | Edited) and event.caption:
        event = replace(event, caption=redact(clean(event.caption)))
    return replace(event, text=redact(clean(event.text))) if isinstance(event, Said | Command | Edited) else event


def begin_catching_up(tx: Tx, installation: str, last_beat: datetime | None = None) -> None:
    """Each channel's lane reads what it missed before it takes anything new.

    `last_beat` is this process's own, which is the earlier where another replica has listened on.
    """
    heard, began = heard_at(tx, installation), began_at(tx, installation)
    since = None
    if heard and began:
        if heard > tx.now + _MARGIN:
            heard, began = _after_clock_put_back(tx, installation, heard, began)
        since = max(min(heard, last_beat or heard, tx.now) - _MARGIN, began + timedelta(microseconds=1))
    else:
        tx.marks.set(installation, BEGAN, tx.now.isoformat())
    queue(tx, Discover(installation, "", since), rank=FIRST)
    channels = tx.channels.where(installation=installation, present=True)
    _read_first(tx, installation, {channel.external_id for channel in channels})
    for channel in channels:
        doubt_channel(tx, channel)
    note_heard(tx, installation)


def _after_clock_put_back(tx: Tx, installation: str, heard: datetime, began: datetime) -> tuple[datetime, datetime]:
    """How far the platform has surely been heard, and when that began, if the notes of it lie in the future."""
    ahead = heard - tx.now
    logger.warning("the clock has been put back; reading what may have been missed", seconds=ahead.total_seconds())
    if began > tx.now:
        tx.marks.set(installation, BEGAN, (began := began - ahead).isoformat())
    resume_lanes(tx, installation)
    queue(tx, MendTimers())
    # The last note by a true clock is the one before a leap of at least that length.
    before = [start for start, end in leaps(tx, installation) if end - start >= ahead - _MARGIN and start <= tx.now]
    return before[-1] if before else tx.now - _UNKNOWN_LEAP, began


def _read_first(tx: Tx, installation: str, channels: set[str]) -> None:
    """Until the platform has listed its channels, any that an event names may have a past to be read."""
    lane = Discover(installation, "", None).lane
    head = tx.inbox.head(lane) if channels else None
    if head and head.kind == Discover.__name__:
        for entry in tx.inbox.unfinished(lane=lane, kind=head.kind):
            job = Job.load(entry.kind, entry.payload or "")
            assert isinstance(job, Discover)
            queue_catch_ups(tx, entry, job, sorted(channels))


def queue_catch_ups(tx: Tx, entry: Entry, job: Discover, channels: Sequence[str]) -> None:
    """One for each channel and gap, however the channel comes to light."""
    for channel in channels:
        queue(tx, CatchUp(job.installation, channel, job.since), once=f"catch-up:{entry.id}:{channel}", rank=FIRST)


def note_heard(tx: Tx, installation: str) -> None:
    last = heard_at(tx, installation)
    if last and tx.now - last > _MARGIN:
        kept = [*leaps(tx, installation), (last, tx.now)][-_LEAPS_KEPT:]
        tx.marks.set(installation, LEAPS, " ".join(f"{start.isoformat()}/{end.isoformat()}" for start, end in kept))
    tx.marks.set(installation, HEARD, tx.now.isoformat())


def close_gaps(tx: Tx, job: CatchUp, entries: Iterable[Entry], failure: PlatformError | None) -> None:
    """One reading has served all these catch-ups."""
    for entry in entries:
        tx.inbox.finish(entry)
    if failure:
        admit_gap(tx, job, hopeless=isinstance(failure, Rejected))


def admit_gap(tx: Tx, job: CatchUp, *, hopeless: bool = True) -> None:
    """Say once that history cannot be read, and try again later behind the live events."""
    channel = tx.channels.find(installation=job.installation, external_id=job.channel)
    if channel and job.since and not job.rounds:
        reply = outages.gap(min(job.since + _MARGIN, tx.now), trying=not hopeless)
        post(tx, channel, None, reply, once=f"gap:{channel.id}:{tx.now.date()}")
        _wait_again(tx, channel, job.since)
    if not hopeless and job.rounds < _CATCH_UP_ROUNDS:
        key = f"catch-up:{job.installation}/{job.channel}/{job.since}"
        set_timer(tx, key, tx.now + _CATCH_UP_AGAIN, replace(job, rounds=job.rounds + 1))


def _wait_again(tx: Tx, channel: Channel, since: datetime) -> None:
    """A wait that ran out in the gap starts over, so that an objection lost there can be made again."""
    if channel.side_id and (project_id := project_id_of(tx, channel)):
        wait = timedelta(seconds=tx.revisions.pack(tx.projects.get(project_id)).policy.wait_seconds)
        for proposal in tx.proposals.waiting(project_id) if wait else ():
            if proposal.passed_at and since < proposal.passed_at + wait <= tx.now:
                tx.proposals.update(proposal, passed_at=tx.now)


def tidy(tx: Tx) -> None:
    for part in (
        _drop_old_keys,
        _drop_old_drafts,
        drop_lapsed_errands,
        drop_old_remainders,
        drop_unreadable_timers,
        drop_old_failures,
    ):
        with skipped_if_faulty(tx, f"the tidying step {part.__name__.strip('_')}"):
            part(tx)
    set_timer(tx, "tidy", tx.now + BETWEEN_TIDYINGS, Tidy())


def _drop_old_keys(tx: Tx) -> None:
    tx.outbox.prune(tx.now - _KEYS_KEPT)
    # However long the outage, the keys from just before it must outlast the catch-up that reads them again.
    if heard := settled_until(tx):
        tx.inbox.prune(heard - _KEYS_KEPT)


def _drop_old_drafts(tx: Tx) -> None:
    for draft in tx.drafts.where():
        if tx.now - draft.created_at > DRAFT_LIFETIME:
            tx.drafts.delete(id=draft.id)
