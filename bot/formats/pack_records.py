"""What a pack's text says of its decisions' records."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Any

from minutebook.bot.formats.decision_file import read_ids
from minutebook.bot.formats.pack_text import read_line, read_paths, read_text, write_line, write_paths, write_text
from minutebook.storage.records.pack import Item, Record

Fields = list[tuple[str, object]]
EMPTY = Record()


def records_digest(items: Iterable[Item]) -> str:
    """It stands in PACK.md, so that the file's hash covers what the file leaves out."""
    lines = (f"{item.id} {item.added or ''} {_as_json(item.record)}\n" for item in items)
    return hashlib.sha256("".join(lines).encode()).hexdigest()


@lru_cache(maxsize=4096)
def _as_json(record: Record) -> str:
    # Only what is given, so that a new field leaves earlier hashes as they are.
    given = {name: value for name in Record.__slots__ if (value := getattr(record, name))}
    return json.dumps(given, sort_keys=True, default=str)


def in_brief(item: Item) -> Record:
    """The part of a record that PACK.md shows."""
    return Record(topic=item.record.topic, paths=item.record.paths, until=item.record.until, decided=item.decided)


def brief_fields(item: Item) -> Fields:
    record = item.record
    return [("Decided", item.decided), ("Until", record.until), ("Paths", record.paths and write_paths(record.paths))]


def whole_fields(item: Item, today: date | None = None) -> Fields:
    """All but the topic, which may be a heading."""
    record = item.record
    return [
        ("Decided", item.decided),
        ("Ended" if today and item.has_ended(today) else "Until", record.until),
        ("Paths", write_paths(record.paths)),
        ("Title", write_line(record.title)),
        ("Why", write_text(record.why)),
        *(("Instead of", write_text(option)) for option in record.instead_of),
        ("Replaces", ", ".join(f"D{number}" for number in record.replaces)),
        ("Review", record.review),
        ("Source", write_line(record.source)),
        ("Context", write_text(record.context)),
    ]


DATE = (date.fromisoformat, "2027-03-31")
# For each label, its reader and an example of a value.
READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "decided": DATE,
    "until": DATE,
    "ended": DATE,
    "paths": (read_paths, "src/queue/**"),
    "topic": (read_line, "infra"),
    "title": (read_line, "The job queue"),
    "why": (read_text, "One less system to run"),
    "instead of": (read_text, "SQS"),
    "replaces": (read_ids, "D3"),
    "review": DATE,
    "source": (read_line, "Planning meeting"),
    "context": (read_text, "Jobs are lost at each restart"),
}


def record_of(fields: Sequence[tuple[str, Any]], topic: str) -> Record:
    single = {"until" if label == "ended" else label: value for label, value in fields if label in READERS}
    single.pop("instead of", None)
    options = tuple(value for label, value in fields if label == "instead of" and value)
    return replace(Record(topic=topic, instead_of=options), **single)
