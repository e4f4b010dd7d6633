"""The job that reads a source, a piece at a time."""

import structlog

from minutebook.bot.commands.call import Linker
from minutebook.bot.features.capture.actions import erasing, reading
from minutebook.bot.features.capture.jobs import CheckAudience, ExpireCapture, ReadPiece
from minutebook.bot.features.capture.workers.gathering import confirm_readers
from minutebook.bot.features.capture.workers.stepping import step
from minutebook.bot.hooks import handles
from minutebook.bot.ports.model import Failure, ModelFailed
from minutebook.bot.ports.platform import Place
from minutebook.bot.workers.attempts import Attempt, Later
from minutebook.storage.records.captures import Phase
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
# How often a model that is away is waited for before the person is asked.
_TRIES = 3


@handles(ReadPiece, apologise=reading.give_up)
async def read_piece(work: Attempt, job: ReadPiece) -> None:
    services = work.services
    before = await services.store.read(lambda tx: tx.captures.find(id=job.capture_id))
    if before is None:
        return
    try:
        if before.with_model and services.model is None:
            raise ModelFailed(Failure.MISCONFIGURED, "A capture was begun with a model, and none is set now.")
        capture = await step(services.store, services.model, services.options, job.capture_id, work.write)
    except ModelFailed as error:
        if error.failure is Failure.UNAVAILABLE and work.entry.attempts < _TRIES:
            raise Later from None
        logger.error("the model failed", cause=str(error))
        await confirm_readers(work, before)
        await work.finish(reading.hold, job, error.failure)
        return
    links = {}
    if capture.phase is Phase.READY:
        await confirm_readers(work, capture)
        links = await services.store.read(_links, job, services.link)
    await work.finish(reading.follow_step, job, before.done, links)


def _links(tx: Tx, job: ReadPiece, link: Linker) -> dict[int, str]:
    links = {}
    for row in tx.candidates.where(capture_id=job.capture_id):
        if row.message_id and (message := tx.messages.find(id=row.message_id)):
            channel, root = tx.channels.get(message.channel_id), tx.threads.get(message.thread_id).external_id
            place = Place(channel.external_id, None if root in ("", message.external_id) else root)
            links[row.id] = link(channel.installation, place, message.external_id) or ""
    return links


@handles(CheckAudience, persists=True)
async def check_audience(work: Attempt, job: CheckAudience) -> None:
    if capture := await work.services.store.read(lambda tx: tx.captures.find(id=job.capture_id)):
        await confirm_readers(work, capture)
        await work.finish(erasing.check_audience, job.capture_id)


@handles(ExpireCapture)
async def expire(work: Attempt, job: ExpireCapture) -> None:
    await work.finish(erasing.expire, job.capture_id)
