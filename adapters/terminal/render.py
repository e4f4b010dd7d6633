"""Text for the screen. It is only ever built as `Text`, so none of it is read as rich's markup."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rich.text import Text

from minutebook.adapters.markup import mentioned, plain, table_text, target, tree
from minutebook.bot.reply import Block, Button, Role, as_markdown, follows_closely

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

# Escapes, other controls, and the characters that reorder what follows them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_INLINE_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
_ROLE_STYLES = {Role.LEAD: "bold", Role.SMALL: "dim", Role.HOW: "dim"}
_BUTTONS_IN_A_ROW = 5
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def literal(text: str, style: str = "") -> list[Text]:
    return [Text(harmless(line).expandtabs(4), style) for line in text.split("\n")]


def diff(text: str) -> list[Text]:
    lines = text.rstrip("\n").split("\n")
    return [shown for line in lines for shown in literal(line, _DIFF_STYLES.get(line[:1], "dim"))]


def markdown(text: str, *, styled: bool) -> list[Text]:
    """Without styles, code keeps its backticks and struck words their tildes, or their meaning is lost."""
    return list(_Renderer(styled).blocks(tree(text)))


def blocks(parts: Sequence[Block], *, styled: bool) -> Iterator[Text]:
    for index, block in enumerate(parts):
        if index and not follows_closely(parts[index - 1], block):
            yield Text()
        if block.role is Role.LEAD and block.label:
            yield from _in_style(markdown(block.label, styled=styled), "dim")
        text = as_markdown([replace(block, label="") if block.role is Role.LEAD else block])
        yield from _in_style(markdown(text, styled=styled), _ROLE_STYLES.get(block.role, ""))
        yield from (Text("  ") + line for line in buttons(block.buttons))


def _in_style(lines: list[Text], style: str) -> list[Text]:
    for line in lines:
        line.stylize_before(style)
    return lines


def label(button: Button) -> str:
    return harmless(" ".join(button.label.split()))


def buttons(those: Sequence[Button]) -> list[Text]:
    return [
        Text.assemble(*((f"[{label(each)}] ", "cyan") for each in those[at : at + _BUTTONS_IN_A_ROW]))
        for at in range(0, len(those), _BUTTONS_IN_A_ROW)
    ]


class _Renderer:
    def __init__(self, styled: bool) -> None:
        self._styled = styled

    def blocks(self, parent: "Node", *, spaced: bool = True) -> Iterator[Text]:
        for index, node in enumerate(parent.children):
            if index and spaced and not self._belongs_above(node):
                yield Text()
            yield from self._block(node)

    @staticmethod
    def _belongs_above(node: "Node") -> bool:
        above = node.previous_sibling.type if node.previous_sibling else ""
        return node.type.endswith("_list") or above == "heading" or (above, node.type) == ("paragraph", "blockquote")

    def _block(self, node: "Node") -> Iterator[Text]:
        match node.type:
            case "paragraph" | "heading":
                text = self._inline(node)
                if node.type == "heading":
                    text.stylize("bold underline")
                yield from text.split("\n")
            case "bullet_list" | "ordered_list":
                for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                    marker = "• " if node.type == "bullet_list" else f"{number}. "
                    for index, line in enumerate(list(self.blocks(item, spaced=False)) or [Text()]):
                        yield Text(" " * len(marker) if index else marker) + line
            case "blockquote":
                yield from (Text.assemble(("> ", "dim"), line) for line in self.blocks(node))
            case "table":
                yield from literal(table_text(node))
            case "hr":
                yield Text("───", "dim")
            case _:
                lines = node.content.removesuffix("\n")
                yield from diff(lines) if node.info == "diff" else literal(lines, "cyan")

    def _inline(self, node: "Node") -> Text:
        if node.type in ("softbreak", "hardbreak"):
            return Text("\n")
        if node.type == "code_inline":
            code = harmless(node.content)
            return Text.assemble((code, "cyan")) if self._styled else Text(f"`{code}`")
        if not node.children:
            text = Text(harmless(node.content))
        else:
            text = Text.assemble(*(self._inline(child) for child in node.children))
        if node.type == "s" and not self._styled:
            return Text.assemble("~~", text, "~~")
        if node.type in _INLINE_STYLES:
            text.stylize(_INLINE_STYLES[node.type])
        elif node.type in ("link", "image") and mentioned(href := target(node)) is None and href != plain(node):
            text.append(f" ({harmless(href)})", "dim")
        return text
