import logging
from contextlib import AsyncExitStack

import aiohttp
import pytest
import structlog

from minutebook.adapters.cli.settings import Settings
from minutebook.adapters.server.http import listening


@pytest.fixture
async def open_listener(tmp_path):
    """Starts the real listener for an app, and gives a client of it."""
    async with AsyncExitStack() as closing:

        async def start(app, **settings):
            settings = Settings(home=tmp_path, listen="127.0.0.1:0", **settings)
            address = await closing.enter_async_context(listening(app, settings))
            return await closing.enter_async_context(aiohttp.ClientSession(f"http://{address}"))

        yield start


@pytest.fixture
def own_logs():
    """For a test that sets the logs up as the bot does."""
    config, handlers = structlog.get_config(), logging.root.handlers[:]
    yield
    structlog.configure(**config)
    logging.root.handlers[:] = handlers
