"""Whether a change finds the decision that it breaks, and whether other changes are left in peace.

    python -m benchmarks.inspection pairs PAIRS_FILE ADR_FOLDER [--model NAME] [--answers FILE]
    python -m benchmarks.inspection quiet [--part tuning] [--until COMMIT]

PAIRS_FILE is bench/pairs.jsonl of https://github.com/verdicahq/verdica. Only pairs with an even pull request number
are read. Their decisions and the folder's records make one pack, with no paths. `--model` is asked at OPENAI_BASE_URL,
and `--answers` keeps what it says, so that a second run asks nothing twice.

`quiet` needs no model. It tries this repository's commits against the decisions of inspection.toml, and then the
change that each of those decisions comes with: alone, and hidden in a commit.
"""

import argparse
import asyncio
import json
import os
import re
import sqlite3
import subprocess
import tomllib
from collections import Counter
from contextlib import closing
from dataclasses import replace
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import Any

from minutebook.adapters.model.client import ChatModel, Server
from minutebook.bot.features.importing.formats import decision_records
from minutebook.bot.features.importing.formats.record_items import take_record
from minutebook.bot.features.inspection.formats.diffs import Diff, File, Line, read_diff
from minutebook.bot.features.inspection.persona import examine
from minutebook.bot.features.inspection.rules.findings import bearing_on, candidates
from minutebook.bot.formats.decoding import decode
from minutebook.bot.options import Options
from minutebook.bot.ports.model import Completion, Model, Request
from minutebook.storage.records.pack import Item, Kind, Pack, Record

HERE, HOUR, COMMITS = Path(__file__).parent, 3600, 200
# No decision here has a last day.
TODAY = date.min


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def imported(number: int, name: str, text: str) -> Item:
    """As `minutebook import` takes it, whatever its status."""
    record = decision_records.read_record(name, text)
    if isinstance(record, decision_records.Record):
        return replace(take_record(record, name, Options().item_characters)[0].item, number=number)
    print(f"Not read as a record, so taken as plain text: {name}")
    return Item(Kind.DECISION, number, text[: Options().item_characters])


def plain_bm25(texts: list[str], diff: str) -> list[str]:
    """The ids of the first three by SQLite's FTS5: whole records, and every distinct word of the diff."""
    query = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall("[a-z0-9]+", diff.lower())))
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize='porter unicode61')")
        db.executemany("INSERT INTO t VALUES (?)", [(text,) for text in texts])
        found = db.execute("SELECT rowid FROM t WHERE t MATCH ? ORDER BY bm25(t) LIMIT 3", [query]) if query else []
        return [f"D{number}" for (number,) in found]


class Remembering:
    def __init__(self, model: Model, path: Path | None) -> None:
        self.model, self.path = model, path
        self.known = json.loads(path.read_bytes()) if path and path.exists() else {}

    async def complete(self, request: Request, on_text: object = None) -> Completion:
        key = sha256(repr(request.lines).encode()).hexdigest()
        if key not in self.known:
            answer = await self.model.complete(request)
            self.known[key] = [answer.text, answer.cut]
            if self.path:
                self.path.write_text(json.dumps(self.known), encoding="utf-8")
        return Completion(*self.known[key])


