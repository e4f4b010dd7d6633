"""What every adapter needs to read a `Reply`'s Markdown."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import unquote

from minutebook.bot.formats.commonmark import parser
from minutebook.bot.reply import MENTION_SCHEME

if TYPE_CHECKING:
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode as Node

# A longer decision would fill a phone's screen as a large heading.
LONGEST_HEADLINE = 100
# One long cell must not pad every other row.
_WIDEST_COLUMN = 60


def tree(markdown: str) -> "Node":
    """The syntax tree. HTML is text in it, and a `softbreak` is a line break to keep."""
    from markdown_it.tree import SyntaxTreeNode

    tokens = parser().parse(markdown)
    for token in tokens:
        if token.children:
            token.children = _shallow(token.children)
    return SyntaxTreeNode(tokens)


def _shallow(tokens: list["Token"]) -> list["Token"]:
    """Drop emphasis within emphasis of its own kind: it shows nothing, and can nest without limit."""
    depths: Counter[str] = Counter()
    kept = []
    for token in tokens:
        if token.children:
            token.children = _shallow(token.children)
        depths[token.tag] += token.nesting
        if not token.nesting or depths[token.tag] == max(token.nesting, 0):
            kept.append(token)
    return kept


def target(node: "Node") -> str:
    """Where a link or an image points."""
    return str(node.attrs.get("href") or node.attrs.get("src") or "")


def mentioned(href: str) -> str | None:
    """The account that a link names, if it is a mention. It may notify only if the reply lists it."""
    return unquote(href.removeprefix(MENTION_SCHEME)) if href.startswith(MENTION_SCHEME) else None


def web_link(href: str) -> bool:
    """Whether a target is safe to make a link of. Any other may mean something else to the platform."""
    return href.lower().startswith(("https://", "http://", "mailto:"))


def plain(node: "Node") -> str:
    """The words of an inline node, without their markup."""
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    return "".join(map(plain, node.children)) if node.children or node.nester_tokens else node.content


def table_text(table: "Node", cell: Callable[["Node"], str] = plain) -> str:
    """A table in aligned columns, to show as code on a platform that has no tables."""
    rows = [[cell(item) for item in row.children] for part in table.children for row in part.children]
    widths = [min(max(map(_width, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(text + " " * (width - _width(text)) for text, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    )


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text
    )
