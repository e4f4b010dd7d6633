"""Slack's messages as the core's events, the same whether they come live or from history."""

import asyncio
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from minutebook.adapters.addressing import opens
from minutebook.adapters.slack.content import Content, content_of
from minutebook.adapters.slack.directory import Directory, is_direct
from minutebook.adapters.slack.marks import as_markdown
from minutebook.adapters.slack.web import Json, Web
from minutebook.bot.commands import grammar
from minutebook.bot.events import (
    APPROVE,
    NODS,
    NUMBERS,
    PIN,
    REJECT,
    WORDLESS,
    Attachment,
    Deleted,
    Edited,
    Mention,
    Said,
)
from minutebook.bot.formats.quotations import with_quotation
from minutebook.bot.ports.platform import PlatformError
from minutebook.storage.records.places import Role

VOTES = {"white_check_mark": APPROVE, "x": REJECT}
_KEYCAPS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "keycap_ten")
_REACTIONS = {
    **VOTES,
    **dict.fromkeys(("+1", "thumbsup"), NODS[0]),
    "heavy_check_mark": NODS[1],
    "pushpin": PIN,
    **dict(zip(_KEYCAPS, NUMBERS, strict=True)),
}

_EPOCH = datetime.fromtimestamp(0, UTC)
_SPOKEN = (None, "", "bot_message", "file_share", "me_message", "thread_broadcast")
TAG = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
# A command copied from one of the bot's hints keeps the hint's formatting.
_WRAPPED = re.compile(r"`([^`\n]+)`|\*([^*\n]+)\*")
# Slack wants its acknowledgement within 3 s. An id stands in for a name that takes longer.
_LOOKUP_SECONDS = 2


def emoji_of(reaction: str) -> str | None:
    """A name may end in a skin tone, as in "+1::skin-tone-3"."""
    return _REACTIONS.get(reaction.partition("::")[0])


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


