"""revisions/rN.md: an account for people, then the record from which the revision is rebuilt."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from functools import cache

from pydantic import TypeAdapter, ValidationError

from minutebook.bot.formats.pack import write_changes
from minutebook.bot.formats.pack_text import write_line
from minutebook.bot.rules.changes import apply_dated
from minutebook.storage.records.pack import ItemChange, Pack, Record, Revision

# In which new revisions are published.
FORMAT = 2
# These mean something only in one database.
_LOCAL = {"project_id", "id", "commit", "pushed"}
_SIDES = ("before", "after")
_FENCE = "\n```json\n"
# JSON leaves these as they are, and some tools break lines at them.
_UNSEEN = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]")


class RevisionError(ValueError):
    """The text is not a revision. The message completes "the file ..."."""


class NewerFormat(RevisionError):
    def __init__(self) -> None:
        super().__init__("was written by a newer minutebook")


@cache
def _adapter() -> TypeAdapter[Revision]:
    return TypeAdapter(Revision)


def write_revision(revision: Revision) -> str:
    # Databases differ in the zone and the order of keys that they give back. The file must not.
    at, counters = revision.at.astimezone(UTC), dict(sorted(revision.counters.items()))
    fields = _adapter().dump_python(replace(revision, at=at, counters=counters), mode="json", exclude=_LOCAL)
    for item in (change[side] for change in fields["changes"] if change["type"] == "item" for side in _SIDES):
        if item:
            del item["added"]
            # Format 1 has no records, and its files must come out as they always did.
            if given := {name: value for name, value in item.pop("record").items() if value}:
                item["record"] = given
    for change in fields["changes"]:
        if change.get("lockout") == "":
            del change["lockout"]
    record = json.dumps({"format": fields.pop("format"), **fields}, ensure_ascii=False, indent=2)
    record = _UNSEEN.sub(lambda found: f"\\u{ord(found[0]):04x}", record)
    return f"""\
# Revision r{revision.number}

- Proposal: P{revision.proposal}
- Proposed by: {write_line(revision.proposer.name)}
- Approved by: {", ".join(write_line(who.name) for who in revision.approvers)}
- Published: {at:%Y-%m-%d %H:%M} UTC

## Changes

{write_changes(revision.changes)}

## Record

The pack is rebuilt from this. Do not edit it.
{_FENCE}{record}
```
"""


def read_revision(text: str, project_id: int) -> Revision:
    # People's text is always indented or quoted, so it cannot open a fence in the first column.
    record = text.replace("\r\n", "\n").partition(_FENCE)[2].partition("\n```")[0]
    try:
        fields = json.loads(record)
        newer = fields["format"] > FORMAT
    except (ValueError, TypeError, KeyError, RecursionError):
        raise RevisionError("has no readable record") from None
    if newer:
        raise NewerFormat
    try:
        shared = {name: value for name, value in fields.items() if name not in _LOCAL}
        revision = _adapter().validate_python({**shared, "project_id": project_id})
    except ValidationError as error:
        raise RevisionError(f"has a bad or missing `{error.errors()[0]['loc'][0]}`") from None
    items = (item for c in revision.changes if isinstance(c, ItemChange) for item in (c.before, c.after) if item)
    # Its hash would not cover one.
    if revision.format < 2 and any(item.record != Record() for item in items):
        raise RevisionError("has a decision's record, which its format cannot hold")
    if revision.at.tzinfo is None:
        raise RevisionError("has a time without a zone")
    return revision


def rebuild(pack: Pack, revisions: Sequence[Revision]) -> Pack:
    """The pack that these revisions, in order, make of an earlier one."""
    if not revisions:
        return pack
    last = revisions[-1]
    dated = ((change, each.at.astimezone(UTC).date()) for each in revisions for change in each.changes)
    items = apply_dated(pack, dated).items
    day = last.at.astimezone(UTC).date()
    return Pack(last.title, last.number, day, last.purpose, last.owner, items, last.policy, last.format)
