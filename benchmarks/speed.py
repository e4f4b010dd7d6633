"""Measures `minutebook run` beside the floor, through the loopback Slack and a scripted model.

    python -m benchmarks.speed [--rounds 5] [--turns 400] [PART ...]

The parts are turns, crowd, streams, memory, calls, search and history; all of them take about ten minutes. Where there
are rounds, each starts both bots afresh, and a figure is the median of the rounds' ratios.
"""

import argparse
import asyncio
import json
import random
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from statistics import median

from benchmarks import history
from benchmarks.rig import FLOOR, MINUTEBOOK, WHOLE_ANSWERS, Bot
from benchmarks.team import ANSWER, DECISIONS, Team, open_team, questions
from minutebook.bot.persona.prompt import tokens
from minutebook.storage.store import Store
from tests.kit.model_server import Answer, ModelServer

WARM_UP, STRETCH, CROWD, STREAMS, STREAM_SECONDS = 20, 32, 200, 50, 20
Command = Sequence[str]


def show(name: str, base: Sequence[float], ours: Sequence[float], unit: str, aim: float | None = None) -> None:
    ratios = [mine / theirs for mine, theirs in zip(ours, base, strict=True)]
    spread = f"{min(ratios):.2f}–{max(ratios):.2f}" if len(ratios) > 1 else ""
    print(
        f"{name:46}{median(base):8.2f} {unit:2}{median(ours):9.2f} {unit:2}{median(ratios):7.2f}×  {spread:11}"
        f"{verdict(median(ratios), aim, '×') if aim else ''}",
        flush=True,
    )


def show_count(name: str, count: float, aim: int) -> None:
    print(f"{name:57}{count:9g}{'':24}{verdict(count, aim)}", flush=True)


def verdict(figure: float, aim: float, unit: str = "") -> str:
    return f"{'within' if figure <= aim else 'OVER'} {aim:g}{unit}"


async def side_by_side(
    rounds: int, measure: Callable[[Command], Awaitable[dict[str, float]]]
) -> Callable[[str], tuple[list[float], list[float]]]:
    """For a figure's name, the floor's values and ours."""
    found: dict[Command, list[dict[str, float]]] = {FLOOR: [], MINUTEBOOK: []}
    for number in range(rounds):
        for command in (MINUTEBOOK, FLOOR) if number % 2 else (FLOOR, MINUTEBOOK):
            found[command].append(await measure(command))
    return lambda name: ([each[name] for each in found[FLOOR]], [each[name] for each in found[MINUTEBOOK]])


async def turns(arguments: argparse.Namespace) -> None:
    floor: defaultdict[str, list[float]] = defaultdict(list)
    ours: defaultdict[str, list[float]] = defaultdict(list)
    for _ in range(arguments.rounds):
        async with open_team(FLOOR) as bare, open_team() as full:
            bots = []
            for team, found in ((bare, floor), (full, ours)):
                bots.append(bot := await team.start(WHOLE_ANSWERS))
                (first, *_) = await team.talk(questions(WARM_UP))
                found["start"].append(bot.start_seconds)
                found["first"].append(bot.start_seconds + first)
            ours["help"].append(await help_seconds())
            costs = await take_turns([bare, full], bots, questions(arguments.turns))
            for found, (cpu, reply) in zip((floor, ours), costs, strict=True):
                found["cpu"].append(cpu)
                found["reply"].append(reply)
    show("CPU for a turn", floor["cpu"], ours["cpu"], "ms", 2.5)
    show("from mention to reply", floor["reply"], ours["reply"], "ms", 3)
    show("start, until connected", floor["start"], ours["start"], "s", 1.4)
    show("start, until the first answer", floor["first"], ours["first"], "s")
    show("--help, against the floor's start", floor["start"], ours["help"], "s", 0.25)


async def take_turns(teams: Sequence[Team], bots: Sequence[Bot], asked: Sequence[str]) -> list[tuple[float, float]]:
    """For each, a turn's CPU and the median reply, in ms. They alternate often, since a machine's speed drifts."""
    before = [bot.cpu_seconds for bot in bots]
    took: list[list[float]] = [[] for _ in teams]
    for first in range(0, len(asked), STRETCH):
        for team, times in zip(teams, took, strict=True):
            times += await team.talk(asked[first : first + STRETCH])
    return [
        ((bot.cpu_seconds - began) * 1000 / len(asked), median(times) * 1000)
        for bot, began, times in zip(bots, before, took, strict=True)
    ]


async def help_seconds() -> float:
    began = time.perf_counter()
    process = await asyncio.create_subprocess_exec(MINUTEBOOK[0], "--help", stdout=asyncio.subprocess.DEVNULL)
    assert await process.wait() == 0
    return time.perf_counter() - began


async def crowd(arguments: argparse.Namespace) -> None:
    async def measure(command: Command) -> dict[str, float]:
        async with open_team(command) as team:
            await team.start()
            await team.talk(questions(WARM_UP))
            team.rig.model.default = lambda _: Answer(f"Ticket {team.rig.model.count}. {ANSWER}", delay=1)
            return {"all": await team.ask_at_once(CROWD)}

    show(f"{CROWD} threads at once, a 1 s model", *(await side_by_side(arguments.rounds, measure))("all"), "s", 1.5)


