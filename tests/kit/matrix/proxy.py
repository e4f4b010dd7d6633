"""The network between the adapter and Synapse, which can be made to misbehave."""

import asyncio
import json

from aiohttp import web
from aiohttp.test_utils import TestServer
from yarl import URL

from tests.kit.matrix.people import WAIT_SECONDS


class Proxy:
    def __init__(self, session, upstream):
        self._session, self._upstream = session, upstream
        self._faults = []
        self._races = {}
        self._polls = {}
        self._with_messages = []
        self._replays = []
        self.deaf = False
        # How many more events may be sent or redacted before the rate limit is reached. None is no limit.
        self.allowance = None
        # Every request whose path has this in it meets the rate limit.
        self.limited = None
        # To-device messages are kept back while this is a list, and delivered by `release_keys`.
        self.held_keys = None
        self._released = []
        self._polling = asyncio.Event()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._server = TestServer(app, host="127.0.0.1")
        await self._server.start_server(access_log=None, shutdown_timeout=0.01)
        self.url = str(self._server.make_url(""))
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    def fail_next(self, fragment, how):
        """Spoil the next request whose path has this in it."""
        self._faults.append((fragment, how))

    def before_next(self, fragment, happening):
        """Await this just before the next request whose path has the fragment in it gets through."""
        self._races[fragment] = happening

    def cut_polls(self):
        self.fail_next("/sync", "server error")
        self._end_polls()

    def repeat_messages(self):
        """Answer the coming syncs with every earlier answer that held a message."""
        self._replays = list(self._with_messages)
        self._end_polls()

    async def next_poll(self):
        """Wait until the adapter next waits for news, which it does once it has stored all it had."""
        self._polling.clear()
        await asyncio.wait_for(self._polling.wait(), WAIT_SECONDS)

    def release_keys(self):
        self._released, self.held_keys = self.held_keys, None

    def _end_polls(self):
        for transport in list(self._polls.values()):
            transport.close()

    async def _handle(self, request):
        fault = next((fault for fault in self._faults if fault[0] in request.path), None)
        if fault:
            self._faults.remove(fault)
        if self.allowance is not None and ("/send/" in request.path or "/redact/" in request.path):
            if self.allowance:
                self.allowance -= 1
            else:
                fault = ("", "rate limit")
        if self.limited and self.limited in request.path:
            fault = ("", "rate limit")
        match fault and fault[1]:
            case "password wanted":
                challenge = {"session": "1", "flows": [{"stages": ["m.login.password"]}], "params": {}}
                return web.json_response(challenge, status=401)
            case "rate limit":
                return web.json_response({"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 50}, status=429)
            case "server error":
                return web.Response(status=502, text="Bad Gateway")
            case "sign-in page":
                return web.Response(text="<html>Sign in</html>", content_type="text/html")
            case "answer lost":
                await self._forward(request)
                return web.Response(status=504, text="Gateway Timeout")
        if fragment := next((each for each in self._races if each in request.path), None):
            await self._races.pop(fragment)()
        return await (self._sync if request.path.endswith("/sync") else self._forward)(request)

    async def _sync(self, request):
        if self._replays:
            return web.json_response(self._replays.pop(0))
        if request.query["timeout"] != "0":
            self._polling.set()
        self._polls[id(request)] = request.transport
        try:
            answer = await self._forward(request)
            if self.deaf:
                await asyncio.Event().wait()
        finally:
            del self._polls[id(request)]
        if answer.status != 200:
            return answer
        batch = json.loads(answer.body)
        keys = batch.setdefault("to_device", {"events": []})["events"]
        if self.held_keys is not None:
            self.held_keys += keys
            keys.clear()
        keys += self._released
        self._released = []
        if b'"m.room.message"' in answer.body:
            self._with_messages.append(batch)
        return web.json_response(batch)

    async def _forward(self, request):
        async with self._session.request(
            request.method,
            URL(self._upstream + request.raw_path, encoded=True),
            data=await request.read() or None,
            headers=_only(request.headers, "Authorization", "Content-Type"),
        ) as answer:
            headers = _only(answer.headers, "Content-Type", "Content-Disposition")
            return web.Response(status=answer.status, body=await answer.read(), headers=headers)


def _only(headers, *names):
    return {name: headers[name] for name in names if name in headers}
