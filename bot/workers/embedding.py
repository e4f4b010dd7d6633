"""Embedding messages and decisions in the background."""

from collections.abc import Sequence
from datetime import timedelta

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions import embedding
from minutebook.bot.hooks import handles
from minutebook.bot.ports.embedder import Embedder
from minutebook.bot.ports.model import Failure, ModelFailed
from minutebook.bot.reads.decisions import Embeddable, behind_in_embedding, embeddable, embedded_mark, embedded_up_to
from minutebook.bot.search_jobs import Embed
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
_BATCH, _CHARACTERS = 32, 2000
_WHEN_IDLE, _AFTER_FAILURE = timedelta(seconds=30), timedelta(minutes=5)

hooks.at_start(embedding.embed_soon)


@handles(Embed, apologise=lambda tx, job: embedding.embed_soon(tx, _AFTER_FAILURE))
async def embed(work: Attempt, job: Embed) -> None:
    embedder = work.services.embedder
    if embedder is None:
        return
    name = embedder.name
    messages = await work.services.store.read(lambda tx: tx.messages.among(tx.vectors.lacking(name, _BATCH)))
    try:
        vectors = await _vectors(embedder, [each.text or each.author for each in messages])
        behind = await work.services.store.read(lambda tx: behind_in_embedding(tx, name))
        if behind:
            await embed_decisions(work, behind[0].id)
    except ModelFailed as error:
        logger.error("cannot embed messages; search goes by their words until it can", cause=str(error))
        await work.finish(embedding.embed_soon, _AFTER_FAILURE)
    else:
        pause = None if len(messages) == _BATCH or behind else _WHEN_IDLE
        await work.finish(embedding.save_vectors, name, list(zip(messages, vectors, strict=True)), pause)


async def embed_decisions(work: Attempt, project_id: int) -> None:
    """One batch, if any is left."""
    if (embedder := work.services.embedder) is None:
        return
    name = embedder.name

    def next_batch(tx: Tx) -> list[Embeddable] | None:
        project = tx.projects.get(project_id)
        if tx.marks.value(*embedded_mark(project_id)) == embedded_up_to(project, name):
            return None
        stored = tx.decision_vectors.fingerprints(project_id)
        return [each for key, each in embeddable(tx, project, name).items() if key not in stored][:_BATCH]

    if (batch := await work.services.store.read(next_batch)) is None:
        return
    vectors = await _vectors(embedder, [each.text for each in batch])
    await work.write(embedding.save_decision_vectors, project_id, name, list(zip(batch, vectors, strict=True)))


async def _vectors(embedder: Embedder, texts: Sequence[str]) -> Sequence[Sequence[float] | None]:
    try:
        return await embedder.embed([text[:_CHARACTERS] for text in texts]) if texts else []
    except ModelFailed as error:
        if error.failure not in (Failure.TOO_LONG, Failure.REFUSED):
            raise
    # A model that refuses anything is wrongly set up. Otherwise, one text must not hold up the rest.
    await embedder.embed(["test"])
    if len(texts) == 1:
        return [None]
    half = len(texts) // 2
    return [*await _vectors(embedder, texts[:half]), *await _vectors(embedder, texts[half:])]