async def streams(_: argparse.Namespace) -> None:
    """Every answer needs a post and the model's time. Slack words its limit on posts loosely, so both are tried."""
    chunks = [f"Step {number} is done. " for number in range(STREAM_SECONDS * 4 - 1)] + [ANSWER]
    for name, gap in (("60 posts a minute", 0), ("1 post a second", 1)):
        async with open_team() as team:
            await team.start()
            await team.talk(questions(1))
            team.rig.slack.rate_limits, team.rig.slack.seconds_between_posts = True, gap
            team.rig.model.default = Answer(chunks, gap=STREAM_SECONDS / len(chunks))
            allowed = max(STREAM_SECONDS, (STREAMS - 1) * gap)
            show(f"{STREAMS} streams, at {name}", [allowed], [await team.ask_at_once(STREAMS)], "s", 1.2)


async def memory(_: argparse.Namespace) -> None:
    async def measure(command: Command) -> dict[str, float]:
        async with open_team(command) as team:
            bot, found = await team.start(WHOLE_ANSWERS), {}
            # Idle counts from the first answer, since the model's SDK is loaded only after connecting.
            for name, count in (("idle", 1), ("half", 2499), ("end", 2500)):
                await team.talk(questions(count))
                found[name] = bot.memory_bytes / 1e6
            return found

    figures = await side_by_side(1, measure)
    show("memory, idle", *figures("idle"), "MB", 1.6)
    show("memory, after 5,000 turns", *figures("end"), "MB", 1.6)
    show("the same, against its own after 2,500", figures("half")[1], figures("end")[1], "MB")


async def calls(_: argparse.Namespace) -> None:
    async with open_team(model=ModelServer(), decisions=0) as team:
        slack, model = team.rig.slack, team.rig.model
        slack.add_channel("random", *team.people, slack.bot)
        await team.start(WHOLE_ANSWERS)
        await team.talk(["hello"])
        await team.talk(questions(WARM_UP))
        prompt = json.dumps([model.requests[0]["messages"], model.requests[0]["tools"]], ensure_ascii=False)
        show_count('tokens for "hello" and the tools, at 3 bytes of JSON each', tokens(prompt), 1000)
        show_count("model calls for a plain turn", model.count / (WARM_UP + 1), 1)
        before = model.count
        await team.agree("We deploy on Tuesdays.")
        for text in ("pack", "why D1", "changes", "questions", "digest"):
            await team.rig.ask(team.channel, team.people[0], text)
        show_count("model calls for six commands and a vote", model.count - before, 0)


async def search(arguments: argparse.Namespace) -> None:
    async with open_team(FLOOR) as bare, open_team() as full:
        await live_through(full, 10_000, 100)
        cpu, reply = await searching(arguments, [bare, full])
    show("a turn that searches: CPU", *cpu, "ms", 4)
    show("a turn that searches: mention to reply", *reply, "ms")


async def long_history(arguments: argparse.Namespace) -> None:
    """The pack has the same size in both."""
    async with open_team() as short, open_team() as long:
        await live_through(short, 10_000, 100)
        await live_through(long, 100_000, 1000)
        cpu, reply = await searching(arguments, [short, long])
    show("with ten times the history: CPU", *cpu, "ms", 1.3)
    show("with ten times the history: mention to reply", *reply, "ms", 1.3)


async def searching(arguments: argparse.Namespace, teams: Sequence[Team]) -> list[tuple[list[float], list[float]]]:
    """Two teams' CPU in each round, and their replies. Each question searches 19 other channels."""
    bots, rng = [await team.start(WHOLE_ANSWERS) for team in teams], random.Random(2)
    rounds = []
    for count in (WARM_UP, *[arguments.turns // 2] * arguments.rounds):
        asked = [f"what about {history.sentence(rng, rng.randint(2, 8))}?" for _ in range(count)]
        rounds.append(await take_turns(teams, bots, asked))
    return [([one[at] for one, _ in rounds[1:]], [other[at] for _, other in rounds[1:]]) for at in range(2)]


async def live_through(team: Team, messages: int, revisions: int) -> None:
    slack = team.rig.slack
    for number in range(history.CHANNELS - 1):
        slack.add_channel(f"channel{number}", *team.people, slack.bot)
    bot = await team.start()
    for number in range(team.revision + 1, revisions + 1):
        service = number % DECISIONS + 1
        text = f"change D{service}: Service {service} keeps its logs for {number + 100} days."
        await team.agree(text, committed=number == revisions)
    await bot.stop()
    with closing(Store(f"sqlite:///{team.rig.home}/minutebook.db")) as store:
        await store.write(history.fill, messages)


PARTS = {
    "turns": turns,
    "crowd": crowd,
    "streams": streams,
    "memory": memory,
    "calls": calls,
    "search": search,
    "history": long_history,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", default=[*PARTS])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--turns", type=int, default=400)
    arguments = parser.parse_args()
    if arguments.rounds < 1 or arguments.turns < 20:
        parser.error("--rounds must be at least 1, and --turns at least 20")
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}; choose from {', '.join(PARTS)}")
    print(f"{'':46}{'against':>11}{'minutebook':>12}{'ratio':>8}  range", flush=True)
    for part in arguments.parts:
        asyncio.run(PARTS[part](arguments))


if __name__ == "__main__":
    main()
