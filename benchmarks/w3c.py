"""Replays working groups' proposals and votes through the bot, and compares what it publishes.

python -m benchmarks.w3c FOLDER

Each group is a channel, and each proposal a thread. A vote above 0 is `approve`, -1 is `reject`, and any
other is `abstain`. Votes come ten seconds apart, once under the default policy and once under `wait 1h`.
Storage and Git are real; platform and clock are the tests'.
The minutes are the W3C Decentralized Identifier and JSON-LD Working Groups' (W3C Software
and Document License); the votes and outcomes read from them are model-labelled.
"""

import argparse
import asyncio
import json
import logging
import sys
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import structlog

from minutebook.storage.records.places import Role
from tests.kit.chat import Chat

Record = dict[str, Any]


async def replay(proposals: list[Record], home: Path, policy: str = "wait 1h") -> set[str]:
    """The ids of those that were published."""
    chat = Chat(home, f"sqlite:///{home}/minutebook.db")
    names = {each["proposer"] for each in proposals} | {vote["voter"] for each in proposals for vote in each["votes"]}
    members = {name: chat.person(name, Role.TRUSTED) for name in sorted(names)}
    published = set()
    await chat.start()
    try:
        if policy:
            await chat.agree(f"policy {policy}")
        for proposal in proposals:
            before = chat.pack.revision
            root = await members[proposal["proposer"]].says(f"@Alex propose decision: {proposal['text']}")
            if not any("proposed by" in reply for reply in chat.replies()):
                raise SystemExit(f"{proposal['id']} made no proposal")
            for vote in proposal["votes"]:
                chat.clock.advance(timedelta(seconds=10))
                command = "approve" if vote["value"] > 0 else "reject" if vote["value"] == -1 else "abstain"
                await members[vote["voter"]].says(f"@Alex {command}", under=root)
            await chat.wait("2h")
            chat.replies()
            if chat.pack.revision > before:
                published.add(proposal["id"])
    finally:
        await chat.stop()
    return published


def seconded(proposal: Record) -> bool:
    last = {vote["voter"]: vote["value"] for vote in proposal["votes"]}
    return any(value > 0 for voter, value in last.items() if voter != proposal["proposer"])


def approved_first(proposal: Record) -> bool:
    """Whether someone else's approval stood at a moment when no objection did. With no wait, that publishes."""
    last: dict[str, float] = {}
    for vote in proposal["votes"]:
        last[vote["voter"]] = vote["value"]
        if -1 not in last.values() and any(last[voter] > 0 for voter in last.keys() - {proposal["proposer"]}):
            return True
    return False


def published_under(policy: str, groups: Iterable[list[Record]]) -> set[str]:
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    published: set[str] = set()
    for group in groups:
        with TemporaryDirectory() as home:
            published |= asyncio.run(replay(group, Path(home), policy))
    return published


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    lines = (parser.parse_args().folder / "proposals.jsonl").read_text(encoding="utf-8").splitlines()
    proposals = [json.loads(line) for line in lines]
    groups = defaultdict(list)
    for proposal in proposals:
        groups[proposal["meeting"].partition("/")[0]].append(proposal)
    with ProcessPoolExecutor(2) as pool:
        by_default, published = pool.map(partial(published_under, groups=list(groups.values())), ("", "wait 1h"))

    unopposed = [each for each in proposals if not each["objected"]]
    rows = (
        ("with a standing objection", [each for each in proposals if each["objected"]], False),
        ("unopposed, approved by someone else", [each for each in unopposed if seconded(each)], True),
        ("unopposed, approved by nobody else", [each for each in unopposed if not seconded(each)], False),
    )
    print(f"{'proposals':38}{'count':>7}{'by default':>12}{'wait 1h':>11}{'by any +1':>11}{'by the group':>14}")
    for name, those, _ in rows:
        ours = sum(each["id"] in published for each in those)
        at_once = sum(each["id"] in by_default for each in those)
        naive = sum(any(vote["value"] == 1 for vote in each["votes"]) for each in those)
        resolved = sum(each["outcome"] == "resolved" for each in those)
        print(f"{name:38}{len(those):7}{at_once:12}{ours:11}{naive:11}{resolved:14}")
    wrong = [each["id"] for _, those, wanted in rows for each in those if (each["id"] in published) != wanted]
    wrong += [f"{each['id']} by default" for each in proposals if (each["id"] in by_default) != approved_first(each)]
    for name in wrong:
        print(f"wrong: {name}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
