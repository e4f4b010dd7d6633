"""What capture finds in real minutes with no model.

    python -m benchmarks.minutes FOLDER [--only did-wg]

FOLDER has an `index.jsonl` whose rows give a file's `path`, its `resolutions` and the proposals `not_resolved`.
"""

import argparse
import asyncio
import json
import re
from collections import Counter
from pathlib import Path

from minutebook.bot.features.capture.formats.marked import marked
from minutebook.bot.features.capture.rules.candidates import Sort
from minutebook.bot.workers.documents import read_document


def letters(text):
    """The index keeps Markdown's links and emphasis."""
    return re.sub(r"[\W_]", "", re.sub(r"\]\([^()]*\)", "", text).casefold())


def score(row, name, data):
    document = asyncio.run(read_document(name, data))
    offered = Counter(letters(each.text) for each in marked(document) if each.sort is Sort.DECISION)
    resolved = set(map(letters, row["resolutions"]))
    # A proposal that was made twice can have the very words of the resolution.
    unresolved = {letters(each["text"]) for each in row["not_resolved"]} - resolved
    for text in resolved ^ offered.keys():
        print(f"{name}: {'missed' if text in resolved else 'also offered'}: {text[:200]}")
    return {
        "files": 1,
        "dated rightly": str(document.day) == row["date"],
        "resolutions": len(row["resolutions"]),
        "offered once, in their own words": sum(offered[each] == 1 for each in resolved),
        "proposals not resolved": len(row["not_resolved"]),
        "of those, offered": sum(offered[each] for each in unresolved),
        "other decisions offered": sum(count for text, count in offered.items() if text not in resolved | unresolved),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="the start of the paths to read")
    arguments = parser.parse_args()
    totals = Counter()
    for row in map(json.loads, (arguments.folder / "index.jsonl").read_text(encoding="utf-8").splitlines()):
        if row["path"].startswith(arguments.only):
            totals.update(score(row, row["path"], (arguments.folder / row["path"]).read_bytes()))
    for name, count in totals.items():
        print(f"{name}: {count:d}")


if __name__ == "__main__":
    main()
