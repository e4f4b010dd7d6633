"""Whether a turn costs more as the pack grows.

    python -m benchmarks.pack_size [--sizes 200 2000] [--rounds 5]

Each size has its own database, filled 50 decisions to a revision. What is timed is the processor time of whole turns,
from the mention to the posted answer, with an instant model that cites a decision, and with the sizes taking turns.
Decisions, reasons and questions are drawn by Zipf's law from 20,000 words; then, as the worst case for a search, from
only 50.
"""

import argparse
import asyncio
import gc
import random
import sys
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from datetime import timedelta
from statistics import fmean, median

from benchmarks.history import WORDS, sentence
from benchmarks.stage import stage
from tests.kit.chat import Chat
from tests.kit.filling import decide

AIM, TURNS, PER_REVISION = 1.3, 50, 50
Writer = Callable[[random.Random, int], str]
WRITERS: dict[str, Writer] = {
    "20,000 words": sentence,
    "50 words": lambda rng, length: " ".join(rng.choices(WORDS[:50], k=length)),
}


async def turn(chat: Chat, question: str) -> float:
    # Long enough for the next message to carry nothing over.
    chat.clock.advance(timedelta(seconds=1))
    started = time.process_time()
    await chat.bob.says(f"@Alex what did we decide about {question}?")
    assert "From the pack" in chat.reply()
    return time.process_time() - started


async def mean_turn(chat: Chat, questions: list[str]) -> float:
    # The databases share a process and a project id, so each one's first turn builds the search index again.
    await turn(chat, questions[0])
    gc.collect()
    return fmean([await turn(chat, question) for question in questions])


async def measure(sizes: list[int], rounds: int, write: Writer) -> list[list[float]]:
    """For each round after a first that warms up, each size's mean turn."""
    async with AsyncExitStack() as stack:
        chats = [await stack.enter_async_context(stage(follow_up="0s")) for _ in sizes]
        for chat, size in zip(chats, sizes, strict=True):
            rng, chat.model.default = random.Random(1), "That is settled [D7]."
            for batch in range(size // PER_REVISION):
                texts = [write(rng, 12) for _ in range(PER_REVISION)]
                await decide(chat, texts, why=write(rng, 15), topic=f"topic {batch}")
        rng, means = random.Random(2), []
        for _ in range(rounds + 1):
            questions = [write(rng, rng.randint(1, 6)) for _ in range(TURNS)]
            means.append([await mean_turn(chat, questions) for chat in chats])
        return means[1:]


async def main(sizes: list[int], rounds: int) -> int:
    missed = False
    for name, write in WRITERS.items():
        means = await measure(sizes, rounds, write)
        for at, size in enumerate(sizes):
            ratios, took = [each[at] / each[0] for each in means], median(each[at] for each in means) * 1000
            print(f"{name}, {size:,}: {took:.1f} ms, {median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})")
            missed |= median(ratios) > AIM
    return missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    sys.exit(asyncio.run(main(arguments.sizes, arguments.rounds)))
