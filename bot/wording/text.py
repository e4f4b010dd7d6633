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


def plain(text: str) -> str:
    """People's text as Markdown that shows exactly that text."""
    text = _BLOCK_MARK.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))
    return _INDENT.sub(lambda indent: "\u00a0" * len(indent[0].expandtabs(4)), text)


def gist(text: str, limit: int = 100) -> str:
    return plain(one_line(text, limit))


def vetted(text: str, limit: int | None = None) -> str:
    """Text from a work file, which anyone who can push may have typed a credential into. With a limit, its gist."""
    return plain(redact(text)) if limit is None else gist(redact(text), limit)


def quoted(markdown: str) -> str:
    """Set off, so that no line of it can pass for the bot's own."""
    return "\n".join(f"> {line}" for line in markdown.split("\n"))


def typed(command: str) -> str:
    """A command to type, in the form that works in a thread."""
    return f"`{_ADDRESS}{command}`"


def addressed(reply: Reply, address: str) -> Reply:
    return replace(reply, text=reply.text.replace(_ADDRESS, address)) if _ADDRESS in reply.text else reply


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
