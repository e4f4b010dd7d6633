"""The labelled lines under a decision, such as `why: one less system to run`, and the record that they make."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from enum import StrEnum
from typing import Any

from minutebook.bot.formats.dates import Ambiguous, NotADate, read_date, read_past_date
from minutebook.bot.formats.text import narrow, one_line, unquoted
from minutebook.storage.records.pack import Record

LONGEST_TOPIC, LONGEST_SOURCE, MOST_PATHS = 60, 500, 50
# Each long field of a record from a file or an import may be this many times as long as an item's text.
RECORD_TIMES = 10


class Label(StrEnum):
    WHY = "why"
    INSTEAD_OF = "instead of"
    TOPIC = "topic"
    PATHS = "paths"
    REPLACES = "replaces"
    UNTIL = "until"
    REVIEW = "review"
    DECIDED = "date"
    SOURCE = "source"
    TITLE = "title"
    CONTEXT = "context"

    @property
    def field(self) -> str:
        """Its name in a `Record`."""
        return self.name.lower()


# Each line's label, and its value as typed.
Lines = tuple[tuple[Label, str], ...]

# What a platform's form asks for under the decision, each with an example.
IN_A_FORM = {
    Label.WHY: "One less system to run",
    Label.INSTEAD_OF: "SQS (lock-in); Redis streams",
    Label.TOPIC: "infra",
    Label.PATHS: "src/queue/**, deploy/queue.yml",
    Label.REPLACES: "D3",
    Label.UNTIL: "5 January",
    Label.REVIEW: "in 6 months",
    Label.DECIDED: "Only if it was decided earlier",
    Label.SOURCE: "A link, a file or a meeting",
}

_SYNONYMS = {
    Label.WHY: "reasons?|rationale|because|motivation|原因|理由|[为為]什[么麼]",
    Label.INSTEAD_OF: "instead|rather than|(?:alternatives?|options)(?: considered)?|considered options"
    "|other options|(?:其他|替代|[备備][选選])方案|[备備][选選]",
    Label.TOPIC: "category|area|主[题題]|[话話][题題]|[类類][别別]",
    Label.PATHS: "path|files|路[径徑]",
    Label.REPLACES: "replace|supersedes?|取代|替代|替[换換]",
    Label.UNTIL: "valid until|expires|expiry|ends|end date|有效期[至到]?|直到",
    Label.REVIEW: "review (?:by|on|date)|revisit|[复復覆][审審查核]",
    Label.DECIDED: "decided(?: on)?|(?:[决決]定)?日期",
    Label.SOURCE: "[来來]源|出[处處]",
    Label.TITLE: "[标標][题題]",
    Label.CONTEXT: "background|背景",
}
_ANY = "|".join(f"(?P<{label.name}>{label}|{others})" for label, others in _SYNONYMS.items())
_LABELLED = re.compile(rf"\s*(?:[-*+•] )?[*_]{{0,2}}(?:{_ANY})[*_]{{0,2}} ?:(?:[*_]{{1,2}}(?=\s|$))?\s*", re.IGNORECASE)
_IDS = r"#?D\d{1,9}(?:(?:,? and |, ?| & |[ 、和])#?D\d{1,9}){0,20}"
_REPLACING = rf"(?:(?:this(?: decision)?|it) )?(?:supersedes|replaces|取代|替代) ?(?P<ids>{_IDS})[.。]?"
_REPLACES = re.compile(rf"\s*(?:[-*+•] )?{_REPLACING}\s*", re.IGNORECASE)
# A slash command may have only one line, so a label may also begin a sentence.
_INLINE = re.compile(
    rf"(?:(?<=[.!;。]) ++|(?<=。)|(?<=[^\x00-\x7f];))(?=(?:{_ANY}) ?:|{_REPLACING}(?: |$))", re.IGNORECASE
)
_ENDING = re.compile(r" until (?P<day>[^\n]{0,30}\d[^\n]{0,30}?)[.。]?\Z", re.IGNORECASE)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)]) +")
# It ends the sentence. As part of a pattern, it would leave that matching nothing.
_FULL_STOP = re.compile(r"(?<=[^\s.,])[.。]\s*\Z")
_NONE = re.compile(r"none|never|n/a|-|无|無", re.IGNORECASE)


class Problem(StrEnum):
    EMPTY = "empty"
    TOO_LONG = "too long"
    NOT_A_DATE = "not a date"
    TWO_DATES = "two dates"
    BAD_PATTERN = "bad pattern"
    NOT_AN_ID = "not an id"
    UNKNOWN_ID = "unknown id"
    NO_RECORD = "no record"


class BadField(ValueError):
    """`details` are the limit, the readings of a date, or the pattern or id that is wrong."""

    def __init__(self, label: Label, problem: Problem, *details: object) -> None:
        super().__init__(f"{label}: {problem}")
        self.label, self.problem, self.details = label, problem, details


def labelled(line: str) -> tuple[Label, str] | None:
    plain = narrow(line)
    if found := _REPLACES.fullmatch(plain):
        return Label.REPLACES, found["ids"]
    if found := _LABELLED.match(plain):
        return Label[found.lastgroup or ""], line[found.end() :]
    return None


def unfolded(line: str) -> list[str]:
    """The line, cut before each label that begins a sentence in it."""
    cuts = [found.span() for found in _INLINE.finditer(narrow(line))]
    pieces = zip([0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(line)], strict=True)
    *first, last = (line[start:end] for start, end in pieces)
    return [*(each.rstrip(";；") for each in first), last]


def as_typed(record: Record) -> dict[Label, str]:
    """The fields that are given, as `read_record` takes them back."""
    # On one line, a semicolon would part an option in two.
    between = "\n" if any(re.search("[;；]", each) for each in record.instead_of) else "; "
    lists = {
        Label.INSTEAD_OF: between.join(record.instead_of),
        Label.PATHS: ", ".join(record.paths),
        Label.REPLACES: ", ".join(f"D{number}" for number in record.replaces),
    }
    return {label: str(value) for label in Label if (value := lists.get(label, getattr(record, label.field)))}


def end_in(text: str, today: date) -> date | None:
    """The day in "Code freeze until 5 January". A weekday is no such end: "we open from Monday until Friday"."""
    with suppress(NotADate, Ambiguous):
        return read_date(found["day"], today) if (found := _ENDING.search(text)) else None
    return None


def read_record(lines: Lines, record: Record, today: date, longest: int) -> Record:
    """What is not typed stays as it was, and `none` empties a field. Raises `BadField`."""
    for label in dict.fromkeys(label for label, _ in lines):
        value = "\n".join(each.strip() for name, each in lines if name is label).strip()
        limit = {Label.TOPIC: LONGEST_TOPIC, Label.SOURCE: LONGEST_SOURCE}.get(label, longest)
        if not value:
            raise BadField(label, Problem.EMPTY)
        if len(value) > limit:
            raise BadField(label, Problem.TOO_LONG, limit)
        try:
            read: Any = getattr(Record(), label.field) if _NONE.fullmatch(value) else _READERS[label](value, today)
        except Ambiguous as error:
            raise BadField(label, Problem.TWO_DATES, *error.readings) from None
        except NotADate:
            raise BadField(label, Problem.NOT_A_DATE) from None
        record = replace(record, **{label.field: read})
    return record


def check_record(record: Record, longest: int) -> None:
    """For a record from anywhere: chat, Git or an import."""
    for label, text, limit in (
        (Label.WHY, record.why, longest),
        (Label.CONTEXT, record.context, longest),
        (Label.INSTEAD_OF, "".join(record.instead_of), longest),
        (Label.TITLE, record.title, LONGEST_SOURCE),
        (Label.TOPIC, record.topic, LONGEST_TOPIC),
        (Label.SOURCE, record.source, LONGEST_SOURCE),
        (Label.PATHS, "".join(record.paths), longest),
    ):
        if len(text) > limit:
            raise BadField(label, Problem.TOO_LONG, limit)
    _check_patterns(record.paths)


def words_of(record: Record) -> str:
    return "\n".join(
        [record.title, record.why, record.context, *record.instead_of, record.topic, record.source, *record.paths]
    )


def _options(value: str, today: date) -> tuple[str, ...]:
    """One a line, or parted by semicolons outside brackets."""
    lines = [_BULLET.sub("", line, count=1) if _BULLET.match(line) else line for line in value.split("\n")]
    return _distinct(lines if lines[1:] else re.split(r"[;；](?![^(（]*[)）])", lines[0]))


def _patterns(value: str, today: date) -> tuple[str, ...]:
    lines = (_FULL_STOP.sub("", re.sub(r"\A\s*[-•] ", "", line)) for line in value.split("\n"))
    patterns = _distinct(
        each.strip().strip("`").removeprefix("./") for line in lines for each in re.split("[,，、;]", line)
    )
    _check_patterns(patterns)
    return patterns


def _check_patterns(patterns: Sequence[str]) -> None:
    if len(patterns) > MOST_PATHS:
        raise BadField(Label.PATHS, Problem.BAD_PATTERN, patterns[MOST_PATHS])
    for pattern in patterns:
        from pathspec import GitIgnoreSpec  # Most decisions name no paths.

        with suppress(ValueError, re.error):
            # Git takes some broken patterns for comments. One that leads out of the repository can match nothing.
            matching = [each for each in GitIgnoreSpec.from_lines([pattern]).patterns if each.include is not None]
            if matching and ".." not in pattern.split("/") and pattern.isprintable():
                continue
        raise BadField(Label.PATHS, Problem.BAD_PATTERN, pattern)


def _numbers(value: str, today: date) -> tuple[int, ...]:
    plain = one_line(narrow(value)).rstrip(".。")
    if not re.fullmatch(_IDS.replace("D", "D?"), plain, re.IGNORECASE):
        raise BadField(Label.REPLACES, Problem.NOT_AN_ID)
    return tuple(dict.fromkeys(map(int, re.findall(r"\d+", plain))))


def _distinct(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, values))))


_READERS: Mapping[Label, Callable[[str, date], object]] = {
    Label.WHY: lambda value, today: value,
    Label.CONTEXT: lambda value, today: value,
    Label.TITLE: lambda value, today: one_line(value),
    Label.SOURCE: lambda value, today: one_line(value),
    Label.TOPIC: lambda value, today: unquoted(one_line(value).rstrip(".。")),
    Label.INSTEAD_OF: _options,
    Label.PATHS: _patterns,
    Label.REPLACES: _numbers,
    Label.UNTIL: read_date,
    Label.REVIEW: read_date,
    Label.DECIDED: read_past_date,
}
