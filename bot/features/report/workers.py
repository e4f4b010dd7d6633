"""Attaching a report, once."""

import asyncio
from datetime import timedelta

import structlog

from minutebook.bot.features.report import actions
from minutebook.bot.features.report.jobs import AttachReport
from minutebook.bot.features.report.reads import may_attach, report_for
from minutebook.bot.features.report.wording import replies
from minutebook.bot.hooks import handles
from minutebook.bot.ports.platform import AttachesFiles, CannotAttach, File, PlatformError, Unavailable
from minutebook.bot.workers.attempts import Attempt, Later

logger = structlog.get_logger()
# A platform may show a file only some time after it has taken it.
_IN_FLIGHT = timedelta(seconds=30)
_MOST_TRIES = 10


@handles(AttachReport, apologise=actions.give_up)
async def attach_report(work: Attempt, job: AttachReport) -> None:
    platform = work.services.platform(job.installation)
    if not isinstance(platform, AttachesFiles):
        await work.finish(actions.give_up, job, replies.NO_FILES)
        return
    try:
        sent = await _arrived(work, platform, job) or await _send(work, platform, job)
    except PlatformError as error:
        if isinstance(error, Unavailable) and (not error.unsure or work.entry.attempts < _MOST_TRIES):
            raise
        logger.warning("platform refused a report", channel=job.place.channel, cause=str(error))
        await work.finish(actions.give_up, job, str(error) if isinstance(error, CannotAttach) else replies.FAILED)
    else:
        await work.finish(actions.say_attached if sent else actions.give_up, job)


async def _arrived(work: Attempt, platform: AttachesFiles, job: AttachReport) -> bool:
    """A file whose fate is unknown is looked up, never just sent again."""
    tried = await work.services.store.read(lambda tx: tx.posts.find(key=job.key))
    if tried is None:
        return False
    if (early := tried.tried_at + _IN_FLIGHT - work.services.clock.now()) > timedelta(0):
        raise Later(early.total_seconds())
    return await platform.has_attached(job.place, job.name, job.key, tried.tried_at)


async def _send(work: Attempt, platform: AttachesFiles, job: AttachReport) -> bool:
    """False if the channel may no longer read the pack."""
    store = work.services.store
    if (write := await store.read(report_for, job)) is None:
        return False
    page = await asyncio.to_thread(write)
    if not await store.read(may_attach, job):
        return False
    await work.write(actions.begin_try, job)
    work.fence()
    try:
        await platform.attach(job.place, File(job.name, "text/html", page.encode()), job.key)
    except Unavailable as error:
        if not error.unsure:
            await work.write(actions.drop_try, job)
            raise
        # An upload that timed out may have taken longer than the wait, so the wait starts now.
        raise Unavailable(str(error), retry_seconds=max(error.retry_seconds or 0, _IN_FLIGHT.seconds)) from None
    return True
