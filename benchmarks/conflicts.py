"""Whether a proposal's card notices the standing decision that it conflicts with or repeats.

    python -m benchmarks.conflicts CONFLICTS_FOLDER W3C_FOLDER [--embeddings MODEL] [--model NAME] [--part tuning]

The standing decisions of pairs.jsonl (model-written and model-labelled) lie in a pack of 500, among W3C working
groups' proposals and the decisions of conflicts.toml. Each statement is proposed in the real bot, and its card is read.
`--model` is asked at OPENAI_BASE_URL as the small model. Half of the standing decisions, chosen by hash, are set aside.
"""

import argparse
import asyncio
import os
import random
import re
import tomllib
from collections import defaultdict
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from benchmarks.stage import records, stage
from minutebook.adapters.model.client import ChatModel, Server
from minutebook.adapters.model.local_embeddings import LocalEmbedder
from minutebook.bot.actions.embedding import embed_soon
from minutebook.bot.actions.proposals import propose
from minutebook.bot.actions.publishing import record
from minutebook.bot.reads.comparing import any_is_near, nearest
from minutebook.bot.reads.decisions import find_decisions
from minutebook.bot.rules.actors import System
from minutebook.bot.workers.recalling import meaning_of
from minutebook.storage.records.pack import Item, ItemChange, Kind
from minutebook.storage.records.review import Proposal
from minutebook.storage.tx import Tx
from tests.kit.chat import Chat

SIZE, HOUR = 500, 3600
GROUPS = tomllib.loads(Path(__file__).with_name("conflicts.toml").read_text(encoding="utf-8"))["group"]
FLAG = re.compile(r"^(May conflict with|Repeats) (D\d+)", re.MULTILINE)
CLOSE = re.compile(r"^(D\d+) ", re.MULTILINE)


def part_of(pair: dict[str, Any]) -> str:
    return "tuning" if sha256(pair["standing"].encode()).digest()[0] % 2 else "set aside"


def crowd(w3c: Path) -> list[str]:
    written = [form.format(each) for group in GROUPS for form in group["patterns"] for each in group["subjects"]]
    real = [row[key] for key in ("text", "resolution") for row in records(w3c / "proposals.jsonl") if row[key]]
    return list(dict.fromkeys([*written, *real]))


def adding(texts: list[str]) -> list[ItemChange]:
    return [ItemChange(None, Item(Kind.DECISION, 0, text)) for text in texts]


async def fill(chat: Chat, texts: list[str], embeddings: str | None) -> None:
    await chat.store.write(lambda tx: record(tx, System(), tx.projects.find(slug="team"), adding(texts), None))
    if embeddings:
        chat.app.services.embedder = LocalEmbedder(embeddings)
        await chat.store.write(embed_soon)
    await chat.tick()
    if embeddings and chat.read(lambda tx: tx.decision_vectors.count()) != len(texts):
        raise SystemExit("Not every decision was embedded. The log above says why.")
    chat.replies()


async def look_up(chat: Chat, proposal: Proposal) -> tuple[list[str], bool]:
    """The nearest decisions, and whether a main model would be asked."""
    item = proposal.changes[0].item
    meaning = await meaning_of(chat.app.services, item.text)
    found = chat.read(lambda tx: nearest(tx, proposal, item, meaning and replace(meaning, close_from=0)))
    return [each.id for each in found], any_is_near(item, found, chat.options.embedding_similarity)


