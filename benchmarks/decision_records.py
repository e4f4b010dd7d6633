"""Reads a folder of real decision records, and compares each title and status with its index.jsonl.

Then imports them with the command line, and compares the files in decisions/ with the records, line by line.

python -m benchmarks.decision_records FOLDER
"""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

from benchmarks.decision_round_trip import round_trip
from minutebook.bot.features.importing.formats.decision_records import (
    Record,
    as_decision,
    read_record,
    with_supersessions,
)
from minutebook.bot.features.importing.formats.statuses import Standing
from minutebook.bot.formats.decoding import decode
from minutebook.bot.formats.pack import read_pack, write_pack
from minutebook.bot.options import Options
from minutebook.storage.records.pack import Pack

FLAGS = (["--unstated", "take"], ["--include", "*"])
# The index gives each status as written. What its opening words mean is model-labelled.
MEANINGS = {
    "": Standing.UNSTATED,
    "accepted": Standing.ACCEPTED,
    "approved": Standing.ACCEPTED,
    "on hold": Standing.PENDING,
    "pending": Standing.PENDING,
    "proposed": Standing.PENDING,
    "partly": Standing.SUPERSEDED,
    "rejected": Standing.REJECTED,
    "deprecated": Standing.SUPERSEDED,
    "superseded": Standing.SUPERSEDED,
}


def checks(record: Record, title: str, status: str) -> dict[str, bool]:
    item = as_decision(record, record.origin.file, Options().item_characters)[0].item
    opening = re.split(r"\W", status.lower())
    meant = MEANINGS.get(" ".join(opening[:2])) or MEANINGS.get(opening[0])
    # A status that has no label cannot be judged, so it counts as a miss under its own name.
    kind = "status with no label in MEANINGS" if meant is None else "status stated" if status else "no status"
    return {
        "title": record.title == re.sub(r"\A\d+\. ", "", title),
        kind: record.status.startswith(status) and record.standing is meant,
        "decision found": bool(record.decision),
        "survives a write and a read": read_pack(write_pack(Pack("", items=(item,)))).items[0].text == item.text,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds index.jsonl, or adr/index.jsonl")
    folder = parser.parse_args().folder
    folder = folder / "adr" if (folder / "adr").is_dir() else folder
    index = [json.loads(line) for line in (folder / "index.jsonl").read_text("utf-8").splitlines()]
    read = [read_record(row["path"], decode((folder / row["path"]).read_bytes())) for row in index]
    records = {r.origin.file: r for r in with_supersessions([r for r in read if isinstance(r, Record)])}
    passed, tried = Counter[str](), Counter[str]()
    for row in index:
        record = records.get(row["path"])
        results = {"read": bool(record)} | (checks(record, row["title"], row["status"] or "") if record else {})
        for name, right in results.items():
            passed[name] += right
            tried[name] += 1
            if not right:
                print(f"wrong: {name}: {row['path']}")
    for name in tried:
        print(f"{name}: {passed[name]} of {tried[name]}")
    print(", ".join(f"{n} {standing}" for standing, n in Counter(r.standing for r in records.values()).items()))
    whole = [round_trip(folder, [row["path"] for row in index], flags) for flags in FLAGS]
    return int(passed != tried or not all(whole))


if __name__ == "__main__":
    sys.exit(main())
