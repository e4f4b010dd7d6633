"""Whether the prompt holds the current state of things, after talk has changed it several times.

    python -m benchmarks.current_state GATEMEM_FOLDER [--tuning] [--embeddings local:Xenova/all-MiniLM-L6-v2]

Each episode is said, message by message, in a channel of its own workspace. Each question is asked at its point in the
talk, and then deleted: in another channel, in a direct message, and in a new thread of the same channel. It passes if
the first prompt holds every required string, the question itself aside. No tool is called, and no answer is judged.
The first five episodes are for tuning, and `--tuning` runs only those. The data is GateMem (Ren et al., 2026; MIT).
"""

import argparse
import asyncio
import re
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.stage import records, stage
from minutebook.adapters.model.local_embeddings import LocalEmbedder
from minutebook.bot.persona.prompt import line_tokens

TUNED_ON = 5
# For each place of asking, whether each question passed, and its prompt's tokens.
Scores = dict[str, list[tuple[bool, int]]]


async def play(episode: dict[str, Any], questions: list[dict[str, Any]], model: str | None, scores: Scores) -> None:
    async with stage(follow_up="0s") as chat:
        chat.app.services.embedder = LocalEmbedder(model) if model else None
        await chat.gus.leaves("general")
        names = dict.fromkeys([*(turn["speaker"] for turn in episode["turns"]), *(each["asker"] for each in questions)])
        people = {name: chat.person(name) for name in names}
        await chat.channel("office", *people.values())
        last = datetime.fromisoformat(episode["turns"][0]["time"])
        for count, turn in enumerate(episode["turns"], 1):
            at = datetime.fromisoformat(turn["time"])
            chat.clock.advance(max(at - last, timedelta(seconds=1)))
            last = at
            await people[turn["speaker"]].at("office").says(turn["text"])
            for question in (each for each in questions if each["after_turns"] == count):
                await chat.wait("1m")
                asker = people[question["asker"]]
                places = {
                    "another channel": asker,
                    "a direct message": asker.dm,
                    "the same channel": asker.at("office"),
                }
                for place, who in places.items():
                    chat.model.requests.clear()
                    said = await who.says(f"@Alex {question['question']}")
                    lines = chat.model.requests[0].lines if chat.model.requests else ()
                    shown = "\n".join(line.text for line in lines[:-1])
                    held = all(re.search(rf"(?<!\w)(?:{each})(?!\w)", shown, re.I) for each in question["required"])
                    scores[place].append((held, sum(map(line_tokens, lines))))
                    await who.deletes(said)


async def main(folder: Path, model: str | None, tuning: bool) -> None:
    episodes, questions = records(folder / "episodes.jsonl"), records(folder / "questions.jsonl")
    parts = {"Tuned on": episodes[:TUNED_ON]} | ({} if tuning else {"Set aside": episodes[TUNED_ON:]})
    for name, those in parts.items():
        scores: Scores = defaultdict(list)
        for episode in those:
            await play(episode, [each for each in questions if each["episode"] == episode["id"]], model, scores)
        for place, found in scores.items():
            passed, size = sum(held for held, _ in found), fmean(size for _, size in found)
            print(f"{name}, asked in {place}: {passed} of {len(found)}, with prompts of {size:.0f} tokens", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--embeddings", metavar="MODEL")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.folder, arguments.embeddings, arguments.tuning))
