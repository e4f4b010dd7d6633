"""The CPU that `propose`, `approve` and one person's joining take, at ten times the people and channels.

python -m benchmarks.review [--group]
"""

import argparse
import asyncio
import logging
import random
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable
from pathlib import Path

import structlog

from minutebook.bot.events import ChannelChanged
from minutebook.storage.records.places import Visibility
from tests.kit.chat import Chat
from tests.kit.platform import Room

_ROUNDS = 15
_CHANNELS_EACH = 5


async def team(home: Path, people: int, channels: int, group: bool) -> Chat:
    """Everyone is in #general and five other public channels."""
    chat, dice = Chat(home, f"sqlite:///{home}/minutebook.db"), random.Random(1)
    rooms = [Room(f"room-{number}", Visibility.PUBLIC) for number in range(channels - 1)]
    chat.platform.rooms |= {room.name: room for room in rooms}
    chat.person("Carol", groups=("leads",))
    for number in range(people):
        person = chat.person(f"Person{number}", groups=("leads",) if number < 5 else (f"team-{number % 50}",))
        for room in dice.sample(rooms, _CHANNELS_EACH):
            room.members.add(person.id)
    await chat.start()
    if group:
        await chat.agree("policy approvers @leads")
    return chat


async def spent(act: Awaitable[object]) -> float:
    """Of the bot's process, in all its threads. Git's own processes are not in it."""
    began = time.process_time()
    await act
    return time.process_time() - began


async def one_round(chat: Chat, number: int) -> dict[str, float]:
    async def join() -> None:
        person = chat.person(f"Newcomer{number}")
        key, at = chat.platform.stamp()
        await chat.deliver(chat.platform, ChannelChanged(key=key, channel="general", at=at, account=person.id))
        await chat.tick()

    revision = chat.pack.revision
    costs = {"propose": await spent(chat.bob.types(f"/propose Rule {number}.")), "join": await spent(join())}
    costs["approve"] = await spent(chat.carol.types("/approve"))
    assert chat.pack.revision == revision + 1
    return costs


async def main(group: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = [await team(Path(tempfile.mkdtemp(dir=folder)), 300 * n, 20 * n, group) for n in (1, 10)]
        costs: defaultdict[tuple[str, bool], list[float]] = defaultdict(list)
        for number in range(_ROUNDS):
            for chat in (small, large):
                for name, seconds in (await one_round(chat, number)).items():
                    costs[name, chat is large].append(seconds * 1000)
        for chat in (small, large):
            await chat.stop()
    for name in ("propose", "approve", "join"):
        few, many = (statistics.median(costs[name, each]) for each in (False, True))
        print(
            f"{name}: {few:.1f} ms with 300 people in 20 channels, {many:.1f} ms with 3,000 in 200: {many / few:.2f}×"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--group", action="store_true", help="a user group of six approves, not every full member")
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    asyncio.run(main(parser.parse_args().group))
