"""Lines as they were typed or printed: wrapped ones are joined, and typed lists and underlined headings are found."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from minutebook.bot.formats.documents.passages import Passage, Shape

_WIDE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60]")
# Word's bullets come out of a PDF as letters of the private use area.
_MARKER = re.compile(
    r"(?P<bullet>[-*+–](?= )|[•◦▪▫■●○‣·・\uf000-\uf0ff])"
    r"|(?P<number>\d{1,2}(?:[.)](?= )|[、．）](?!\d)|\.(?=[\u2e80-\u9fff])))|(?P<letter>\(?[a-z]\)(?= )|[a-h]\.(?= ))"
    r"|(?P<section>\d{1,2}(?:\.\d{1,2}){1,3}\.(?= [A-Z]))"
    r"|(?P<bracket>[(（][\d一二三四五六七八九十]{1,2}[)）])|(?P<chinese>[一二三四五六七八九十]{1,2}、)"
)
# A time, a nickname, a scribe's "…", a MeetBot command or a label.
_OPENER = re.compile(
    r"\[?\d\d?:\d\d\S* +[<*\[]|\[\d\d?:\d\d|<[^\s<>]{1,30}> |…|\.\.\.|#[a-z]{4,10} |【|(?:RESOLVED|WHEREAS)\b"
    r"|[A-Z][\w'.-]{0,20}(?: [\w#'.-]{1,20}){0,2}:(?: |$)|[a-z][\w-]{1,20}: |[\u2e80-\u9fff]{1,6}\d{0,2}[：:]"
)
_UNDERLINE = re.compile(r"([-=~_*])\1{2,}")
_ENDS = tuple(".!?:。！？：")
_FIRST_WORD = re.compile("[^ \u2e80-\u9fff]*.?")
# Nobody wraps narrower or wider than this.
_NARROWEST, _WIDEST = 30, 140
_DEEPEST = 9


@dataclass(frozen=True, slots=True)
class Line:
    # Empty between paragraphs.
    text: str
    where: str
    # In the file, with its indent and any markup.
    width: int


def width_of(text: str) -> int:
    return len(text) if text.isascii() else len(text) + len(_WIDE.findall(text))


def join(parts: Iterable[str]) -> str:
    """With spaces, which Chinese and Japanese do without."""
    joined: list[str] = []
    for part in filter(None, map(str.strip, parts)):
        joined += [" ", part] if joined and not (_WIDE.match(joined[-1][-1]) and _WIDE.match(part)) else [part]
    return "".join(joined)


@dataclass(frozen=True, slots=True)
class Margin:
    """Where a document's lines were wrapped."""

    width: float
    # Whether a sentence is seen to run over it.
    seen: bool

    def wraps(self, line: Line, following: Line) -> bool:
        text, rest = line.text.strip(), following.text.strip()
        if not text or not rest or _UNDERLINE.fullmatch(rest) or _UNDERLINE.fullmatch(text):
            return False
        if _MARKER.match(rest) or _OPENER.match(rest):
            return False
        if _runs_on(line, following):
            return True
        word = _FIRST_WORD.match(rest)
        full = line.width <= self.width * 1.25 and line.width + width_of(word[0] if word else "") >= self.width * 0.95
        return full and (self.seen or not text.endswith(_ENDS))


def _runs_on(line: Line, following: Line) -> bool:
    text, rest = line.text.rstrip(), following.text.lstrip()
    return line.width >= _NARROWEST and (
        text.endswith((",", "，", "、")) or (rest[:1].islower() and text[-1:] not in _ENDS)
    )


def margin_of(lines: Sequence[Line]) -> Margin:
    widths = [
        line.width
        for line, following in pairwise(lines)
        if _runs_on(line, following) and line.width <= _WIDEST and not _OPENER.match(following.text.lstrip())
    ]
    if widths:
        return Margin(median(widths), seen=True)
    widest = max((line.width for line in lines), default=0)
    return Margin(widest if 2 * _NARROWEST <= widest <= _WIDEST else float("inf"), seen=False)


def unwrapped(lines: Sequence[Line], margin: Margin) -> Iterator[Line]:
    start = 0
    for index, line in enumerate(lines):
        if index + 1 == len(lines) or not margin.wraps(line, lines[index + 1]):
            first = lines[start]
            indent = first.text[: len(first.text) - len(first.text.lstrip())]
            yield replace(first, text=indent + join(each.text for each in lines[start : index + 1]))
            start = index + 1


class Lists:
    """How deep a typed item stands, by its indent and by the kind of its marker."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str | None]] = []

    def passage(self, line: str, where: str) -> Passage:
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        if not (marker := _MARKER.match(text)):
            self._open = [each for each in self._open if each[0] < indent or each[1] != "bullet"]
            return Passage(text, where=where, depth=sum(each[0] < indent for each in self._open))
        level = (indent, marker["bullet"] if marker["bullet"] in tuple("◦○▪■") else marker.lastgroup)
        self._open = [each for each in self._open if each[0] <= indent + 1]
        same = next((at for at, each in enumerate(self._open) if each[1] == level[1] and each[0] >= indent - 1), None)
        self._open = [*self._open[:same][:_DEEPEST], level]
        return Passage(text[marker.end() :].strip(), where=where, shape=Shape.ITEM, depth=len(self._open))


def read_lines(lines: Sequence[Line]) -> list[Passage]:
    passages: list[Passage] = []
    lists, above = Lists(), ""
    for line in unwrapped(lines, margin_of(lines)):
        text = line.text.strip()
        if _UNDERLINE.fullmatch(text):
            if 0 < len(above) <= 80:
                passages[-1] = Passage(above, where=passages[-1].where, shape=Shape.HEADING, depth=1 + (text[0] != "="))
            lists, text = Lists(), ""
        elif text:
            passages.append(lists.passage(line.text, line.where))
        above = text
    return passages


def read_plain(text: str) -> list[Passage]:
    lines = (line.expandtabs(4).rstrip() for line in text.split("\n"))
    return read_lines([Line(line, f"line {number}", width_of(line)) for number, line in enumerate(lines, 1)])
