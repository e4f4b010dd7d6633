"""The press on a conflict's notice."""

import structlog

from minutebook.bot.features.pulls import actions, persona, reads, wording
from minutebook.bot.features.pulls.jobs import DraftForPull
from minutebook.bot.hooks import handles
from minutebook.bot.ports.model import ModelFailed
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.pack import Item, ItemChange, Kind, Record
from minutebook.storage.records.pulls import Pull, Verdict
from minutebook.storage.tx import Tx

logger = structlog.get_logger()


def _apologise(tx: Tx, job: DraftForPull) -> None:
    actions.answer(tx, job, wording.cannot_draft(job.decision))


@handles(DraftForPull, apologise=_apologise)
async def draft(work: Attempt, job: DraftForPull) -> None:
    services = work.services
    found, model = await services.store.read(_conflict, job), services.model or services.small_model
    if not (found and model):
        await work.finish(_apologise, job)
        return
    pull, old, verdict = found
    try:
        text = await persona.reworded(model, old, pull, verdict, services.options.item_characters)
    except ModelFailed as error:
        logger.error("the model failed", cause=str(error))
        await work.finish(_apologise, job)
        return
    # The old reasons argue for the old decision, so they leave with it.
    record = Record(topic=old.record.topic, paths=old.record.paths, replaces=(old.number,), source=pull.url)
    changes = ItemChange(None, Item(Kind.DECISION, 0, text, record=record)), ItemChange(old, None)
    await work.finish(actions.offer_draft, job, pull.project_id, changes)


def _conflict(tx: Tx, job: DraftForPull) -> tuple[Pull, Item, Verdict] | None:
    if (pull := tx.pulls.find(id=job.pull_id)) is None:
        return None
    return next(((pull, *pair) for pair in reads.conflicts_of(tx, pull) if pair[0].number == job.decision), None)