def is_from_an_app(message: Json) -> bool:
    """A bot's message, or one that an app posted in a person's name."""
    return bool(message.get("bot_id")) or message.get("subtype") == "bot_message"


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
        ts, content, deadline = message["ts"], self._content(message), _deadline()
        from_bot = await self._is_from_a_bot(message, deadline)
        text, caption, mentions = await self._read(content, from_bot, deadline)
        named = any(tag[1] == f"@{self._directory.bot}" for tag in TAG.finditer(content.words))
        files = [await self._attachment(file, deadline) for file in content.files]
        return Said(
            key=f"said:{channel}:{ts}",
            channel=channel,
            at=moment(ts),
            id=ts,
            thread=thread_of(message),
            sender=message.get("user") or message["bot_id"],
            text=text,
            addressed=named or is_direct(channel) or message.get("type") == "app_mention",
            mentions=mentions,
            attachments=(*files, *(Attachment(f"the {kind}", "", 0, WORDLESS) for kind in content.unread)),
            from_bot=from_bot,
            own=self.is_own(message),
            caption=caption,
            through_app=is_from_an_app(message) and not from_bot,
        )

    async def edited(self, channel: str, message: Json, at: str) -> Edited:
        content, deadline = self._content(message), _deadline()
        text, caption, _ = await self._read(content, await self._is_from_a_bot(message, deadline), deadline)
        # Slack dates an edit only to the second, so the text tells two quick ones apart.
        mark = zlib.crc32((content.words + content.shown).encode(errors="replace")) & 0xFFFF
        return Edited(
            key=f"edited:{channel}:{message['ts']}:{at}:{mark}",
            channel=channel,
            at=moment(at),
            message=message["ts"],
            text=text,
            author=message.get("user"),
            caption=caption,
        )

    async def seen(self, message: Json) -> str:
        """All that a reader sees of a message."""
        return (await self._read(self._content(message), is_from_an_app(message), _deadline()))[0]

    async def text(self, raw: str) -> tuple[str, tuple[Mention, ...]]:
        """What a reader sees, and the other people and groups that it names."""
        text, _, mentions = await self._read(Content(raw), False, _deadline())
        return text, mentions

    def _content(self, message: Json) -> Content:
        # The blocks of the bot's own posts hold their text again, and buttons.
        return Content(message.get("text") or "") if self.is_own(message) else content_of(message)

    async def _is_from_a_bot(self, message: Json, deadline: float) -> bool:
        sender = message.get("user")
        if not sender or sender == "USLACKBOT" or message.get("subtype") == "bot_message" or self.is_own(message):
            return True
        if is_from_an_app(message):
            # Only the account tells a bot from a person who posts through an app. In doubt, the core looks again.
            with suppress(PlatformError, TimeoutError):
                async with asyncio.timeout_at(deadline):
                    return await self._directory.role(sender) in (None, Role.BOT)
        return False

    async def _read(
        self, content: Content, from_bot: bool, deadline: float
    ) -> tuple[str, str | None, tuple[Mention, ...]]:
        """The whole text, the sender's own part if there is more, and whom that part names."""
        raw = self._without_address(content.words.strip())
        tags = dict.fromkeys(TAG.findall(f"{raw}\n{content.shown}"))
        names = {target: await self._name(target, deadline) for target, label in tags if target[0] == "@" or not label}
        mentions = {
            Mention(
                as_seen(tag[0], names.get), tag[1].removeprefix("!subteam^").removeprefix("@"), tag[1][0] == "!"
            ): None
            for tag in TAG.finditer(raw)
            if tag[1].startswith(("@", "!subteam^")) and tag[1] != f"@{self._directory.bot}"
        }
        words, shown = as_seen(raw, names.get), as_seen(content.shown, names.get).strip()
        return whole(words, shown, from_bot=from_bot), words if shown else None, tuple(mentions)

    def _without_address(self, raw: str) -> str:
        raw, me = _unwrap(raw), f"@{self._directory.bot}"
        if (first := TAG.search(raw)) and first[1] == me and opens(raw[: first.start()], raw[first.end() :]):
            raw = raw[first.end() :].lstrip(" \xa0:,，：").lstrip()
        if (last := TAG.fullmatch(raw, max(raw.rfind("<"), 0))) and last[1] == me:
            raw = raw[: last.start()].rstrip().removesuffix(",")
        return _unwrap(raw)

    async def _name(self, target: str, deadline: float) -> str | None:
        directory = self._directory
        for sign, look_up in (
            ("@", directory.name),
            ("#", directory.channel_name),
            ("!subteam^", directory.group_name),
        ):
            if target.startswith(sign):
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(deadline):
                        return await look_up(target.removeprefix(sign))
        return None

    async def _attachment(self, file: Json, deadline: float) -> Attachment:
        if file.get("file_access") == "check_file_info":
            # In a shared channel, an event gives only the file's id.
            with suppress(PlatformError, TimeoutError):
                async with asyncio.timeout_at(deadline):
                    file = (await self._web.read("files.info", file=file.get("id"))).get("file") or file
        return Attachment(
            name=file.get("name") or file.get("title") or "file",
            source=file.get("url_private_download") or file.get("url_private") or "",
            size=file.get("size") or 0,
            media_type=file.get("mimetype") or "",
        )


def _deadline() -> float:
    return asyncio.get_running_loop().time() + _LOOKUP_SECONDS


def as_seen(raw: str, name_of: Callable[[str], str | None]) -> str:
    """Slack's markup as Markdown. `name_of` takes a tag's target, such as "@U1"."""

    def shown(tag: re.Match[str]) -> str:
        target, label = tag[1], tag[2] or ""
        name = (name_of(target) or "").replace("&", "&amp;")
        if target.startswith("@"):
            return "@" + (name or label or target[1:])
        if target.startswith("#"):
            return "#" + (label or name or target[1:])
        if target.startswith("!subteam^"):
            return "@" + (label.removeprefix("@") or name or target[9:])
        return shown_plainly(target, label)

    typed = unescape(TAG.sub(shown, raw))
    # A command for someone's shell must stay as they typed it.
    if (marked := as_markdown(raw)) == raw or grammar.intended(typed)[0] == "run":
        return typed
    return unescape(TAG.sub(shown, marked))


def whole(words: str, shown: str, *, from_bot: bool) -> str:
    """A bot's blocks are its own words, which its text often repeats."""
    if from_bot and shown:
        return shown if words in shown else f"{words}\n{shown}"
    return with_quotation(words, shown)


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
