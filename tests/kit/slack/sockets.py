"""Socket Mode: each envelope goes to one socket, and an event is sent again until acknowledged."""

import asyncio
import itertools
import json
import time
from contextlib import suppress

from aiohttp import WSMsgType, web


class Sockets:
    def __init__(self, changed, retry_seconds):
        # Each socket that is served, with its queue of frames.
        self.open = {}
        self.unacknowledged = {}
        self.deliver_twice = False
        self.tickets = set()
        self.pings = 0
        # What acknowledgements have carried.
        self.answers = []
        # For each envelope, the seconds from its last delivery to its acknowledgement.
        self.acknowledged_in, self._sent_at = [], {}
        self._changed = changed
        self._retry_seconds = retry_seconds
        self._deaf = set()
        self._numbers = itertools.count()
        self._turns = itertools.count()

    def send(self, kind, payload):
        for _ in range(2 if self.deliver_twice and kind == "events_api" else 1):
            envelope = {"envelope_id": f"envelope-{next(self._numbers)}", "type": kind, "payload": payload}
            self.unacknowledged[envelope["envelope_id"]] = envelope
            self._attempt(envelope["envelope_id"], 0)

    def deafen(self):
        """The open sockets stay open, but answer no ping and lose what is sent to them."""
        self._deaf.update(self.open)

    def recycle(self):
        """Ask for new connections, as Slack does every few hours."""
        for frames in self.open.values():
            frames.put_nowait(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))

    def lose(self):
        """Give up on every event that waits, as Slack does after about five minutes."""
        self.unacknowledged.clear()

    async def drop(self):
        for socket in list(self.open):
            self.open.pop(socket, None)
            await socket.close()

    def _attempt(self, name, attempt):
        if not (envelope := self.unacknowledged.get(name)):
            return
        # Commands and presses are never sent again.
        waits = self._retry_seconds if envelope["type"] == "events_api" else self._retry_seconds[:1]
        if attempt == len(waits):
            del self.unacknowledged[name]
            self._changed()
            return
        if self.open:
            socket = list(self.open)[next(self._turns) % len(self.open)]
            if socket not in self._deaf:
                self._sent_at[name] = time.monotonic()
                self.open[socket].put_nowait(json.dumps(envelope | {"retry_attempt": attempt}))
        asyncio.get_running_loop().call_later(waits[attempt], self._attempt, name, attempt + 1)

    async def serve(self, request):
        if request.match_info["ticket"] not in self.tickets or len(self.open) >= 10:
            raise web.HTTPForbidden
        self.tickets.remove(request.match_info["ticket"])
        socket, frames = web.WebSocketResponse(autoping=False, timeout=1), asyncio.Queue()
        await socket.prepare(request)
        self.open[socket] = frames
        frames.put_nowait(json.dumps({"type": "hello", "num_connections": len(self.open)}))
        writer = asyncio.create_task(self._write(socket, frames))
        self._changed()
        try:
            async for frame in socket:
                if socket in self._deaf:
                    continue
                if frame.type is WSMsgType.PING:
                    await socket.pong(frame.data)
                    self.pings += 1
                    self._changed()
                elif frame.type is WSMsgType.TEXT:
                    self.unacknowledged.pop(name := frame.json()["envelope_id"], None)
                    if "payload" in frame.json():
                        self.answers.append(frame.json()["payload"])
                    if name in self._sent_at:
                        self.acknowledged_in.append(time.monotonic() - self._sent_at.pop(name))
                    self._changed()
        finally:
            writer.cancel()
            self.open.pop(socket, None)
            self._changed()
        return socket

    async def _write(self, socket, frames):
        with suppress(ConnectionError):
            while True:
                await socket.send_str(await frames.get())
