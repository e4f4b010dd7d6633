"""All that a message shows, live or in an export, in the markup of its `text`. Apps can send any shape."""

import html
from dataclasses import dataclass, field
from typing import Any

from minutebook.adapters.slack.web import Json

# Containers whose parts run on in one line.
_INLINE = ("rich_text_section", "rich_text_preformatted", "rich_text_quote")
_STYLES = {"code": "`", "strike": "~", "italic": "_", "bold": "*"}
_PARTS = ("title", "subtitle", "label", "text", "body", "description", "fields", "elements", "options", "accessory")
# They hold no words, and nobody would miss them.
_WORDLESS = ("divider", "actions", "context_actions", "context", "section", "input", "rich_text", *_INLINE)
_DEEPEST = 12


@dataclass
class Content:
    # What the sender typed.
    words: str = ""
    # Blocks, forwards and attachments.
    shown: str = ""
    files: list[Json] = field(default_factory=list)
    # The kind of each part that has no words to read.
    unread: list[str] = field(default_factory=list)


def content_of(message: Json) -> Content:
    content = Content(_string(message, "text"), files=_objects(message.get("files")))
    blocks = _objects(message.get("blocks"))
    typed = [block for block in blocks if block.get("type") == "rich_text"]
    if not message.get("bot_id"):
        # A person's rich text repeats `text`.
        content.words = content.words or _blocks(typed, content)
        blocks = [block for block in blocks if block not in typed]
    elif content.words and typed == blocks:
        blocks = []
    parts = [_blocks([block], content) for block in blocks]
    parts += [_attachment(each, content, 0) for each in _objects(message.get("attachments")) if not _is_preview(each)]
    content.shown = _lines(*(part for part in parts if part.strip() != content.words.strip()))
    return content


def differs(before: Json, after: Json) -> bool:
    """Whether a change is an edit. A preview that Slack adds, even of another message, is none."""

    def edited_part(message: Json) -> tuple[str, str]:
        kept = [each for each in _objects(message.get("attachments")) if each.get("is_share") or not _is_unfurl(each)]
        content = content_of(message | {"attachments": kept})
        return content.words, content.shown

    return edited_part(before) != edited_part(after)


def _is_forward(attachment: Json) -> bool:
    return any(map(attachment.get, ("is_share", "is_msg_unfurl", "is_reply_unfurl")))


def _is_unfurl(attachment: Json) -> bool:
    return any(map(attachment.get, ("from_url", "original_url", "app_unfurl_url", "is_app_unfurl", "is_msg_unfurl")))


def _is_preview(attachment: Json) -> bool:
    """A web page's words, which Slack adds some time after the message."""
    return _is_unfurl(attachment) and not _is_forward(attachment)


def _attachment(attachment: Json, content: Content, depth: int) -> str:
    files = _objects(attachment.get("files"))
    content.files += files
    text, blocks = _string(attachment, "text"), _objects(attachment.get("blocks"))
    for each in _objects(attachment.get("message_blocks")):
        blocks += [block for inner in _objects(each.get("message")) for block in _objects(inner.get("blocks"))]
    blocks = [block for block in blocks if not (text and block.get("type") == "rich_text")]
    laid_out = _blocks(blocks, content)
    fields = (
        ": ".join(filter(None, (_string(each, "title"), _string(each, "value"))))
        for each in _objects(attachment.get("fields"))
    )
    nested = [each for each in _objects(attachment.get("attachments")) if depth < _DEEPEST and not _is_preview(each)]
    body = _lines(
        _string(attachment, "pretext"),
        _linked(_string(attachment, "title"), _string(attachment, "title_link")),
        "" if text in laid_out else text,
        laid_out,
        *fields,
        *(_attachment(each, content, depth + 1) for each in nested),
    )
    author = _string(attachment, "author_name") or _string(attachment, "author_subname")
    if not _is_forward(attachment):
        body = body or _string(attachment, "fallback")
        image = _unread("image", content) if attachment.get("image_url") and not body else ""
        return _lines(author, body, image, _string(attachment, "footer"))
    if not (body or files):
        body = _string(attachment, "fallback") or _unread("forwarded message", content)
    return _lines(f"Forwarded from {author}:" if author else "Forwarded:", body)


def _blocks(blocks: list[Json], content: Content) -> str:
    texts = []
    for block in blocks:
        text, kind = _element(block, 0), _string(block, "type")
        if kind in ("image", "video") or not (text or kind in _WORDLESS):
            text = _lines(_unread(kind.replace("_", " ")[:40] or "block", content), text)
        texts.append(text)
    return _lines(*texts)


def _element(element: Json, depth: int) -> str:
    def inner(parts: Any) -> list[str]:
        return [_element(part, depth + 1) for part in _objects(parts)] if depth < _DEEPEST else []

    text, kind = _string(element, "text"), _string(element, "type")
    match kind:
        case "mrkdwn":
            return text
        case "text" | "plain_text" | "raw_text" | "markdown":
            return _styled(_escaped(text), element.get("style"))
        case "link" | "message_mention":
            return _styled(_linked(_escaped(text), _string(element, "url")), element.get("style"))
        case "user":
            return f"<@{_string(element, 'user_id')}>"
        case "usergroup":
            return f"<!subteam^{_string(element, 'usergroup_id')}>"
        case "channel":
            return f"<#{_string(element, 'channel_id')}>"
        case "broadcast":
            return f"<!{_string(element, 'range')}>"
        case "emoji":
            return f":{_string(element, 'name')}:"
        case "date":
            return _escaped(_string(element, "fallback"))
        case "image":
            return _lines(*inner(element.get("title"))) or _escaped(_string(element, "alt_text"))
        case "button":
            return f"[{''.join(inner(element.get('text')))}]"
        case "table" if isinstance(rows := element.get("rows"), list):
            return _lines(*(" | ".join(" ".join(cell.split()) for cell in inner(row)) for row in rows))
        case "rich_text_list":
            items = enumerate(inner(element.get("elements")), 1)
            return _lines(*(f"{n}. {item}" if element.get("style") == "ordered" else f"• {item}" for n, item in items))
        case "rich_text_preformatted":
            return f"```\n{''.join(inner(element.get('elements')))}\n```"
        case "rich_text_quote":
            return "&gt; " + "".join(inner(element.get("elements"))).replace("\n", "\n&gt; ")
    parts = [_escaped(text), *(part for name in _PARTS for part in inner(element.get(name)))]
    return ("" if kind in _INLINE else " " if kind in ("context", "actions") else "\n").join(filter(None, parts))


def _styled(text: str, style: Any) -> str:
    marks = "".join(mark for name, mark in _STYLES.items() if isinstance(style, dict) and style.get(name))
    return text.replace(words, marks[::-1] + words + marks, 1) if (words := text.strip()) else text


def _linked(label: str, address: str) -> str:
    if not address.startswith(("https://", "http://", "mailto:")):
        return label or _escaped(address)
    return f"<{_escaped(address).replace('|', '%7C')}|{label}>"


def _unread(kind: str, content: Content) -> str:
    content.unread.append(kind)
    return f"[not read: {_escaped(kind)}]"


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _string(source: Json, name: str) -> str:
    return value if isinstance(value := source.get(name), str) else ""


def _objects(value: Any) -> list[Json]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
