"""Opening a person's direct channel."""

import structlog

from minutebook.bot.actions.direct import WriteTo, channel_of_post, send
from minutebook.bot.hooks import handles
from minutebook.bot.ports.platform import OpensDirect, Rejected
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.inbox import refresh_channel
from minutebook.storage.records.places import Channel

logger = structlog.get_logger()


@handles(WriteTo)
async def write_to(work: Attempt, job: WriteTo) -> None:
    channel = await work.services.store.read(channel_of_post, job.key)
    if channel is None and job.reply and not job.update:
        channel = await _open(work, job)
    await work.finish(send, job, channel)


async def _open(work: Attempt, job: WriteTo) -> Channel | None:
    services = work.services
    platform = services.platform(job.installation)
    if not isinstance(platform, OpensDirect):
        return None
    try:
        work.fence()
        opened = await platform.direct(job.account, job.beside)
        known = await services.store.read(
            lambda tx: tx.channels.find(installation=job.installation, external_id=opened)
        )
        if known and known.present:
            return known
        return await refresh_channel(work, platform, opened, services.clock.now(), known)
    except Rejected as error:
        logger.info("a direct channel is closed", account=job.account, cause=str(error))
        return None
