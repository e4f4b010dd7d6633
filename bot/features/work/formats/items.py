"""A work item's `item.md` and `log.md`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from functools import lru_cache

from minutebook.bot.features.work.formats.labelled import (
    Unreadable,
    is_nothing,
    read_day,
    read_sheet,
    read_time,
    text_fields,
    write_sheet,
    write_time,
)
from minutebook.bot.formats.pack_text import read_line, read_who, write_line, write_text, write_who
from minutebook.bot.formats.text import one_line
from minutebook.storage.records.pack import Who


class Field(StrEnum):
    """What can be changed in an item. The value is its label."""

    TITLE = "title"
    OWNER = "owner"
    STATE = "state"
    PROGRESS = "progress"
    NEXT = "next step"
    WAITING = "waiting on"
    DEADLINE = "deadline"


STATUS = (Field.PROGRESS, Field.NEXT, Field.WAITING, Field.DEADLINE)
OPEN, DONE = "open", "done"
# The words that people use for each.
FIELDS: dict[str, Field] = {
    **{each.value: each for each in Field},
    **dict.fromkeys(["assignee", "assigned to", "负责人"], Field.OWNER),
    **dict.fromkeys(["status", "状态"], Field.STATE),
    **dict.fromkeys(["进度", "进展"], Field.PROGRESS),
    **dict.fromkeys(["next", "next steps", "nextstep", "next action", "下一步"], Field.NEXT),
    **dict.fromkeys(["waiting", "waiting for", "waitingon", "blocked by", "blocked on", "等待"], Field.WAITING),
    **dict.fromkeys(["due", "due date", "due by", "截止", "截止日期"], Field.DEADLINE),
}
_LABELS: dict[str, str] = {
    **FIELDS,
    **{f"disputed {each}": f"disputed {each}" for each in Field},
    **{name: name for name in ("id", "origin", "updated")},
    "last updated": "updated",
}
_STATES = {
    **dict.fromkeys(["", OPEN, "new", "todo", "to do", "not started", "active", "doing", "in progress"], OPEN),
    **dict.fromkeys(["wip", "in review", "blocked", "waiting", "on hold", "paused", "进行中"], OPEN),
    **dict.fromkeys([DONE, "closed", "finished", "complete", "completed", "cancelled", "canceled", "完成"], DONE),
}
_ID_IN_TITLE = re.compile(r"W\d{1,9}(?:\s?[:：.·–—-]\s?|\s|$)", re.IGNORECASE)
_ENTRY = re.compile(r"^(?=## )", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class WorkItem:
    number: int
    # Each field as text: the owner as `write_who` has it, the deadline as 2027-03-31, the state as `OPEN` or `DONE`.
    values: Mapping[Field, str]
    # Who opened it and when, or the card that did. It tells apart two items that were given one number.
    origin: str = ""
    # When its status was last set or confirmed.
    updated: datetime | None = None
    # Where two hands changed one field, the other's value, until someone chooses.
    disputes: Mapping[Field, str] = field(default_factory=dict)
    notes: str = ""

    def __getitem__(self, name: Field) -> str:
        return self.values[name]

    @property
    def id(self) -> str:
        return f"W{self.number}"

    @property
    def title(self) -> str:
        return self[Field.TITLE]

    @property
    def owner(self) -> Who | None:
        return read_who(self[Field.OWNER]) if self[Field.OWNER] else None

    @property
    def done(self) -> bool:
        return self[Field.STATE] == DONE

    @property
    def deadline(self) -> date | None:
        return date.fromisoformat(self[Field.DEADLINE]) if self[Field.DEADLINE] else None


def blank(number: int) -> WorkItem:
    return WorkItem(number, dict.fromkeys(Field, "") | {Field.STATE: OPEN})


def normal(name: Field, text: str) -> str:
    """A value in the one form in which it is kept and compared."""
    match name:
        case Field.TITLE:
            return one_line(text)
        case Field.OWNER:
            return "" if is_nothing(text) else write_who(read_who(one_line(text).removeprefix("@")))
        case Field.STATE:
            state = _STATES.get(" ".join(re.findall(r"[^\W_]+", text.casefold())))
            if state is None:
                raise Unreadable(f"The state “{text[:40]}” is not one that I know. Write open or done.")
            return state
        case Field.DEADLINE:
            return str(read_day(text) or "")
        case Field.NEXT | Field.WAITING if is_nothing(text):
            return ""
    return text


def write_item(item: WorkItem) -> str:
    def written(name: Field, value: str) -> str:
        return value if name is Field.OWNER else write_text(value)

    fields = [
        ("Owner", item[Field.OWNER]),
        ("Origin", write_line(item.origin)),
        ("State", item[Field.STATE]),
        *((name.capitalize(), written(name, item[name])) for name in STATUS),
        *((f"Disputed {name}", written(name, item.disputes[name])) for name in Field if name in item.disputes),
        ("Updated", write_time(item.updated) if item.updated else ""),
    ]
    return write_sheet(f"{item.id}: {item.title}", fields, item.notes)


@lru_cache(maxsize=4096)
def read_item(number: int, text: str) -> WorkItem:
    """The number is the folder's, since a copied file keeps the old one in its heading. Raises `Unreadable`."""
    sheet = read_sheet(text, _LABELS)
    if not sheet.fields.keys() & set(STATUS):
        raise Unreadable("It has none of progress, next step, waiting on and deadline. Add a line “- Next step: …”.")
    found = text_fields(sheet) | {name: value for name, value in sheet.fields.items() if name.endswith(Field.OWNER)}
    heading = sheet.title[prefix.end() :] if (prefix := _ID_IN_TITLE.match(sheet.title)) else sheet.title
    found[Field.TITLE] = found.get(Field.TITLE) or heading
    return WorkItem(
        number,
        {name: normal(name, found.get(name, "")) for name in Field},
        one_line(read_line(sheet.fields.get("origin", ""))),
        read_time(found.get("updated", "")),
        {name: normal(name, found[key]) for name in Field if (key := f"disputed {name}") in found},
        sheet.notes,
    )


@dataclass(frozen=True, slots=True)
class Stretch:
    """A stretch of work that has been closed."""

    done: str
    why: str = ""
    unresolved: str = ""


def append_to_log(log: str, item: WorkItem, stretch: Stretch, name: str, at: datetime) -> str:
    parts = (("Done", stretch.done), ("Why", stretch.why), ("Unresolved", stretch.unresolved))
    lines = "".join(f"- {label}: {write_text(text or 'not said')}\n" for label, text in parts)
    return f"{log.rstrip() or f'# Log of {item.id}'}\n\n## {write_time(at)} · {write_line(name)}\n\n{lines}"


def log_entries(log: str) -> list[str]:
    """What stands before the first entry, then each entry."""
    return [part.strip() for part in _ENTRY.split(log) if part.strip()]


def entry_time(entry: str) -> datetime | None:
    found = re.match(r"## (\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)", entry)
    return read_time(found[1]) if found else None


def last_stretch(log: str) -> Stretch | None:
    """None too if it was written in some other shape."""
    labels = {name: name for name in Stretch.__slots__}
    try:
        found = text_fields(read_sheet(log_entries(log)[-1], labels)) if log.strip() else {}
    except Unreadable:
        return None
    return (
        Stretch(**{name: "" if text == "not said" else text for name, text in found.items()})
        if "done" in found
        else None
    )
