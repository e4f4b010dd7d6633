"""The many places in which a decision record states its status. Each is given with its line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from pathlib import PurePosixPath

from minutebook.bot.features.importing.formats.outline import Line, cells, read_field, words
from minutebook.bot.features.importing.formats.record_sections import STATUS, is_section, section_lines
from minutebook.bot.features.importing.formats.statuses import (
    REPLACED_BY,
    Standing,
    names_no_successor,
    read_standing,
    standings_in,
)
from minutebook.bot.features.importing.formats.supersession import number_of, superseded_names

_REPLACED = re.compile(rf"(?:\w+ ){{0,6}}(?:{REPLACED_BY}|(?:replaced|deprecated|obsoleted) by)\b")


def front_status(front: list[Line], fields: list[tuple[int, str, str]]) -> Iterator[tuple[int, str]]:
    for number, label, written in fields:
        if STATUS.fullmatch(label) or _REPLACED.fullmatch(label) or label in ("draft", "deprecated"):
            below = (front[index] for index in range(number - front[0].number + 1, len(front)))
            later = takewhile(lambda line: line.indent or line.text.startswith("- "), below)
            value = " ".join([written.split(" #")[0], *(line.text for line in later)]).strip("\"'[]>|- ")
            if value.lower() not in ("", "null", "~", "none", "n/a", "false"):
                yield number, value if STATUS.fullmatch(label) else f"{label}: {value}"


def body_status(lines: list[Line]) -> Iterator[tuple[int, str]]:
    """Only a record's top, foot and Status section count: in between, an option may have a status."""
    lines = [line for line in lines if (line.text or line.level) and not line.code]
    top = list(takewhile(lambda line: line.level == 1 or not is_section(line) or _says_status(line), lines))
    section = section_lines(lines, STATUS)
    # A table's outer bars are optional.
    barred = [replace(line, text=f"|{line.text.lstrip('|')}") for line in [*top, *section] if "|" in line.text]
    rows = [(line.number, cells(line)) for line in barred if cells(line)]
    in_table = list(_table_status(rows))
    footer = [line.number for line in takewhile(lambda line: not line.level, reversed(lines)) if line.text][:3]
    only_one = sum(map(_says_status, lines)) == 1
    yield from dict.fromkeys(in_table)
    in_section = {line.number for line in section}
    for line in lines:
        text = line.text.strip("*_> ")
        # Several fields may share a line.
        fields = [read_field(part.lstrip(":")) for part in re.split(r" [·•|] (?=[*_]*+\w++[*_]*+:)", text)]
        value = next((value for label, value in fields if STATUS.fullmatch(label)), "")
        at_top = bool(top) and line.number <= top[-1].number
        if not text.strip("|-: ") or (cells(line) and (in_table or line.number not in in_section)):
            continue
        if value and (at_top or line.level or line.number in in_section or (only_one and line.number in footer)):
            yield line.number, value.strip("*_` ")
        elif line.number in in_section or (at_top and line.level != 1 and _is_only_a_status(text)):
            yield line.number, text.lstrip("-+ ").replace("**", "")
        elif at_top and (badge := re.search(r"badge/status-(\w+)", text, re.IGNORECASE)):
            yield line.number, badge[1]
        elif _names_successor(text, at_top and line.level != 1):
            yield line.number, text.lstrip("-+ ")


def _is_only_a_status(text: str) -> bool:
    return text.isalpha() and len(text) < 12 and bool(standings_in(words(text)))


def _says_status(line: Line) -> bool:
    return bool(STATUS.fullmatch(read_field(line.text)[0] or words(line.text)))


def _names_successor(text: str, at_top: bool) -> bool:
    phrase = words(text)
    if names_no_successor(text):
        return False
    about_itself = r"(?:\w+ )?this (?:adr|decision|record|document) (?:is|was|has been) (?:now )?(?:super[sc]ed|deprec)"
    return bool(
        re.match(about_itself, phrase)
        or (re.match(rf"(?:{REPLACED_BY})\b", phrase) and re.search(r"\d", text))
        or (at_top and _REPLACED.match(phrase))
    )


def _table_status(rows: list[tuple[int, list[str]]]) -> Iterator[tuple[int, str]]:
    """The status is beside its label in a table of two columns, and otherwise under it."""
    for (number, row), (_, below) in pairwise([*rows, (0, [])]):
        for column, cell in enumerate(row):
            beside = row[1] if column == 0 and len(row) == 2 else ""
            if STATUS.fullmatch(words(cell)):
                under = below[column] if column < len(below) else ""
                sideways = standings_in(words(beside)) or (beside and not standings_in(words(under)))
                if status := beside if sideways else under:
                    yield number, status.strip("*_` ")
            elif _REPLACED.fullmatch(words(cell)) and re.search(r"\d", beside):
                yield number, f"{cell} {beside}"


def implied_status(path: PurePosixPath, title: str) -> list[tuple[int, str]]:
    """A tag on the title, or a folder such as rejected/, can only count against a record."""
    tags = [*path.parent.parts, *re.findall(r"[\[(]([^][()]++)[\])]", title), title.partition(":")[0]]
    tags = [tag for tag in tags if " " not in words(tag) or re.match(r"super[sc]eded by", words(tag))]
    if "~~" in title:
        tags.append("withdrawn: its title is struck out")
    return [(0, tag) for tag in tags if set(standings_in(words(tag))) - {Standing.ACCEPTED}]


def standing_of(statuses: list[str]) -> Standing:
    # A template's list of choices, left as it was, says nothing.
    if statuses and len(standings_in(words(statuses[0]))) > 2 and re.search(r"[|/]", statuses[0]):
        return Standing.UNCLEAR
    return read_standing(statuses) if statuses else Standing.UNSTATED


def superseded_numbers(lines: list[Line]) -> Iterator[int]:
    yield from (number for number in map(number_of, superseded_names(lines)) if number is not None)
