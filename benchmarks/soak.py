"""Talk to the real process while killing it, then count what was lost, doubled or misplaced.

python -m benchmarks.soak [--short] [--database-url EMPTY_POSTGRESQL_DATABASE --replicas 3]

It stops by itself, and exits 1 on any fault.
"""

import argparse
import asyncio
import random
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from aiohttp import web

from benchmarks.rig import Bot, Rig, Stuck, open_rig
from benchmarks.soak_ledger import FAULTS, Ledger
from benchmarks.soak_team import Team, answer
from minutebook.storage.store import Store
from tests.kit.model_server import ModelServer
from tests.kit.slack import Slack

_FULL = {"messages": 5000, "threads": 200, "kills": 50, "stalls": 5, "minutes": 45}
SHORT = {"messages": 200, "threads": 20, "kills": 3, "stalls": 0, "minutes": 5}
# The share of a round's messages that is said before its kill. The rest is said during the downtime.
_WHILE_UP = 0.7
_STANDSTILL_SECONDS = 180


class WatchedSlack(Slack):
    """It can have a process killed between taking its post and answering, which chance would seldom hit."""

    on_post: Callable[[int], None] | None = None

    async def _call(self, request: web.Request) -> web.Response:
        peer = request.transport and request.transport.get_extra_info("peername")
        response: web.Response = await super()._call(request)
        if self.on_post and peer and request.match_info["method"] == "chat.postMessage":
            self.on_post(peer[1])
        return response


