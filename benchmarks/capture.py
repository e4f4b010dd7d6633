"""What capture offers from speech and from chat, with the model of the ordinary settings.

    python -m benchmarks.capture passages AMI_FOLDER [--sample N]
    python -m benchmarks.capture irc IRC_FOLDER [--sample LINES]
    python -m benchmarks.capture meetings AMI_FOLDER
    python -m benchmarks.capture minutes MINUTES_FOLDER

`passages` counts a passage as flagged if a decision is offered from it. `irc` lists the offers for a help channel,
where no team decides anything. `meetings` captures one team's meetings in order, accepts every decision into a pack
before the next is compared with it, and lists what stands. `minutes` lists what the model adds to the resolutions that
minutes mark, and counts those that it takes away. With `--answers FILE`, a request is asked only once, across runs.
"""

import argparse
import asyncio
import json
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from itertools import groupby
from pathlib import Path

from benchmarks.stage import records, stage
from minutebook.adapters.cli.build import build_model
from minutebook.adapters.cli.sources import load_settings
from minutebook.bot.actions.publishing import record
from minutebook.bot.features.capture.formats.marked import marked
from minutebook.bot.features.capture.persona import against_pack
from minutebook.bot.features.capture.pipeline import read_all
from minutebook.bot.features.capture.rules.candidates import Candidate, Sort
from minutebook.bot.features.capture.rules.pieces import estimate_tokens
from minutebook.bot.formats.documents.passages import Passage
from minutebook.bot.ports.model import Completion, Model, ModelFailed, Request
from minutebook.bot.reads.decisions import find_decisions
from minutebook.bot.rules.actors import System
from minutebook.bot.workers.documents import read_document
from minutebook.storage.records.pack import Item, ItemChange, Kind
from minutebook.storage.records.review import Relation
from minutebook.storage.tx import Tx

IRC_LINES = 1000
# The first passages of the file were read while the prompt was written.
SEEN = 20


@dataclass
class Reader:
    model: Model
    prompt_tokens: int
    room: asyncio.Semaphore
    answers: Path | None
    kept: dict[str, Completion] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        key = sha256(repr(request).encode()).hexdigest()
        if key not in self.kept:
            async with self.room:
                self.kept[key] = new = await self.model.complete(request)
            if self.answers:
                with self.answers.open("a", encoding="utf-8") as file:
                    row = {"key": key, "text": new.text, "cut": new.cut, "prompt_tokens": new.prompt_tokens}
                    print(json.dumps(row | {"answer_tokens": new.answer_tokens}), file=file)
        answer = self.kept[key]
        self.counts.update({"calls": 1, "tokens": answer.prompt_tokens + answer.answer_tokens})
        return answer

    async def read(self, passages: Sequence[Passage], marks: Sequence[Candidate] = ()) -> list[Candidate]:
        """A source that fails offers nothing, and is counted."""
        self.counts["tokens estimated"] += estimate_tokens(passages, self.prompt_tokens)
        try:
            return await read_all(self, passages, marks, self.prompt_tokens)
        except ModelFailed as error:
            self.counts[f"sources failed ({error.failure})"] += 1
            return []


def decisions(found: Sequence[Candidate]) -> list[Candidate]:
    return [each for each in found if each.sort is Sort.DECISION]


async def passages(reader: Reader, folder: Path, sample: int | None) -> None:
    rows = records(folder / "passages.jsonl")
    seen = {row["id"] for row in rows[:SEEN]}
    rows = random.Random(0).sample(rows, len(rows))[:sample] if sample else rows
    sources = [[Passage(turn["text"], turn["speaker"]) for turn in row["turns"]] for row in rows]
    found = await asyncio.gather(*map(reader.read, sources))
    print(f"{len(rows)} passages. Offers: {sorts([candidate for each in found for candidate in each])}")
    best = [max((candidate.confidence for candidate in decisions(each)), default=0) for each in found]
    for part, left_out in (("All", set()), ("Unseen", seen)):
        scored = [(row["has_decision"], top) for row, top in zip(rows, best, strict=True) if row["id"] not in left_out]
        positive = sum(label for label, _ in scored)
        for name, above in (("every offer", 0), ("offers that the model is sure of", 0.6)):
            flagged = [label for label, top in scored if top > above]
            right = sum(flagged)
            print(f"{part}, {name}: precision {share(right, len(flagged))}, recall {share(right, positive)}")


