"""A pack as someone wrote it by hand, or as minutebook wrote it. docs/importing.md lists the forms."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise

from minutebook.bot.features.importing.formats.found import Found, Left, Origin, Taken
from minutebook.bot.features.importing.formats.handwritten_entries import (
    ID,
    Entry,
    entries,
    is_unsettled,
    read_question,
    start_entry,
)
from minutebook.bot.features.importing.formats.outline import (
    BULLET,
    UNMARKED,
    Line,
    cells,
    joined,
    read_field,
    split_front_matter,
    words,
)
from minutebook.bot.features.importing.formats.section_names import Section, exactly_named, loosely_named
from minutebook.bot.formats.dates import read_date
from minutebook.bot.formats.pack import PackError, read_pack
from minutebook.bot.formats.pack_text import read_text
from minutebook.storage.records.pack import Item, Kind

_KINDS = {Section.AGREED: Kind.DECISION, Section.OPEN: Kind.QUESTION, Section.BOUNDARIES: Kind.BOUNDARY}
_UNSETTLED = (Section.PROPOSED, Section.RETIRED)
_INLINE = (*_KINDS, *_UNSETTLED, Section.RULE)
_REASONS = {
    Section.HEADER: "above the first section; of the header, only the purpose is taken",
    Section.PROPOSED: "only proposed, so it does not become agreed; propose it in chat",
    Section.RULE: "the change rule is set in chat, with `propose policy`",
    Section.RETIRED: "rejected or no longer in force",
    Section.UNKNOWN: "under a heading that is not Agreed, Open or Privacy boundaries",
}
_NOTHING = {
    "",
    "none",
    "none yet",
    "nothing",
    "nothing yet",
    "n a",
    "empty",
    "tbd",
    "无",
    "暂无",
    "無",
    "暫無",
}
_DATE_LABELS = {"date", "updated", "last updated", "日期", "更新日期"}


@dataclass(slots=True)
class _Part:
    """A heading and the lines down to the next one."""

    section: Section
    heading: Line | None = None
    # Whether the heading is inside a section, and not the name of one.
    inner: bool = False
    lines: list[Line] = field(default_factory=list)


def read_handwritten(file: str, text: str, today: date) -> Found:
    front, body = split_front_matter(text)
    parts = _parts([line for line in body if not line.comment])
    parts[0].lines[:0] = front
    reading = _Reading(file, today)
    for part in parts:
        reading.read(part)
    reading.left += [Left(Origin(file, line.number), line.text, "a comment") for line in body if line.comment]
    found = Found(tuple(reading.taken), tuple(sorted(reading.left + reading.doubted)), reading.purpose)
    with suppress(PackError):
        pack = read_pack(text)
        # minutebook's own file says exactly what each item is, so nothing in one is second-guessed.
        if pack.items and all(item.number and f"- **{item.id}** " in text for item in pack.items[:20]):
            ids = {line.text.split("**")[1]: line.number for line in body if line.text.startswith("- **")}
            taken = (Taken(Origin(file, ids.get(item.id, 0)), _carried_over(item)) for item in pack.items)
            return Found(tuple(taken), tuple(sorted(reading.left)), pack.purpose)
    return found


def passed_over(found: Found) -> int:
    """How much stood under headings that no pack has."""
    return sum(left.reason == _REASONS[Section.UNKNOWN] for left in found.left)


def _carried_over(item: Item) -> Item:
    """It keeps its date. Its id, and those that it replaced, mean nothing in another pack."""
    return replace(item, number=0, added=None, record=replace(item.record, decided=item.decided, replaces=()))


def _parts(lines: list[Line]) -> list[_Part]:
    lines = list(_with_unmarked_headings(lines))
    title = _title(lines)
    parts = [_Part(Section.HEADER)]
    above: list[tuple[int, Section]] = []
    for line in lines:
        if not line.level or line is title:
            parts[-1].lines.append(replace(line, level=0, text=_bulleted(line.text, parts[-1].heading)))
            continue
        while above and above[-1][0] >= line.level:
            above.pop()
        outer = above[-1][1] if above else None
        section = _section(line.text, outer)
        above.append((line.level, section))
        parts.append(_Part(section, line, inner=section is outer and not exactly_named(line.text)))
    return parts


def _bulleted(text: str, heading: Line | None) -> str:
    """Under "2. Agreed", "2.1" is a bullet. Anywhere else it is a number."""
    number = re.match(r"(\d{1,2})\b", heading.text) if heading else None
    return re.sub(rf"\A{number[1]}\.\d{{1,3}}\.?\s+", "- ", text) if number else text


def _section(heading: str, outer: Section | None) -> Section:
    exact, loose = exactly_named(heading), loosely_named(heading)
    if outer is None:
        return exact or loose or Section.UNKNOWN
    if outer in _UNSETTLED and exact is Section.AGREED:
        return outer
    # Under Agreed, "Privacy" is a topic, but "Still under review" is a warning.
    return exact or (loose if loose in _UNSETTLED and outer is Section.AGREED else None) or outer


def _title(lines: list[Line]) -> Line | None:
    """The first heading, unless it opens a section. "Team decisions" could be either."""
    headings = [line for line in lines if line.level]
    if not headings:
        return None
    first, *later = headings
    named = [(line.level, section) for line in later if (section := exactly_named(line.text))]
    if own := exactly_named(first.text):
        repeated = any(level > first.level and section is own for level, section in named)
        return first if repeated and own is Section.AGREED else None
    loose = loosely_named(first.text)
    if loose in _UNSETTLED and not re.search(r"\bpack\b", words(first.text)) and first.level > 1:
        return None
    opens_section = loose and all(level <= first.level and section is not loose for level, section in named)
    return None if opens_section else first


def _with_unmarked_headings(lines: list[Line]) -> Iterator[Line]:
    """Plain text has headings too: "AGREED", "2. Open questions", "Notes:", "Agreed: we ship on Friday"."""
    marked = any(0 < line.level < UNMARKED and exactly_named(line.text) for line in lines)
    filled = [line for line in lines if line.text]
    following = {line.number: below for line, below in pairwise(filled)}
    margin = min((line.indent for line in filled), default=0)
    after_gap, numbered = True, False
    for line in lines:
        label, value = read_field(line.text)
        bullet, below = BULLET.match(line.text), following.get(line.number)
        outermost = line.indent <= margin + 1
        if line.level == UNMARKED and not outermost and not exactly_named(line.text):
            yield replace(line, level=0)
        elif line.level or line.code or not line.text or line.text[0] == "|" or (not outermost and not after_gap):
            yield line
        elif not value and _is_heading(line, below, after_gap, marked, numbered):
            numbered = bool(bullet)
            yield replace(line, level=UNMARKED)
        elif value and not bullet and exactly_named(label) in (_UNSETTLED if marked else _INLINE):
            yield from (replace(line, text=label, level=UNMARKED), replace(line, text=value))
        else:
            yield line
        after_gap = not line.text


def _is_heading(line: Line, below: Line | None, after_gap: bool, marked: bool, numbered_above: bool) -> bool:
    text = line.text
    if len(text) > 60 or text.endswith(tuple(".?!。？！")):
        return False
    if bullet := BULLET.match(text):
        numbered = not marked and bullet[0][0] not in "-*+•"
        nests = below is not None and below.indent > line.indent + 1
        emphatic = text.endswith((":", "：", "**")) or (bullet[0].rstrip().endswith("、") and not text[0].isdigit())
        if exactly_named(text[bullet.end() :]):
            return numbered or nests
        return numbered_above and numbered and after_gap and (emphatic or bool(below and below.text[0] in "-*•"))
    if exactly_named(text):
        return True
    leads_list = below is not None and bool(BULLET.match(below.text))
    if text.endswith((":", "：")):
        return leads_list or len(text.split()) < 4
    shouted = text.isupper() and text.isascii() and not ID.match(text)
    return after_gap and len(text.split()) < 5 and (leads_list or (shouted and not marked))


@dataclass(slots=True)
class _Reading:
    file: str
    # "Friday" in an old file was a Friday back then, so this becomes the header's date if it has one.
    written: date
    purpose: str = ""
    taken: list[Taken] = field(default_factory=list)
    left: list[Left] = field(default_factory=list)
    # Left out of a section whose entries are otherwise taken.
    doubted: list[Left] = field(default_factory=list)

    def read(self, part: _Part) -> None:
        if part.section is Section.PURPOSE and not self.purpose:
            self.purpose = joined(part.lines)
        elif part.section in _KINDS:
            self._read_items(part, _KINDS[part.section])
        elif part.section is Section.HEADER or (part.section is Section.UNKNOWN and not self.taken):
            self._read_header(part)
        else:
            self._leave(part, list(entries(part.lines)))

    def _leave(self, part: _Part, found: list[Entry]) -> None:
        reason = _REASONS.get(part.section, _REASONS[Section.UNKNOWN])
        if part.heading and (part.inner or part.section is Section.UNKNOWN):
            found = [start_entry(part.heading), *found]
        texts = ((entry.number, entry.text) for entry in found if not _is_placeholder(entry))
        self.left += [Left(Origin(self.file, number), text, reason) for number, text in texts]

    def _read_header(self, part: _Part) -> None:
        fields: list[Entry] = []
        for line in part.lines:
            if row := cells(line):
                line = replace(line, text=": ".join(row))
            if fields and fields[-1].lines[-1].text and not read_field(line.text)[0] and not BULLET.match(line.text):
                fields[-1].lines.append(line)
            elif line.text:
                fields.append(start_entry(line))
        others = []
        for entry in fields:
            label, value = read_field(entry.text)
            if value and not self.purpose and exactly_named(label) is Section.PURPOSE:
                self.purpose = read_text(value)
                continue
            if label in _DATE_LABELS and re.search(r"\d{4}", value):
                with suppress(ValueError):
                    self.written = read_date(value, self.written)
            others.append(entry)
        self._leave(part, others)

    def _read_items(self, part: _Part, kind: Kind) -> None:
        found = [entry for entry in entries(part.lines) if not _is_placeholder(entry)]
        topic = ""
        if part.inner and part.heading:
            heading = start_entry(part.heading)
            if ID.match(part.heading.text) or heading.text.endswith(("?", "？")) or not (found and found[0].listed):
                heading.lines += [Line(heading.number, 0, ""), *part.lines]
                heading.listed, heading.margin, found = True, 0, [heading]
            elif (exactly_named(heading.text) or loosely_named(heading.text)) is part.section:
                self._doubt(heading, "an introduction; the entries under it were read")
            else:
                # An entry under "Out of scope" must not lose that.
                topic = heading.text.rstrip(":：") + ": "
        has_list, count = any(entry.listed for entry in found), len(self.taken)
        for entry in found:
            if has_list and not entry.listed:
                self._doubt(entry, "text beside a list; give it a bullet if it is an entry")
            elif kind is Kind.DECISION and is_unsettled(entry):
                self._doubt(entry, "marked as not agreed")
            elif kind is Kind.QUESTION and (entry.checked or entry.text.startswith("~~")):
                self._doubt(entry, "marked as answered")
            else:
                item, problem = Item(kind, 0, read_text(entry.text)), ""
                if kind is Kind.QUESTION:
                    item, problem = read_question(entry.text, self.written)
                item = replace(item, text=topic + item.text)
                self.taken.append(Taken(Origin(self.file, entry.number), item))
                if problem:
                    self._doubt(entry, problem)
        if topic and part.heading and len(self.taken) == count:
            self._doubt(start_entry(part.heading), "a subheading under which nothing was taken")

    def _doubt(self, entry: Entry, reason: str) -> None:
        self.doubted.append(Left(Origin(self.file, entry.number), entry.text, reason))


def _is_placeholder(entry: Entry) -> bool:
    return entry.text.casefold().strip("_*()（）.。-—… ").replace("/", " ") in _NOTHING
