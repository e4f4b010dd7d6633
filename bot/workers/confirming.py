"""Looking at the talk elsewhere, after reading again each member list that is too old to trust."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import structlog

from minutebook.bot.actions.members import save_unless_newer
from minutebook.bot.persona.attention import Recalled
from minutebook.bot.ports.platform import PlatformError
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.recalling import PATIENCE_SECONDS, unconfirmed
from minutebook.storage.records.places import Channel
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
_ROUNDS = 2


async def recall(work: Attempt, here: Channel, read: Callable[[Tx], Recalled]) -> Recalled:
    """Nothing is returned from a channel whose readers cannot be confirmed."""
    services = work.services
    stale = partial(unconfirmed, services, here)
    found, tried = await services.store.read(read), set[Channel]()
    for _ in range(_ROUNDS):
        if not (channels := {hit.channel for hit in found.hits if stale(hit)} - tried):
            break
        await asyncio.gather(*(read_again(work, channel) for channel in channels))
        tried |= channels
        found = await services.store.read(read)
    return replace(found, hits=tuple(hit for hit in found.hits if not stale(hit)))


async def read_again(work: Attempt, channel: Channel) -> None:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            info = await work.services.platform(channel.installation).channel(channel.external_id)
    except (PlatformError, TimeoutError) as error:
        logger.warning("cannot confirm who reads a channel; its talk is left out", cause=str(error))
    else:
        await work.write(save_unless_newer, channel, info)
