"""Architecture decision records: Nygard's form (adr-tools), MADR, and their many local variants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile
from pathlib import PurePosixPath

from minutebook.bot.features.importing.formats.found import LINK_LABEL, Left, Origin, Taken
from minutebook.bot.features.importing.formats.minutes import looks_like_minutes
from minutebook.bot.features.importing.formats.outline import (
    IMAGE,
    Line,
    joined,
    read_field,
    split_front_matter,
    without_links,
    words,
)
from minutebook.bot.features.importing.formats.record_details import Details, read_details
from minutebook.bot.features.importing.formats.record_sections import (
    AFTERMATH,
    CONTEXT,
    DECISION,
    LESSER_DECISION,
    STATUS,
    is_section,
    labelled,
    section_lines,
)
from minutebook.bot.features.importing.formats.record_status import (
    body_status,
    front_status,
    implied_status,
    standing_of,
    superseded_numbers,
)
from minutebook.bot.features.importing.formats.statuses import Standing
from minutebook.bot.features.importing.formats.supersession import (
    key_of,
    meant_by,
    number_of,
    place_of,
    successor_names,
    superseded_names,
)
from minutebook.bot.formats.comments import without_comment_lines
from minutebook.storage.records.pack import Item, Kind

SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".adoc", ".asciidoc", ".rst")
MINUTES = "notes of a meeting, and not a decision record"

_NUMBERING = re.compile(r"\A\[?(?:adr[-_ #]*+\d++\]?[.:：]?|\d++[.:：](?!\d)|0\d++|\d++ [-–—])[-–— ]*+", re.IGNORECASE)
_TEMPLATE = re.compile(r"(?:(?:m?adr|decision|record|[xn]+) )*template(?: bare| minimal| short| long| full)*")
_INDEXES = {"readme", "index", "toc", "summary", "contributing", "changelog", "license"}
_PLACEHOLDER = re.compile(r"\{[^{}]*+\}|\[[^][]*+\]|<[^<>]*+>")
_TITLE = re.compile(r"title|titel|titre|título|titolo|标题|タイトル|제목")
_CUT = " […]"


@dataclass(frozen=True, slots=True)
class Record:
    # At the status, if it states one.
    origin: Origin
    title: str
    # As written.
    status: str
    standing: Standing
    # The paragraphs, lists, tables and code of the section that says what was decided.
    decision: tuple[str, ...]
    # The numbers of the records that it says it replaces.
    supersedes: frozenset[int] = frozenset()
    # The same records as it names them, since two may share a number or a date.
    supersedes_names: frozenset[str] = frozenset()
    successor_names: frozenset[str] = frozenset()
    # The files of the records that it superseded, whichever of the two says so. `with_supersessions` finds them.
    predecessors: tuple[str, ...] = ()
    details: Details = field(default_factory=Details)
    # Only for a file that minutebook wrote.
    item: Item | None = None


def looks_like_record(text: str) -> bool:
    """Tells one record from a pack, which has no section for context or for a single decision."""
    labels = [label for line in split_front_matter(text)[1] if line.level and (label := words(line.text))]
    sections = (STATUS, CONTEXT, DECISION, AFTERMATH)
    found = [pattern for pattern in sections if any(map(pattern.fullmatch, labels))]
    return DECISION in found and len(found) > 1


def read_record(file: str, text: str) -> Record | Left:
    """`file` is the path inside the folder of records, with forward slashes."""
    path = PurePosixPath(file)
    front, body = split_front_matter(without_comment_lines(text, path.suffix))
    front = [replace(line, text="") if line.text.startswith("#") else line for line in front]
    lines = [labelled(line) for line in body if not line.comment]
    name = path.parent.name if words(path.stem) in ("readme", "index") else path.stem
    fields = [
        (line.number, *read_field(re.sub(r" ?=", ":", line.text, count=1)))
        for line in front
        if not line.indent and not line.text.startswith("- ")
    ]
    title = _title(lines, fields) or name
    if _TEMPLATE.fullmatch(words(path.stem)) or words(path.parent.name) in ("template", "templates"):
        return Left(Origin(file), title, "a template")
    if _PLACEHOLDER.fullmatch(title) or words(title) in ("title", "number title", "short title"):
        return Left(Origin(file), title, "a template")
    if words(path.stem) in _INDEXES and number_of(name) is None:
        return Left(Origin(file), title, "about the records, and not one of them")
    if looks_like_minutes(file, text):
        return Left(Origin(file), title, MINUTES)

    stated = [*front_status(front, fields), *body_status(lines)]
    decision = section_lines(lines, DECISION) or _decision_field(lines) or section_lines(lines, LESSER_DECISION)
    if not (stated or looks_like_record(text) or (number_of(name) is not None and any(line.text for line in lines))):
        return Left(Origin(file), title, "not a decision record: it has no number, status or decision")
    stated += implied_status(path, title)
    numbers = {number for number, _ in stated}
    status = [line for line in lines if line.number in numbers]
    heading = next((line for line in lines if line.text and _NUMBERING.sub("", line.text).strip() == title), None)
    others = [line for line in lines if line is not heading]
    return Record(
        Origin(file, stated[0][0] if stated else 0),
        title,
        "; ".join(without_links(status) for _, status in stated),
        standing_of([status for _, status in stated]),
        _blocks(decision),
        frozenset(superseded_numbers([*front, *lines])),
        frozenset(superseded_names([*front, *lines])),
        frozenset(successor_names([status for _, status in stated])),
        details=read_details(name, front, others, decision, status),
    )


def with_supersessions(records: Sequence[Record]) -> list[Record]:
    """Teams mark the new record and forget the old one, which then still says that it is accepted."""
    keys = {key_of(record.origin.file): record.origin.file for record in records}
    numbered: dict[tuple[str, int | None], list[str]] = {}
    for key, file in keys.items():
        numbered.setdefault(place_of(key), []).append(file)
    certain: dict[str, str] = {}
    possible: dict[str, str] = {}
    for record in records:
        if record.standing in (Standing.ACCEPTED, Standing.SUPERSEDED):
            for name in record.supersedes_names or map(str, record.supersedes):
                files = meant_by(name, record.origin.file, keys, numbered)
                (certain if len(files) == 1 else possible).update(dict.fromkeys(files, record.origin.file))
    successors = set(certain.items())
    for record in records:
        for name in record.successor_names if record.standing is Standing.SUPERSEDED else ():
            if len(files := meant_by(name, record.origin.file, keys, numbered)) == 1:
                successors.add((record.origin.file, files[0]))
    older: dict[str, list[str]] = {}
    for file, successor in sorted(successors):
        older.setdefault(successor, []).append(file)

    def checked(record: Record) -> Record:
        file = record.origin.file
        record = replace(record, predecessors=tuple(older.get(file, ())))
        if file in certain and record.standing is not Standing.SUPERSEDED:
            return replace(record, standing=Standing.SUPERSEDED, status=f"superseded, according to {certain[file]}")
        if file in possible and record.standing in (Standing.ACCEPTED, Standing.UNSTATED):
            status = f"{possible[file]} supersedes this record or another with its number"
            return replace(record, standing=Standing.UNCLEAR, status=status)
        return record

    return [checked(record) for record in records]


def as_decision(record: Record, link: str, longest: int) -> tuple[Taken, Left | None]:
    """The item as version 0.1.0 made it, all in its text. Importing again must know it, letter for letter."""
    ending = LINK_LABEL + link
    text, room = record.title, longest - len(ending) - len(_CUT)
    left = None if record.decision else "no section says what was decided, so the title stands for it"
    for index, block in enumerate(record.decision):
        longer = text + ("\n\n" if index else "\n") + block
        if len(longer) > room:
            left = f"taken without the end of its decision, since an item holds {longest:,} characters"
            if not index and "```" not in block:
                text = longer[:room].rsplit(" ", 1)[0]
            text += "\n" + _CUT.strip()
            break
        text = longer
    origin = Origin(record.origin.file)
    taken = Taken(origin, Item(Kind.DECISION, 0, text + ending))
    return taken, Left(origin, record.title, left) if left else None


def _title(lines: list[Line], fields: list[tuple[int, str, str]]) -> str:
    filled = [line for line in lines if line.text]
    heading = next((line for line in filled if line.level), None)
    titles = [
        joined(section_lines(lines, _TITLE)[:2]) if heading and _is_nameless(heading) else "",
        heading.text if heading and heading.level == 1 and words(heading.text) not in ("status", "context") else "",
        *(value.strip("\"'") for _, label, value in fields if label == "title"),
        heading.text if heading and not is_section(heading) else "",
        filled[0].text if filled and not is_section(filled[0]) and not read_field(filled[0].text)[0] else "",
    ]
    return _NUMBERING.sub("", next(filter(None, titles), "")).strip()


def _is_nameless(heading: Line) -> bool:
    return words(heading.text) in ("", "adr", "architecture decision record") or bool(
        _TITLE.fullmatch(words(heading.text))
    )


def _decision_field(lines: list[Line]) -> list[Line]:
    for index, line in enumerate(lines):
        label, value = read_field(line.text)
        if value and not line.code and DECISION.fullmatch(label) and line.level != 1:
            rest = takewhile(lambda later: later.text and not read_field(later.text)[0], lines[index + 1 :])
            return [Line(line.number, 0, value), *rest]
    return []


def _blocks(lines: list[Line]) -> tuple[str, ...]:
    prose = [line if line.code else replace(line, text=IMAGE.sub("", line.text).strip()) for line in lines]
    runs = [list(run) for filled, run in groupby(prose, lambda line: bool(line.text or line.code)) if filled]
    return tuple(joined(run, run[0].indent) for run in runs)
