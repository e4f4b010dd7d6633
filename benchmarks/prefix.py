"""How much of each request to the model is the same as in every other, so that a server can cache it.

    python -m benchmarks.prefix

For each size of pack, four people with different roles, zones and notes send twelve messages, in threads, in the
channel and directly. What is measured is the body as the model's server receives it: the bytes at its start that all
twelve share, as a part of all their bytes. The tools come first in it, as they do in a server's own prompt.
"""

import asyncio
import json
import random
from datetime import timedelta

from benchmarks.history import sentence
from benchmarks.stage import stage
from tests.kit.filling import decide
from tests.kit.prefix import bodies_of_a_talk, shared_start


async def main() -> None:
    for size in (0, 20, 200):
        shares = []
        for lacks in ((), ("tools",)):
            async with stage(patience=timedelta(hours=1)) as chat:
                rng = random.Random(1)
                texts = [sentence(rng, 12) for _ in range(size)]
                for start in range(0, size, 20):
                    await decide(chat, texts[start : start + 20], why=sentence(rng, 15), topic=f"topic {start}")
                bodies = await bodies_of_a_talk(chat, texts[3][:30] if texts else "deploys", lacks)
            sent = [json.dumps(body) for body in bodies]
            same, mean = len(shared_start(sent)), sum(map(len, sent)) / len(sent)
            shares.append(f"{same:,} of {mean:,.0f} bytes ({same / mean:.0%})")
        print(f"{size} decisions: with tools {shares[0]}, without {shares[1]}")


if __name__ == "__main__":
    asyncio.run(main())
