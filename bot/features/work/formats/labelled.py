"""Markdown made of labelled fields, as work items and hand-off cards are.

It is written as a list. It is read from whatever people and tools make of that: plain or bold labels, headings,
a table, or front matter. What is no field is kept, as notes.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from difflib import get_close_matches

from minutebook.bot.formats.comments import uncommented
from minutebook.bot.formats.dates import Ambiguous, NotADate, read_date
from minutebook.bot.formats.pack_text import read_line, read_text, write_line
from minutebook.bot.formats.text import clean

_NOTES = "## Notes"
# People put the other fields under it.
_GROUP = "state"
_MARK = r"(?:(?:[-*+•–]|\d{1,3}[.)])[^\S\n]++)?"
_LABELLED = re.compile(
    rf"(?P<mark>{_MARK})(?P<bold>\*\*|__|\*|)(?P<label>[^\W\d_][\w ,'-]{{0,40}}?) ?"
    r"(?:(?P=bold) ?[:：]|[:：](?P=bold))(?!//)(?P<value>.*)"
)
_ROW = re.compile(r"\|(?P<label>[^|]*+)\|(?P<value>.*)\|")
_HEADING = re.compile(r"(?P<level>#{1,6})(?!#)\s*+(?P<text>.*)")
_BOLD_LINE = re.compile(r"(?:\*\*|__)(?P<text>[^*_]{1,40})(?:\*\*|__)")
_RULE = re.compile(r"[-=*_]{3,}+|\|[-:| ]++")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_CONFLICT = re.compile(r"^(?:<{7}|>{7}) ", re.MULTILINE)
_NOTHING = frozenset(
    ["", "-", "–", "—", "~", "none", "nothing", "nobody", "no one", "n/a", "null", "tbd", "no deadline", "无"]
)


class Unreadable(ValueError):
    """The text, which is plain, gives the cause and the remedy."""


@dataclass(frozen=True, slots=True)
class Sheet:
    title: str
    fields: dict[str, str]
    # Markdown, as it stood.
    notes: str


def write_sheet(title: str, fields: Iterable[tuple[str, str]], notes: str = "") -> str:
    """Values are Markdown already: see `write_text`."""
    lines = "".join(f"- {label}:{' ' if value[:1].strip() else ''}{value}\n" for label, value in fields)
    return f"# {write_line(title)}\n\n{lines}" + (f"\n{_NOTES}\n\n{notes}\n" if notes else "")


def read_sheet(text: str, labels: Mapping[str, str]) -> Sheet:
    """`labels` gives the field for each way to name one, in lower case. Values are still Markdown."""
    if _CONFLICT.search(text):
        raise Unreadable("It holds Git's conflict marks. Keep one version of those lines.")
    # Pasted text brings these, and they would hide a label or a name.
    text = unicodedata.normalize("NFC", _COLOUR.sub("", text)).replace("\u00a0", " ")
    reader = _Reader(labels)
    lines = [line.rstrip() for line in textwrap.dedent(text).strip("\n").split("\n")]
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        reader.take(line, following)
    reader.close()
    return Sheet(clean(read_line(reader.title)), reader.fields, "\n".join(reader.notes).strip("\n"))


@dataclass(slots=True)
class _Value:
    name: str
    label: str
    first: str
    indent: int = 0
    # How it was labelled, which decides where it ends.
    bullet: bool = False
    section: bool = False
    later: list[str] = field(default_factory=list)

    def text(self) -> str:
        if not self.first or (not self.bullet and self.first in ("|", "|-", ">", ">-")):
            block = textwrap.dedent("\n".join(self.later)).strip("\n")
            return " ".join(block.split()) if self.first.startswith(">") else block
        cut = self.indent + 2
        later = [line[cut:] if line[:cut].isspace() else line.lstrip() for line in self.later]
        return "\n".join([self.first, *later]).rstrip("\n")

    def goes_on(self, bare: str) -> bool:
        """Whether a line that is neither indented nor a field is part of it."""
        if self.section:
            return True
        if _LABELLED.match(bare) and (self.first or self.bullet):
            return False
        if self.bullet and re.match(r"[-*+] ", bare):
            return False
        return not self.later or bool(self.later[-1]) or not (self.bullet or self.first or any(self.later))


class _Reader:
    def __init__(self, labels: Mapping[str, str]) -> None:
        self.labels = labels
        self.title = ""
        self.fields: dict[str, str] = {}
        self.notes: list[str] = []
        self.value: _Value | None = None
        # What ends the code block or the comment that is open.
        self.until = ""
        self.front = self.begun = self.in_notes = False

    def take(self, line: str, following: str) -> None:
        bare, value = line.lstrip(), self.value
        indent = len(line[: len(line) - len(bare)].expandtabs(4))
        if self.until:
            (value.later if value else self.notes).append(line)
            self.until = "" if self.until in bare else self.until
        elif value and (not bare or (indent > value.indent + 1 and not value.section and value.name != _GROUP)):
            value.later.append(line)
        elif _RULE.fullmatch(bare) and not self.in_notes:
            if not (value and value.section and not value.later):
                self.close()
            self.front = not self.begun
        elif not self._opens(bare, indent, following):
            self._other(line, bare)
        self.begun = True

    def _opens(self, bare: str, indent: int, following: str) -> bool:
        heading = _HEADING.fullmatch(bare)
        words = heading["text"] if heading else bare
        if (found := _LABELLED.fullmatch(words)) and (name := self._name(found["label"])):
            first = found["value"].strip()
            if self.front and len(first) > 1 and first[0] == first[-1] and first[0] in "\"'":
                first = first[1:-1].replace("''" if first[0] == "'" else '\\"', first[0])
            self._open(_Value(name, found["label"], first, indent, bool(found["mark"]), bool(heading)))
            return True
        if (row := _ROW.fullmatch(bare)) and not self.in_notes:
            if name := self._name(row["label"]):
                self._open(_Value(name, row["label"].strip(), row["value"].strip().replace("\\|", "|"), bullet=True))
            if name or not (self.fields or self.value):
                return True
        underlined = bool(words) and bool(re.fullmatch("===+|---+", following)) and not (found or self.front)
        if not (heading or underlined or _BOLD_LINE.fullmatch(bare)):
            return False
        if name := self._name(words):
            self._open(_Value(name, words, "", section=True))
        elif words.strip("*_: ").lower() == "notes" and not self.in_notes:
            self.close()
            self.in_notes = True
        elif not (self.title or self.in_notes) and (not (self.fields or self.value) or bare.startswith("# ")):
            self.close()
            self.title = words
        else:
            if heading:
                self.close()
            return False
        return True

    def _name(self, label: str) -> str | None:
        words = " ".join(re.findall(r"[^\W_]+", label[:60].casefold()))
        # A slip of the finger must not turn a field into a note.
        near = [words] if words in self.labels else get_close_matches(words, self.labels, 1, 0.86) if words[5:] else []
        name = self.labels[near[0]] if near else None
        taken = name in self.fields or (self.value and self.value.name == name)
        return None if self.in_notes and taken else name

    def _other(self, line: str, bare: str) -> None:
        comment = bare.startswith("<!--")
        if self.value and (comment or not self.value.goes_on(bare)):
            self.close()
        if comment and "-->" not in bare:
            self.until = "-->"
        elif bare.startswith(("```", "~~~")) and bare[:3] not in bare.lstrip("`~"):
            self.until = bare[:3]
        (self.value.later if self.value else self.notes).append(line)

    def _open(self, value: _Value) -> None:
        self.close()
        if "<!--" in value.first and (bare := uncommented(value.first, "", set())[0]) != value.first:
            # It is no part of the value, and must outlive the file's next rewriting.
            self.notes += re.findall("<!--.*?-->", value.first)
            value.first = bare
        self.value = value

    def close(self) -> None:
        if value := self.value:
            text, old = value.text(), self.fields.get(value.name)
            if old and text and old != text:
                raise Unreadable(f"It has {value.label.lower()} twice, and the two differ. Keep one.")
            self.fields[value.name], self.value = old or text, None


def text_fields(sheet: Sheet) -> dict[str, str]:
    return {name: clean(read_text(value)) for name, value in sheet.fields.items()}


def is_nothing(text: str) -> bool:
    return text.strip("*_().。 ").casefold() in _NOTHING


def read_day(text: str) -> date | None:
    """A date in a file. It must mean the same on whatever day it is read."""
    if is_nothing(text):
        return None
    try:
        day = read_date(text, date(2001, 1, 1))
        if day == read_date(text, date(2050, 6, 15)):
            return day
    except Ambiguous as error:
        if error.readings[0].year > 2010:
            raise Unreadable(f"The deadline is not clear: {error}.") from None
    except NotADate:
        pass
    raise Unreadable(f"The deadline “{text[:40]}” is not a whole date. Write one such as 2027-03-31.")


def write_time(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def read_time(text: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(text.strip().upper().removesuffix("UTC").strip())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


class Repeated(ValueError):
    """Its text is the field's name."""


def read_fields(text: str, labels: Mapping[str, str], *, anywhere: bool = False) -> tuple[str, dict[str, str]]:
    """What stands before the first label, and each field's text.

    A label counts only at the start or after a separator, unless `anywhere`, so a sentence may hold one.
    """
    names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    before = r"\A|[\n;；,，| ]" if anywhere else r"\A|[\n;；,，|]"
    label = re.compile(
        rf"(?:{before}) {{0,8}}(?:[-*•] )?\*{{0,2}}({names})\*{{0,2}} ?[:：](?:\*\*(?= ))?", re.IGNORECASE
    )
    lead, *rest = label.split(text)
    fields: dict[str, str] = {}
    for word, value in zip(rest[::2], rest[1::2], strict=True):
        name = labels.get(word.casefold(), word)
        if name in fields:
            raise Repeated(name)
        fields[name] = value.strip().rstrip(";；,，").strip()
    return lead.strip().rstrip(";；,，").strip(), fields
