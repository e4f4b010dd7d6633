"""People's Markdown as HTML. Only the elements named here come out, and only http(s) addresses become links."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from minutebook.bot.features.report.wording.markup import Html, html, opening, tag
from minutebook.bot.formats.commonmark import parser
from minutebook.bot.formats.text import one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_KEPT = {"p", "ul", "ol", "li", "blockquote", "table", "thead", "tbody", "tr", "th", "td", "strong", "em", "s"}
# It ends at a space, a quotation mark or full-width punctuation, and holds brackets only in pairs.
_ADDRESS = re.compile(r"""https?://(?:[^\s<>"“”()\u3000-\u303f\uff00-\uff65]|\([^\s<>"()]*+\))+(?<![.,;:!?'’\]])""")
_GIST_LETTERS = 110


@cache
def _parser() -> "MarkdownIt":
    """What would take signs out of a path or a formula is off. An image is a link, so nothing is fetched."""
    markdown = parser.__wrapped__().disable(["image", "escape", "entity", "lheading", "code"])
    markdown.validateLink = lambda url: bool(_host(url))  # type: ignore[method-assign]
    return markdown


def _host(address: str) -> str:
    """Empty unless it is an http(s) address."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return ""
    # A browser reads a backslash as a slash, and so would go to another host.
    return (parts.hostname or "") if parts.scheme in ("http", "https") and "\\" not in parts.netloc else ""


def prose(text: str) -> Html:
    markdown = _parser()
    tokens = markdown.parse(text)
    # The parser drops what lies deeper than this.
    if any(token.level >= markdown.options["maxNesting"] - 1 for token in tokens):
        return tag("p.text", text, dir="auto")
    return tag("div.prose", *_written(tokens), dir="auto")


def gist(text: str) -> str:
    """Its first words, as plain text."""
    blocks = (
        "".join(
            " " if token.type.endswith("break") else token.markup if signs else token.content
            for token, signs in _with_signs(block.children or [block])
        )
        for block in _parser().parse(text[: _GIST_LETTERS * 10])
    )
    return one_line(" ".join(blocks), _GIST_LETTERS)


def _with_signs(tokens: Sequence["Token"]) -> Iterator[tuple["Token", bool]]:
    """Each token, and whether it only looks like emphasis: `__init__` and `2*3*4` keep their signs, as in chat."""
    opened: list[bool] = []
    for at, token in enumerate(tokens):
        if token.tag not in ("em", "strong"):
            yield token, False
        elif token.nesting > 0:
            before = tokens[at - 1].content[-1:] if at else ""
            opened.append(token.markup == "__" or bool(re.fullmatch(r"[A-Za-z0-9/\\]", before)))
            yield token, opened[-1]
        else:
            yield token, opened.pop()


def _written(tokens: Sequence["Token"]) -> Iterator[str]:
    # For each link that is open, what follows it.
    links: list[str] = []
    for token, signs in _with_signs(tokens):
        if signs:
            yield token.markup
        elif token.type == "inline":
            yield from _written(token.children or ())
        elif token.type == "link_open":
            address = str(token.attrs["href"])
            # A label could pass for another site's address, so the true host follows it.
            links.append("" if token.markup == "autolink" else tag("span.host", f" ({_host(address)})"))
            yield opening("a.labelled" if links[-1] else "a", href=address, title=str(token.attrs.get("title", "")))
        elif token.type == "link_close":
            yield html([Html("</a>"), links.pop()])
        elif token.type == "text" and not links:
            yield from _linked(token.content)
        else:
            yield _element(token)


def _element(token: "Token") -> str:
    if token.type.endswith("break"):
        # With a space, for the page's search.
        return Html("<br> ")
    if token.type == "code_inline":
        return tag("code", token.content)
    if token.type == "fence":
        # In chat, code often starts on the line of its fence.
        return tag("pre", f"{token.info}\n" if re.search(r"[^\w+-]", token.info.strip()) else "", token.content)
    if token.type == "hr":
        return Html("<hr>")
    if token.type.startswith("heading"):
        # It is no heading of the report's, and must not pass for one.
        return Html('<p class="heading">' if token.nesting > 0 else "</p>\n")
    if token.tag not in _KEPT or token.hidden:
        return token.content
    if token.nesting > 0:
        return opening(token.tag, start=str(token.attrs.get("start", "")))
    return Html(f"</{token.tag}>" + "\n" * token.block)


def _linked(text: str) -> Iterator[str]:
    done = 0
    for found in _ADDRESS.finditer(text):
        if _host(found[0]) and found[0].isprintable():
            yield from (text[done : found.start()], tag("a", found[0], href=found[0]))
            done = found.end()
    yield text[done:]