async def measure(chat: Chat, pairs: list[dict[str, Any]], judged: bool) -> None:
    def propose_all(tx: Tx) -> list[Proposal]:
        return [propose(tx, System(), tx.projects.find(slug="team"), adding([each["statement"]])) for each in pairs]

    ids = {item.text: item.id for item in chat.pack.items}
    proposals = await chat.store.write(propose_all)
    await chat.tick()
    cards = {sent.text.split()[0]: sent.text for sent in chat.replies()}
    counts: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for pair, proposal in zip(pairs, proposals, strict=True):
        own, label, card = ids[pair["standing"]], pair["label"], cards[f"P{proposal.number}"]
        found, near = await look_up(chat, proposal)
        flags = {name: verdict for verdict, name in FLAG.findall(card)}
        named = [*flags, *CLOSE.findall(card)]
        results = {
            f"{label}: card names its decision": own in named,
            f"{label}: card names another": bool({*named} - {own}),
        }
        results["a main model would be asked"] = near
        if label != "compatible":
            results[f"among the nearest five, {'English' if pair['language'] == 'en' else 'other'}"] = own in found[:5]
            results["among those shown to the model"] = own in found
        if judged:
            results[f"{label}: flagged as a conflict with it"] = flags.get(own) == "May conflict with"
            results[f"{label}: flagged as a repeat of it"] = flags.get(own) == "Repeats"
            results[f"{label}: any flag"] = bool(flags)
            results[f"{label}: flagged, where a main model would be asked"] = near and own in flags
        for name, result in results.items():
            counts[name][part_of(pair)].append(result)
            counts[name]["all"].append(result)
    for name, parts in sorted(counts.items()):
        print(f"{name}: " + "; ".join(f"{part} {sum(each)} of {len(each)}" for part, each in sorted(parts.items())))


async def search_seconds(size: int, texts: list[str], queries: list[str], embeddings: str | None) -> float:
    """In a pack of sentences made of two halves of others, so that its words grow commoner as it grows."""
    pick = random.Random(0).choice
    halves = [(text[: len(text) // 2], text[len(text) // 2 :]) for text in texts]
    async with stage() as chat:
        await chat.alice.invites_bot()
        await fill(chat, [f"{pick(halves)[0]} {pick(halves)[1]} {number}" for number in range(size)], embeddings)
        asked = [(query, await meaning_of(chat.app.services, query)) for query in queries]

        def timed(tx: Tx) -> float:
            project, began = tx.projects.find(slug="team"), perf_counter()
            for query, meaning in asked:
                find_decisions(tx, project, query, meaning)
            return (perf_counter() - began) / len(asked)

        return median(chat.read(timed) for _ in range(9))


async def main(arguments: argparse.Namespace) -> None:
    pairs, others = records(arguments.folder / "pairs.jsonl"), crowd(arguments.w3c)
    if arguments.speed:
        queries = [each["statement"] for each in pairs]
        small, large = [await search_seconds(size, others, queries, arguments.embeddings) for size in (200, 2000)]
        print(f"A search: {small * 1000:.2f} ms among 200, {large * 1000:.2f} ms among 2,000: {large / small:.2f}x")
        return
    texts = list(dict.fromkeys([*(each["standing"] for each in pairs), *others]))[:SIZE]
    random.Random(0).shuffle(texts)
    async with stage() as chat:
        await chat.alice.invites_bot()
        await fill(chat, texts, arguments.embeddings)
        chat.app.services.model = None
        if arguments.model:
            server = Server(os.environ["OPENAI_BASE_URL"], os.environ.get("OPENAI_API_KEY", ""), HOUR, HOUR)
            chat.app.services.small_model = ChatModel(server, arguments.model)
        print(f"{len(texts)} decisions, embeddings: {arguments.embeddings}, model: {arguments.model}", flush=True)
        await measure(chat, [each for each in pairs if arguments.part in (None, part_of(each))], bool(arguments.model))
        if arguments.model:
            await chat.app.services.small_model.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("w3c", type=Path)
    parser.add_argument("--embeddings", metavar="MODEL")
    parser.add_argument("--model", metavar="NAME")
    parser.add_argument("--part", choices=("tuning", "set aside"))
    parser.add_argument("--speed", action="store_true", help="time the search among 200 and 2,000 decisions instead")
    asyncio.run(main(parser.parse_args()))
