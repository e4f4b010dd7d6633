"""A reply as the text of a Discord message, and its buttons."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from discord import ButtonStyle, ComponentType, MessageFlags

from minutebook.adapters import markup
from minutebook.adapters.discord import marks
from minutebook.adapters.discord.directory import is_id
from minutebook.adapters.discord.rest import Json
from minutebook.bot.formats import split
from minutebook.bot.reply import Button, Reply, Style

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

# Sets the rest of a message apart with a bar. An embed would too, but people can switch those off.
CARD = ">>> "
# A preview would have Discord fetch whatever address the model wrote.
NO_PREVIEWS = MessageFlags(suppress_embeds=True).value

MOST_BUTTONS = 25
_CHARACTERS, _LABEL, _ROW, _PINGS = 2000, 80, 5, 100
# An id has 100 characters, less the button's number and the sign of a form.
_COMMAND, _FORM = 96, "f"
_STYLES = {
    Style.PLAIN: ButtonStyle.secondary,
    Style.PRIMARY: ButtonStyle.success,
    Style.DANGER: ButtonStyle.danger,
}
_EMPHASIS = {"strong": "**", "em": "*", "s": "~~"}
# Discord reads an address up to the next space or "<", and a backslash in it would break the link.
_SPECIAL = re.compile(r"(https?://[^\s<]+)|[\\*_~`|\[<]|^[#>+-]")
_NUMBERED = re.compile(r"^(\d+)\.(?=\s)")
_LANGUAGE = re.compile(r"[\w+#.-]{1,30}", re.ASCII)
_BACKTICKS = re.compile(r"`(?=`)")


def parts(reply: Reply) -> Sequence[Reply]:
    return split.parts(reply, lambda text: fits(text, reply))


def fits(text: str, reply: Reply) -> bool:
    return width(_content(text, reply)) + marks.ROOM <= _CHARACTERS


def message(part: Reply, mark: str = "") -> Json:
    content = _content(part.text, part)
    return {
        "content": marks.marked(content, mark) if mark else content,
        "allowed_mentions": allowed_mentions(part),
        "components": rows(part.buttons),
        "flags": NO_PREVIEWS,
    }


def allowed_mentions(part: Reply) -> Json:
    return {"parse": [], "users": sorted(filter(is_id, set(part.mentions)))[:_PINGS]}


def button_command(custom_id: str) -> str:
    return custom_id.partition(":")[2]


def opens_form(custom_id: str) -> bool:
    return custom_id.startswith(_FORM)


def width(text: str) -> int:
    """In UTF-16 units, which is the longest that any part of Discord counts."""
    return len(text.encode("utf-16-le", "replace")) // 2


def shorten(text: str, limit: int) -> str:
    if width(text) <= limit:
        return text
    return text.encode("utf-16-le", "replace")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"


def escape(line: str) -> str:
    return _NUMBERED.sub(r"\1\\.", _SPECIAL.sub(lambda found: found[1] or f"\\{found[0]}", line))


def can_draw(shortcut: Button) -> bool:
    return width(shortcut.command) <= _COMMAND


def button(shortcut: Button, number: int) -> Json:
    return {
        "type": ComponentType.button.value,
        "style": _STYLES[shortcut.style].value,
        "label": shorten(shortcut.label, _LABEL),
        # The command itself, so that it outlives a restart. No two ids in a message may be equal.
        "custom_id": f"{_FORM if shortcut.form else ''}{number}:{shortcut.command}",
    }


def rows(buttons: Sequence[Button], first: int = 0) -> list[Json]:
    # One button too long, or too many, would have the whole message refused. Its text says what to type.
    drawn = list(filter(can_draw, buttons))[:MOST_BUTTONS]
    return rows_of([button(each, number) for number, each in enumerate(drawn, first)])


def rows_of(items: list[Json]) -> list[Json]:
    return [
        {"type": ComponentType.action_row.value, "components": items[start : start + _ROW]}
        for start in range(0, len(items), _ROW)
    ]


def written(markdown: str, mentions: Sequence[str], *, quoted: bool = False, gap: str = "\n\n") -> str:
    """In Discord's markup, which has one level of quotation. `quoted` says that it is used up."""
    return _Writer(mentions).blocks(markup.tree(markdown), quoted=quoted, gap=gap)


def _content(text: str, reply: Reply) -> str:
    content = written(text, reply.mentions, quoted=reply.card)
    return CARD + content if reply.card and content else content or "\u200b"


class _Writer:
    def __init__(self, mentions: Sequence[str]) -> None:
        self._mentions = mentions

    def blocks(self, parent: "Node", *, quoted: bool, gap: str = "\n\n") -> str:
        return gap.join(text for node in parent.children if (text := self._block(node, quoted)))

    def _block(self, node: "Node", quoted: bool) -> str:
        match node.type:
            case "fence" | "code_block":
                language = _LANGUAGE.match(node.info.strip())
                return _fenced(node.content.removesuffix("\n"), language[0] if language else "")
            case "table":
                return _fenced(markup.table_text(node))
            case "heading":
                return f"{'#' * min(int(node.tag[1]), 3)} {self._inline(node)}"
            case "blockquote":
                bar = "│ " if quoted else "> "
                text = self.blocks(node, quoted=True)
                # Only a real quotation can hold a code block.
                return text if quoted and "```" in text else bar + text.replace("\n", f"\n{bar}")
            case "bullet_list" | "ordered_list":
                return self._list(node, quoted)
            case "hr":
                return "───"
        return self._inline(node)

    def _list(self, node: "Node", quoted: bool) -> str:
        items = []
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            bullet = f"{number}. " if node.type == "ordered_list" else "- "
            pieces = self.blocks(item, quoted=quoted, gap="\n").split("```")
            # Code is left where it is: Discord would keep the indentation as part of it.
            pieces[::2] = [re.sub(r"\n(?=.)", "\n" + " " * len(bullet), text) for text in pieces[::2]]
            items.append(bullet + "```".join(pieces))
        return "\n".join(items)

    def _inline(self, node: "Node") -> str:
        match node.type:
            case "softbreak" | "hardbreak":
                return "\n"
            case "code_inline":
                code = _BACKTICKS.sub("`\u200b", node.content)
                return f"`` {code} ``" if "`" in code else f"`{code}`"
            case "link" | "image":
                return self._link(markup.plain(node).replace("\n", " "), markup.target(node))
        if not node.children:
            return "" if node.nester_tokens else "\n".join(map(escape, node.content.split("\n")))
        edge = _EMPHASIS.get(node.type, "")
        return edge + "".join(map(self._inline, node.children)) + edge

    def _link(self, label: str, href: str) -> str:
        if (account := markup.mentioned(href)) is not None:
            return f"<@{account}>" if account in self._mentions and is_id(account) else escape(label)
        if not markup.web_link(href) or href == f"mailto:{label}":
            return escape(label)
        href = href.replace("(", "%28").replace(")", "%29")
        if not label or label.startswith(("http://", "https://")):
            return href
        # Discord shows a backslash in a label, and makes links of web addresses only.
        if escape(label) != label or "]" in label or not href.lower().startswith("http"):
            return f"{escape(label)} ({href})"
        return f"[{label}]({href})"


def _fenced(code: str, language: str = "") -> str:
    # Any three backticks end a block, whatever opened it.
    code = re.sub(r"`{3,}", lambda run: "\u200b".join(run[0]), code)
    return f"```{language}\n{code}\n```"
