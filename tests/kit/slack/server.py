"""The HTTP side: tokens, scopes, rate limits, faults and files."""

import asyncio
import math
import time
from collections import Counter, defaultdict, deque

from aiohttp import web

from tests.kit.slack.limits import Refusal, require
from tests.kit.slack.methods import METHODS
from tests.kit.slack.workspace import Workspace


class Slack(Workspace):
    bot_token, app_token = "xoxb-loopback", "xapp-loopback"

    def __init__(self, *, now=time.time, rate_limits=False, page_size=200, retry_seconds=(3, 60, 300, 3)):
        """`retry_seconds` is how long each delivery of an event waits for its acknowledgement."""
        super().__init__(now, retry_seconds)
        self.rate_limits, self.page_size = rate_limits, page_size
        # With rate limits: the strictest reading of "about one a second in a channel" is 1.
        self.seconds_between_posts = 0
        self.revoked = False
        self.calls, self.limited = Counter(), Counter()
        # By file: the address that its download is sent on to. And the Authorization of each download.
        self.redirects, self.downloads = {}, []
        self._faults, self._windows = defaultdict(deque), defaultdict(deque)
        self._closing = asyncio.Event()

    async def __aenter__(self):
        app = web.Application(client_max_size=2**30)
        app.router.add_route("*", "/api/{method}", self._call)
        app.router.add_get("/link/{ticket}", self.sockets.serve)
        app.router.add_get("/files/{file}", self._download)
        app.router.add_post("/upload/{file}", self._upload)
        app.router.add_post("/respond/{user}", self._respond)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        self._closing.set()
        self.sockets.unacknowledged.clear()
        await self.sockets.drop()
        await self._runner.cleanup()

    @property
    def settings(self):
        """The bot token, the app token and the API's address."""
        return self.bot_token, self.app_token, f"{self.url}/api/"

    @property
    def environment(self):
        return dict(zip(("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_API_URL"), self.settings, strict=True))

    def fail(self, method, *faults):
        """Spoil the coming calls, one each: "rate limit", "server error", "hang" or "answer lost"."""
        self._faults[method].extend(faults)

    async def _call(self, request):
        name = request.match_info["method"]
        body = await (request.json() if request.content_type == "application/json" else request.post())
        args = {**request.query, **body}
        self.calls[name] += 1
        self._changed.set()
        fault = self._faults[name].popleft() if self._faults[name] else None
        if fault == "hang":
            await self._closing.wait()
        if fault in ("hang", "server error"):
            return web.Response(status=503, text="<html>Server error</html>", content_type="text/html")
        if wait := 1 if fault == "rate limit" else self._wait_seconds(name, args):
            self.limited[name] += 1
            refusal = {"ok": False, "error": "ratelimited"}
            return web.json_response(refusal, status=429, headers={"Retry-After": str(wait)})
        try:
            answer = {"ok": True} | self._run(name, args, request.headers.get("Authorization"))
        except Refusal as refusal:
            answer = {"ok": False, "error": str(refusal)}
        if fault == "answer lost" and request.transport:
            request.transport.abort()
        return web.json_response(answer, headers={"x-oauth-scopes": ",".join(self.scopes)})

    def _run(self, name, args, authorization):
        require(name in METHODS, "unknown_method")
        function, scope, _ = METHODS[name]
        for_app = name.startswith("apps.")
        require(authorization == f"Bearer {self.app_token if for_app else self.bot_token}", "invalid_auth")
        require(for_app or not self.revoked, "token_revoked")
        kind = self.channels.get(args.get("channel"), {}).get("kind", "channels")
        require(not scope or scope.replace("*", kind) in self.scopes, "missing_scope")
        return function(self, args)

    def _wait_seconds(self, name, args):
        if not self.rate_limits or name not in METHODS:
            return 0
        window = self._windows[name, args.get("channel") if name == "chat.postMessage" else None]
        while window and window[0] <= self.now() - 60:
            window.popleft()
        if len(window) >= METHODS[name][2]:
            return math.ceil(window[0] + 60 - self.now())
        if name == "chat.postMessage" and window and self.now() - window[-1] < self.seconds_between_posts:
            return math.ceil(window[-1] + self.seconds_between_posts - self.now())
        window.append(self.now())
        return 0

    async def _download(self, request):
        self.downloads.append(request.headers.get("Authorization"))
        if address := self.redirects.get(request.match_info["file"]):
            return web.Response(status=302, headers={"Location": address})
        if request.headers.get("Authorization") != f"Bearer {self.bot_token}" or "files:read" not in self.scopes:
            return web.Response(text="<!DOCTYPE html><title>Sign in | Slack</title>", content_type="text/html")
        return web.Response(body=self.files[request.match_info["file"]][1])

    async def _upload(self, request):
        self.uploads[request.match_info["file"]]["content"] = await request.read()
        return web.Response(text="OK")

    async def _respond(self, request):
        self.whispers[request.match_info["user"]].append(await request.json() | {"ts": self.stamp()})
        self._changed.set()
        return web.Response(text="ok")
