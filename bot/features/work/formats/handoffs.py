"""A hand-off card, as a file in an `inbox/`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import lru_cache

from minutebook.bot.features.work.formats.labelled import (
    Unreadable,
    is_nothing,
    read_day,
    read_sheet,
    text_fields,
    write_sheet,
)
from minutebook.bot.features.work.formats.permissions import Permissions, read_permissions, write_permissions
from minutebook.bot.formats.pack_text import read_who, write_text, write_who
from minutebook.bot.formats.text import one_line
from minutebook.storage.records.pack import Who

REQUIRED = ("id", "from", "to", "task", "basis", "done criteria", "deadline", "permissions")
# The words that people use for each field.
LABELS = {
    **{name: name for name in (*REQUIRED, "under")},
    **dict.fromkeys(["card id", "编号"], "id"),
    **dict.fromkeys(["done", "done when", "criteria", "donecriteria", "definition of done"], "done criteria"),
    **dict.fromkeys(["acceptance criteria", "完成标准"], "done criteria"),
    **dict.fromkeys(["due", "due date", "截止", "截止日期"], "deadline"),
    "based on": "basis",
    "依据": "basis",
    "任务": "task",
    "权限": "permissions",
}
_GRANTS = ("read", "write", "actions")
_IN_FILE = LABELS | {name: name for name in (*_GRANTS, "state", "reason", "opened")} | {"status": "state"}
ID = r"[A-Za-z0-9][\w.-]{0,39}"


class State(StrEnum):
    OFFERED = "offered"
    ACCEPTED = "accepted"
    DECLINED = "declined"
    DONE = "done"
    WITHDRAWN = "withdrawn"


ANSWERS = {"accept": State.ACCEPTED, "decline": State.DECLINED, "done": State.DONE, "withdraw": State.WITHDRAWN}


class Incomplete(Unreadable):
    def __init__(self, missing: list[str]) -> None:
        super().__init__(f"The card has no {', no '.join(missing)}. A card needs all of: {', '.join(REQUIRED)}.")
        self.missing = missing


@dataclass(frozen=True, slots=True)
class Terms:
    """The eight fields, and the card under which it is given. They never change."""

    id: str
    giver: Who
    receiver: Who
    task: str
    basis: str
    done_criteria: str
    deadline: date
    permissions: Permissions
    under: str = ""


@dataclass(frozen=True, slots=True)
class Handoff:
    terms: Terms
    state: State = State.OFFERED
    # Why it was declined, or what came of it.
    reason: str = ""
    # The work item that accepting it opened.
    opened: int | None = None
    notes: str = ""

    @property
    def id(self) -> str:
        return self.terms.id

    @property
    def live(self) -> bool:
        return self.state in (State.OFFERED, State.ACCEPTED)


def read_terms(fields: Mapping[str, str]) -> Terms:
    """From text by label, whether it came from chat, a tool or a file. Raises `Unreadable`."""
    missing = [
        name
        for name in REQUIRED
        if not fields.get(name, "").strip() or (name != "permissions" and is_nothing(fields[name]))
    ]
    if missing:
        raise Incomplete(missing)
    deadline = read_day(fields["deadline"])
    assert deadline is not None
    giver, receiver = (read_who(one_line(fields[name]).removeprefix("@")) for name in ("from", "to"))
    under = "" if is_nothing(fields.get("under", "")) else _id(fields["under"])
    task, basis, criteria = (fields[name] for name in ("task", "basis", "done criteria"))
    permissions = read_permissions(fields["permissions"].strip())
    return Terms(_id(fields["id"]), giver, receiver, task, basis, criteria, deadline, permissions, under)


def _id(text: str) -> str:
    name = text.strip("#`*\"' ")
    if not re.fullmatch(ID, name, re.ASCII):
        raise Unreadable(f"“{one_line(text, 40)}” is no card's id. Write one such as H7.")
    return name.upper()


@lru_cache(maxsize=4096)
def read_handoff(text: str) -> Handoff:
    sheet = read_sheet(text, _IN_FILE)
    raw = sheet.fields
    found = text_fields(sheet) | {name: raw[name] for name in ("from", "to") if name in raw}
    # The three kinds may have lost their indent.
    grants = [raw.get("permissions", ""), *(f"{name}: {raw[name]}" for name in _GRANTS if name in raw)]
    terms = read_terms(found | {"permissions": "\n".join(grants)})
    word = found.get("state", "").strip("*_. ").casefold()
    try:
        state = State.OFFERED if word in ("", "open", "new", "pending") else State(word)
    except ValueError:
        raise Unreadable(f"The state “{word[:40]}” is not one of: {', '.join(State)}.") from None
    opened = re.fullmatch(r"W(\d{1,9})", found.get("opened", ""), re.IGNORECASE)
    return Handoff(terms, state, found.get("reason", ""), int(opened[1]) if opened else None, sheet.notes)


def write_handoff(card: Handoff) -> str:
    terms = card.terms
    fields = [
        ("Id", terms.id),
        ("From", write_who(terms.giver)),
        ("To", write_who(terms.receiver)),
        ("Task", write_text(terms.task)),
        ("Basis", write_text(terms.basis)),
        ("Done criteria", write_text(terms.done_criteria)),
        ("Deadline", str(terms.deadline)),
        ("Permissions", "".join(f"\n  - {line}" for line in write_permissions(terms.permissions))),
        ("Under", terms.under),
        ("State", card.state.value),
        ("Reason", write_text(card.reason)),
        ("Opened", f"W{card.opened}" if card.opened else ""),
    ]
    return write_sheet(f"Hand-off {terms.id}", [each for each in fields if each[1]], card.notes)
