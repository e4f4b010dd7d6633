"""Requests in plain words, and messages that need no action, answered by the model that the usual settings name.

    python -m benchmarks.plain_words [--part tuning|aside] [--sample 10] [--in-turn] [--only PATTERN]

Each is said to a small team of its own, on the real core. Code scores the card or the answer against
plain_words.toml. Every reply is printed, since a pattern cannot tell whether it reads well.
"""

import argparse
import asyncio
import re
import tomllib
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from copy import deepcopy
from dataclasses import dataclass
from json import dumps
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from benchmarks.stage import stage
from minutebook.adapters.cli.build import build_model
from minutebook.adapters.cli.logs import set_up_logs
from minutebook.adapters.cli.sources import load_settings
from minutebook.bot.events import Said
from minutebook.bot.persona.hands import PREPARE
from minutebook.bot.ports.model import Completion, Model, Request, ToolCall
from tests.kit.chat import Chat, Someone
from tests.kit.model import FakeModel

INPUT = tomllib.loads(Path(__file__).with_name("plain_words.toml").read_text(encoding="utf-8"))
PARTS = {"tuning": slice(0, None, 2), "aside": slice(1, None, 2), "all": slice(None)}


@dataclass(frozen=True)
class Case:
    say: str
    who: str = "alice"
    under: str = ""
    after: Sequence[str] = ()
    card: Sequence[str] = ()
    changes: int = 1
    answer: Sequence[str] = ()


class Watched:
    """The real model, once the team is set up."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.completions: list[Completion] = []

    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        # A check for conflicts is not what is measured here.
        if request.schema and "conflict" in dumps(request.schema):
            return Completion("{}")
        self.completions.append(completion := await self.model.complete(request, on_text))
        return completion


@dataclass
class Team:
    chat: Chat
    people: dict[str, Someone]
    threads: dict[str, Said]

    @asynccontextmanager
    async def copy(self) -> AsyncIterator["Team"]:
        team = deepcopy(self)
        with TemporaryDirectory() as home:
            copytree(self.chat.home, home, dirs_exist_ok=True)
            team.chat.home, team.chat.url = Path(home), f"sqlite:///{home}/minutebook.db"
            await team.chat.start()
            try:
                yield team
            finally:
                await team.chat.stop()


async def seed(chat: Chat) -> Team:
    people = {"alice": chat.alice, "bob": chat.bob, "carol": chat.carol, "wei": chat.person("Wei")}
    people["kim"] = chat.person("Kim Park")
    await chat.alice.invites_bot()
    chat.replies()
    await chat.channel("backend", *people.values())
    threads = {name: await people[who].says(f"@Alex {text}") for who, text, name in INPUT["seed"]}
    # No context carries over from the seeding.
    await chat.wait("1h")
    await chat.stop()
    chat.store, chat.model = None, FakeModel()
    return Team(chat, people, threads)


def found(patterns: Sequence[str], text: str) -> bool:
    return all(re.search(each, text, re.IGNORECASE | re.MULTILINE) for each in patterns)


async def hold(case: Case, model: Model, seeded: Team) -> str:
    async with seeded.copy() as team:
        chat, person, under = team.chat, team.people[case.who], team.threads[case.under] if case.under else None
        if case.after:
            request, *commands = case.after
            chat.model.will(Completion("", calls=(ToolCall("c", PREPARE, dumps({"commands": commands})),)))
            under = await person.says(f"@Alex {request}")
        chat.replies()
        earlier = chat.read(lambda tx: {each.id for each in tx.errands.where()})
        before = chat.pack.revision
        chat.model.complete = (watched := Watched(model)).complete
        await person.says(f"@Alex {case.say}", under=under)
        replies = chat.replies()
        errands = chat.read(lambda tx: tx.errands.where())
        changed = chat.pack.revision != before
    said = "\n".join(each.text for each in replies)
    commands = [command for each in errands for command in each.commands]
    # Code may take a message for another channel before the model does, and its preview is a card too.
    carded = any(each.id not in earlier for each in errands) or any(
        button.label == "Send" for each in replies for button in each.reply.buttons
    )
    if case.card:
        right = carded and len(commands) <= case.changes and found(case.card, "\n".join([*commands, said]))
    else:
        right = not carded and bool(said) and found(case.answer, said)
    verdict = "changed with no press" if changed else "right" if right else "wrong card" if carded else "no card, wrong"
    calls = [f"{call.name} {call.arguments}" for each in watched.completions for call in each.calls]
    lines = [f"[{verdict}] {case.say} ({len(watched.completions)} calls)", *calls, *filter(None, said.splitlines())]
    print("\n    ".join(lines), flush=True)
    return verdict


async def main(arguments: argparse.Namespace) -> None:
    model = build_model(load_settings())
    if model is None:
        raise SystemExit("Set MINUTEBOOK_MODEL, and OPENAI_BASE_URL, to the model to measure.")
    cases = {
        kind: [Case(**each) for each in INPUT[kind][PARTS[arguments.part]] if re.search(arguments.only, each["say"])]
        for kind in ("requests", "others")
    }
    if arguments.sample:
        requests = cases["requests"]
        cases = {"requests": requests[:: max(1, len(requests) // arguments.sample)][: arguments.sample]}
    turn = asyncio.Semaphore(1 if arguments.in_turn else sum(map(len, cases.values())))

    async def scored(kind: str, case: Case) -> tuple[str, str]:
        async with turn:
            return kind, await hold(case, model, seeded)

    async with stage() as chat:
        seeded = await seed(chat)
        counts = Counter(await asyncio.gather(*(scored(kind, case) for kind in cases for case in cases[kind])))
    await model.close()
    for (kind, verdict), count in sorted(counts.items()):
        print(f"{kind}, {verdict}: {count} of {len(cases[kind])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--part", choices=PARTS, default="all")
    parser.add_argument("--sample", type=int, metavar="N", help="only this many requests, evenly spread")
    parser.add_argument("--in-turn", action="store_true", help="one after another, for a local model")
    parser.add_argument("--only", default="", metavar="PATTERN", help="only the messages that match")
    set_up_logs("warning")
    asyncio.run(main(parser.parse_args()))
