"""Discord's REST API, file server and gateway on a loopback port, for the real adapter to talk to."""

import asyncio
import io
import json
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass

import pytest
from aiohttp import web
from discord import File
from discord.gateway import DiscordWebSocket
from discord.http import Route
from simcord.backend.access import channel_accessible
from simcord.backend.cdn import CDN_BASE
from simcord.backend.errors import BackendError
from simcord.http import routes  # noqa: F401  Importing them registers them.
from yarl import URL

from minutebook.adapters.discord import gateway
from minutebook.adapters.discord.platform import DiscordPlatform
from tests.kit.discord.gateway import Gateway
from tests.kit.discord.rules import Rules
from tests.kit.discord.world import World

WAIT_SECONDS = 10
POST = r"POST /channels/\d+/messages"


@dataclass
class Fault:
    request: str
    # None drops the connection.
    status: int | None
    # The request has its effect all the same.
    done: bool = False
    retry_after: float = 0.01
    times: int = 1


class Server:
    def __init__(self, world):
        self.world, self.token = world, "a.test.token"
        self.rules, self.gateway = Rules(world), Gateway(self)
        self.url = self.gateway_url = ""
        self.changed = asyncio.Event()
        self.requests, self.faults, self.misuses = [], [], []
        self.headers = {}
        self.sign_in_page = False

    def platform(self):
        return DiscordPlatform(self.token, clock=self.world.time)

    def fail(self, request, status, **how):
        self.faults.append(Fault(request, status, **how))

    async def until(self, condition):
        async with asyncio.timeout(WAIT_SECONDS):
            while not (found := condition()):
                self.changed.clear()
                await self.changed.wait()
        return found

    async def registered(self):
        await self.until(lambda: self.world.state.commands.get(None))

    def bot_sees(self, channel):
        return channel_accessible(self.world.state, int(channel), int(self.world.bot))

    def as_sent(self, payload):
        """A copy, with this server's address for files and the tag that marks the bot's managed role."""
        role = f'{{"id": "{self.world.bot_role}", '
        text = json.dumps(payload).replace(CDN_BASE, self.url)
        return json.loads(text.replace(f'{role}"name"', f'{role}"tags": {{"bot_id": "{self.world.bot}"}}, "name"'))

    async def api(self, request):
        path = "/" + request.match_info["path"]
        line = f"{request.method} {path}"
        body, files = await _read(request)
        self.requests.append(line)
        self.changed.set()
        if request.headers.get("Authorization") != f"Bot {self.token}":
            return _json({"code": 0, "message": "401: Unauthorized"}, 401)
        fault = next((f for f in self.faults if f.times and re.fullmatch(f.request, line)), None)
        if fault is None or fault.done:
            response = self._answer(request.method, path, body, dict(request.query), files)
        if fault is None:
            return response
        fault.times -= 1
        if fault.status is None:
            request.transport.abort()
        error = {"code": 0, "message": "Try again", "retry_after": fault.retry_after}
        return _json(error, fault.status or 500, {"Via": "1.1 google"})

    async def file(self, request):
        if "Authorization" in request.headers:
            self.misuses.append("the token was sent to the file server")
        if self.sign_in_page:
            return web.Response(text="<html><body>Please sign in</body></html>", content_type="text/html")
        content = self.world.state.cdn.get(CDN_BASE + request.path)
        return web.Response(status=404) if content is None else web.Response(body=content)

    def _answer(self, method, path, body, query, files):
        try:
            result = self.rules.answer(method, path, body, query, files)
        except BackendError as error:
            if error.code == 50035 or error.status == 501:
                self.misuses.append(f"{method} {path}: {error}")
            return _json(error.to_json(), error.status)
        return web.Response(status=204) if result is None else _json(self.as_sent(result), 200, self.headers)


async def _read(request):
    if request.content_type != "multipart/form-data":
        return await request.json() if request.can_read_body else None, []
    form = await request.post()
    uploads = [form[f"files[{number}]"] for number in range(len(form) - 1)]
    return json.loads(form["payload_json"]), [File(io.BytesIO(each.file.read()), each.filename) for each in uploads]


def _json(payload, status, headers=None):
    # With no charset, as Discord sends it: the library reads anything else as text.
    return web.Response(
        body=json.dumps(payload).encode(), status=status, content_type="application/json", headers=headers
    )


@asynccontextmanager
async def running(clock=None):
    """A request that Discord would call malformed fails the test, even if the adapter hides the error."""
    server = Server(World(clock))

    @web.middleware
    async def report(request, handler):
        try:
            return await handler(request)
        except (AssertionError, LookupError, TypeError, AttributeError) as error:
            server.misuses.append(repr(error))
            raise

    app = web.Application(middlewares=[report])
    app.router.add_route("*", "/api/v10/{path:.*}", server.api)
    app.router.add_get("/attachments/{path:.*}", server.file)
    app.router.add_get("/gateway", server.gateway.serve)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    host = f"127.0.0.1:{runner.addresses[0][1]}"
    server.url, server.gateway_url = f"http://{host}", f"ws://{host}/gateway"
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Route, "BASE", f"{server.url}/api/v10")
            patch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", URL(server.gateway_url))
            patch.setattr(gateway, "FIRST_PAUSE_SECONDS", 0.001)
            yield server
    finally:
        await runner.cleanup()
    assert server.misuses == []
