"""Markdown, without its markup, its comments and what is struck out."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from minutebook.bot.formats.comments import ENDS, uncommented, without_anchor
from minutebook.bot.formats.commonmark import parser
from minutebook.bot.formats.documents.lines import Line, Lists, margin_of, unwrapped, width_of
from minutebook.bot.formats.documents.passages import CELLS, Passage, Shape

if TYPE_CHECKING:
    from markdown_it.token import Token

FRONT_MATTER = re.compile(r"\A\s*+---[ \t]*\n[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
# Kramdown's attributes, and the tags that Notion and wikis leave in an export.
_ATTRIBUTES = re.compile(r"^[ >]*+\{:[^{}\n]*+\}[ \t]*+$", re.MULTILINE)
# CommonMark wants a space after the marks, and people leave it out. One mark alone begins a channel's name.
_TIGHT_HEADING = re.compile(r"^#{2,6}(?=[^\W\d_])", re.MULTILINE)
_TAGS = re.compile(r"</?(?:aside|details|summary|b|strong|em|u|mark|br) ?/?>")


def read_markdown(text: str) -> list[Passage]:
    text = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    text = _TAGS.sub(" ", _ATTRIBUTES.sub("", "\n".join(_without_comments(text))))
    text = _TIGHT_HEADING.sub(r"\g<0> ", text)
    source = text.expandtabs(4).split("\n")
    tokens = parser().parse(text)
    lines = {index: list(_lines(token, source)) for index, token in enumerate(tokens) if token.type == "inline"}
    margin = margin_of([line for each in lines.values() for line in (*each, Line("", "", 0))])

    passages: list[Passage] = []
    cells: list[str] = []
    lists, marker, where = Lists(), "", ""
    for index, token in enumerate(tokens):
        where = f"line {token.map[0] + 1}" if token.map else where
        before = tokens[index - 1]
        if token.type == "list_item_open":
            marker = "1. " if token.info else "- "
        elif token.type in ("fence", "code_block"):
            passages.append(Passage(token.content, where=where, shape=Shape.CODE))
        elif token.type == "tr_close":
            shape = Shape.COLUMNS if before.type == "th_close" else Shape.ROW
            passages.append(Passage(CELLS.join(cells), where=where, shape=shape))
            cells = []
        elif token.type == "inline" and before.type in ("th_open", "td_open"):
            cells.append(" ".join(line.text.strip() for line in lines[index]).replace(CELLS, "|"))
        elif token.type == "inline":
            found = list(unwrapped(lines[index], margin))
            # A rule right under several lines makes a heading of them all, which nobody means.
            if before.type == "heading_open" and len(found) == 1:
                title = without_anchor(found[0].text)
                passages.append(Passage(title, where=where, shape=Shape.HEADING, depth=int(before.tag[1])))
                lists = Lists()
                continue
            for line in found:
                # Depth is as it looks: people put bullets under a numbered item with no indent.
                opens = line is found[0] and tokens[index - 2].type == "list_item_open"
                passages.append(lists.passage(_indent(line.text) + marker * opens + line.text.lstrip(), line.where))
    return passages


def _without_comments(text: str) -> Iterator[str]:
    last = {mark: text.count("\n", 0, max(text.rfind(mark), 0)) for mark in ENDS.values()}
    awaited = ""
    for number, line in enumerate(text.split("\n")):
        kept, awaited = uncommented(line, awaited, {mark for mark, at in last.items() if at > number})
        yield _indent(line) + kept


def _lines(inline: "Token", source: list[str]) -> Iterator[Line]:
    parts: list[list[str]] = [[]]
    struck = 0
    for token in inline.children or ():
        if token.type in ("softbreak", "hardbreak"):
            parts.append([])
        elif token.tag == "s":
            struck += token.nesting
        elif not struck and token.type in ("text", "code_inline"):
            parts[-1].append(f"`{token.content}`" if token.type == "code_inline" else token.content)
    for number, each in enumerate(parts, inline.map[0] if inline.map else 0):
        written = source[min(number, len(source) - 1)]
        yield Line(_indent(written) + "".join(each).strip(), f"line {number + 1}", width_of(written.rstrip()))


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
