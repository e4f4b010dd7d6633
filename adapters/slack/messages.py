"""Slack's messages as the core's events, the same whether they come live or from history."""

import asyncio
import re
import zlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from minutebook.adapters.addressing import opens
from minutebook.adapters.slack.directory import Directory, is_direct
from minutebook.adapters.slack.web import Json, Web
from minutebook.bot.events import APPROVE, REJECT, Attachment, Deleted, Edited, Mention, Said
from minutebook.bot.ports.platform import PlatformError

VOTES = {"white_check_mark": APPROVE, "x": REJECT}

_EPOCH = datetime.fromtimestamp(0, UTC)
_SPOKEN = (None, "", "bot_message", "file_share", "me_message", "thread_broadcast")
TAG = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
# A command copied from one of the bot's hints keeps the hint's formatting.
_WRAPPED = re.compile(r"`([^`\n]+)`|\*([^*\n]+)\*")
# Slack wants its acknowledgement within 3 s. An id stands in for a name that takes longer.
_LOOKUP_SECONDS = 2


def moment(ts: str) -> datetime:
    return _EPOCH + timedelta(microseconds=int(Decimal(ts) * 1_000_000))


def timestamp(at: datetime) -> str:
    seconds, microseconds = divmod(max(0, (at - _EPOCH) // timedelta(microseconds=1)), 1_000_000)
    return f"{seconds}.{microseconds:06}"


def thread_of(message: Json) -> str | None:
    """A thread's first message names the thread too, once it has replies, but is not in it."""
    thread = message.get("thread_ts")
    return thread if thread and thread != message.get("ts") else None


def is_spoken(message: Json) -> bool:
    return message.get("subtype") in _SPOKEN and bool(message.get("user") or message.get("bot_id"))


def deleted(channel: str, ts: str, at: datetime) -> Deleted:
    return Deleted(key=f"deleted:{channel}:{ts}", channel=channel, at=at, message=ts)


class Reader:
    def __init__(self, web: Web, directory: Directory) -> None:
        self._web = web
        self._directory = directory

    def is_own(self, message: Json) -> bool:
        me = self._directory
        return message.get("user") == me.bot or bool(me.bot_id and message.get("bot_id") == me.bot_id)

    async def said(self, channel: str, message: Json) -> Said:
        raw, ts = message.get("text") or "", message["ts"]
        text, mentions = await self.text(raw)
        sender = message.get("user") or message["bot_id"]
        named = any(tag[1] == f"@{self._directory.bot}" for tag in TAG.finditer(raw))
        return Said(
            key=f"said:{channel}:{ts}",
            channel=channel,
            at=moment(ts),
            id=ts,
            thread=thread_of(message),
            sender=sender,
            text=text,
            addressed=named or is_direct(channel) or message.get("type") == "app_mention",
            mentions=mentions,
            attachments=tuple([await self._attachment(file) for file in message.get("files") or ()]),
            from_bot=bool(message.get("bot_id")) or message.get("subtype") == "bot_message" or sender == "USLACKBOT",
            own=self.is_own(message),
        )

    async def edited(self, channel: str, message: Json, at: str) -> Edited:
        text, _ = await self.text(message.get("text") or "")
        # Slack dates an edit only to the second, so the text tells two quick ones apart.
        mark = zlib.crc32((message.get("text") or "").encode(errors="replace")) & 0xFFFF
        key = f"edited:{channel}:{message['ts']}:{at}:{mark}"
        return Edited(
            key=key, channel=channel, at=moment(at), message=message["ts"], text=text, author=message.get("user")
        )

    async def text(self, raw: str) -> tuple[str, tuple[Mention, ...]]:
        """What a reader sees, and the other people and groups that it names."""
        raw = self._without_address(raw.strip())
        deadline = asyncio.get_running_loop().time() + _LOOKUP_SECONDS
        shown = {tag: await self._show(tag[0], tag[1], deadline) for tag in dict.fromkeys(TAG.findall(raw))}
        mentions = {
            Mention(unescape(text), target.removeprefix("!subteam^").removeprefix("@"), target[0] == "!"): None
            for (target, _), text in shown.items()
            if target.startswith(("@", "!subteam^")) and target != f"@{self._directory.bot}"
        }
        return unescape(TAG.sub(lambda tag: shown[tag[1], tag[2] or ""], raw)), tuple(mentions)

    def _without_address(self, raw: str) -> str:
        raw, me = _unwrap(raw), f"@{self._directory.bot}"
        if (first := TAG.search(raw)) and first[1] == me and opens(raw[: first.start()], raw[first.end() :]):
            raw = raw[first.end() :].lstrip(" \xa0:,，：").lstrip()
        if (last := TAG.fullmatch(raw, max(raw.rfind("<"), 0))) and last[1] == me:
            raw = raw[: last.start()].rstrip().removesuffix(",")
        return _unwrap(raw)

    async def _show(self, target: str, label: str, deadline: float) -> str:
        async def named(look_up: Callable[[str], Awaitable[str | None]], key: str) -> str:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    return (await look_up(key) or label or key).replace("&", "&amp;")
            return label or key

        if target.startswith("@"):
            return "@" + await named(self._directory.name, target[1:])
        if target.startswith("#"):
            return "#" + (label or await named(self._directory.channel_name, target[1:]))
        if target.startswith("!subteam^"):
            return "@" + (label.removeprefix("@") or await named(self._directory.group_name, target[9:]))
        return shown_plainly(target, label)

    async def _attachment(self, file: Json) -> Attachment:
        if file.get("file_access") == "check_file_info":
            # In a shared channel, an event gives only the file's id.
            with suppress(PlatformError, TimeoutError):
                async with asyncio.timeout(_LOOKUP_SECONDS):
                    file = (await self._web.read("files.info", file=file.get("id"))).get("file") or file
        return Attachment(
            name=file.get("name") or file.get("title") or "file",
            source=file.get("url_private_download") or file.get("url_private") or "",
            size=file.get("size") or 0,
            media_type=file.get("mimetype") or "",
        )


def shown_plainly(target: str, label: str) -> str:
    """A tag that names no person, group or channel."""
    if target.startswith("!"):
        return label if target.startswith("!date^") else f"@{target[1:]}"
    # Slack makes a link of whatever looks like an address. What was typed is then the label.
    if label in (target, target.partition(":")[2].removeprefix("//")):
        return label or target
    return f"{label} ({target})" if label else target


def _unwrap(raw: str) -> str:
    return wrapped[1] or wrapped[2] if (wrapped := _WRAPPED.fullmatch(raw)) else raw


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
