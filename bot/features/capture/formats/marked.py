"""What a source marks itself as decided, to be done or open. No model reads it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from minutebook.bot.features.capture.formats.marks import Aside, Mark, label_of, read_marks
from minutebook.bot.features.capture.formats.standing import (
    is_blank,
    is_carried,
    is_not_agreed,
    is_not_in_force,
    is_put_forward,
    is_template,
    rescinded_numbers,
)
from minutebook.bot.features.capture.rules.candidates import Candidate, Sort
from minutebook.bot.formats.documents.markdown import read_markdown
from minutebook.bot.formats.documents.passages import CELLS, Document, Passage, Shape
from minutebook.bot.formats.text import one_line, unquoted

# MeetBot's summary ends each line with who said it and when, and the W3C's with a link back.
_SIGNATURE = re.compile(r" ?\((?P<nick>[^\s(),]{1,60}), \d\d:\d\d(?::\d\d)?\)$| ?\[recorded in [^][]*+\]$")
_TICK = re.compile(r"\[[ xX]\] |[☐☑✅✔] ?")
_DONE = re.compile(r"\[[xX]\] |[☑✅✔]")
_DETAIL = re.compile(
    r"(?:owner|who|assignee|due|date|by|decided by|present|attendees|负责人|责任人|日期)(?:$|[:：])", re.I
)
_OWNER = re.compile(r"owner|who|assignee|assigned to|responsible|负责人|责任人", re.IGNORECASE)
_AFTER_A_MOTION = re.compile(
    r"(?<=[.;]) (?=Moved|Second|Motion|Carried|Passed|Vote|MOVED|SECOND|MOTION|CARRIED|PASSED|The motion"
    r"|(?:[A-Z][\w.'’-]{0,30} ){1,3}seconded)"
)
_SENTENCE_ENDS = tuple(".!?。！？;；")
_MOST_JOINED = 20


@dataclass(slots=True)
class _Found:
    candidate: Candidate
    number: str = ""
    stands: bool = True


@dataclass(slots=True)
class _Section:
    """What follows a label that stands alone."""

    sort: Sort
    label: Passage
    number: str
    # The first passage in it. Those that are nested deeper are details.
    first: Passage | None = None

    @property
    def is_plural(self) -> bool:
        """Chinese does not say."""
        return bool(re.search(r"s\b|[\u2e80-\u9fff]", self.label.text, re.IGNORECASE))

    def ends_at(self, passage: Passage) -> bool:
        if passage.shape is Shape.HEADING:
            # Under a document's title, subheadings are its own sections.
            return not (self.label.shape is Shape.HEADING and 1 < self.label.depth < passage.depth and self.is_plural)
        if self.label.shape is Shape.ITEM and passage.shape is Shape.ITEM and passage.depth <= self.label.depth:
            return True
        if passage.shape is not Shape.PROSE or passage.depth:
            return False
        if self.first is None:
            return False
        # Where there are no real headings, a short line with no full stop is one.
        titled = (
            len(passage.text.split()) <= 4 and len(passage.text) <= 30 and not passage.text.endswith(_SENTENCE_ENDS)
        )
        ended = titled and self.first.text.endswith(_SENTENCE_ENDS)
        return self.first.shape is not Shape.PROSE or ended or passage.text.endswith((":", "："))


def marked(document: Document) -> list[Candidate]:
    """In the source's order, and each once, though minutes repeat them in a closing list."""
    if is_template(document.name.rpartition("/")[2].rpartition(".")[0]):
        return []
    reader = _Reader([part for passage in document.passages for part in _lines(passage)])
    found = reader.read()
    # What was taken back is often still in the closing list.
    fallen = {(_key(each.candidate), each.candidate.passage.day) for each in found if not each.stands}
    once: dict[tuple[Sort, str], Candidate] = {}
    for each in found:
        if (_key(each.candidate), each.candidate.passage.day) not in fallen:
            once.setdefault(_key(each.candidate), each.candidate)
    return list(once.values())


def _key(candidate: Candidate) -> tuple[Sort, str]:
    return candidate.sort, re.sub(r"[^\w+#<>=]|_", "", candidate.text.casefold())


