"""Reading what was missed. It is queued like live events, under the same keys, so nothing runs twice."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import structlog

from minutebook.bot.actions import intake
from minutebook.bot.actions.queues import queue
from minutebook.bot.actions.votes import reaction_name
from minutebook.bot.events import APPROVE, REJECT, Event, Invited, Reacted
from minutebook.bot.hooks import handles
from minutebook.bot.jobs import CatchUp, Discover, Job, RereadCard, RereadPost
from minutebook.bot.ports import Platform
from minutebook.bot.ports.platform import Gone, PacesReading, Place, PlatformError, Rejected, Unavailable
from minutebook.bot.reads.catching_up import active_threads, heard_reactions, need_in, open_cards, with_waiting
from minutebook.bot.reads.connection import began_at, unseen
from minutebook.bot.reads.watching import Heard, Watched, watched_in
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.inbox import refresh_channel
from minutebook.storage.records.places import Channel
from minutebook.storage.records.queues import Entry
from minutebook.storage.records.review import Card
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
_TRIES = 3
_INSTANT = timedelta(microseconds=1)


@handles(Discover)
async def discover(work: Attempt, job: Discover) -> None:
    found = await work.services.platform(job.installation).channels()
    await work.finish(intake.queue_catch_ups, work.entry, job, found)


@handles(CatchUp, apologise=intake.admit_gap)
async def catch_up(work: Attempt, job: CatchUp) -> None:
    services = work.services
    platform = services.platform(job.installation)
    if isinstance(platform, PacesReading) and not job.rounds and await _gives_way(work, platform, job):
        return
    channel, began, gaps = await services.store.read(_gaps, job)
    starts = [each.since for each in gaps.values() if each.since]
    job = replace(job, since=min(starts, default=None))
    first_start = any(each.since is None for each in gaps.values())
    failure = None
    try:
        channel = await refresh_channel(
            work, platform, job.channel, began if first_start else job.since or began, channel
        )
        if channel and job.since:
            if platform.capabilities.by_invitation and channel.joined_at in starts and not channel.introduced:
                # Last, so that an invitation in the history comes first and names the inviter.
                invited = Invited(key=f"found:{work.entry.id}", channel=job.channel, at=services.clock.now())
                await work.write(intake.receive, job.installation, [invited])
            await read_missed(work, platform, channel, job.since, str(work.entry.id))
    except PlatformError as error:
        if _worth_waiting(work, platform, error):
            raise
        logger.warning("cannot read what was missed", channel=job.channel, cause=str(error))
        failure = error

    await work.finish(intake.close_gaps, job, gaps, failure)


async def _gives_way(work: Attempt, platform: PacesReading, job: CatchUp) -> bool:
    """Whether the job has been put off until its turn. Its lane waits, so nothing overtakes what was missed."""
    need = await work.services.store.glance(need_in, job)

    def stand_back(tx: Tx, seconds: float) -> bool:
        # Someone may have spoken since the lane was looked at.
        if unchanged := need_in(tx, job) is need:
            intake.wait_for_turn(tx, work.entry, seconds)
        return unchanged

    while seconds := platform.reading_wait(job.channel, need):
        if await work.write(stand_back, seconds):
            work.pause_seconds = seconds
            return True
        need = await work.services.store.glance(need_in, job)
    return False


def _gaps(tx: Tx, job: CatchUp) -> tuple[Channel | None, datetime, dict[Entry, CatchUp]]:
    """After a run of restarts, one reading serves every catch-up that was queued before it began."""
    entries = tx.inbox.unfinished(lane=job.lane, kind=CatchUp.__name__)
    jobs = {entry: Job.load(entry.kind, entry.payload or "") for entry in entries}
    return (
        tx.channels.find(installation=job.installation, external_id=job.channel),
        began_at(tx, job.installation) or tx.now,
        {entry: each for entry, each in jobs.items() if isinstance(each, CatchUp) and each.rounds == job.rounds},
    )


def _worth_waiting(work: Attempt, platform: Platform, error: PlatformError) -> bool:
    if not isinstance(error, Unavailable):
        return False
    # While the platform is out of reach, waiting keeps nothing else from being answered.
    return not platform.healthy or work.entry.attempts + 1 < _TRIES * (1 if error.retry_seconds is None else 5)


async def read_missed(work: Attempt, platform: Platform, channel: Channel, since: datetime, reading: str) -> None:
    """Queue what happened after `since`. A reaction that is found counts once for each name of `reading`."""
    store = work.services.store
    since = max(since, channel.joined_at)
    # The cards go first, since their votes can be had even where history cannot.
    for card, posted in await store.read(open_cards, channel):
        if posted:
            await _reread(work, platform, channel, card, since, reading)
        else:
            await work.write(queue, RereadCard(channel.installation, Place(channel.external_id, card.thread), card.id))
    for watched in await store.read(watched_in, channel):
        if not await _reread_post(work, platform, channel, watched.key, since, reading):
            place = Place(channel.external_id, watched.thread)
            await work.write(queue, RereadPost(channel.installation, place, channel.id, watched.key))
    missed = await platform.history(channel.external_id, since, await store.read(active_threads, channel, since))
    # Most of it came live. Sifting it first keeps the one writer free.
    if missed := await store.read(unseen, channel.installation, missed):
        await work.write(intake.receive_missed, channel.installation, missed)


@handles(RereadCard)
async def reread_card(work: Attempt, job: RereadCard) -> None:
    services = work.services
    card = await services.store.read(lambda tx: tx.cards.get(job.card_id))
    channel = await services.store.read(lambda tx: tx.channels.get(card.channel_id))
    platform = services.platform(job.installation)
    await _reread(work, platform, channel, card, services.clock.now(), f"card{work.entry.id}")


@handles(RereadPost)
async def reread_post(work: Attempt, job: RereadPost) -> None:
    services = work.services
    channel = await services.store.read(lambda tx: tx.channels.get(job.channel_id))
    platform = services.platform(job.installation)
    await _reread_post(work, platform, channel, job.key, services.clock.now(), f"post{work.entry.id}")


async def _reread_post(
    work: Attempt, platform: Platform, channel: Channel, key: str, since: datetime, reading: str
) -> bool:
    """False if the post is not on record yet."""

    def look(tx: Tx) -> list[tuple[Watched, list[str], Heard]]:
        found = (each for each in watched_in(tx, channel) if each.key == key)
        return [(each, *with_waiting(tx, channel, key, each.heard)) for each in found]

    for watched, parts, heard in await work.services.store.read(look):
        if not parts:
            return False
        place = Place(channel.external_id, watched.thread)
        await _compare(work, platform, channel, place, parts, watched.emojis, heard, since, f"{reading}:{key}")
    return True


async def _reread(
    work: Attempt, platform: Platform, channel: Channel, card: Card, since: datetime, reading: str
) -> None:
    names = {reaction_name(card, emoji): emoji for emoji in (APPROVE, REJECT)}
    # In this order, a reaction that comes meanwhile is at worst queued twice, and never undone.
    parts, heard = await work.services.store.read(heard_reactions, channel, card, names)
    place = Place(channel.external_id, card.thread)
    await _compare(work, platform, channel, place, parts, names.values(), heard, since, f"{reading}:{card.id}")


async def _compare(
    work: Attempt,
    platform: Platform,
    channel: Channel,
    place: Place,
    parts: Sequence[str],
    emojis: Collection[str],
    heard: Heard,
    since: datetime,
    reading: str,
) -> None:
    """Queue each difference between the reactions that a post has and those that were heard of."""
    now = work.services.clock.now()
    present: set[tuple[str, str]] = set()
    for part in parts:
        try:
            found = await platform.reactions(place, part)
        except Gone:
            return
        except Rejected as error:
            logger.warning("cannot read a card's reactions", channel=channel.external_id, cause=str(error))
            return
        present |= {(account, emoji) for emoji in emojis for account in found.get(emoji, ())}
    known = {(account, emoji) for (account, emoji), (there, _) in heard.items() if there and emoji in emojis}
    events: list[Event] = []
    for account, emoji in sorted(present ^ known) if parts else ():
        removed = (account, emoji) not in present
        # A reaction has no time. What holds a proposal back is taken as early, and what helps it as late.
        at = now if emoji == (REJECT if removed else APPROVE) else since
        if (account, emoji) in heard:
            at = max(at, heard[account, emoji][1] + _INSTANT)
        key = f"reread:{reading}:{account}:{emoji}:{removed}"
        where = {"channel": channel.external_id, "message": parts[0], "sender": account, "emoji": emoji}
        events.append(Reacted(key=key, at=at, removed=removed, reread=True, on_own=True, **where))
    if events:
        await work.write(intake.receive, channel.installation, events)
