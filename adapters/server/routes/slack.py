"""Where Slack posts events, commands and presses in HTTP mode."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import cast

import structlog
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from minutebook.adapters.server.site import Site
from minutebook.adapters.slack.declaration import SlackSettings

log = structlog.get_logger()
# An edit carries the longest message twice, as text and as blocks, and JSON may spend 12 bytes on a character.
_MOST_BYTES = 4_000_000


@asynccontextmanager
async def routes(site: Site) -> AsyncIterator[Sequence[BaseRoute]]:
    settings = cast(SlackSettings, site.settings)
    if not settings.slack_over_http:
        yield []
        return
    from minutebook.adapters.slack.access import REQUEST_PATH
    from minutebook.adapters.slack.platform import SlackPlatform
    from minutebook.adapters.slack.webhook import fault_in, read_payload

    services = site.app.services
    # Anyone can send a request, so each kind of fault is logged once.
    logged: set[str] = set()

    async def events(request: Request) -> Response:
        if (body := await _body(request)) is None:
            return Response(status_code=413)
        # Slack's check of the certificate may come unsigned, and asks for nothing.
        if b"ssl_check=1" in body.split(b"&", 3)[:3]:
            return Response()
        if fault := fault_in(settings.slack_signing_secret, request.headers, body, services.clock.now()):
            if fault not in logged:
                logged.add(fault)
                log.warning("slack_request_refused", remedy=fault)
            return Response(status_code=401)
        try:
            payload = read_payload(body)
        except ValueError:
            return Response(status_code=400)
        if payload.get("type") == "url_verification":
            return PlainTextResponse(str(payload.get("challenge", "")))
        slack = next((each for each in services.platforms.values() if isinstance(each, SlackPlatform)), None)
        answer = await slack.take(payload) if slack else False
        # After anything but a 2xx, Slack sends an event again.
        return JSONResponse(answer) if isinstance(answer, dict) else Response(status_code=200 if answer else 503)

    yield [Route(REQUEST_PATH, events, methods=["POST"])]


async def _body(request: Request) -> bytes | None:
    """None if it is too large, or never arrives whole."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MOST_BYTES:
                return None
    except ClientDisconnect:
        return None
    return bytes(body)
