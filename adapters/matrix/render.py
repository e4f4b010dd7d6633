"""A `Reply` as the content of a Matrix message: plain text, and HTML made only of our own tags."""

import json
import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING
from urllib.parse import quote

from minutebook.adapters import markup
from minutebook.adapters.matrix.homeserver import Json
from minutebook.bot.reply import Block, Reply, Role, as_markdown

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

USER_ID = re.compile(r"@[^\s:]+:\S+")
# An event may have 65,536 bytes. Encryption adds a third, and the server its envelope.
_CONTENT_BYTES = 40_000
# Ordinary lines fill the bytes first. Counting spares the rendering of thousands of tiny ones that would not fit.
_MOST_LINES = 1000
_FALLBACK_CHARACTERS = 200
# Small print, on a light or a dark page. The specification has no <small>, and nheko's <sub> is too small to read.
_MUTED = "#767676"
_ROOM_PING = re.compile("@(?=room)", re.IGNORECASE)


def content(reply: Reply, *, direct: bool = False) -> Json:
    tree = _tree(reply.text)
    html = "".join(_blocks(reply.blocks)) if reply.blocks else _html(tree)
    mentions = [account for account in reply.mentions if USER_ID.fullmatch(account)]
    return {
        # A notice is how bots speak, and other bots leave it alone. But it cannot notify anyone.
        "msgtype": "m.text" if mentions or direct else "m.notice",
        # Servers older than `m.mentions` look for "@room" in the body. A word joiner hides it from them.
        "body": _ROOM_PING.sub("@\u2060", _text(tree, reply.card)),
        "format": "org.matrix.custom.html",
        "formatted_body": f"<blockquote>{html}</blockquote>" if reply.card else html,
        # Even when empty, this turns off the rules that search the body for names.
        "m.mentions": {"user_ids": mentions} if mentions else {},
    }


def in_thread(root: str) -> Json:
    return {
        "rel_type": "m.thread",
        "event_id": root,
        "is_falling_back": True,
        "m.in_reply_to": {"event_id": root},
    }


def replacement(message: str, new: Json) -> Json:
    return {
        "msgtype": "m.notice",
        "body": f"* {new['body'][:_FALLBACK_CHARACTERS]}",
        "m.mentions": {},
        "m.new_content": new,
        "m.relates_to": {"rel_type": "m.replace", "event_id": message},
    }


def fits(markdown: str) -> bool:
    return part_fits(Reply(markdown))


def part_fits(part: Reply) -> bool:
    if len(part.text) > _CONTENT_BYTES or part.text.count("\n") >= _MOST_LINES:
        return False
    # Measured with non-ASCII letters escaped, which is how they are written before encryption.
    return len(json.dumps(content(part))) <= _CONTENT_BYTES


def link_to(*ids: str) -> str:
    return "https://matrix.to/#/" + "/".join(quote(name, safe="@:!$") for name in ids)


def _tree(markdown: str) -> "Node":
    # Half of a surrogate pair, which a model's stream can leave, would be refused.
    return markup.tree(markdown.encode(errors="replace").decode())


def _blocks(blocks: Sequence[Block]) -> Iterator[str]:
    for role, run in groupby(_with_labels(blocks), lambda block: block.role):
        if role is Role.FIELD:
            yield _html(_tree(as_markdown(run)))
        elif role is Role.ROW:
            # A <blockquote> would stand as far from its own row as from the next.
            items = (f"<li>{'<br>'.join(_lines(_tree(block.text)))}</li>" for block in run)
            yield f"<ul>{''.join(items)}</ul>"
        elif role is Role.SMALL:
            lines = (line for block in run for line in _lines(_tree(block.text)))
            yield f'<p><span data-mx-color="{_MUTED}">{"<br>".join(lines)}</span></p>'
        else:
            yield from map(_block, run)


def _with_labels(blocks: Sequence[Block]) -> Iterator[Block]:
    """Instructions, and the words above a lead, are small print too."""
    for block in blocks:
        if block.role is Role.LEAD and block.label:
            yield Block(Role.SMALL, block.label)
        yield Block(Role.SMALL, block.text) if block.role is Role.HOW else block


def _block(block: Block) -> str:
    if block.role is Role.BODY:
        return _html(_tree(block.text))
    tag = "h3" if block.role is Role.LEAD and len(block.text) <= markup.LONGEST_HEADLINE else "h4"
    return f"<{tag}>{'<br>'.join(_lines(_tree(block.text)))}</{tag}>"


def _lines(node: "Node") -> list[str]:
    """As HTML without blocks, for a heading, a row or small print."""
    if node.type == "inline":
        return _html(node).split("<br>")
    if node.type in ("fence", "code_block"):
        return [f"<code>{escape(line, quote=False)}</code>" for line in node.content.splitlines()]
    lines = [line for child in node.children for line in _lines(child)]
    if node.type == "list_item" and lines:
        lines[0] = (f"{node.info}. " if node.info else "• ") + lines[0]
    return [f"│ {line}" for line in lines] if node.type == "blockquote" else lines


def _html(node: "Node") -> str:
    inner = "".join(map(_html, node.children))
    match node.type:
        case "root" | "inline":
            return inner
        case "text":
            return escape(node.content, quote=False)
        case "softbreak" | "hardbreak":
            return "<br>"
        case "hr":
            return "<hr>"
        case "code_inline":
            return f"<code>{escape(node.content, quote=False)}</code>"
        case "fence" | "code_block":
            language = f' class="language-{escape(node.info.split()[0])}"' if node.info.strip() else ""
            return f"<pre><code{language}>{escape(node.content, quote=False)}</code></pre>"
        case "link" | "image":
            return _html_link(markup.target(node), inner)
        case "ordered_list" if "start" in node.attrs:
            return f'<ol start="{node.attrs["start"]}">{inner}</ol>'
        case "paragraph" if node.hidden:
            return inner
        case "s":
            return f"<del>{inner}</del>"
    return f"<{node.tag}>{inner}</{node.tag}>"


def _html_link(href: str, label: str) -> str:
    account = markup.mentioned(href)
    if account and USER_ID.fullmatch(account):
        href = link_to(account)
    return f'<a href="{escape(href)}">{label or escape(href)}</a>' if markup.web_link(href) else label


def _text(node: "Node", card: bool) -> str:
    if node.type == "table":
        return markup.table_text(node)
    inner = [_text(child, card) for child in node.children]
    match node.type:
        case "root":
            return "\n\n".join(inner)
        case "fence" | "code_block":
            fence, code = node.markup or "```", node.content.removesuffix("\n")
            return f"{fence}{node.info}\n{code}\n{fence}"
        case "blockquote":
            return "> " + "\n\n".join(inner).replace("\n", "\n> ")
        case "bullet_list" | "ordered_list":
            return "\n".join(
                (f"{number}. " if node.tag == "ol" else "- ") + item.replace("\n", "\n  ")
                for number, item in enumerate(inner, int(node.attrs.get("start", 1)))
            )
        case "list_item":
            return "\n".join(inner)
        case "hr":
            return "---"
        case "s" if card:
            # Unmarked, a voter would take struck words as meant.
            return f"~~{''.join(inner)}~~"
        case "link" | "image":
            label, href = "".join(inner), markup.target(node)
            shown = markup.web_link(href) and href.removeprefix("mailto:") != label
            return f"{label} ({href})".lstrip() if shown else label
    return "".join(inner) if inner else markup.plain(node)
