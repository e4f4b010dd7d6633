"""Some models think aloud between <think> tags, in the middle of what they answer."""

import json
import re
from collections.abc import Iterator

_TAG = re.compile(r"```|(?<!`)</?(?:think|thinking|thought)>", re.IGNORECASE)
# Without their ">", since a whole tag must not be taken for the start of one.
_OPENINGS = ("<thinking", "<thought")


def without_thinking(text: str) -> str:
    """Either half of a pair may be missing. A tag that is quoted as code is left alone."""
    if "<" not in text:
        return text.strip()
    kept: list[str] = []
    start, thinking, fenced = 0, False, False
    for match in _TAG.finditer(text):
        tag = match[0]
        if tag == "```":
            fenced ^= not thinking
        elif fenced:
            continue
        elif tag.startswith("</"):
            # With no opening tag, the server's template opened it before the first word.
            if not thinking:
                kept.clear()
            start, thinking = match.end(), False
        elif not thinking:
            kept.append(text[start : match.start()])
            thinking = True
    if not thinking:
        kept.append(text[start:])
    return "".join(kept).strip()


def so_far(text: str) -> str:
    """What may be shown of an unfinished answer, whose last characters may be the start of a tag."""
    bracket = text.rfind("<", -len("</thinking>"))
    if bracket >= 0 and any(tag.startswith(text[bracket:].lower().replace("/", "", 1)) for tag in _OPENINGS):
        text = text[:bracket]
    return without_thinking(text)


def call_at_the_end(thought: str) -> tuple[str, str] | None:
    """The name and arguments of a call that the model wrote without closing its thought, so the server missed it."""
    _, opened, written = thought.rstrip().rpartition("<tool_call>")
    try:
        call = json.loads(written.removesuffix("</tool_call>")) if opened else None
    except (ValueError, RecursionError):
        return None
    if isinstance(call, dict) and isinstance(call.get("name"), str) and isinstance(call.get("arguments"), dict):
        return call["name"], json.dumps(call["arguments"], ensure_ascii=False)
    return None


def starts_unopened(text: str) -> bool:
    """Whether the text has a closing tag with no opening one, so that it began as thinking."""
    return next(_tags(text), "").startswith("</")


def has_closed(text: str) -> bool:
    return any(tag.startswith("</") for tag in _tags(text))


def _tags(text: str) -> Iterator[str]:
    return (match[0] for match in _TAG.finditer(text) if match[0] != "```") if "<" in text else iter(())