def _lines(passage: Passage) -> Iterator[tuple[Passage, Passage]]:
    """Each line as a passage, with the one that it is from. A chat message can hold a whole set of notes."""
    if passage.shape is Shape.CODE or any(is_template(each) or is_put_forward(each) for each in passage.headings):
        return
    if passage.shape is not Shape.PROSE or passage.message_id is None:
        yield passage, passage
        return
    for line in read_markdown(passage.text):
        if line.shape is not Shape.CODE:
            yield replace(passage, text=line.text, shape=line.shape, depth=line.depth), passage


class _Reader:
    def __init__(self, lines: Sequence[tuple[Passage, Passage]]) -> None:
        self._lines = [line for line, _ in lines]
        self._sources = [source for _, source in lines]
        self._found: list[_Found] = []
        self._numbered: dict[str, list[_Found]] = {}
        self._section: _Section | None = None
        self._columns: list[str] = []
        # The line being read, the last one that was taken with it, and the last that belongs to the latest find.
        self._at = self._taken_to = self._latest = -2

    def read(self) -> list[_Found]:
        for index, line in enumerate(self._lines):
            self._at = index
            if self._at <= self._taken_to:
                continue
            if self._section and (self._section.ends_at(line) or line.message_id != self._section.label.message_id):
                self._section = None
            for number in rescinded_numbers(line.text):
                self._rescind(number)
            if line.shape in (Shape.COLUMNS, Shape.ROW):
                self._read_row(line)
            elif marks := read_marks(line.text):
                for mark in marks:
                    self._read_mark(mark, line)
            elif self._section:
                self._read_entry(self._section, line)
        return self._found

    def _rescind(self, number: str) -> None:
        """Each meeting may count from 1, so it is the latest with that number."""
        same = self._numbered.pop(number, [])
        for each in same[-1:]:
            each.stands = False

    def _read_mark(self, mark: Mark, line: Passage) -> None:
        if isinstance(mark.kind, Aside):
            self._read_aside(mark, line)
        elif mark.text:
            if not (mark.kind is Sort.WORK and _DONE.match(line.text)):
                self._add(mark.kind, mark.text, mark)
        # "Agreed." is a reply, and no heading.
        elif not line.text.endswith(".") and not is_not_in_force(mark.note) and (line.message_id or not line.speaker):
            self._section = _Section(mark.kind, line, mark.number)

    def _read_aside(self, mark: Mark, line: Passage) -> None:
        latest = self._found[-1] if self._found else None
        if mark.kind is Aside.MOTION:
            self._read_motion(mark)
        elif mark.kind is Aside.RESCINDED:
            self._add(Sort.DECISION, mark.text, replace(mark, note="rescinded"))
        elif latest and mark.kind is Aside.UNDO:
            # Only if no other command came between.
            between = self._lines[max(self._latest + 1, self._at - 50) : self._at]
            if not any(re.search(r"(?:^|> )#[a-z]+ ", each.text) for each in between):
                self._found.pop()
        elif latest and self._latest >= self._at - 1 and mark.text:
            self._latest = self._at
            if mark.kind is Aside.REASON:
                latest.candidate = replace(latest.candidate, why=mark.text)
            elif is_not_in_force(mark.text) and latest.candidate.sort is Sort.DECISION:
                latest.stands = False
        if not mark.text and line.shape is not Shape.ITEM:
            self._section = None

    def _read_motion(self, mark: Mark) -> None:
        """A motion counts once the minutes say that it was carried."""
        text = _AFTER_A_MOTION.split(mark.text, maxsplit=1)[0]
        outcome = [mark.text[len(text) :]]
        for line in self._lines[self._at + 1 : self._at + 4]:
            # "Motion carried." is a label too.
            marks = [each for each in read_marks(line.text) if each.text or not is_carried([line.text])]
            if line.shape is Shape.HEADING or any(each.kind is not Aside.STATUS for each in marks):
                break
            outcome.append(line.text)
        if is_carried(outcome):
            self._add(Sort.DECISION, text, mark)

    def _read_entry(self, section: _Section, line: Passage) -> None:
        following = self._lines[self._at + 1 : self._at + 2]
        leads_in = line.text.endswith((":", "：")) and following and following[0].shape is not Shape.PROSE
        # "The board agreed the following:"
        if leads_in and line.shape is Shape.PROSE and not section.first:
            return
        if line.shape is Shape.HEADING:
            section.first = None
            return
        section.first = section.first or line
        if line.shape is not section.first.shape or line.depth > section.first.depth:
            return
        if _DETAIL.match(line.text) or (section.sort is Sort.WORK and _DONE.match(line.text)):
            self._latest = self._at
        else:
            self._add(section.sort, line.text, Mark(section.sort, line.text, section.number))
        # One "Decision" has one paragraph. More are its explanation, and what follows "None" is something else.
        if line.shape is Shape.PROSE and (not section.is_plural or is_blank(line.text)):
            self._section = None

    def _read_row(self, line: Passage) -> None:
        cells = [one_line(cell) for cell in line.text.split(CELLS)]
        first = label_of(cells[0])
        # A table of two columns may have its labels down the side.
        sideways = len(cells) == 2 and not label_of(cells[1]) and not _DETAIL.match(cells[1])
        if line.shape is Shape.COLUMNS:
            self._columns = cells
            if not sideways or len(cells[1].split()) < 3:
                return
            self._columns = []
        if first and sideways:
            self._read_mark(Mark(first, cells[1]), line)
            return
        row = [(label_of(name), name, cell) for name, cell in zip(self._columns, cells, strict=False)]
        status = next((cell for kind, _, cell in row if kind is Aside.STATUS), "")
        why = next((cell for kind, _, cell in row if kind is Aside.REASON), "")
        owner = next((cell for _, name, cell in row if _OWNER.fullmatch(name)), "")
        for kind, _, cell in row:
            if isinstance(kind, Sort) and not is_blank(cell) and re.search(r"[^\W\d]{2}", cell):
                text = f"{cell} ({owner})" if owner and kind is Sort.WORK else cell
                self._add(kind, text, Mark(kind, text, note=status if kind is Sort.DECISION else ""), why)
            elif kind is None:
                for mark in read_marks(cell):
                    if mark.text:
                        self._read_mark(mark, line)

    def _add(self, sort: Sort, text: str, mark: Mark, why: str = "") -> None:
        line, source = self._lines[self._at], self._sources[self._at]
        quotation, speaker = line.text, mark.speaker
        if signature := _SIGNATURE.search(text):
            text, speaker = text[: signature.start()], signature["nick"] or speaker
        if more := self._continuation(text):
            text = f"{text} {'; '.join(each.rstrip(';') for each in more)}"
            quotation = " ".join([quotation, *more])
            self._taken_to = self._at + len(more)
        text = unquoted(one_line(text[tick.end() :] if (tick := _TICK.match(text)) else text))
        text = re.sub(r"\A(?:That|that|THAT) (?=the |we |a |an |all )", "", text)
        if is_blank(text) or (sort is Sort.DECISION and text.endswith(("?", "？"))):
            return
        if re.match(r"(?:the|a|an|we|to|all) ", text):
            text = text[0].upper() + text[1:]
        if source.message_id is not None and quotation not in source.text:
            quotation = source.text
        passage = replace(source, speaker=speaker) if speaker and not source.speaker else source
        stands = sort is not Sort.DECISION or not (is_not_in_force(mark.note) or is_not_agreed(text))
        self._found.append(_Found(Candidate(sort, text, quotation, passage, why), mark.number, stands))
        self._latest = max(self._at, self._taken_to)
        if mark.number and sort is Sort.DECISION:
            self._numbered.setdefault(mark.number.lower(), []).append(self._found[-1])

    def _continuation(self, text: str) -> list[str]:
        """The list that a closing colon announces."""
        line, more = self._lines[self._at], []
        for each in self._lines[self._at + 1 : self._at + 1 + _MOST_JOINED]:
            listed = text.endswith((":", "：")) and each.shape is Shape.ITEM
            if not listed or (line.shape is Shape.ITEM and each.depth <= line.depth):
                break
            more.append(each.text)
        return more
