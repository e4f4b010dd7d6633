"""From a file's bytes to its passages. What it holds counts for more than what it is called."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from itertools import islice
from pathlib import PurePosixPath

from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.formats.documents import causes
from minutebook.bot.formats.documents.days import day_in
from minutebook.bot.formats.documents.lines import read_plain
from minutebook.bot.formats.documents.markdown import FRONT_MATTER, read_markdown
from minutebook.bot.formats.documents.passages import Document, Passage, Shape, Unreadable
from minutebook.bot.formats.documents.pdf import read_pdf
from minutebook.bot.formats.documents.transcripts import read_srt, read_webvtt
from minutebook.bot.formats.documents.word import check_archive, read_docx
from minutebook.bot.formats.text import clean, one_line

MARKDOWN = (".md", ".markdown", ".mdx")
PACKED = (".docx", ".pdf")
TRANSCRIPTS = (".vtt", ".srt")
SUFFIXES = (*MARKDOWN, ".txt", *PACKED, *TRANSCRIPTS)

_TEXT = (*MARKDOWN, *TRANSCRIPTS, "", ".txt", ".text", ".log", ".irc", ".rst", ".adoc", ".org")
_PDF, _ZIP, _OLD_OFFICE = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ARCHIVES = (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ")
_LXML_NO_MEMORY = 2
_SRT = re.compile(r"\s*+\d++\s++\d\d?:\d\d:\d\d[,.]\d+ *--> ")
_OTHER_MARKUP = re.compile(r"\s*+(?:\{\\rtf|<!doctype html|<html|<\?xml)", re.IGNORECASE)
_MARKDOWN_SIGNS = re.compile(r"^(?:#{1,6} \S|```|\| ?:?-++:? ?\|)|\*\*\w[^*\n]{0,200}+\*\*", re.MULTILINE)
# About a thousand pages. The work goes by lines and cells, so tiny ones cost ten times what their size suggests.
_MOST_LINES, _MOST_CELLS = 50_000, 100_000
_FILLED_LINE = re.compile(r"\S.*")
_FRONT_DATE = re.compile(r"^date:(.*)", re.MULTILINE | re.IGNORECASE)
# A document's own date is in a short line near its top.
_TOP, _TITLE_CHARACTERS = 6, 100
_DATE_LINE = re.compile(r"(?:meeting )?date\b|held\b|when\b|(?:会议)?(?:日期|时间)", re.IGNORECASE)


def is_packed(data: bytes) -> bool:
    """Whether a few bytes of it can take any amount of work."""
    return data.startswith(_ZIP) or data[:1024].lstrip().startswith(_PDF)


def parse_document(name: str, data: bytes, characters: int) -> Document:
    """Raises `Unreadable`. It has no cap on time or memory, as `workers.documents.read_document` has."""
    day, warning = None, ""
    if is_packed(data):
        found, warning = _unpack(data, characters)
    else:
        suffix = PurePosixPath(name).suffix.lower()
        text = _decode(suffix, data, characters)
        found = _read_text(suffix, text)
        if (front := FRONT_MATTER.match(text)) and (dated := _FRONT_DATE.search(front[0])):
            day = day_in(dated[1])
    if sum(len(each.text) for each in found) > characters:
        raise Unreadable(causes.too_long(characters))
    passages = list(_tidied(found))
    if not passages:
        raise Unreadable(causes.EMPTY)
    day = day or day_in(PurePosixPath(name).name) or next(filter(None, map(_own_day, passages[:_TOP])), None)
    return Document(name, tuple(_placed(passages, day)), day, warning)


def _unpack(data: bytes, characters: int) -> tuple[list[Passage], str]:
    try:
        if not data.startswith(_ZIP):
            return read_pdf(data, characters)
        check_archive(data, characters)
        return read_docx(data), ""
    except (Unreadable, MemoryError):
        raise
    except ImportError:
        raise Unreadable(causes.NO_EXTRA) from None
    except Exception as error:  # A damaged file can fail anywhere in these libraries, with any error.
        no_memory = isinstance(error, SyntaxError) and getattr(error, "code", None) == _LXML_NO_MEMORY
        raise Unreadable(causes.TOO_HARD if no_memory else causes.DAMAGED) from error


def _decode(suffix: str, data: bytes, characters: int) -> str:
    if data.startswith(_OLD_OFFICE):
        # Office puts a locked DOCX into its old container.
        raise Unreadable(causes.LOCKED if "EncryptedPackage".encode("utf-16-le") in data else causes.OLD_OFFICE)
    if data.startswith(_ARCHIVES):
        raise Unreadable(causes.ARCHIVE)
    if suffix in PACKED:
        raise Unreadable(causes.DAMAGED if data else causes.EMPTY)
    # The end of "Notes 3.5" or "sync v1.2 final" is no suffix.
    if suffix not in _TEXT and re.fullmatch(r"\.[a-z][a-z0-9]{0,6}", suffix):
        raise Unreadable(causes.OTHER_KIND)
    if len(data) > characters * 4 + 4:
        raise Unreadable(causes.too_long(characters))
    try:
        text = decode(data)
    except NotText:
        raise Unreadable(causes.OTHER_KIND) from None
    if len(text) > characters:
        raise Unreadable(causes.too_long(characters))
    return text.replace("\xa0", " ")


def _read_text(suffix: str, text: str) -> list[Passage]:
    if _OTHER_MARKUP.match(text):
        raise Unreadable(causes.OTHER_KIND)
    if not text.strip():
        return []
    if text.lstrip().startswith("WEBVTT"):
        return read_webvtt(text)
    if _SRT.match(text) or suffix in TRANSCRIPTS:
        return read_srt(text)
    if any(islice(_FILLED_LINE.finditer(text), _MOST_LINES, None)):
        raise Unreadable(causes.too_many_lines(_MOST_LINES))
    if not (suffix in MARKDOWN or _MARKDOWN_SIGNS.search(text)):
        return read_plain(text)
    if text.count("|") > _MOST_CELLS:
        raise Unreadable(causes.too_many_cells(_MOST_CELLS))
    return read_markdown(text)


def _tidied(passages: Iterable[Passage]) -> Iterator[Passage]:
    for each in passages:
        if each.shape in (Shape.COLUMNS, Shape.ROW):
            # An empty first or last cell keeps its place.
            text = clean(f".{each.text}.")[1:-1]
        else:
            text = clean(each.text) if each.shape is Shape.CODE else one_line(clean(each.text))
        if text.strip(" |"):
            yield replace(each, text=text, speaker=one_line(clean(each.speaker), 100))


def _own_day(passage: Passage) -> date | None:
    """Not the date in "Decision: ship on 1 May 2027"."""
    text = passage.text
    if passage.speaker or len(text) > _TITLE_CHARACTERS:
        return None
    titled = passage.shape is not Shape.ITEM and not re.search(r"\D[:：]|[.。]$", text)
    return day_in(text) if titled or _DATE_LINE.match(text) else None


def _placed(passages: Iterable[Passage], day: date | None) -> Iterator[Passage]:
    """Running notes have a dated heading for each meeting."""
    above: list[Passage] = []
    headings: tuple[str, ...] = ()
    for each in passages:
        if each.shape is Shape.HEADING:
            above = [heading for heading in above if heading.depth < each.depth]
            dated = _own_day(each) or (above[-1].day if above else day)
            above.append(replace(each, headings=tuple(one_line(heading.text, 200) for heading in above), day=dated))
            headings = (*above[-1].headings, one_line(each.text, 200))
            yield above[-1]
        else:
            yield replace(each, headings=headings, day=above[-1].day if above else day)


def as_text(document: Document) -> str:
    """For the model and for search."""
    return "\n".join(map(_written, document.passages))


def _written(passage: Passage) -> str:
    if passage.shape is Shape.HEADING:
        return f"{'#' * passage.depth} {passage.text}"
    if passage.shape is Shape.ITEM:
        return f"{'  ' * (passage.depth - 1)}- {passage.text}"
    time = f"[{passage.where}] " if passage.where[:1].isdigit() else ""
    return f"{time}{passage.speaker}: {passage.text}" if passage.speaker else time + passage.text