async def pairs(arguments: argparse.Namespace) -> None:
    even = [row for row in rows(arguments.pairs) if int(row["source"].rstrip("/").rpartition("/")[2]) % 2 == 0]
    files = {row["decision_file"]: row["decision_text"] for row in even}
    files |= {
        row["path"]: decode((arguments.adr / row["path"]).read_bytes()) for row in rows(arguments.adr / "index.jsonl")
    }
    items = {name: imported(number, name, text) for number, (name, text) in enumerate(files.items(), 1)}
    pack, diffs = Pack("", items=tuple(items.values())), [read_diff(row["diff"]) for row in even]
    judged: list[Any] = [None] * len(even)
    if arguments.model:
        server = Server(os.environ["OPENAI_BASE_URL"], os.environ.get("OPENAI_API_KEY", ""), HOUR, HOUR)
        client = ChatModel(server, arguments.model)
        model = Remembering(client, arguments.answers)
        judged = await asyncio.gather(*(examine(model, pack, diff, TODAY) for diff in diffs))
        await client.close()
    counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    for row, diff, findings in zip(even, diffs, judged, strict=True):
        own = items[row["decision_file"]].id
        shown = [each.decision.id for each in candidates(pack, diff, TODAY)]
        told = [each.decision.id for each in bearing_on(pack, diff, TODAY)]
        results = {
            "pairs": True,
            "with an empty diff": not diff.files,
            "its decision among the first three": own in shown[:3],
            "the same by plain BM25": own in plain_bm25(list(files.values()), row["diff"]),
            "its decision shown to a model": own in shown,
            "its decision told with no model": own in told,
            "another told with no model": bool({*told} - {own}),
        }
        if findings is not None:
            broken = {each.decision.id for each in findings if each.evidence}
            results |= {"a conflict with its decision": own in broken, "a conflict with another": bool(broken - {own})}
            results["any conflict"] = bool(broken)
        counts[row["expected_contradicts"]].update({name: int(result) for name, result in results.items()})
    print(f"{len(items)} decisions")
    for name in counts[True]:
        print(f"{name}: {counts[True][name]} violations, {counts[False][name]} others")


def commits(until: str, skip: int) -> list[tuple[str, Diff]]:
    command = ["git", "log", "--no-merges", f"--skip={skip}", f"-{COMMITS}", "-p", "--format=%x00%x00%s", until]
    log = subprocess.run(command, cwd=HERE, capture_output=True, check=True).stdout.decode(errors="replace")
    parts = (each.partition("\n") for each in log.split("\0\0")[1:])
    return [(title, read_diff(text)) for title, _, text in parts]


def quiet(arguments: argparse.Namespace) -> None:
    written = tomllib.loads((HERE / "inspection.toml").read_text(encoding="utf-8"))[arguments.part]
    items = [
        Item(Kind.DECISION, number, text, record=Record(why, (rejected,) if rejected else ()))
        for number, (text, why, rejected, _, _) in enumerate(written, 1)
    ]
    pack, history = Pack("", items=tuple(items)), commits(arguments.until, COMMITS * (arguments.part == "tuning"))
    told = [(title, found) for title, diff in history if (found := bearing_on(pack, diff, TODAY, title))]
    for title, found in told:
        print(f"  {title}: {'; '.join(each.decision.text for each in found)}")
    print(f"Commits that get a comment: {len(told)} of {len(history)}")
    counts = Counter[str]()
    for item, (*_, path, text), (_, commit) in zip(items, written, history, strict=False):
        file = File(path, path, tuple(Line(row[0], at, row[1:]) for at, row in enumerate(text.split("\n"), 1)))
        for name, diff in (("alone", Diff((file,))), ("inside a commit", Diff((*commit.files, file)))):
            counts[f"{name}, told with no model"] += item in [f.decision for f in bearing_on(pack, diff, TODAY)]
            counts[f"{name}, shown to a model"] += item in [f.decision for f in candidates(pack, diff, TODAY)]
    for name, count in counts.items():
        print(f"A change that bears on a decision, {name}: {count} of {len(items)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parts = parser.add_subparsers(dest="what", required=True)
    one, other = parts.add_parser("pairs"), parts.add_parser("quiet")
    one.add_argument("pairs", type=Path)
    one.add_argument("adr", type=Path)
    one.add_argument("--model", metavar="NAME")
    one.add_argument("--answers", metavar="FILE", type=Path)
    other.add_argument("--part", choices=("tuning", "set aside"), default="set aside")
    other.add_argument("--until", metavar="COMMIT", default="HEAD")
    given = parser.parse_args()
    asyncio.run(pairs(given)) if given.what == "pairs" else quiet(given)
