"""The small pieces that sentences are made of."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from urllib.parse import quote

from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.text import one_line
from minutebook.bot.reply import MENTION_SCHEME, Reply

# Stands for however one addresses the bot where the reply lands. `clean` strips it from people's text.
_ADDRESS = "\ufdd0"
_MARKUP = re.compile(r"[\\`*_~\[\]<>|&]")
_BLOCK_MARK = re.compile(r"^(\d*)([#+=:.)-])", re.MULTILINE)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
# What `formatted` looks for. A mark counts only at a word's edge, so `2*3*4` and `__init__` keep their signs.
_SPAN = re.compile(
    r"(?P<fenced>```(?s:.*?)```)"
    r"|(?<![`\\])(?P<code>`[^`\n]+`)(?!`)"
    r"|(?<!!)\[(?P<label>[^\[\]\n]{1,300})\]\((?P<target>https?://[^\s()]{1,2000})\)"
    r"|https?://\S+"
    r"|(?<![A-Za-z0-9\\/*])(?P<mark>\*{1,3}|(?<!~)~~|(?<!\w)_)(?![\s./*]|(?P=mark))"
    r"(?P<inside>[^\n]{1,1000}?)(?<![\s\\*])(?P=mark)(?![A-Za-z0-9*]|(?P=mark))"
)
# An id in bold, or a mention, as the bot writes them.
_IMITATION = re.compile(rf"\*\*[^\w\s]{{0,9}}[DQBPF]\d+\b|\]\(<?{MENTION_SCHEME}")


def plain(text: str) -> str:
    """People's text as Markdown that shows exactly that text."""
    return _without_blocks(_escaped(text))


def formatted(text: str, limit: int | None = None) -> str:
    """An item's text with its bold, italics, strikes and code. With a limit, its gist.

    Nothing else takes effect, so every word shows: a link's target follows its label, and HTML is text.
    A text that imitates the bot is shown wholly as typed.
    """
    text = text if limit is None else one_line(text, limit)
    return plain(text) if _IMITATION.search(text) else _without_blocks(_spans(text))


def _spans(text: str) -> str:
    pieces, done = [], 0
    for found in _SPAN.finditer(text):
        pieces += [_escaped(text[done : found.start()]), _span(found)]
        done = found.end()
    return "".join(pieces) + _escaped(text[done:])


def _span(found: re.Match[str]) -> str:
    if found["target"]:
        return f"{_spans(found['label'])} ({_escaped(found['target'])})"
    mark, inside = found["mark"], found["inside"]
    before, after = found.string[found.start() - 1 : found.start()], found.string[found.end() : found.end() + 1]
    if found["code"]:
        return found["code"]
    # The bot sets an item's owner and date in italics, on a line of their own.
    own_line = before == "\n" and after in ("", "\n")
    if not mark or (own_line and len(mark) == 1):
        return _escaped(found[0])
    # Markdown reads no mark between a letter and punctuation; a hair space parts them.
    lead, trail = ("\u200a" * (a.isalnum() and not b.isalnum()) for a, b in ((before, inside[0]), (after, inside[-1])))
    return f"{lead}{mark}{_spans(inside)}{mark}{trail}"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _without_blocks(markdown: str) -> str:
    markdown = _BLOCK_MARK.sub(r"\1\\\2", markdown)
    return _INDENT.sub(lambda indent: "\u00a0" * len(indent[0].expandtabs(4)), markdown)


def gist(text: str, limit: int = 100) -> str:
    return plain(one_line(text, limit))


def vetted(text: str, limit: int | None = None) -> str:
    """Text from a work file, which anyone who can push may have typed a credential into. With a limit, its gist."""
    return plain(redact(text)) if limit is None else gist(redact(text), limit)


def quoted(markdown: str) -> str:
    """Set off, so that no line of it can pass for the bot's own."""
    return "\n".join(f"> {line}" for line in markdown.split("\n"))


def fenced(text: str) -> str:
    """Ready to copy."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def typed(command: str) -> str:
    """A command to type, in the form that works in a thread."""
    return f"`{_ADDRESS}{command}`"


def addressed(reply: Reply, address: str) -> Reply:
    if _ADDRESS not in reply.text:
        return reply
    blocks = tuple(replace(each, text=each.text.replace(_ADDRESS, address)) for each in reply.blocks)
    return replace(reply, text=reply.text.replace(_ADDRESS, address), blocks=blocks)


def mention(name: str, external_id: str) -> str:
    return f"[@{plain(name)}](<{MENTION_SCHEME}{quote(external_id, safe='')}>)"


def listed(names: Sequence[str], joiner: str = "and", most: int = 4) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return f"{', '.join(names[:-1])} {joiner} {names[-1]}" if len(names) > 1 else "".join(names)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join("- " + line.replace("\n", "\n  ") for line in lines)


def paragraphs(*blocks: str | None) -> str:
    return "\n\n".join(block for block in blocks if block)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def day(when: date) -> str:
    return f"{when:%a} {when.day} {when:%b %Y}"


def span(length: timedelta, whole: Callable[[float], int] = int) -> str:
    for unit, seconds in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if length.total_seconds() >= seconds:
            return counted(whole(length.total_seconds() / seconds), unit)
    return "under a minute"
