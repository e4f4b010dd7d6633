"""Deciding on each command and running it: one at a time, at most once, and whether or not the socket lasts."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.daemon.allowing import allowed_as, read_allow_list
from minutebook.adapters.daemon.files import Journal
from minutebook.adapters.daemon.process import Limits, execute
from minutebook.adapters.daemon.protocol import Result, Start
from minutebook.adapters.daemon.terminal import confirmed, tell, visible
from minutebook.bot.features.agents.formats import LONGEST_COMMAND
from minutebook.storage.records.daemons import Outcome

_REFUSALS = {False: Outcome.DECLINED, None: Outcome.UNCONFIRMED}


class Runner:
    def __init__(self, top: Path, folder: Path, also_allowed: Sequence[str], limits: Limits) -> None:
        self.allow_list = folder / "allow"
        self._top, self._also_allowed, self._limits = top, also_allowed, limits
        self._journal = Journal(folder / "runs")
        self._waiting: asyncio.Queue[Start] = asyncio.Queue()
        # Of the runs that are waiting or running.
        self._stops: dict[str, asyncio.Event] = {}

    def take(self, start: Start) -> Result | None:
        """A run that has been here before is not taken again, and gets its old result if it has one."""
        if start.key in self._stops or self._journal.read(start.key):
            return self.result_of(start.key)
        self._stops[start.key] = asyncio.Event()
        self._waiting.put_nowait(start)
        return None

    def result_of(self, key: str) -> Result | None:
        """None while it is still to come."""
        return None if key in self._stops else self._journal.read(key) or Result(key=key, outcome=Outcome.NOT_STARTED)

    def stop(self, key: str) -> None:
        if key in self._stops:
            self._stops[key].set()

    async def work(self, report: Callable[[Result], Awaitable[None]]) -> None:
        while True:
            self._journal.tidy()
            start = await self._waiting.get()
            result = await self._run(start, self._stops[start.key])
            self._journal.write(result)
            del self._stops[start.key]
            tell(f"Run {start.number}: {result.outcome}" + (f" with {result.status}." if result.status else "."))
            await report(result)

    async def _run(self, start: Start, stop: asyncio.Event) -> Result:
        if stop.is_set() or len(start.command) > LONGEST_COMMAND:
            return Result(key=start.key, outcome=Outcome.NOT_STARTED)
        tell(f"\nRun {start.number}{', suggested by the model' * start.suggested}, in {visible(str(self._top))}:")
        tell(f"  {visible(start.command)}")
        if (command := self._allowed(start.command)) is None:
            # The count gives away a command whose start has scrolled out of sight.
            answer = await _unless(stop, confirmed(f"Run these {len(start.command):,} characters?"))
            if not answer:
                return Result(key=start.key, outcome=Outcome.NOT_STARTED if stop.is_set() else _REFUSALS[answer])
            command = start.command
        # This is what stands if the daemon dies meanwhile.
        self._journal.write(Result(key=start.key, outcome=Outcome.UNKNOWN))
        outcome, status, output = await execute(command, self._top, self._limits, stop)
        return Result(key=start.key, outcome=outcome, status=status, output=output)

    def _allowed(self, command: str) -> str | list[str] | None:
        """The list is read each time, so a line that is taken out stops counting at once."""
        try:
            return allowed_as(command, [*self._also_allowed, *read_allow_list(self.allow_list)])
        except Problem as problem:
            tell(str(problem))
            return None


async def _unless(stop: asyncio.Event, question: Awaitable[bool | None]) -> bool | None:
    asking, stopped = asyncio.ensure_future(question), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([asking, stopped], return_when=asyncio.FIRST_COMPLETED)
        return None if stop.is_set() else asking.result()
    finally:
        stopped.cancel()
        asking.cancel()
        # It must have let go of the keyboard before the next question takes it.
        await asyncio.wait([asking])
