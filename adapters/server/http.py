"""Starlette on uvicorn, in the bot's own event loop. It speaks ASGI because the `mcp` package does."""

import asyncio
import importlib
import os
import pkgutil
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

import structlog
import uvicorn
from starlette.applications import Starlette
from starlette.routing import BaseRoute

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings
from minutebook.adapters.daemon.protocol import LARGEST_FRAME_BYTES
from minutebook.adapters.server import routes
from minutebook.adapters.server.site import Site
from minutebook.bot.app import App
from minutebook.bot.formats.addresses import Address, is_loopback, read_address

logger = structlog.get_logger()
_GRACE_SECONDS = 2


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the process's to handle, which then stops the HTTP server."""
        yield


@asynccontextmanager
async def listening(app: App, settings: Settings) -> AsyncIterator[Address]:
    """Serves until it is left. It gives the address that was bound, since port 0 takes any that is free."""
    async with AsyncExitStack() as closing:
        wanted = read_address(settings.listen)
        bound = closing.enter_context(_bind(wanted))
        found: list[BaseRoute] = []
        for module in pkgutil.iter_modules(routes.__path__):
            feature = importlib.import_module(f"{routes.__name__}.{module.name}")
            found += await closing.enter_async_context(feature.routes(Site(app, settings)))
        server = _Server(_configure(Starlette(routes=found), settings))
        serving = asyncio.create_task(server.serve([bound]))
        address = Address(wanted.host, bound.getsockname()[1])
        logger.info(f"Listening on {address}")
        if not (is_loopback(wanted.host) or settings.listen_certificate or settings.public_url.startswith("https:")):
            logger.warning(
                "The HTTP server is open to the network without encryption, so daemons will refuse it.",
                remedy="Set MINUTEBOOK_LISTEN_CERTIFICATE, or MINUTEBOOK_PUBLIC_URL to your proxy's https:// URL.",
            )
        try:
            yield address
        finally:
            server.should_exit = True
            await serving


def _bind(address: Address) -> socket.socket:
    try:
        return socket.create_server(address, family=socket.AF_INET6 if ":" in address.host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "the host is unknown"
        raise Problem(f"Cannot listen on {address}: {cause}. Change MINUTEBOOK_LISTEN.") from None


def _configure(application: Starlette, settings: Settings) -> uvicorn.Config:
    config = uvicorn.Config(
        application,
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=LARGEST_FRAME_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
        ssl_certfile=settings.listen_certificate or None,
        ssl_keyfile=settings.listen_key or None,
    )
    try:
        config.load()
    except OSError as error:
        raise Problem(
            f"The HTTP server's certificate cannot be used: {error.strerror}. "
            "MINUTEBOOK_LISTEN_CERTIFICATE and MINUTEBOOK_LISTEN_KEY must name PEM files that belong together."
        ) from None
    return config
