"""Passing word between the tasks of every replica, without storing it. Whoever is not listening misses it."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from minutebook.storage.store import Store

# Heard where something may have been missed, and sent to say only that the database has news.
LOOK = ""
_CONNECT_SECONDS = 3


class Bus:
    """On PostgreSQL it holds one connection while anyone listens. Otherwise it costs nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._listeners: defaultdict[str, list[asyncio.Queue[str]]] = defaultdict(list)
        self._hearing: asyncio.Task[None] | None = None
        self._ready = asyncio.Event()

    async def send(self, topic: str, text: str = LOOK) -> None:
        if not self._store.shared:
            self._deliver(topic, text)
            return
        from minutebook.storage.notifications import notify

        await self._store.read(notify, topic, text)

    @asynccontextmanager
    async def listening(self, topic: str) -> AsyncIterator[asyncio.Queue[str]]:
        heard: asyncio.Queue[str] = asyncio.Queue()
        self._listeners[topic].append(heard)
        try:
            if self._store.shared:
                await self._begin_hearing()
            yield heard
        finally:
            self._listeners[topic].remove(heard)
            if not self._listeners[topic]:
                del self._listeners[topic]
            if self._hearing and not self._listeners:
                self._hearing.cancel()
                self._hearing = None
                self._ready.clear()

    async def _begin_hearing(self) -> None:
        from minutebook.storage.notifications import hear

        self._hearing = self._hearing or asyncio.create_task(hear(self._store.url, self._connected, self._deliver))
        with suppress(TimeoutError):
            async with asyncio.timeout(_CONNECT_SECONDS):
                await self._ready.wait()

    def _connected(self) -> None:
        self._ready.set()
        for topic in self._listeners:
            self._deliver(topic, LOOK)

    def _deliver(self, topic: str, text: str) -> None:
        for heard in self._listeners.get(topic, ()):
            heard.put_nowait(text)
