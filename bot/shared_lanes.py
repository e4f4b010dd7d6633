"""Running lanes among replicas: whichever claims a lane drains it. The rows are still the truth."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial

import structlog

from minutebook.bot.actions.queues import box
from minutebook.bot.jobs import Job
from minutebook.bot.services import Services
from minutebook.bot.workers.attempts import Attempt, run_job
from minutebook.bot.workers.lanes import Lane, after_pause, at_most, cancel, due_lanes
from minutebook.storage import replica
from minutebook.storage.records.queues import Entry
from minutebook.storage.replica import Claim, Replica
from minutebook.storage.store import StoreUnavailable
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
# A lane is first offered in one of these queues. A replica also takes from one for each of its platforms and leases.
_INBOX, _OUTBOX = "inbox", "outbox"


class SharedLanes:
    def __init__(self, services: Services, on_loss: Callable[[], None]) -> None:
        """`on_loss` is called when this replica gives another up for dead."""
        self._on_loss = on_loss
        self._services, self._store = services, services.store
        self._replica = Replica(services.store.url, services.options.takeover.total_seconds())
        self._beat_seconds = self._replica.beat_seconds
        self._chores: list[asyncio.Task[None]] = []
        self._tasks: dict[Claim, asyncio.Task[None]] = {}
        self._running: dict[Claim, Attempt] = {}
        self._leases: dict[str, Claim] = {}
        # The platforms that have one listener, be it this replica or another.
        self._leased: set[str] = set()
        # A sweep must not meet a claim that the database has granted and this object has not noted yet.
        self._claiming = asyncio.Lock()
        self._offered = asyncio.Event()
        self._open = self._closing = self._untidy = False
        self._endings = 0

    async def start(self) -> None:
        loop = asyncio.get_running_loop()

        def after_commit(tx: Tx) -> None:
            if self._open and (tx.inbox.woken or tx.outbox.woken):
                loop.call_soon_threadsafe(self._react, {entry.id for entry in tx.inbox.cancelled})

        await self._store.write(replica.install)
        await self._replica.join()
        self._open = True
        self._store.before_commit, self._store.after_commit = _offer_woken, after_commit
        chores = (self._keep_beating(), self._keep_claiming(), self._replica.listen(self._offered.set))
        self._chores = [loop.create_task(chore) for chore in chores]
        await self.wake_due()

    async def wake_due(self) -> None:
        """Finds what no commit here announced: retries, abandoned lanes, and jobs cancelled elsewhere."""
        async with self._claiming:
            await self._sweep()
        running = [work.entry for work in self._running.values() if not work.outbound]
        self._react(await self._store.read(lambda tx: {each.id for each in running if not tx.inbox.is_open(each)}))

    async def settle(self, ignoring: tuple[str, ...] = ()) -> None:
        """Wait until this replica has no work that is due, but in lanes whose names begin with `ignoring`."""
        while True:
            endings = self._endings
            await self._claim_all()
            if busy := [task for claim, task in self._tasks.items() if not _lane(claim)[1].startswith(ignoring)]:
                await asyncio.wait(busy)
            elif endings == self._endings:
                return

    async def stop(self, grace_seconds: float) -> None:
        """Take no more from the inbox. What outlasts the grace is handed back, for another replica."""
        self._closing = True
        await at_most(grace_seconds, self._finish_up)
        self._open = False
        await cancel([*self._tasks.values(), *self._chores])
        await self._replica.leave()

    async def alone(self, installation: str, listen: Callable[[], Awaitable[None]]) -> None:
        """Run `listen` whenever this replica holds the platform's lease, until it ends by itself."""
        self._leased.add(installation)
        logger.info("standing by to listen", installation=installation)
        try:
            await self._listen_when_leased(installation, listen)
        finally:
            self._leased.discard(installation)

    async def _listen_when_leased(self, installation: str, listen: Callable[[], Awaitable[None]]) -> None:
        name = _lease(installation)
        while True:
            with suppress(StoreUnavailable):
                async with self._claiming:
                    if self._open and (granted := await self._replica.lease(name)):
                        self._leases[name] = granted
            if lease := self._leases.get(name):
                logger.info("this replica is now the one that listens", installation=installation)
                self._offered.set()
                listening = asyncio.ensure_future(listen())
                try:
                    while lease.safe:
                        if (await asyncio.wait([listening], timeout=self._beat_seconds))[0]:
                            return listening.result()
                finally:
                    await cancel([listening])
                    # The next sweep frees it.
                    del self._leases[name]
                logger.warning("out of touch for too long; leaving the listening to another replica")
            await asyncio.sleep(self._beat_seconds)

    async def _finish_up(self) -> None:
        # Another replica should listen at once, not when the last answer here is done.
        self._untidy = True
        await self.settle()

    async def _keep_beating(self) -> None:
        while True:
            await asyncio.sleep(self._beat_seconds)
            # The tick reports a database that is away.
            with suppress(StoreUnavailable):
                if lost := await self._replica.beat():
                    logger.warning("taking over from replicas that have gone silent", replicas=lost)
                    self._on_loss()
                    self._sweep_soon()

    async def _keep_claiming(self) -> None:
        while True:
            await self._offered.wait()
            with suppress(StoreUnavailable):
                await self._claim_all()

    async def _claim_all(self) -> None:
        async with self._claiming:
            self._offered.clear()
            if self._untidy and self._open:
                await self._sweep()
            while self._open and (claim := await self._replica.claim([_OUTBOX] if self._closing else self._queues())):
                if self._open:
                    self._tasks[claim] = asyncio.create_task(self._drain(claim))
                    self._tasks[claim].add_done_callback(partial(self._ended, claim))

    async def _sweep(self) -> None:
        self._untidy = False
        kept = [claim.id for claim in (*self._tasks, *self._leases.values())]

        def sweep(tx: Tx) -> None:
            replica.free(tx, self._replica.abandoned(tx, kept))
            _offer(tx, due_lanes(tx))

        def needed(tx: Tx) -> bool:
            return bool(self._replica.abandoned(tx, kept) or replica.without_jobs(tx, _names(due_lanes(tx))))

        if await self._store.read(needed):
            await self._store.write(sweep)

    def _react(self, closed: set[int]) -> None:
        for claim, work in self._running.items():
            # A post that is under way is left to end, so that its sender can take it back.
            if not work.outbound and not work.finishing and work.entry.id in closed:
                self._tasks[claim].cancel()
        self._offered.set()

    def _ended(self, claim: Claim, task: asyncio.Task[None]) -> None:
        del self._tasks[claim]
        self._running.pop(claim, None)
        self._endings += 1
        if task.cancelled():
            self._sweep_soon()

    def _sweep_soon(self) -> None:
        self._untidy = True
        self._offered.set()

    async def _drain(self, claim: Claim) -> None:
        outbound, _ = _lane(claim)
        try:
            while self._open:
                entry = await self._store.read(lambda tx: _due(tx, claim) if claim.held(tx) else None)
                if not entry or (self._closing and not outbound) or self._queue_for(claim, entry) not in self._queues():
                    await self._store.write(self._hand_back, claim)
                    return
                work = self._running[claim] = Attempt(self._services, entry, outbound, claim)
                await run_job(work)
                after_pause(work, self._sweep_soon)
        except StoreUnavailable as error:
            logger.error("the database cannot be used; the job will be run again", cause=str(error))

    def _hand_back(self, tx: Tx, claim: Claim) -> None:
        """Writers take turns, so work that was queued since the lane looked empty is seen here."""
        if claim.release(tx) and (entry := _due(tx, claim)):
            replica.offer(tx, {claim.name: self._queue_for(claim, entry)})

    def _queues(self) -> list[str]:
        return [_INBOX, _OUTBOX, *map(_queue, self._services.platforms), *self._leases]

    def _queue_for(self, claim: Claim, entry: Entry) -> str:
        try:
            installation = getattr(Job.load(entry.kind, entry.payload or ""), "installation", None)
        except (KeyError, ValueError):
            installation = None
        if not installation:
            return _side(claim.name)
        # What has failed may need something that only the listener has, such as a room's keys.
        return _lease(installation) if entry.attempts and installation in self._leased else _queue(installation)


def _offer_woken(tx: Tx) -> None:
    _offer(tx, [(outbound, name) for outbound in (False, True) for name in box(tx, outbound).woken])


def _offer(tx: Tx, lanes: Iterable[Lane]) -> None:
    replica.offer(tx, {name: _side(name) for name in sorted(replica.without_jobs(tx, _names(lanes)))})


def _due(tx: Tx, claim: Claim) -> Entry | None:
    outbound, name = _lane(claim)
    entry = box(tx, outbound).head(name)
    return entry if entry and entry.due_at <= tx.now else None


def _names(lanes: Iterable[Lane]) -> list[str]:
    return [f"{_OUTBOX if outbound else _INBOX}/{name}" for outbound, name in lanes]


def _lane(claim: Claim) -> Lane:
    side, _, name = claim.name.partition("/")
    return side == _OUTBOX, name


def _side(name: str) -> str:
    return name.partition("/")[0]


# A queue's name has at most 128 characters.
def _queue(installation: str) -> str:
    return f"platform/{installation}"[:128]


def _lease(installation: str) -> str:
    return f"listener/{installation}"[:128]
