"""Where coding agents call. A token is checked before anything is read from its bearer."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from urllib.parse import urlsplit

from starlette import status
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import Receive, Scope, Send

from minutebook.adapters.mcp import BAD_TOKEN, NOT_INSTALLED, PATH, installed
from minutebook.adapters.mcp.live import run_for
from minutebook.adapters.server.site import Site, bearer_secret
from minutebook.bot.features.agents.reads import BadToken, access_bearer
from minutebook.bot.formats.addresses import server_url
from minutebook.bot.workers.recalling import meaning_of
from minutebook.storage.records.tokens import Use
from minutebook.storage.store import StoreUnavailable


@asynccontextmanager
async def routes(site: Site) -> AsyncIterator[Sequence[BaseRoute]]:
    # Only POST: the bot never speaks first, so there is no stream to GET.
    yield [Route(PATH, _Endpoint(site), methods=["POST"])]


class _Endpoint:
    def __init__(self, site: Site) -> None:
        self._services = site.app.services
        own = urlsplit(server_url(site.settings.listen, site.settings.public_url))
        self._origin = f"{own.scheme}://{own.netloc}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        if refusal := await self._refusal(request):
            await refusal(scope, receive, send)
            return
        # The package is slow to load, so it waits for its first user, and chat does not wait for it.
        server = await asyncio.to_thread(importlib.import_module, "minutebook.adapters.mcp.server")
        services = self._services
        embed = partial(meaning_of, services)
        run = partial(run_for, services.store, services.options, bearer_secret(request), embed=embed)
        await server.serve_request(run, scope, receive, send)

    async def _refusal(self, request: Request) -> Response | None:
        if request.headers.get("origin", self._origin) != self._origin:
            return PlainTextResponse("Web pages may not call this.", status.HTTP_403_FORBIDDEN)
        try:
            await self._services.store.read(access_bearer, bearer_secret(request), Use.MCP)
        except BadToken:
            return PlainTextResponse(BAD_TOKEN, status.HTTP_401_UNAUTHORIZED, {"WWW-Authenticate": "Bearer"})
        except StoreUnavailable:
            return PlainTextResponse(
                "The bot cannot reach its database. Try again shortly.", status.HTTP_503_SERVICE_UNAVAILABLE
            )
        return None if installed() else PlainTextResponse(NOT_INSTALLED, status.HTTP_501_NOT_IMPLEMENTED)
