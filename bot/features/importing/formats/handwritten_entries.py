"""The entries in one section of a hand-written pack: list items, table rows or plain lines."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise

from minutebook.bot.features.importing.formats.outline import BULLET, Line, cells, joined, read_field, words
from minutebook.bot.features.importing.formats.statuses import Standing, read_standing, standings_in
from minutebook.bot.formats import questions
from minutebook.bot.formats.dates import read_date
from minutebook.bot.formats.pack_text import read_text, read_who
from minutebook.storage.records.pack import Item, Kind

ID = re.compile(
    r"(?:\*\*[DQBPAO]-?\d{1,9}[.:]?\*\*[.:]?|\[[DQBPAO]-?\d{1,9}\]"
    r"|[DQBPAO]-?\d{1,9}(?:[.:)](?!\d)|[：、]| [-–—]))\s*+"
)
_CHECKBOX = re.compile(r"\[([ xX])\]\s++")
_DETAILS = questions.LABELS | {"owner": questions.LABELS["owner"] + "|who"}
_LABEL = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _DETAILS.items())
# A label needs its colon, except where it cannot be prose: "owner @kim", "(due 3 March)", "— owner Kim".
_BARE = r"(?:(?<=\()|(?<=[;—–|] )|(?<=, )(?=due))(?=(?:owner|due(?! to)|criteria) )"
_DETAIL = re.compile(
    rf"(?<![a-z])(?P<bare>{_BARE})?[*_]{{0,2}}(?:{_LABEL})[*_]{{0,2}}"
    r"(?: ?[:：](?:\*\*)?|(?= @)|(?(bare)|(?!)))",
    re.IGNORECASE,
)
_OTHER_LABEL = re.compile(r"[,，;；|—] ?(?=[^\W\d][\w ]{0,24}[:：](?!//|\d\d\b))")
_SEPARATORS = " \n-–—•·,;|，；(（[、"
_BOLD = re.compile(r"\*\*([^*]++)\*\*")
# What may follow a status word in a tag: "(proposed by Kim)" is one, "(draft PRs excluded)" is not.
_TAG = re.compile(r"((?:(?:not|yet|to|be|on|in|under|still) )*+\w++)(?:\Z| (?:by|on|in|until|review|approval)\b)")
_MAIN_COLUMN = re.compile(
    r"decisions?|questions?|boundary|items?|text|description|what|[内內]容|事[项項]|[问問][题題]|[决決][定策]"
)
_ID_COLUMNS = {"", "id", "no", "nr", "ref", "编号", "序号"}


@dataclass(slots=True)
class Entry:
    lines: list[Line]
    # Whether it has a bullet, a number or an id, which sets it apart from the prose around a list.
    listed: bool
    margin: int = 0
    checked: bool = False
    number: int = field(init=False)

    def __post_init__(self) -> None:
        self.number = self.lines[0].number

    @property
    def text(self) -> str:
        return joined(self.lines, self.margin)


def entries(lines: list[Line]) -> Iterator[Entry]:
    entry: Entry | None = None
    columns: list[str] = []
    for line, below in pairwise([*lines, Line(0, 0, "")]):
        if entry and _belongs(entry, line):
            entry.lines.append(line)
        elif line.text.startswith("|") and not line.code:
            if "-" in below.text and below.text[0] == "|" and not cells(below):
                columns = cells(line)
            elif row := cells(line):
                yield from filter(None, [entry])
                entry = _from_row(line, columns, row)
        elif line.text:
            yield from filter(None, [entry])
            entry, columns = start_entry(line), []
    yield from filter(None, [entry])


def start_entry(line: Line) -> Entry:
    text, marks = line.text, {}
    for pattern in (BULLET, _CHECKBOX, ID):
        if found := pattern.match(text):
            text, marks[pattern] = text[found.end() :], found[0]
    if bold := _BOLD.fullmatch(text):
        text = bold[1]
    margin = line.indent + len(marks.get(BULLET, ""))
    checked = "x" in marks.get(_CHECKBOX, "").lower()
    return Entry([Line(line.number, line.indent, text)], bool(marks), margin, checked)


def _belongs(entry: Entry, line: Line) -> bool:
    first, last = entry.lines[0], entry.lines[-1]
    if not line.text or line.code or line.indent > first.indent + 1:
        return entry.listed or not BULLET.match(line.text) or bool(_DETAIL.search(line.text))
    if _DETAIL.match(start_entry(line).text):
        return True
    if not last.text or line.text[0] == "|" or start_entry(line).listed:
        return False
    wrapped = line.text[0].islower() and len(last.text) > 50 and not last.text.endswith(tuple(".?!"))
    return entry.listed or wrapped


def _from_row(line: Line, columns: list[str], row: list[str]) -> Entry:
    named = [
        (name, cell)
        for name, cell in zip([*columns, *[""] * len(row)], row, strict=False)
        if cell.strip("-— ") and not (words(name) in _ID_COLUMNS and len(words(cell)) < 2)
    ]
    named.sort(key=lambda pair: not _MAIN_COLUMN.fullmatch(words(pair[0])))
    texts = [f"- {name}{name and ': '}{cell}" if index else cell for index, (name, cell) in enumerate(named)]
    return Entry([Line(line.number, 0, text) for text in texts or [""]], listed=True)


def is_unsettled(entry: Entry) -> bool:
    """Whether its own marks take back what the heading above it says: "(proposed)", "Status: rejected"."""
    text = entry.text
    if text.startswith("~~") and text.rstrip(".。").endswith("~~"):
        return True
    for label, value in map(read_field, text.split("\n")):
        if label in ("status", "状态") and read_standing([value]) is not Standing.ACCEPTED:
            return True
    tags = map(words, [*re.findall(r"[\[(（【]([^][()（）【】]{2,60}+)[\])）】]", text), read_field(text)[0]])
    openings = (found[1] for found in map(_TAG.match, tags) if found)
    return any(set(standings_in(opening)) - {Standing.ACCEPTED} for opening in openings)


def read_question(text: str, written: date) -> tuple[Item, str]:
    """The question with its owner, due date and criteria; and, if the date stayed in its text, why."""
    labels = list(_DETAIL.finditer(text))
    wording = _trimmed(text[: labels[0].start()]) if labels else ""
    names = [str(label.lastgroup) for label in labels]
    if not labels and (unlabelled := _as_in_chat(text, written)):
        return unlabelled, ""
    if not wording or len(set(names)) < len(names):
        return Item(Kind.QUESTION, 0, read_text(text)), ""
    question, problem, kept = Item(Kind.QUESTION, 0, ""), "", [wording]
    ends = [label.start() for label in labels[1:]] + [len(text)]
    for name, label, end in zip(names, labels, ends, strict=True):
        value, _, below = _trimmed(text[label.end() : end].strip()).partition("\n")
        value = _without_closing_bracket(value)
        if name != "criteria" and (other := _OTHER_LABEL.search(value)):
            value, below = value[: other.start()].rstrip(), f"{value[other.end() :]}\n{below}".strip()
        if name == "owner" and value:
            if "due" not in names:
                value, due = questions.owner_and_date(value, written)
                question = replace(question, due=due)
            person, by, when = value.partition(" by ")
            if by and "due" not in names:
                with suppress(ValueError):
                    question, value = replace(question, due=read_date(when, written)), person.rstrip(" ,;")
            question = replace(question, owner=read_who(value.rstrip(".。").removeprefix("@")))
        elif name == "criteria":
            question, below = replace(question, criteria=read_text(f"{value}\n{below}".strip())), ""
        elif value:
            try:
                question = replace(question, due=read_date(value, written))
            except ValueError as error:
                problem = f"the due date “{value}” stays in the question's text: {error}"
                kept.append(f"Due: {value}")
        kept += filter(None, [below])
    return replace(question, text=read_text("\n".join(kept))), problem


def _as_in_chat(text: str, written: date) -> Item | None:
    """With no labels, only what follows the question mark can be a detail: "Which logo? @kim by 3 March"."""
    with suppress(ValueError):
        asked = questions.read_question(text, written)
        if asked.text.endswith(("?", "？")) and (asked.owner or asked.due) and asked.owner not in ("me", "nobody"):
            owner = read_who(asked.owner.removeprefix("@")) if asked.owner else None
            criteria = read_text(asked.criteria or "")
            return Item(Kind.QUESTION, 0, read_text(asked.text), owner=owner, due=asked.due, criteria=criteria)
    return None


def _trimmed(text: str) -> str:
    """Without the bullet or the punctuation that leads up to the next label."""
    return re.sub(r"(?<=\s)\*\Z", "", text.rstrip()).rstrip(_SEPARATORS)


def _without_closing_bracket(value: str) -> str:
    bare = value.rstrip(".。 ")
    unopened = sum(map(bare.count, ")）]")) > sum(map(bare.count, "(（["))
    return bare[:-1].rstrip() if unopened and bare[-1] in ")）]" else value
