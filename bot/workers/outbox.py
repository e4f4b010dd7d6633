"""Posting, so that each part of each post appears once."""

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta

import structlog

from minutebook.bot.actions import delivery
from minutebook.bot.actions.remainders import keep_rest
from minutebook.bot.hooks import handles
from minutebook.bot.jobs import Post, ShowHome, Turn, Whisper
from minutebook.bot.ports import Platform
from minutebook.bot.ports.platform import Gone, PlatformError, Unavailable
from minutebook.bot.reads import backlog
from minutebook.bot.reply import Reply
from minutebook.bot.wording.remainders import goes_on
from minutebook.bot.wording.text import addressed
from minutebook.bot.workers.attempts import Attempt, Later, Superseded, nothing
from minutebook.storage.records.queues import Posted
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
# A request may still be on its way when its sender has died or given up.
_IN_FLIGHT = timedelta(seconds=5)
# That time counts from the post's record, so an older record is written again before the post is sent.
_AT_ONCE = timedelta(seconds=1)
# About six minutes.
_MOST_TRIES = 10
_LONG = 1000
_GIVING_WAY_SECONDS = 3


@handles(Post, apologise=delivery.give_up)
async def post(work: Attempt, job: Post) -> None:
    try:
        await _deliver(work, job)
    except PlatformError as error:
        if isinstance(error, Unavailable):
            if job.partial:
                return
            if not await _is_singled_out(work, job, error):
                raise
        logger.warning("platform refused a post", channel=job.place.channel, cause=str(error))
        await work.finish(delivery.give_up, job)


async def _is_singled_out(work: Attempt, job: Post, error: Unavailable) -> bool:
    """Whether the platform fails again and again at this post while it takes others, which is no outage."""
    if not error.unsure or work.entry.attempts < _MOST_TRIES:
        return False
    posts = await work.services.store.read(lambda tx: tx.posts.where(channel_id=job.channel_id))
    lately = work.services.clock.now() - timedelta(minutes=3)
    return any(each.external_id and each.key != job.key and each.tried_at > lately for each in posts)


async def _deliver(work: Attempt, job: Post) -> None:
    platform = work.services.platform(job.installation)
    if job.partial and not platform.can_stream(job.place):
        return
    if backlog.waited(job, work.services.clock.now()) >= backlog.LATE and await _held_back(work, platform, job):
        return
    tried = await _begin(work, job)
    if tried is None:
        return
    address = "" if job.direct else platform.capabilities.address
    parts = await _parts(platform, addressed(job.reply, address)) if job.reply else ()
    parts = parts[:1] if job.partial else await _within_limit(work, job, parts)
    earlier = {posted.part: posted for posted in tried}
    for number, posted in earlier.items():
        if number >= len(parts):
            await _remove(work, platform, job, posted)
    for number, part in enumerate(parts):
        begun, last = not tried and not number, number == len(parts) - 1
        await _show(work, platform, job, number, part, earlier.get(number), begun=begun, last=last)


async def _held_back(work: Attempt, platform: Platform, job: Post) -> bool:
    """A late answer waits for new ones, and a stale one is not posted unasked."""
    store = work.services.store
    if await store.read(backlog.is_stale, job, work.services.options.reply_messages):
        tried = await store.read(lambda tx: tx.posts.where(key=job.key))
        # What is up already, if only as a sign of work, must not be left unfinished.
        if not any([await _message_of(work, platform, job, posted) for posted in tried]):
            work.services.begun.pop(job.key, None)
            await work.finish(delivery.hold_back, work.entry, job)
            return True
    if await store.read(backlog.newer_waits, job):
        raise Later(_GIVING_WAY_SECONDS)
    return False


async def _within_limit(work: Attempt, job: Post | Whisper, parts: Sequence[Reply]) -> Sequence[Reply]:
    """The last message says how to get the rest. What has buttons stays whole: nobody should confirm unseen text."""
    most = work.services.options.reply_messages
    if len(parts) <= most or parts[-1].buttons:
        return parts
    rest = parts[most - 1 :]
    kept = await work.write(keep_rest, work.entry, job, "\n\n".join(part.text for part in rest))
    direct = isinstance(job, Post) and job.direct
    address = "" if direct else work.services.platform(job.installation).capabilities.address
    return [*parts[: most - 1], addressed(goes_on(len(rest), kept=kept), address)]


