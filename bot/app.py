"""The running bot."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions.merging import merge_soon
from minutebook.bot.actions.queues import fire_timers, resume_lanes
from minutebook.bot.connection import Connection
from minutebook.bot.metering import Metered
from minutebook.bot.options import Options
from minutebook.bot.ports import Clock, Inbox, Model, Platform
from minutebook.bot.ports.embedder import Embedder
from minutebook.bot.ports.git_host import Watched
from minutebook.bot.ports.platform import Unavailable
from minutebook.bot.services import Services
from minutebook.bot.watch import Watch
from minutebook.bot.workers.attempts import run_start_actions
from minutebook.bot.workers.lanes import Lanes
from minutebook.storage.store import Store, StoreUnavailable

if TYPE_CHECKING:
    from minutebook.bot.shared_lanes import SharedLanes

logger = structlog.get_logger()


class App:
    def __init__(
        self,
        *,
        store: Store,
        options: Options,
        clock: Clock,
        repos: Path,
        model: Model | None = None,
        small_model: Model | None = None,
        embedder: Embedder | None = None,
        watched: Sequence[Watched] = (),
    ) -> None:
        store.now, store.merge_index = clock.now, merge_soon
        self.store = store
        self.watch = Watch(store, clock, self._stands_by)
        models = self.watch.over(model, "model"), self.watch.over(small_model, "small model")
        large, small = (Metered(each, store, options) if each else None for each in models)
        self.services = Services(store, options, clock, repos, large, small, embedder, watched=watched)
        self._lanes = self._choose_lanes()
        self._replica_lost = False
        # Of the platforms that this process listens to. Only these may say how far a platform has been heard.
        self._connections: dict[str, Connection] = {}

    async def start(self) -> None:
        """Take up whatever was left unfinished."""
        hooks.load()
        await self.store.write(run_start_actions)
        for watched in self.services.watched:
            for action in hooks.watching:
                await self.store.write(action, watched.project, watched.host.url)
        await self._lanes.start()

    async def connect(self, platform: Platform) -> Inbox:
        """For a caller that delivers the platform's events itself."""
        await self._open(platform)
        return self._inbox(platform)

    async def serve(self, platform: Platform) -> None:
        """Listen, or stand by for the replica that does, until cancelled. Raises `Rejected` if a setting is wrong."""
        pause_seconds = 1.0
        while True:
            try:
                await self._open(platform)
                break
            except Unavailable as error:
                logger.warning("cannot reach the platform; will retry", cause=str(error))
                await self.services.clock.sleep(error.retry_seconds or pause_seconds)
                pause_seconds = min(pause_seconds * 2, 60)
        listen = partial(self._listen, platform)
        await (self._lanes.alone(platform.installation, listen) if platform.capabilities.one_listener else listen())

    async def _open(self, platform: Platform) -> None:
        await platform.open()
        self.services.platforms[platform.installation] = platform
        await self.store.write(resume_lanes, platform.installation)

    def _inbox(self, platform: Platform) -> Connection:
        connection = self._connections[platform.installation] = Connection(self.services, platform)
        return connection

    async def _listen(self, platform: Platform) -> None:
        try:
            await platform.listen(self._inbox(platform))
        finally:
            del self._connections[platform.installation]

    async def tick(self) -> None:
        """Fire the timers and retries that are due. It is safe to call at any rate, from any replica."""
        try:
            if self._replica_lost:
                await self._catch_up_for_the_lost()
            for connection in list(self._connections.values()):
                await connection.beat()
            if await self.store.read(lambda tx: tx.timers.due(tx.now)):
                await self.store.write(fire_timers)
            await self._lanes.wake_due()
        except StoreUnavailable as error:
            logger.error("the database cannot be used; check its disk or its server", cause=str(error))

    async def settle(self, ignoring: tuple[str, ...] = ()) -> None:
        await self._lanes.settle(ignoring)

    async def stop(self, grace_seconds: float = 5) -> None:
        await self._lanes.stop(grace_seconds)

    def _choose_lanes(self) -> "Lanes | SharedLanes":
        if not self.store.shared:
            return Lanes(self.services)
        # It imports Procrastinate, which is an extra.
        from minutebook.bot.shared_lanes import SharedLanes

        return SharedLanes(self.services, self._note_loss)

    def _stands_by(self, platform: Platform) -> bool:
        if not (self.store.shared and platform in self.services.platforms.values()):
            return False
        return platform.capabilities.one_listener and platform.installation not in self._connections

    def _note_loss(self) -> None:
        self._replica_lost = True

    async def _catch_up_for_the_lost(self) -> None:
        """Where every replica listens, events may have gone to the connection of the one that is lost."""
        for installation, connection in list(self._connections.items()):
            platform = self.services.platforms[installation]
            if platform.healthy and not platform.capabilities.one_listener:
                await connection.connected()
        self._replica_lost = False