async def irc(reader: Reader, folder: Path, sample: int | None) -> None:
    rows = records(folder / "messages.jsonl")[: sample or IRC_LINES]
    logs = [[Passage(row["text"], row["speaker"]) for row in log] for _, log in groupby(rows, lambda row: row["log"])]
    found = [candidate for each in await asyncio.gather(*map(reader.read, logs)) for candidate in each]
    print(f"{len(rows)} lines of {len(logs)} logs. Offers: {sorts(found)}")
    for each in found:
        print(f"  {each.sort}: {each.text}")


async def meetings(reader: Reader, folder: Path, sample: int | None) -> None:
    paths = sorted((folder / "meetings").glob("*.vtt"))[:sample]
    documents = [await read_document(path.name, path.read_bytes()) for path in paths]
    # Reading does not depend on the pack, so the meetings are read side by side.
    readings = await asyncio.gather(*(reader.read(each.passages) for each in documents))
    async with stage() as chat:
        await chat.alice.invites_bot()
        for path, found in zip(paths, readings, strict=True):
            print(f"{path.name}. Offers: {sorts(found)}")
            offered, standing = decisions(found), {item.id: item for item in chat.pack.items}
            nearest = [chat.read(partial(nearest_to, each)) for each in offered]
            bearings, changes = await against_pack(reader, offered, nearest, reader.prompt_tokens), []
            for each, bearing in zip(offered, bearings, strict=True):
                print(f"  {each.text}" + (f" [{bearing.relation}: {', '.join(bearing.ids)}]" if bearing else ""))
                if bearing and bearing.relation is Relation.REPEATS:
                    continue
                replaced = [standing.pop(name) for name in (bearing.ids if bearing else ()) if name in standing]
                changes += [ItemChange(item, None) for item in replaced]
                changes.append(ItemChange(None, Item(Kind.DECISION, 0, each.text)))
            if changes:
                await chat.store.write(accept, changes)
        print("The pack at the end:", *(f"{item.id} {item.text}" for item in chat.pack.items), sep="\n  ")


async def minutes(reader: Reader, folder: Path, sample: int | None) -> None:
    rows = records(folder / "index.jsonl")[:sample]
    documents = [await read_document(row["path"], (folder / row["path"]).read_bytes()) for row in rows]
    marks = [marked(each) for each in documents]
    readings = await asyncio.gather(*map(reader.read, (each.passages for each in documents), marks))
    for row, own, found in zip(rows, marks, readings, strict=True):
        print(row["path"])
        for each in decisions(own):
            reader.counts.update({"resolutions marked": 1, "resolutions kept": int(each in found)})
        for each in decisions(found):
            if each not in own:
                reader.counts["decisions added"] += 1
                print(f"  added: {each.text}")
        for proposal in row["not_resolved"]:
            print(f"  not resolved: {proposal['text']}")


def nearest_to(candidate: Candidate, tx: Tx) -> dict[str, str]:
    return {each.id: each.item.text for each in find_decisions(tx, tx.projects.find(slug="team"), candidate.text)}


def accept(tx: Tx, changes: list[ItemChange]) -> None:
    record(tx, System(), tx.projects.find(slug="team"), changes, None)


def sorts(found: Sequence[Candidate]) -> str:
    return ", ".join(f"{sort} {sum(each.sort is sort for each in found)}" for sort in Sort)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.2f})" if whole else "")


PARTS = {each.__name__: each for each in (passages, irc, meetings, minutes)}


async def main(arguments: argparse.Namespace) -> None:
    settings = load_settings()
    if (model := build_model(settings)) is None:
        raise SystemExit("Set MINUTEBOOK_MODEL, and OPENAI_BASE_URL or OPENAI_API_KEY.")
    reader = Reader(model, settings.prompt_tokens, asyncio.Semaphore(arguments.at_once), arguments.answers)
    if arguments.answers and arguments.answers.exists():
        reader.kept = {row.pop("key"): Completion(**row) for row in records(arguments.answers)}
    try:
        await PARTS[arguments.part](reader, arguments.folder, arguments.sample)
    finally:
        await model.close()
    print(", ".join(f"{name}: {number:,}" for name, number in reader.counts.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, metavar="N", help="N seeded passages, or the first N lines or files")
    parser.add_argument("--at-once", type=int, default=8, metavar="N", help="requests at a time")
    parser.add_argument("--answers", type=Path, metavar="FILE", help="where this model's answers are kept")
    asyncio.run(main(parser.parse_args()))
