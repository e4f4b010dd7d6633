"""Embedding messages in the background."""

from collections.abc import Sequence
from datetime import timedelta

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions import embedding
from minutebook.bot.hooks import handles
from minutebook.bot.ports.embedder import Embedder
from minutebook.bot.ports.model import Failure, ModelFailed
from minutebook.bot.search_jobs import Embed
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.talk import Message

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
        vectors = await _vectors(embedder, messages) if messages else []
    except ModelFailed as error:
        logger.error("cannot embed messages; search goes by their words until it can", cause=str(error))
        await work.finish(embedding.embed_soon, _AFTER_FAILURE)
    else:
        pause = None if len(messages) == _BATCH else _WHEN_IDLE
        await work.finish(embedding.save_vectors, name, list(zip(messages, vectors, strict=True)), pause)


async def _vectors(embedder: Embedder, messages: Sequence[Message]) -> Sequence[Sequence[float] | None]:
    try:
        return await embedder.embed([message.text[:_CHARACTERS] or message.author for message in messages])
    except ModelFailed as error:
        if error.failure not in (Failure.TOO_LONG, Failure.REFUSED):
            raise
    # A model that refuses anything is wrongly set up. Otherwise, one message must not hold up the rest.
    await embedder.embed(["test"])
    if len(messages) == 1:
        return [None]
    half = len(messages) // 2
    return [*await _vectors(embedder, messages[:half]), *await _vectors(embedder, messages[half:])]
