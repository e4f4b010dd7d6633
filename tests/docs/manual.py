"""The Markdown pages, as a reader's browser would take them apart."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", "CONTRIBUTING.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    heading: str
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page):
    heading, tokens = "", _tokens(page)
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        if token.type == "heading_open":
            heading = following.content
        elif token.type == "fence":
            yield Block(page, token.map[0] + 1, heading, token.info, token.content)


def spans(page):
    """What is in backticks."""
    return [child.content for child in _inline(page) if child.type == "code_inline"]


def links(page):
    return [
        child.attrs.get("href") or child.attrs["src"] for child in _inline(page) if child.type in ("link_open", "image")
    ]


def anchors(page):
    """As GitHub makes them."""
    tokens = _tokens(page)
    headings = [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def shell_lines(page):
    """Each line of shell, in a block or in backticks, without its comment."""
    lines = [line for block in blocks(page) if block.language == "sh" for line in block.text.splitlines()]
    prompted = [line for block in blocks(page) if block.language == "console" for line in block.text.splitlines()]
    lines += [line[2:] for line in prompted if line.startswith("$ ")]
    return [re.sub(r"\s+# .*", "", line) for line in [*lines, *spans(page)]]
