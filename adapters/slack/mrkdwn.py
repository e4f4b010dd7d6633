"""Markdown as Slack's mrkdwn. Only a listed mention comes out as something that notifies."""

import html
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from minutebook.adapters import markup

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

_MARKS = {"strong": "*", "em": "_", "s": "~"}
_GAP = "\u200b"
_ACCOUNT = re.compile(r"[UW][A-Z0-9_]+", re.IGNORECASE)
_ADDRESS = re.compile(r"(https?://[^\s<>|`]*[^\s<>|`.,;:!?'\")\]*_~])")


# A part is rendered to see that it fits, and again at once to be sent.
@lru_cache(maxsize=8)
def render(markdown: str, mentions: tuple[str, ...] = (), *, verbatim: bool = False) -> str:
    """`verbatim` text is for a block, where Slack is told to look for neither names nor addresses."""
    return _Writer(mentions, verbatim).blocks(markup.tree(markdown))


def escape(text: str) -> str:
    # mrkdwn has no escape for its marks, but a fence, which would swallow all that follows, can be broken.
    return re.sub(r"``(?=`)", f"``{_GAP}", html.escape(text, quote=False))


@dataclass(frozen=True, slots=True)
class _Writer:
    mentions: tuple[str, ...]
    verbatim: bool

    def blocks(self, parent: "Node", between: str = "\n\n") -> str:
        text, before = "", None
        for node in parent.children:
            # In a block, a gap would set a quotation or a list nearer to the next row than to its own.
            close = self.verbatim and before == "paragraph" and node.type in ("blockquote", "bullet_list")
            text += ("\n" if close else between if before else "") + self._block(node)
            before = node.type
        return text

    def _block(self, node: "Node") -> str:
        match node.type:
            case "inline":
                return self._inline(node)
            case "heading":
                return _mark("*", self._inline(node.children[0], bold=True))
            case "fence" | "code_block":
                return _code(node.content)
            case "table":
                return _code(markup.table_text(node, self._cell))
            case "blockquote":
                return _prefix(self.blocks(node), "> ", "> ")
            case "bullet_list" | "ordered_list":
                return self._list(node)
            case "hr":
                return "───"
        return self.blocks(node)

    def _list(self, node: "Node") -> str:
        items = []
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            bullet = f"{number}. " if node.type == "ordered_list" else "• "
            items.append(_prefix(self.blocks(item, "\n"), bullet, "    "))
        return "\n".join(items)

    def _cell(self, cell: "Node") -> str:
        links = [markup.target(node) for node in cell.walk() if node.type == "link"]
        text = markup.plain(cell)
        return text + "".join(f" ({link})" for link in links if markup.web_link(link) and link not in text)

    def _inline(self, parent: "Node", *, bold: bool = False) -> str:
        spans = [(node.type, text) for node in parent.children if (text := self._span(node, bold))]
        written = []
        for index, (kind, text) in enumerate(spans):
            if kind in _MARKS or kind == "code_inline":
                # Slack sees a mark only at a word's edge, which Chinese and Japanese do not have.
                before = index > 0 and spans[index - 1][1][-1].isalnum()
                after = index + 1 < len(spans) and spans[index + 1][1][0].isalnum()
                text = _GAP * before + text + _GAP * after
            written.append(text)
        return "".join(written)

    def _span(self, node: "Node", bold: bool) -> str:
        match node.type:
            case "strong" if bold:
                return self._inline(node, bold=True)
            case "strong" | "em" | "s":
                return _mark(_MARKS[node.type], self._inline(node, bold=bold))
            case "code_inline":
                return escape(node.content) if "`" in node.content else f"`{escape(node.content)}`"
            case "link" | "image":
                return self._link(markup.target(node), markup.plain(node).replace("\n", " "))
            case "text" if self.verbatim:
                pieces = enumerate(_ADDRESS.split(node.content))
                return "".join(f"<{escape(text)}>" if index % 2 else escape(text) for index, text in pieces)
        return escape(markup.plain(node))

    def _link(self, href: str, label: str) -> str:
        if (account := markup.mentioned(href)) is not None:
            return f"<@{account}>" if account in self.mentions and _ACCOUNT.fullmatch(account) else escape(label)
        if markup.web_link(href):
            return f"<{escape(href)}>" if label in ("", href) else f"<{escape(href)}|{escape(label)}>"
        return escape(f"{label} ({href})" if href and href != label else label)


def _mark(mark: str, text: str) -> str:
    """A mark does not reach across lines."""
    return "\n".join(f"{mark}{line.strip()}{mark}" if line.strip() else line for line in text.split("\n"))


def _code(text: str) -> str:
    code = escape(text.removesuffix("\n"))
    return f"```\n{code}\n```"


def _prefix(text: str, first: str, rest: str) -> str:
    """Code is left at the margin, since Slack would show the prefix as part of it."""
    head, *lines = text.split("\n")
    in_code = head.endswith("```")
    written = [first + head]
    for line in lines:
        written.append(line if in_code else rest + line)
        in_code ^= line.endswith("```")
    return "\n".join(written)
