"""The dialect of Markdown that a `Reply` is written in."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.parser_inline import RuleFuncInlineType
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline

_MOST_FALSE_STARTS = 200


@cache
def parser() -> "MarkdownIt":
    """CommonMark with tables and strikethrough. It is shared, so change none of its rules."""
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import image, link

    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": 20})
    markdown.inline.ruler.at("link", _bounded(link, "["))
    markdown.inline.ruler.at("image", _bounded(image, "!["))
    # A table ends where a quotation's rules say so.
    markdown.block.ruler.before("paragraph", "short_row", _too_short_for_a_row, {"alt": ["blockquote"]})
    # A link definition would vanish from the text, and may land in another message than its use.
    return markdown.enable(["table", "strikethrough"]).disable("reference")


def _bounded(rule: "RuleFuncInlineType", opener: str) -> "RuleFuncInlineType":
    """Each bracket that opens no link costs a scan of the rest. After many, the others are taken for text."""

    def bounded(state: "StateInline", silent: bool) -> bool:
        if not state.src.startswith(opener, state.pos) or state.env.get("false starts", 0) >= _MOST_FALSE_STARTS:
            return False
        # Counted before the try, since tries nest.
        state.env["false starts"] = state.env.get("false starts", 0) + 1
        found = rule(state, silent)
        state.env["false starts"] -= found
        return found

    return bounded


def _too_short_for_a_row(state: "StateBlock", line: int, _end: int, silent: bool) -> bool:
    """A row is filled up with empty cells, so short lines under a wide head would cost their number times its width."""
    if not silent or state.parentType != "table":
        return False
    # The row above is still the last: three tokens for each cell, within its own two.
    above = next(back for back, token in enumerate(reversed(state.tokens)) if token.type == "tr_open")
    return state.eMarks[line] - state.bMarks[line] < (above - 1) // 3
