"""What every look at the talk elsewhere needs: the question's meaning, and member lists that can be trusted."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import structlog

from minutebook.bot.hooks import Handler, J
from minutebook.bot.ports.model import ModelFailed
from minutebook.bot.reads.search import Meaning, Outdated
from minutebook.bot.rules.audience import TRUSTED_FOR
from minutebook.bot.rules.hits import Hit
from minutebook.bot.services import Services
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.places import Channel

logger = structlog.get_logger()
PATIENCE_SECONDS = 5
_ROUNDS = 2


def afresh_if_outdated(handler: Handler[J]) -> Handler[J]:
    async def handle(work: Attempt, job: J) -> None:
        for _ in range(_ROUNDS):
            with suppress(Outdated):
                return await handler(work, job)
        return await handler(work, job)

    return handle


async def meaning_of(services: Services, text: str) -> Meaning | None:
    """None if there is no embedding model, or it fails: the words alone will do."""
    if services.embedder is None:
        return None
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            (values,) = await services.embedder.embed([text[:2000]])
    except (ModelFailed, TimeoutError) as error:
        logger.warning("searching by words alone", cause=str(error) or "The embedding model is slow.")
        return None
    return Meaning(services.embedder.name, values, services.options.embedding_similarity)


def unconfirmed(services: Services, here: Channel, hit: Hit) -> bool:
    """Whether the list of who reads the hit's channel must be read again before it is used."""
    channel = hit.channel
    if channel.id == here.id or channel.checked_at is None:
        return False
    return channel.installation not in services.platforms or services.clock.now() - channel.checked_at > TRUSTED_FOR


def linker(services: Services) -> Callable[[Hit], str | None]:
    return lambda hit: services.link(hit.channel.installation, hit.place, hit.message.external_id)
