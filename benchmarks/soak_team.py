"""The soak's people: what they say, and what each thing that they say leaves the bot owing."""

import asyncio
import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from typing import Any

from benchmarks.rig import Rig
from benchmarks.soak_ledger import Ledger, Place, Post
from tests.kit.model_server import Answer

_THREADS_IN_A_CHANNEL = 20
# One new subject in this many is a proposal, a reminder, a capture or a choice. The rest are for the model.
_COMMAND_EVERY = 10


def answer(request: dict[str, Any]) -> Answer:
    """The model. One answer in twenty is slow enough to get a sign of work."""
    asked = request["messages"][-1]["content"]
    if "response_format" in request:
        return Answer(json.dumps(_form(json.loads(asked))))
    number = int(re.findall(r"\bq(\d+)\b", asked)[-1])
    return Answer(["Answer ", f"to q{number}."], gap=0 if number % 20 else 0.8)


def _form(shown: dict[str, Any]) -> dict[str, Any]:
    """Each line of a source is a decision, and none bears on the pack."""
    if "lines" not in shown:
        return {"entries": []}
    lines = (line.removeprefix("[").split("] ", 1) for line in shown["lines"])
    sure = {"kind": "decision", "why": "", "sure": True}
    return {"found": [sure | {"line": int(at), "quote": text, "text": text} for at, text in lines], "withdrawn": []}


@dataclass
class Team:
    rig: Rig
    ledger: Ledger
    dice: random.Random
    threads: int
    said: int = 0
    places: list[Place] = field(default_factory=list)
    # What someone will do once the post with this mark is up.
    next_steps: dict[str, Callable[[Post], None]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        slack = self.rig.slack
        self.people = [slack.add_user(f"Person {number}") for number in range(10)]
        count = -(-self.threads // _THREADS_IN_A_CHANNEL)
        self.channels = [slack.add_channel(f"room-{number}", *self.people, slack.bot) for number in range(count)]
        commands = (self._propose, self._remind, self._capture, self._propose, self._choose)
        self._subjects = cycle(each for command in commands for each in (*[self._ask] * (_COMMAND_EVERY - 1), command))
        # In turn, since one person may have only a few captures under way.
        self._capturers = cycle(self.people)

    async def talk(self, count: int) -> None:
        """Say this many messages. A third follow the one before into its thread at once, so that order is at stake."""
        end, place = self.said + count, None
        self.follow_up()
        while self.said < end:
            if not (place and self.dice.random() < 1 / 3):
                place = self.dice.choice(self.places) if len(self.places) == self.threads else None
                await asyncio.sleep(0.02)
            if place:
                next(self._subjects)(self.said, place, self.dice.choice(self.people))
            else:
                place = self._open_thread()

    def follow_up(self) -> None:
        for mark, post in self.ledger.posts():
            if step := self.next_steps.pop(mark, None):
                step(post)

    def _open_thread(self) -> Place:
        channel = self.channels[len(self.places) % len(self.channels)]
        place = channel, self.rig.mention(channel, self.dice.choice(self.people), f"Ping q{self.said}")
        self.places.append(place)
        self.ledger.owed[f"q{self.said}"] = place
        self.said += 1
        return place

    def _ask(self, number: int, place: Place, person: str) -> None:
        self.ledger.owed[f"q{number}"] = place
        self._say(place, person, f"Ping q{number}")

    def _remind(self, number: int, place: Place, person: str) -> None:
        self.ledger.owed[f"r{number}"] = self.rig.slack.direct(person), None
        self._say(place, person, f"remind me in {self.dice.randint(2, 20)} seconds to water r{number}x")

    def _propose(self, number: int, place: Place, person: str) -> None:
        self._expect_card(number, place, person)
        self._say(place, person, f"propose Keep p{number}x.")

    def _capture(self, number: int, place: Place, _: str) -> None:
        person = next(self._capturers)
        self.ledger.owed[f"c{number}"] = place
        self.next_steps[f"c{number}"] = partial(self._submit, number, person)
        self._say(place, person, "capture", **self.rig.slack.upload(f"c{number}x.txt", b"Keep p%dx." % number))

    def _submit(self, number: int, person: str, draft: Post) -> None:
        self._expect_card(number, draft.place, person)
        self._say(draft.place, person, f"capture {draft.checklist} submit")

    def _choose(self, number: int, place: Place, person: str) -> None:
        self.ledger.owed |= {f"vo{number}": place, f"k{number}": (place[0], None)}
        self.next_steps[f"k{number}"] = partial(self._tick, number, place, person)
        self._say(place, person, f"choose: Which o{number}x? options: Keep p{number}x; Nothing")

    def _tick(self, number: int, place: Place, owner: str, card: Post) -> None:
        writer, reactor = self.dice.sample(self.people, 2)
        self.ledger.owed[f"t{number}"] = card.place
        self.next_steps[f"t{number}"] = partial(self._close, number, place, owner)
        self._say(place, writer, f"pick {card.name} A")
        self.rig.slack.react(place[0], card.ts, reactor, "one")

    def _close(self, number: int, place: Place, owner: str, card: Post) -> None:
        self._expect_card(number, card.place, owner)
        self._say(place, owner, f"close {card.name}")

    def _expect_card(self, number: int, place: Place, proposer: str) -> None:
        self.ledger.owed[f"p{number}"] = place
        self.next_steps[f"p{number}"] = partial(self._approve, number, proposer)

    def _approve(self, number: int, proposer: str, card: Post) -> None:
        """Someone else does, by message or by reaction."""
        person = self.dice.choice([each for each in self.people if each != proposer])
        self.ledger.owed[f"vp{number}"] = place = card.place[0], card.place[1] or card.ts
        if self.dice.random() < 0.5:
            self._say(place, person, f"approve {card.name}")
        else:
            self.rig.slack.react(place[0], card.ts, person, "white_check_mark")

    def _say(self, place: Place, person: str, text: str, **files: Any) -> None:
        self.rig.slack.say(place[0], person, f"<@{self.rig.slack.bot}> {text}", place[1], **files)
        self.said += 1
