"""DOCX, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from minutebook.bot.formats.documents import causes
from minutebook.bot.formats.documents.lines import Lists
from minutebook.bot.formats.documents.passages import CELLS, Passage, Shape, Unreadable

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SIGNS = {f"{_W}tab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# A text box is stored twice, the second time as a fallback.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_NOT_TEXT = {f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", _FALLBACK}
# Word wraps each character of text in many of markup.
_BYTES_PER_CHARACTER = 20
_LEAST_ROOM = 2_000_000


def check_archive(data: bytes, characters: int) -> None:
    """By its table of contents alone. `zipfile` unpacks no more than that declares."""
    with ZipFile(BytesIO(data)) as archive:
        sizes = {each.filename: each.file_size for each in archive.infolist()}
        if any(each.flag_bits & 1 for each in archive.infolist()):
            raise Unreadable(causes.LOCKED)
    if not any(name.startswith("word/") for name in sizes):
        raise Unreadable(causes.OTHER_KIND if sizes.keys() & {"mimetype", "[Content_Types].xml"} else causes.ARCHIVE)
    if sum(sizes.values()) > len(data) + max(characters * _BYTES_PER_CHARACTER, _LEAST_ROOM):
        raise Unreadable(causes.too_long(characters))


def read_docx(data: bytes) -> list[Passage]:
    import docx

    document = docx.Document(BytesIO(data))
    styles = {style.style_id: style.element for style in document.styles}
    passages: list[Passage] = []
    lists, paragraphs, tables = Lists(), 0, 0
    for block in _within(document.element.body, "p", "tbl"):
        if block.tag == f"{_W}tbl":
            tables += 1
            passages += _rows(block, tables)
        elif text := _text(block).strip():
            paragraphs += 1
            shape, depth = _shape(block, styles)
            for index, line in enumerate(text.split("\n")):
                typed = lists.passage(line, f"paragraph {paragraphs}")
                if shape is Shape.PROSE or (index and shape is not Shape.CODE):
                    passages.append(replace(typed, depth=typed.depth + depth * (shape is Shape.ITEM)))
                else:
                    passages.append(Passage(line, where=typed.where, shape=shape, depth=depth))
    return passages


def _within(parent: Any, *names: str) -> Iterator[Any]:
    """Also those that a content control or a tracked insertion wraps."""
    for child in parent:
        if child.tag in [_W + name for name in names]:
            yield child
        elif child.tag not in _NOT_TEXT:
            yield from _within(child, *names)


def _rows(table: Any, number: int) -> Iterator[Passage]:
    rows = [row for row in _within(table, "tr") if row.find(f"{_W}trPr/{_W}del") is None]
    for index, row in enumerate(rows):
        cells = [_text(cell).strip().replace(CELLS, "|") for cell in _within(row, "tc")]
        yield Passage(
            CELLS.join(cells), where=f"table {number}, row {index + 1}", shape=Shape.ROW if index else Shape.COLUMNS
        )


def _text(element: Any) -> str:
    if element.tag == f"{_W}t":
        return str(element.text or "")
    if element.tag in _NOT_TEXT or (element.tag == f"{_W}r" and _is_struck_or_hidden(element)):
        return ""
    return _SIGNS.get(element.tag) or "".join(map(_text, element)) + "\n" * (element.tag == f"{_W}p")


def _is_struck_or_hidden(run: Any) -> bool:
    marks = (run.find(f"{_W}rPr/{_W}{name}") for name in ("strike", "dstrike", "vanish"))
    return any(mark is not None and mark.get(f"{_W}val") not in ("0", "false", "off") for mark in marks)


def _value(element: Any, *path: str) -> str:
    found = None if element is None else element.find("/".join(_W + name for name in path))
    return "" if found is None else str(found.get(f"{_W}val", ""))


def _shape(paragraph: Any, styles: dict[str, Any]) -> tuple[Shape, int]:
    style = styles.get(_value(paragraph, "pPr", "pStyle"))
    # Word stores the names of its own styles in English, whatever its language.
    name = _value(style, "name").lower()

    def setting(*path: str) -> str:
        return _value(paragraph, "pPr", *path) or _value(style, "pPr", *path)

    if found := re.fullmatch(r"title|heading ([1-9])", name):
        return Shape.HEADING, int(found[1] or 1)
    if (level := setting("outlineLvl")) in tuple("012345678"):
        return Shape.HEADING, int(level) + 1
    if name in ("code", "source code", "html preformatted"):
        return Shape.CODE, 0
    if setting("numPr", "numId") not in ("", "0"):
        nested = re.fullmatch(r"list \w+ ([2-5])", name)
        return Shape.ITEM, int(nested[1]) if nested else int(setting("numPr", "ilvl") or 0) + 1
    return Shape.PROSE, 0
