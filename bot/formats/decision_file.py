"""decisions/D7.md: one decision's whole record, in MADR's layout. docs/pack-format.md describes it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from textwrap import indent
from typing import Any

from minutebook.bot.formats.pack_text import (
    CONFLICT,
    read_block,
    read_line,
    read_paths,
    write_block,
    write_line,
    write_paths,
)
from minutebook.storage.records.pack import Former, Item, Kind, Record

ACCEPTED, SUPERSEDED, ENDED, REMOVED = "accepted", "superseded", "ended", "removed"
_MARK = "<!-- Kept by minutebook. An edit to this file becomes a proposal. -->"
_UNTITLED = "<!-- The heading is taken from the decision's text. -->"
_HEADING_LETTERS = 100
_ID = re.compile(r"D(\d{1,9})(?:: ?|\Z)")
_HEADING = re.compile(r"(#{1,6})[ \t]++(.*)")
_BULLET = re.compile(r"^(?:[-+*]|\d{1,9}[.)])(?:[ \t]|$)", re.M)
_FIELD = re.compile(r"(?:[-+*][ \t]++)?\**+([A-Za-z ]++)\**+:\**?(?:[ \t]++|\Z)(.*)")
_SECTIONS = {
    "status": "status",
    "context and problem statement": "context",
    "context": "context",
    "decision drivers": "why",
    "why": "why",
    "considered options": "instead_of",
    "instead of": "instead_of",
    "decision outcome": "text",
    "decision": "text",
}


class DecisionError(ValueError):
    """The message gives the line, the cause and the remedy, and quotes nothing."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"Line {line}: {problem}")


class NoDecision(DecisionError):
    def __init__(self) -> None:
        super().__init__(1, "nothing says what was decided. Write that under `## Decision Outcome`.")


@dataclass(frozen=True, slots=True)
class DecisionFile:
    # Its number is the heading's, or 0. The file's date is its record's `decided`.
    item: Item
    # The first word of each status that the file states, in lower case.
    statuses: tuple[str, ...] = ()
    successors: tuple[int, ...] = ()

    @property
    def status(self) -> str:
        return next((each for each in self.statuses if each != ACCEPTED), ACCEPTED)


def status_of(decision: Item | Former) -> str:
    if isinstance(decision, Item):
        return ACCEPTED
    return SUPERSEDED if decision.successors else ENDED if decision.item.has_ended(decision.left) else REMOVED


def heading_of(item: Item) -> str:
    line = " ".join(item.text.strip().partition("\n")[0].split())
    return item.record.title or (line if len(line) <= _HEADING_LETTERS else f"{line[:_HEADING_LETTERS].rstrip()}…")


def write_decision(decision: Item | Former) -> str:
    """The file of a decision that is in the pack, or of one that has left it."""
    item = decision if isinstance(decision, Item) else decision.item
    record = item.record
    fields = {
        "Status": status_of(decision),
        "Date": item.decided,
        "Topic": write_line(record.topic),
        "Paths": write_paths(record.paths),
        "Supersedes": _links(record.replaces),
        "Until": record.until,
        "Review": record.review,
        "Source": write_line(record.source),
    }
    sections = {
        # Some viewers read the status from the list above, and others from this section.
        "Status": _write_status(decision),
        "Context and Problem Statement": write_block(record.context),
        "Decision Drivers": write_block(record.why),
        "Considered Options": "\n".join(f"- {indent(write_block(each), '  ')[2:]}" for each in record.instead_of),
        "Decision Outcome": write_block(item.text),
    }
    blocks = [
        f"# {item.id}: {write_line(heading_of(item))}",
        "\n".join(f"- {label}: {value}" for label, value in fields.items() if value),
        _MARK if record.title else f"{_MARK}\n{_UNTITLED}",
        *(f"## {name}\n\n{body}" for name, body in sections.items() if body),
    ]
    return "\n\n".join(blocks) + "\n"