@dataclass
class Soak:
    rig: Rig
    slack: WatchedSlack
    plan: argparse.Namespace
    running: list[Bot] = field(default_factory=list)
    kills: int = 0
    stalls: int = 0

    def __post_init__(self) -> None:
        self.dice, self.ledger = random.Random(self.plan.seed), Ledger(self.slack)
        self.team = Team(self.rig, self.ledger, self.dice, self.plan.threads)

    async def run(self) -> dict[str, list[str]]:
        plan, team = self.plan, self.team
        for _ in range(plan.replicas):
            await self._start()
        stall_in = set(self.dice.sample(range(plan.kills), plan.stalls if plan.replicas > 1 else 0))
        for number in range(plan.kills):
            count = max(plan.messages * (number + 1) // plan.kills - team.said, 0)
            stall = asyncio.create_task(self._stall()) if number in stall_in else None
            await team.talk(int(count * _WHILE_UP) // 2)
            await self._kill_while(asyncio.create_task(team.talk(int(count * _WHILE_UP) // 2)), aimed=number % 2 == 0)
            await team.talk(plan.messages * (number + 1) // plan.kills - team.said)
            await self._start()
            if stall:
                await stall
            await self._wait_for(lambda: len(self.ledger.missing()), at_most=count // 4)
            print(f"{team.said} messages, {self.kills} kills", file=sys.stderr, flush=True)
            if any((faults := self.ledger.faults_so_far()).values()):
                return faults
        return await self._finish()

    async def _finish(self) -> dict[str, list[str]]:
        await self._wait_for(lambda: len(self.ledger.missing()))
        while self.team.next_steps and not self.ledger.missing():
            self.team.follow_up()
            await self._wait_for(lambda: len(self.ledger.missing()))
        with closing(Store(self.plan.database_url or f"sqlite:///{self.rig.home / 'minutebook.db'}")) as store:

            def unfinished() -> int:
                jobs = store.read_now(lambda tx: len(tx.inbox.unfinished()) + len(tx.outbox.unfinished()))
                return len(self.slack.sockets.unacknowledged) + len(self.ledger.missing()) + jobs

            await self._wait_for(unfinished)
            statuses = [await bot.stop() for bot in self.running]
            faults = self.ledger.faults()
            faults["unexpected"] += [f"exit status {status} after SIGTERM" for status in statuses if status]
            return faults | {"at odds with Git": self.ledger.against_git(store, self.rig.home / "repos" / "team.git")}

    async def _start(self) -> None:
        # The pack grows past its usual size, and the ledger expects no warning of that.
        settings = {"MINUTEBOOK_PATIENCE": "1s", "MINUTEBOOK_PACK_WARNING_ITEMS": "2000"}
        if self.plan.database_url:
            settings["MINUTEBOOK_DATABASE_URL"] = self.plan.database_url
        sockets = set(self.slack.sockets.open)
        try:
            await self.rig.start(settings=settings)
        except Stuck:
            # On a busy machine a slow start is no fault.
            await self.rig.until(lambda: set(self.slack.sockets.open) - sockets, "a connection", _STANDSTILL_SECONDS)
        self.running.append(self.rig.bots[-1])

    async def _kill_while(self, talking: asyncio.Task[None], *, aimed: bool) -> None:
        hit: asyncio.Future[Bot] = asyncio.get_running_loop().create_future()

        def kill_sender(port: int) -> None:
            for bot in self.running:
                if not hit.done() and any(c.laddr.port == port for c in _process(bot).net_connections("tcp")):
                    bot.process.kill()
                    hit.set_result(bot)

        self.slack.on_post = kill_sender if aimed else None
        await asyncio.wait([hit], timeout=10 if aimed else self.dice.random())
        self.slack.on_post = None
        victim = hit.result() if hit.done() else self.dice.choice(self.running)
        self.running.remove(victim)
        if (status := await victim.kill()) != -signal.SIGKILL:
            raise Stuck(f"A process ended by itself, with status {status}. The log ends:\n{self.rig.log[-3000:]}")
        self.kills += 1
        await talking

    async def _stall(self) -> None:
        await asyncio.sleep(self.dice.random())
        self.running.remove(bot := self.dice.choice(self.running))
        bot.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(self.plan.stall_seconds)
        bot.process.send_signal(signal.SIGCONT)
        self.running.append(bot)
        self.stalls += 1

    async def _wait_for(self, left: Callable[[], int], at_most: int = 0) -> None:
        """Until little enough is left, or it has stopped getting less. What is then missing counts as lost."""
        least, since = sys.maxsize, time.monotonic()
        while (now := left()) > at_most and time.monotonic() - since < _STANDSTILL_SECONDS:
            if now < least:
                least, since = now, time.monotonic()
            await asyncio.sleep(0.5)


def _process(bot: Bot) -> psutil.Process:
    return psutil.Process(bot.process.pid)


async def main(plan: argparse.Namespace) -> int:
    # Slack's own waits are 3 s, 1 min and 5 min. These are shorter, so that late copies land within the run.
    slack = WatchedSlack(retry_seconds=(3, 6, 12, 1))
    slack.sockets.deliver_twice = not plan.once
    # Stopped from outside, it must not leave its processes behind.
    if task := asyncio.current_task():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    began = time.monotonic()
    async with open_rig(slack, ModelServer(answer, record=False)) as rig:
        soak = Soak(rig, slack, plan)
        try:
            async with asyncio.timeout(plan.minutes * 60):
                faults = await soak.run()
        except (Stuck, TimeoutError, asyncio.CancelledError) as error:
            faults = soak.ledger.faults()
            faults["unexpected"].insert(0, str(error) or f"It was stopped, or not done in {plan.minutes} minutes.")
        owed = Counter(mark.rstrip("0123456789") for mark in soak.ledger.owed)
        print(
            f"{soak.team.said} messages in {len(soak.team.places)} threads, {owed['vp']} proposals approved, "
            f"{owed['c']} captures, {owed['r']} reminders, {owed['k']} choices, "
            f"{plan.replicas} replicas, {soak.kills} kills, {soak.stalls} stalls, "
            f"{slack.calls['chat.update']} edits, {time.monotonic() - began:.0f} s"
        )
        for name in FAULTS:
            print(f"{name}: {len(faults[name])}" if name in faults else f"{name}: not judged")
            for example in faults.get(name, [])[:5]:
                print(f"    {example}")
        if plan.log:
            plan.log.write_text(rig.log, "utf-8")
        elif any(faults.values()):
            print("The log ends:", *rig.log.splitlines()[-40:], sep="\n", file=sys.stderr)
    return int(any(faults.values()))


def read_plan() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--short", action="store_true", help="the form for CI")
    parser.add_argument("--database-url", default="", help="an empty PostgreSQL database; default: a new SQLite file")
    parser.add_argument("--replicas", type=int, default=1)
    parser.add_argument("--once", action="store_true", help="deliver each event once, and again only if unacknowledged")
    parser.add_argument("--stall-seconds", type=float, default=40, help="from SIGSTOP to SIGCONT, among replicas")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--log", type=Path, help="a file to keep what the processes logged")
    for name in _FULL:
        parser.add_argument(f"--{name}", type=int, help=f"default: {_FULL[name]}, or {SHORT[name]} with --short")
    parser.set_defaults(**(SHORT if parser.parse_args().short else _FULL))
    plan = parser.parse_args()
    if plan.replicas > 1 and not plan.database_url:
        parser.error("Several replicas need PostgreSQL. Give --database-url.")
    if not (0 <= plan.stalls <= plan.kills and min(plan.kills, plan.threads, plan.replicas) > 0):
        parser.error("Give at least one kill, thread and replica, and no more stalls than kills.")
    if plan.database_url:
        with closing(Store(plan.database_url)) as store:
            if store.read_now(lambda tx: tx.channels.count()):
                parser.error("That database has been used. Give an empty one.")
    return plan


if __name__ == "__main__":
    sys.exit(asyncio.run(main(read_plan())))
