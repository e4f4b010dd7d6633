"""How this process is doing: for the health routes, and for owners when trouble lasts."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

import structlog

from minutebook.bot.actions.queues import box
from minutebook.bot.actions.troubles import note_trouble
from minutebook.bot.persona import usable
from minutebook.bot.ports import Clock, Model, Platform
from minutebook.bot.ports.model import Completion, Failure, ModelFailed, Request
from minutebook.bot.reads.repository import unpushed
from minutebook.bot.wording import troubles as wording
from minutebook.storage.store import Store, StoreUnavailable
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
_LASTING = timedelta(minutes=10)
# Longer than a model's deadline and a post's tries together.
_STUCK = timedelta(minutes=30)


class Link(StrEnum):
    CONNECTED = "connected"
    # Another replica listens, which is as it should be.
    STANDING_BY = "standing_by"
    DOWN = "down"


@dataclass(frozen=True, slots=True)
class Backlog:
    # For the inbox and the outbox: since when each job has waited, by its name in the log.
    queues: dict[str, dict[str, datetime]]
    # Of the projects that have somewhere to push.
    unpushed: int


@dataclass(slots=True)
class _Served:
    platform: Platform | None = None
    # Why it has been given up, if it has.
    remedy: str = ""
    down_since: datetime | None = None


@dataclass(slots=True)
class Watched:
    """A model that remembers how its latest calls went."""

    model: Model
    name: str
    clock: Clock
    failing_since: datetime | None = None
    # Set once the failure has lasted, or cannot pass by itself.
    remedy: str = ""

    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        started = self.clock.now()
        try:
            completion = await self.model.complete(request, on_text)
        except ModelFailed as error:
            # The other failures are one prompt's.
            if error.failure in (Failure.MISCONFIGURED, Failure.UNAVAILABLE):
                self._failed(error, started)
            raise
        try:
            if request.schema:
                usable.fields(completion)
            elif not (completion.calls or request.probe):
                usable.begun(completion)
        except ModelFailed as error:
            # The caller meets the same failure, once the call has been metered.
            self._failed(error, started)
        else:
            self.failing_since, self.remedy = None, ""
        logger.info(
            f"the {self.name} answered",
            seconds=round((self.clock.now() - started).total_seconds(), 2),
            tokens=completion.prompt_tokens + completion.answer_tokens,
        )
        return completion

    def _failed(self, error: ModelFailed, started: datetime) -> None:
        self.failing_since = self.failing_since or started
        if error.failure is Failure.MISCONFIGURED or started - self.failing_since >= _LASTING:
            self.remedy = str(error)


class Watch:
    def __init__(self, store: Store, clock: Clock, stands_by: Callable[[Platform], bool]) -> None:
        self._store, self._clock, self._stands_by = store, clock, stands_by
        self._served: dict[str, _Served] = {}
        self._waiting: dict[str, dict[str, datetime]] = {}
        self.models: list[Watched] = []

    def over(self, model: Model | None, name: str) -> Model | None:
        if model is None:
            return None
        self.models.append(watched := Watched(model, name, self._clock))
        return watched

    def expect(self, name: str, platform: Platform | None = None) -> None:
        """The platform counts as down until it connects."""
        self._served[name] = _Served(platform)

    def give_up(self, name: str, remedy: str) -> None:
        self._served[name] = _Served(remedy=remedy)

    def links(self) -> dict[str, Link]:
        return {name: self._link(served.platform) for name, served in self._served.items()}

    def _link(self, platform: Platform | None) -> Link:
        if platform and platform.healthy:
            return Link.CONNECTED
        return Link.STANDING_BY if platform and self._stands_by(platform) else Link.DOWN

    async def backlog(self) -> Backlog:
        backlog = await self._store.read(self._read_backlog)
        self._waiting = backlog.queues
        return backlog

    def _read_backlog(self, tx: Tx) -> Backlog:
        queues = {}
        for name, outbound in (("inbox", False), ("outbox", True)):
            # Each retry moves a job's time on, so its age counts from when it was first seen here.
            seen = self._waiting.get(name, {})
            due = {f"{entry.kind}:{entry.id}": entry.due_at for entry in box(tx, outbound).unfinished()}
            queues[name] = {job: seen.get(job) or min(at, tx.now) for job, at in due.items()}
        return Backlog(queues, sum(unpushed(tx, project.id) for project in tx.projects.where() if project.repository))

    async def check(self) -> None:
        """Tell owners of what has lasted. Call it every minute or oftener."""
        troubles = self._platform_troubles()
        for model in self.models:
            if model.failing_since and model.remedy:
                troubles[model.name] = wording.model_failing(model.name, model.failing_since, model.remedy)
        try:
            troubles |= self._queue_trouble(await self.backlog())
            for subject, notice in troubles.items():
                await self._store.write(note_trouble, subject, notice)
        except StoreUnavailable as error:
            logger.error("the database cannot be used, so owners cannot be told of trouble", cause=str(error))

    def _platform_troubles(self) -> dict[str, str]:
        now, troubles = self._clock.now(), {}
        for name, served in self._served.items():
            down = self._link(served.platform) is Link.DOWN
            served.down_since = (served.down_since or now) if down else None
            if served.down_since and (served.remedy or now - served.down_since >= _LASTING):
                troubles[name] = wording.platform_down(name, served.down_since, served.remedy)
        return troubles

    def _queue_trouble(self, backlog: Backlog) -> dict[str, str]:
        before = self._clock.now() - _STUCK
        stuck = [(since, job) for jobs in backlog.queues.values() for job, since in jobs.items() if since <= before]
        # A platform that is down explains the wait, and has a notice of its own.
        if not stuck or Link.DOWN in self.links().values():
            return {}
        return {"queue": wording.queue_stuck(len(stuck), *min(stuck))}