def _write_status(decision: Item | Former) -> str:
    if isinstance(decision, Item):
        return f"Accepted until {decision.record.until}, and ended after that." if decision.record.until else "Accepted"
    left = f"It left the pack in r{decision.revision}, on {decision.left}."
    if decision.successors:
        return f"Superseded by {_links(decision.successors)}. {left}"
    return f"{status_of(decision).capitalize()}. {left}"


def _links(numbers: tuple[int, ...]) -> str:
    return ", ".join(f"[D{number}](D{number}.md)" for number in numbers)


def is_decision_file(text: str) -> bool:
    """Whether minutebook wrote it, whatever has been edited since."""
    return _MARK in text.splitlines()


def read_decision(text: str) -> DecisionFile:
    """The inverse of `write_decision`, which also reads a person's edit. What fits no field joins the context."""
    heading, fields, sections = _parts(text)
    said = {name: "\n".join(lines).strip("\n") for name, lines in sections.items()}
    if not said.get("text", "").strip():
        raise NoDecision
    named = _ID.match(heading)
    item = Item(Kind.DECISION, int(named[1]) if named else 0, read_block(said["text"]))
    title = read_line(heading[named.end() :] if named else heading)
    statuses = [fields.pop("status", ""), said.get("status", "")]
    record = Record(
        why=read_block(said.get("why", "")),
        instead_of=tuple(_options(said.get("instead_of", ""))),
        title="" if _UNTITLED in text and title == heading_of(item) else title,
        context=read_block(said.get("context", "")),
        **fields,
    )
    return DecisionFile(
        Item(item.kind, item.number, item.text, record=record),
        tuple(word[0].lower() for each in statuses if (word := re.search(r"[^\W\d_]+", each))),
        _numbers(" ".join(each for each in statuses if each.lower().startswith(SUPERSEDED))),
    )


def _parts(text: str) -> tuple[str, dict[str, Any], dict[str, list[str]]]:
    heading, section = "", ""
    fields: dict[str, Any] = {}
    sections: dict[str, list[str]] = {"context": []}
    for number, raw in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        line = raw.rstrip()
        if CONFLICT.match(line):
            raise DecisionError(number, "a merge conflict was left here. Resolve it.")
        if line in (_MARK, _UNTITLED) or (not section and line in ("", "---")):
            continue
        if found := _HEADING.fullmatch(line):
            if name := _SECTIONS.get(found[2].rstrip(" #:").lower()):
                section = name
            elif not (heading or section):
                heading = found[2]
            else:
                section = section if section and len(found[1]) > 2 else "context"
                sections.setdefault(section, []).append(f"{found[2]}:")
        elif section in ("", "status") and (found := _FIELD.fullmatch(line)) and found[1].lower() in _FIELDS:
            name, read, example = _FIELDS[found[1].lower()]
            try:
                fields |= {name: read(found[2])} if found[2] else {}
            except ValueError:
                raise DecisionError(number, f"write this like `{found[1].capitalize()}: {example}`.") from None
        else:
            sections.setdefault(section or "context", []).append(line)
    return heading, fields, sections


def _options(written: str) -> Iterator[str]:
    for entry in _BULLET.split(written):
        if option := re.sub(r"\n {1,2}", "\n", entry).strip("\n"):
            yield read_block(option)


def _numbers(written: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(int(number) for number in re.findall(r"\bD(\d{1,9})\b", written, re.I)))


def read_ids(written: str) -> tuple[int, ...]:
    if not (numbers := _numbers(written)):
        raise ValueError(written)
    return numbers


# For each label: the field, its reader, and an example of a value.
_FIELDS: dict[str, tuple[str, Callable[[str], Any], str]] = {
    "status": ("status", str, ACCEPTED),
    "date": ("decided", date.fromisoformat, "2027-03-31"),
    "topic": ("topic", read_line, "infra"),
    "paths": ("paths", read_paths, "src/queue/**"),
    "supersedes": ("replaces", read_ids, "D3"),
    "replaces": ("replaces", read_ids, "D3"),
    "until": ("until", date.fromisoformat, "2027-03-31"),
    "review": ("review", date.fromisoformat, "2027-03-31"),
    "source": ("source", read_line, "Planning meeting"),
}
