"""The gateway: sessions that can be resumed, heartbeats and intents."""

import asyncio
import json
import uuid

from aiohttp import WSMsgType, web
from discord import Intents
from simcord import intents
from simcord.backend import serializers

from tests.kit.discord.rules import CONTENT, MEMBERS

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION, HELLO, ACK = 0, 1, 2, 6, 7, 9, 10, 11


class Session:
    def __init__(self, wanted):
        self.id, self.intents = uuid.uuid4().hex, wanted
        self.frames, self.line = [], None

    def dispatch(self, event, payload):
        self.frames.append({"op": DISPATCH, "t": event, "s": len(self.frames) + 1, "d": payload})
        if self.line:
            self.line.send(self.frames[-1])


class Line:
    def __init__(self, socket, transport):
        self.socket, self.transport = socket, transport
        self.deaf = False
        self._outgoing = asyncio.Queue()

    def send(self, frame):
        if not self.deaf:
            self._outgoing.put_nowait(json.dumps(frame))

    async def write(self):
        while True:
            await self.socket.send_str(await self._outgoing.get())


class Gateway:
    def __init__(self, server):
        self._server, self._state = server, server.world.state
        self.sessions, self.lines = {}, []
        self.identifies = self.resumes = self.heartbeats = self.refusals = 0
        self.heartbeat_ms = 41_250
        self._state.subscribers.append(self.emit)

    def emit(self, event, payload):
        needed = intents.required_intent(event, payload)
        channel = payload.get("channel_id") if event.startswith("MESSAGE_") else None
        if channel and not self._server.bot_sees(channel):
            return
        if event == "MESSAGE_REACTION_ADD":
            author = self._server.world.message(payload["message_id"]).author_id
            payload = payload | {"message_author_id": str(author)}
        for session in self.sessions.values():
            if needed is None or getattr(session.intents, needed):
                session.dispatch(event, self._server.as_sent(payload))
        self._server.changed.set()

    def drop(self, *, resumable):
        if not resumable:
            self.sessions.clear()
        for line in self.lines:
            line.deaf = True
            line.transport.abort()

    def deafen(self):
        for line in self.lines:
            line.deaf = True

    def ask_to_reconnect(self):
        for line in self.lines:
            line.send({"op": RECONNECT, "d": None})

    async def serve(self, request):
        if self.refusals:
            self.refusals -= 1
            return web.Response(status=502)
        assert (request.query["v"], request.query["encoding"]) == ("10", "json")
        socket = web.WebSocketResponse(autoclose=False)
        await socket.prepare(request)
        line = Line(socket, request.transport)
        self.lines.append(line)
        writer = asyncio.create_task(line.write())
        line.send({"op": HELLO, "d": {"heartbeat_interval": self.heartbeat_ms}})
        try:
            async for message in socket:
                if message.type is WSMsgType.TEXT and not line.deaf:
                    if code := self._hear(line, **json.loads(message.data)):
                        await socket.close(code=code)
                    self._server.changed.set()
        finally:
            self.lines.remove(line)
            line.deaf = True
            writer.cancel()
            await asyncio.gather(writer, return_exceptions=True)
        return socket

    def _hear(self, line, op, d):
        """A close code, if the frame earns one."""
        if op == HEARTBEAT:
            self.heartbeats += 1
            return line.send({"op": ACK})
        if d["token"] != self._server.token:
            return 4004
        return {IDENTIFY: self._identify, RESUME: self._resume}[op](line, d)

    def _identify(self, line, data):
        wanted, flags = Intents._from_value(data["intents"]), self._server.rules.flags
        if wanted.presences or (wanted.members and not flags & MEMBERS):
            return 4014
        if wanted.message_content and not flags & CONTENT:
            return 4014
        assert wanted.message_content, "messages would arrive without their text"
        self.identifies += 1
        session = Session(wanted)
        self.sessions[session.id], session.line = session, line
        ready = {
            "session_id": session.id,
            "resume_gateway_url": self._server.gateway_url,
            "user": serializers.user_payload(self._state.bot_user),
            "guilds": [{"id": str(guild), "unavailable": True} for guild in self._state.guilds],
        }
        session.dispatch("READY", ready)
        for guild in self._state.guilds.values():
            payload = self._server.as_sent(serializers.guild_create_payload(self._state, guild))
            threads = [thread for thread in payload["threads"] if not thread["thread_metadata"]["archived"]]
            session.dispatch("GUILD_CREATE", payload | {"members": [], "threads": threads})
        return None

    def _resume(self, line, data):
        if (session := self.sessions.get(data["session_id"])) is None:
            return line.send({"op": INVALID_SESSION, "d": False})
        self.resumes += 1
        session.line = line
        for frame in session.frames[data["seq"] :]:
            line.send(frame)
        return session.dispatch("RESUMED", {})
