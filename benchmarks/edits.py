"""Whether a long history makes an edit dearer.

    python -m benchmarks.edits [--sizes 15000 150000]

Each size has its own SQLite database, filled as for `history`. An edit of a stored message is timed by the wall clock,
from its event until the bot has nothing left to do, with the sizes taking turns. The merge of the search index, which
all the edits of ten minutes share, is timed after them, and so is the longest that one of its steps holds the writer.
It fails if an edit's median cost is over twice the first size's, or if an edited word outlasts the merge.
"""

import argparse
import asyncio
import random
import sys
import time
from contextlib import AsyncExitStack
from itertools import pairwise
from statistics import median

from benchmarks.history import fill, sentence
from benchmarks.stage import stage
from minutebook.bot.actions.merging import MERGE_AFTER
from tests.kit.chat import Chat

EDITS = 100


async def timed_edit(chat: Chat, rng: random.Random) -> float:
    said = await chat.bob.says(f"{sentence(rng, 12)} xyzzy")
    started = time.perf_counter()
    await chat.bob.edits(said, sentence(rng, 12))
    return time.perf_counter() - started


async def timed_merge(chat: Chat) -> tuple[float, float]:
    """The whole, and the longest time between two commits."""
    commits = [time.perf_counter()]
    chat.store.before_commit = lambda tx: commits.append(time.perf_counter())
    await chat.wait(MERGE_AFTER)
    commits.append(time.perf_counter())
    return commits[-1] - commits[0], max(later - earlier for earlier, later in pairwise(commits))


async def main(sizes: list[int]) -> int:
    async with AsyncExitStack() as stack:
        chats = [await stack.enter_async_context(stage()) for _ in sizes]
        for chat, size in zip(chats, sizes, strict=True):
            await chat.bob.says("Morning.")
            await chat.store.write(fill, size)
            # The listener gets through the history first.
            await chat.wait("1h")
        rng = random.Random(3)
        rounds = [[await timed_edit(chat, rng) for chat in chats] for _ in range(EDITS)]
        medians, missed = [median(times) for times in zip(*rounds, strict=True)], False
        for size, chat, seconds in zip(sizes, chats, medians, strict=True):
            whole, step = await timed_merge(chat)
            left = chat.on_disk("xyzzy")
            print(
                f"{size:,} messages: an edit {seconds / medians[0]:.2f}x ({seconds * 1000:.1f} ms); "
                f"the merge {whole * 1000:.0f} ms, longest step {step * 1000:.0f} ms; "
                f"the old words are {'still there' if left else 'gone'}"
            )
            missed |= left or seconds > 2 * medians[0]
    return missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[15_000, 150_000])
    sys.exit(asyncio.run(main(parser.parse_args().sizes)))