async def _begin(work: Attempt, job: Post) -> list[Posted] | None:
    if begun_at := work.services.begun.pop(job.key, None):
        if job.reply and work.services.clock.now() - begun_at < _AT_ONCE:
            return []
        await work.write(delivery.drop_part, job, 0)
    return await work.write(delivery.begin_delivery, work.entry, job)


async def finish_with_post(work: Attempt, turn: Turn, channel_id: int, action: Callable[[Tx], None]) -> None:
    """Finish a turn whose action queues its answer. The answer's record shares that commit, where it can."""
    services = work.services
    platform = services.platforms.get(turn.installation)

    def finish(tx: Tx) -> None:
        action(tx)
        # Another replica could not tell such a record from that of a post whose fate is unknown.
        if platform and platform.healthy and not services.store.shared and delivery.begin_early(tx, turn, channel_id):
            services.begun[turn.key] = tx.now

    try:
        await work.finish(finish)
    except BaseException:
        services.begun.pop(turn.key, None)
        raise


async def _show(
    work: Attempt,
    platform: Platform,
    job: Post,
    number: int,
    part: Reply,
    posted: Posted | None,
    *,
    begun: bool,
    last: bool,
) -> None:
    checksum = hashlib.blake2s(repr(replace(part, mentions=())).encode(), digest_size=12).hexdigest()
    if posted and posted.checksum == checksum and posted.external_id:
        return
    message = posted and await _message_of(work, platform, job, posted)
    if posted and message and posted.checksum != checksum:
        work.fence()
        try:
            await platform.edit(job.place, message, part)
        except Gone:
            if job.update:
                return
            message = None
    if not message:
        if not begun:
            await work.write(delivery.begin_part, job, number)
        work.fence()
        try:
            message = await platform.post(job.place, part, f"{job.key}.{number}")
        except Unavailable as error:
            if not error.unsure:
                await work.write(delivery.drop_part, job, number)
            raise
    try:
        await (work.finish if last else work.write)(delivery.record_part, job, number, message, checksum)
    except Superseded:
        await work.services.store.write(delivery.drop_twin, job, message)
        raise


async def _parts(platform: Platform, reply: Reply) -> Sequence[Reply]:
    # Splitting a long table can take seconds, which other threads must not wait for.
    return platform.parts(reply) if len(reply.text) < _LONG else await asyncio.to_thread(platform.parts, reply)


async def _remove(work: Attempt, platform: Platform, job: Post, posted: Posted) -> None:
    if message := await _message_of(work, platform, job, posted):
        work.fence()
        await platform.delete(job.place, message)
    await work.write(delivery.drop_part, job, posted.part)


async def _message_of(work: Attempt, platform: Platform, job: Post, posted: Posted) -> str | None:
    """A post whose fate is unknown is looked up, never just sent again."""
    if posted.external_id:
        return posted.external_id
    early = posted.tried_at + _IN_FLIGHT - work.services.clock.now()
    found = await platform.find(job.place, f"{job.key}.{posted.part}", posted.tried_at)
    if not found and early > timedelta(0):
        raise Later(early.total_seconds())
    return found


@handles(delivery.DropTwin)
async def drop_twin(work: Attempt, job: delivery.DropTwin) -> None:
    if not await work.services.store.read(lambda tx: tx.posts.find(channel_id=job.channel_id, external_id=job.message)):
        await work.services.platform(job.installation).delete(job.place, job.message)


@handles(Whisper)
async def whisper(work: Attempt, job: Whisper) -> None:
    platform = work.services.platform(job.installation)
    reply = addressed(job.reply, platform.capabilities.address)
    parts = await _parts(platform, reply) if len(reply.text) >= _LONG else ()
    shown = await _within_limit(work, job, parts)
    # A private notice cannot be looked up, so it is written off before it is sent.
    await work.finish(nothing)
    try:
        for each in [reply] if shown is parts else shown:
            await platform.whisper(job.place, job.account, each, job.token)
    except Unavailable as error:
        if error.unsure:
            raise
        await work.services.store.write(delivery.try_again, work.entry, job, error.retry_seconds)


@handles(ShowHome)
async def show_home(work: Attempt, job: ShowHome) -> None:
    await work.services.platform(job.installation).show_home(job.account, addressed(job.reply, ""))
