"""The Socket Mode connection.

The SDK's own client handles envelopes in no set order, and neither tells of a new connection before
its first event nor of a refused token. Catching up and health need all three.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

import aiohttp
import structlog

from minutebook.adapters.slack.web import Json, Web, proxy
from minutebook.bot.ports.platform import PlatformError, Unavailable

log = structlog.get_logger()

_LONGEST_PAUSE_SECONDS = 30
# A connection that lasts this long has ended the run of failures before it.
_STEADY_SECONDS = 30
# Slack warns about 10 s before it closes a connection that it is recycling.
_RETIREMENT_SECONDS = 15


class Connection:
    def __init__(
        self,
        web: Web,
        connected: Callable[[], Awaitable[None]],
        handle: Callable[[Json], Awaitable[bool | Json]],
        ping_seconds: float,
    ) -> None:
        self.up = False
        self._web = web
        self._connected = connected
        self._handle = handle
        self._ping_seconds = ping_seconds
        self._tasks: set[asyncio.Task[None]] = set()
        # The socket that Slack last asked to have replaced.
        self._retiring: aiohttp.ClientWebSocketResponse | None = None

    async def run(self, url: str | None) -> None:
        """Stay connected until cancelled, starting with an address already issued, if there is one."""
        clock, failures = asyncio.get_running_loop(), 0
        try:
            while True:
                started, pause = clock.time(), 0.0
                try:
                    await self._serve(url or await self._web.socket_url())
                except Exception as error:
                    self.up, self._retiring = False, None
                    # Any other error's text may hold the socket's address, which is a secret.
                    cause = str(error) if isinstance(error, PlatformError) else type(error).__name__
                    log.warning("slack_not_connected", cause=cause)
                    pause = error.retry_seconds or 0 if isinstance(error, Unavailable) else 0
                url = None
                failures = 0 if clock.time() - started > _STEADY_SECONDS else min(failures + 1, 10)
                await asyncio.sleep(max(pause, min(0.1 * (2**failures - 2), _LONGEST_PAUSE_SECONDS)))
        finally:
            self.up = False
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _serve(self, url: str) -> None:
        socket = await self._web.session.ws_connect(
            url, heartbeat=self._ping_seconds, proxy=proxy(url), timeout=aiohttp.ClientWSTimeout(ws_close=1)
        )
        retiring = False
        try:
            # While the old socket is open nothing is missed, and catching up costs calls for every channel.
            if self._retiring is None or self._retiring.closed:
                await self._connected()
            self.up = True
            log.info("slack_socket_opened")
            retiring = await self._read(socket)
        finally:
            self.up, self._retiring = retiring, socket if retiring else None
            if retiring:
                self._spawn(self._retire(socket))
            else:
                await socket.close()
        if isinstance(socket.exception(), TimeoutError):
            log.warning("slack_socket_deaf", remedy="Slack stopped answering pings. Reconnecting.")
        elif not retiring:
            log.info("slack_disconnected", code=socket.close_code)

    async def _read(self, socket: aiohttp.ClientWebSocketResponse) -> bool:
        """Take envelopes until the socket ends, or (True) until Slack asks for a new one."""
        async for frame in socket:
            if frame.type is not aiohttp.WSMsgType.TEXT:
                continue
            try:
                envelope = dict(json.loads(frame.data))
            except (ValueError, TypeError):
                log.warning("slack_frame_unreadable")
                continue
            if envelope.get("type") == "disconnect":
                log.info("slack_asked_to_reconnect", reason=envelope.get("reason"))
                return True
            if "envelope_id" in envelope:
                self._spawn(self._deliver(socket, envelope))
        return False

    async def _retire(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        """Keep reading beside the new connection: a command or a press is never sent twice."""
        async with socket:
            with suppress(TimeoutError):
                async with asyncio.timeout(_RETIREMENT_SECONDS):
                    while await self._read(socket):
                        pass

    async def _deliver(self, socket: aiohttp.ClientWebSocketResponse, envelope: Json) -> None:
        try:
            stored = await self._handle(envelope.get("payload") or {})
        except Exception as error:
            log.error("slack_envelope_unreadable", cause=type(error).__name__)
            return
        if stored:
            answer = {"payload": stored} if isinstance(stored, dict) else {}
            with suppress(aiohttp.ClientError, OSError):
                await socket.send_json({"envelope_id": envelope["envelope_id"], **answer})

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
