"""How soon a large Slack workspace is answered after a gap, with Slack's rate tiers enforced.

The workspace has 5,000 people, and the bot is in 300 channels and 500 direct conversations. #general holds everyone,
nine more channels 1,000 people, and the rest 5 to 50; every third is private. Slack gives up to 1,000 people a page.

1. The bot learns the workspace, on a clock that is moved ahead.
2. The real process runs, by the real clock. After each of a restart, a socket that is recycled, and one that is closed
   without warning, someone mentions the bot in #general and in four other places, drawn at random, all at once.
   Before the restart and the closing, ten messages are sent whose events never come.
3. The clock is moved ahead until every place has caught up. A message without exactly one answer is lost or doubled.

It exits 1 if an answer took over 5 s, an acknowledgement over 3 s, or a message was lost or doubled.
"""

import argparse
import asyncio
import logging
import random
import sys
import time

import structlog

from benchmarks.rig import WHOLE_ANSWERS, Rig, open_rig
from tests.kit.slack import Slack
from tests.kit.slack.hurried import MovableClock, hurried

# A place, and someone in it.
Spot = tuple[str, str]
_ANSWER_SECONDS, _ACKNOWLEDGEMENT_SECONDS = 5, 3
# Under the minute after which the bot would take a step for a stall.
_STEP_SECONDS = 40


def populate(slack: Slack, chance: random.Random, people: int, channels: int, directs: int) -> list[Spot]:
    everyone = [slack.add_user(f"Person {n}") for n in range(people)]
    spots = []
    for n in range(channels):
        members = chance.sample(everyone, people if n == 0 else people // 5 if n < 10 else chance.randint(5, 50))
        kind = "groups" if n % 3 == 2 else "channels"
        spots.append((slack.add_channel(f"c{n}" if n else "general", *members, slack.bot, kind=kind), members[0]))
    return spots + [(slack.direct(person), person) for person in chance.sample(everyone, directs)]


class Questions:
    def __init__(self, rig: Rig, chance: random.Random, spots: list[Spot]) -> None:
        self._rig, self._chance, self._general = rig, chance, spots[0]
        # Each is used once, so an answer in a direct conversation needs no thread to be told apart.
        self._unused = chance.sample(spots[1:], len(spots) - 1)
        self.asked: list[tuple[str, str | None]] = []

    def answers(self, place: tuple[str, str | None]) -> int:
        return len(self._rig.slack.posts(*place))

    def unheard(self) -> None:
        slack = self._rig.slack
        subscribed, slack.subscribed = slack.subscribed, set()
        for _ in range(10):
            self._ask(self._unused.pop())
        slack.subscribed = subscribed

    async def slowest(self) -> float:
        began = time.perf_counter()
        places = [self._ask(spot) for spot in (self._general, *(self._unused.pop() for _ in range(4)))]
        await self._rig.until(lambda: all(map(self.answers, places)), "the answers", 120)
        return time.perf_counter() - began

    def _ask(self, spot: Spot) -> tuple[str, str | None]:
        message = self._rig.mention(*spot, "When do we deploy?")
        self.asked.append((spot[0], None if spot[0].startswith("D") else message))
        return self.asked[-1]


async def measure(people: int, channels: int, directs: int, seed: int) -> bool:
    clock, chance = MovableClock(-24 * 3600), random.Random(seed)
    async with open_rig(Slack(now=clock.seconds, page_size=1000)) as rig:
        slack = rig.slack
        questions = Questions(rig, chance, populate(slack, chance, people, channels, directs))
        rig.home.mkdir()
        data = f"sqlite:///{rig.home}/minutebook.db", rig.home / "repos"
        async with hurried(slack, rig.model, clock, *data) as bot:
            await bot.catch_up(_STEP_SECONDS)
        clock.ahead, slack.rate_limits = 0, True
        slack.calls.clear()
        slack.sockets.acknowledged_in.clear()

        seconds = {}
        questions.unheard()
        process = await rig.start(settings=WHOLE_ANSWERS)
        seconds["a restart"] = await questions.slowest()
        for name in ("a recycled socket", "a closed socket"):
            await asyncio.sleep(2)
            old = set(slack.sockets.open)
            if name == "a recycled socket":
                slack.sockets.recycle()
            else:
                questions.unheard()
                await slack.sockets.drop()
            await rig.until(lambda old=old: set(slack.sockets.open) - old, "a new socket")  # type: ignore[misc]
            seconds[name] = await questions.slowest()
        await rig.until(lambda: not slack.sockets.unacknowledged, "the acknowledgements")
        await process.stop()
        acknowledged, calls, limited = list(slack.sockets.acknowledged_in), dict(slack.calls), slack.limited.total()

        async with hurried(slack, rig.model, clock, *data) as bot:
            minutes = await bot.catch_up(_STEP_SECONDS) / 60
        counts = [questions.answers(place) for place in questions.asked]

    late = sum(each > _ACKNOWLEDGEMENT_SECONDS for each in acknowledged)
    for name, taken in seconds.items():
        print(f"slowest of 5 answers after {name}: {taken:.2f} s")
    print(f"acknowledgements later than 3 s: {late} of {len(acknowledged)}; the slowest {max(acknowledged):.2f} s")
    print(f"messages lost: {counts.count(0)} of {len(counts)}; doubled: {sum(count > 1 for count in counts)}")
    print(f"the real process's calls: {calls}; refused for their rate: {limited}")
    print(f"until the last quiet place had caught up, by the moved clock: {minutes:.0f} min")
    return max(seconds.values()) <= _ANSWER_SECONDS and not late and set(counts) == {1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("people", 5000), ("channels", 300), ("directs", 500), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    sys.exit(0 if asyncio.run(measure(**vars(parser.parse_args()))) else 1)


if __name__ == "__main__":
    main()
