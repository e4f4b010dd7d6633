"""Running lanes in this process: a task for each lane that has work. The rows are the truth."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

import structlog

from minutebook.bot.actions.queues import box
from minutebook.bot.services import Services
from minutebook.bot.workers.attempts import Attempt, run_job
from minutebook.storage.records.queues import Entry
from minutebook.storage.store import StoreUnavailable
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
# Whether it is in the outbox, and its name.
Lane = tuple[bool, str]
_REST = timedelta(seconds=5)


class Lanes:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._loop: asyncio.AbstractEventLoop | None = None
        self._tasks: dict[Lane, asyncio.Task[None]] = {}
        self._running: dict[Lane, int] = {}
        self._woken: set[Lane] = set()
        self._resting: dict[Lane, datetime] = {}
        self._closing = False

    async def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._services.store.after_commit = self._after_commit
        await self.wake_due()

    async def wake_due(self) -> None:
        """Finds what no commit here announced: retries that fell due, and another process's work."""
        now = self._services.clock.now()
        self._resting = {lane: until for lane, until in self._resting.items() if until > now}
        for lane in await self._services.store.glance(due_lanes):
            if lane not in self._resting and lane not in self._tasks:
                self._wake(lane)

    async def settle(self, ignoring: tuple[str, ...] = ()) -> None:
        """Wait until no lane has work that is due, but for those whose names begin with `ignoring`."""
        while busy := [task for (_, name), task in self._tasks.items() if not name.startswith(ignoring)]:
            await asyncio.wait(busy)

    async def stop(self, grace_seconds: float) -> None:
        """Take no more from the inbox. What outlasts the grace stays in its row, for the next start."""
        self._closing = True
        await at_most(grace_seconds, self.settle)
        self._loop = None
        await cancel(self._tasks.values())

    async def alone(self, installation: str, listen: Callable[[], Awaitable[None]]) -> None:
        """There is no other replica to keep out."""
        await listen()

    def _after_commit(self, tx: Tx) -> None:
        if self._loop is None:
            return
        for outbound in (False, True):
            queue = box(tx, outbound)
            if queue.woken:
                self._loop.call_soon_threadsafe(self._react, outbound, queue.woken, queue.cancelled)

    def _react(self, outbound: bool, woken: set[str], cancelled: list[Entry]) -> None:
        for entry in cancelled:
            lane = (outbound, entry.lane)
            if self._running.get(lane) == entry.id:
                self._tasks[lane].cancel()
        for name in woken:
            self._wake((outbound, name))

    def _runs(self, lane: Lane) -> bool:
        """While closing, only the outbox goes on, so that the last answers are still posted."""
        outbound, _ = lane
        return outbound or not self._closing

    def _wake(self, lane: Lane) -> None:
        if self._loop is None or not self._runs(lane):
            return
        self._woken.add(lane)
        if lane not in self._tasks:
            task = self._tasks[lane] = self._loop.create_task(self._drain(lane))
            task.add_done_callback(lambda _: self._ended(lane))

    def _ended(self, lane: Lane) -> None:
        del self._tasks[lane]
        self._running.pop(lane, None)
        if lane in self._woken:
            self._wake(lane)

    async def _drain(self, lane: Lane) -> None:
        outbound, name = lane
        services = self._services
        try:
            while self._loop and self._runs(lane):
                self._woken.discard(lane)
                front = await services.store.glance(lambda tx: box(tx, outbound).front(name))
                if not front or front[0].due_at > services.clock.now():
                    return
                self._running[lane] = front[0].id
                await run_job(work := Attempt(services, front[0], outbound))
                after_pause(work, partial(self._wake, lane))
                # Whatever has been queued since has woken the lane, so there is no need to look.
                if len(front) == 1:
                    return
        except StoreUnavailable as error:
            logger.error("the database cannot be written; check its disk", cause=str(error))
            self._woken.discard(lane)
            self._resting[lane] = services.clock.now() + _REST


def after_pause(work: Attempt, wake: Callable[[], None]) -> None:
    """The tick would find the job too, but up to a second late, which halves the pace under a rate limit."""
    if work.pause_seconds:
        asyncio.get_running_loop().call_later(work.pause_seconds, wake)


async def at_most(seconds: float, wait: Callable[[], Awaitable[None]]) -> None:
    if seconds:
        with suppress(TimeoutError, StoreUnavailable):
            await asyncio.wait_for(wait(), seconds)


async def cancel(running: Iterable[asyncio.Future[None]]) -> None:
    tasks = set(running)
    # Before Python 3.12, a library's `wait_for` swallows a cancellation that arrives together with its result.
    while tasks:
        for task in tasks:
            task.cancel()
        _, tasks = await asyncio.wait(tasks, timeout=2)


def due_lanes(tx: Tx) -> list[Lane]:
    return [(outbound, name) for outbound in (False, True) for name in box(tx, outbound).due_lanes(tx.now)]
