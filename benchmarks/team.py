"""A team in the loopback Slack, talking to minutebook or to the floor."""

import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from benchmarks.rig import FLOOR, MINUTEBOOK, Bot, Rig, open_rig
from tests.kit.model_server import ModelServer
from tests.kit.slack.limits import words

PEOPLE, DECISIONS, TURNS_IN_A_THREAD = 8, 10, 4
ANSWER = "It depends on the release, so **check the calendar** first."
# Far out of reach, but not lifted, so that a turn pays for checking them.
_LIMITS = {
    "MINUTEBOOK_TURNS_PER_MINUTE": "100000",
    "MINUTEBOOK_PERSON_DAILY_TOKENS": "1000000000",
    "MINUTEBOOK_DAILY_TOKENS": "1000000000",
}


@dataclass
class Team:
    rig: Rig
    command: Sequence[str]
    channel: str
    people: list[str]
    revision: int = 0

    async def start(self, settings: Mapping[str, str] | None = None) -> Bot:
        return await self.rig.start(self.command, _LIMITS | dict(settings or {}))

    async def agree(self, text: str, *, committed: bool = True) -> None:
        self.revision += 1
        rig, name = self.rig, f"r{self.revision}"
        card = await rig.ask(self.channel, self.people[0], f"propose {text}")
        thread = card["thread_ts"]
        rig.mention(self.channel, self.people[1], f"approve P{self.revision}", thread)
        await rig.until(lambda: any(name in words(post) for post in rig.slack.posts(self.channel, thread)[1:]), name)
        if committed:
            await rig.until(lambda: "commit" in words(rig.slack.messages[self.channel, card["ts"]]).lower(), "Git", 600)

    async def talk(self, questions: Sequence[str]) -> list[float]:
        """Short threads, one turn at a time. Returns how many seconds each answer took."""
        took, thread = [], None
        for turn, text in enumerate(questions):
            threads, place = divmod(turn, TURNS_IN_A_THREAD)
            began = time.perf_counter()
            answer = await self.rig.ask(self.channel, self.people[threads % PEOPLE], text, thread if place else None)
            took.append(time.perf_counter() - began)
            assert "check the calendar" in words(answer), words(answer)
            thread = answer["thread_ts"]
        return took

    async def ask_at_once(self, count: int) -> float:
        """Each in a thread of its own. Returns the seconds until the last one shows the whole answer."""
        slack, began = self.rig.slack, time.perf_counter()
        threads = [
            self.rig.mention(self.channel, self.people[number % PEOPLE], text)
            for number, text in enumerate(questions(count))
        ]
        waiting = threads.copy()

        def answered() -> bool:
            while waiting and any(map(is_whole, slack.posts(self.channel, waiting[-1]))):
                waiting.pop()
            return not waiting

        await self.rig.until(answered, "every answer", 150)
        took = time.perf_counter() - began
        assert all(len(slack.posts(self.channel, thread)) == 1 for thread in threads)
        return took


def is_whole(post: dict[str, Any]) -> bool:
    return "check the calendar" in words(post) and not words(post).endswith("…")


def questions(count: int) -> list[str]:
    return [f"When should build {number} go out to customers?" for number in range(count)]


@asynccontextmanager
async def open_team(
    command: Sequence[str] = MINUTEBOOK,
    *,
    model: ModelServer | None = None,
    decisions: int = DECISIONS,
) -> AsyncIterator[Team]:
    """With no bot running. A prompt with an empty pack would be cheaper than any team's, so the pack has decisions."""
    async with open_rig(model=model) as rig:
        # No two answers are alike, so none is rendered from a cache.
        rig.model.default = lambda _: f"Ticket {rig.model.count}. {ANSWER}"
        people = [rig.slack.add_user(f"Person {number}") for number in range(PEOPLE)]
        team = Team(rig, command, rig.slack.add_channel("general", *people, rig.slack.bot), people)
        if command is FLOOR:
            # Its app would subscribe to nothing else.
            rig.slack.subscribed = {"app_mention"}
        elif decisions:
            bot = await team.start()
            for number in range(1, decisions + 1):
                await team.agree(f"Service {number} keeps its logs for {number * 7} days.")
            await bot.stop()
        yield team
