"""A Discord message as the core reads it, whether it came live or from history."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from discord import MessageType
from discord.utils import snowflake_time

from minutebook.adapters.addressing import opens
from minutebook.adapters.discord import layout, marks
from minutebook.adapters.discord.content import shown_by
from minutebook.adapters.discord.directory import Directory, Room
from minutebook.adapters.discord.permissions import User
from minutebook.adapters.discord.render import CARD
from minutebook.adapters.discord.rest import Json
from minutebook.bot.events import Attachment, Edited, Mention, Said
from minutebook.bot.formats.quotations import with_quotation

_SPOKEN = {
    kind.value
    for kind in (
        MessageType.default,
        MessageType.reply,
        MessageType.chat_input_command,
        MessageType.context_menu_command,
        MessageType.poll_result,
    )
}
_MARKUP = re.compile(
    r"(?P<code>```.+?```|``.+?``|`[^`]+`)"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|<(?P<kind>@[!&]?|\#)(?P<id>[0-9]{1,20})>"
    r"|<a?(?P<emoji>:\w{1,32}:)[0-9]{1,20}>"
    r"|<(?P<command>/[\w -]{1,100}):[0-9]{1,20}>"
    r"|<t:(?P<time>[0-9]{1,10})(?::[a-zA-Z])?>"
    r"|<(?P<address>https?://[^\s<>]+)>",
    re.DOTALL,
)
_SMALL_PRINT = re.compile(f"^{layout.SMALL_PRINT}", re.MULTILINE)
# Each name that a message does not carry costs a request.
_LOOK_UPS = 10


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    mentions: tuple[Mention, ...]
    addressed: bool
    caption: str | None = None


class Reader:
    def __init__(self, directory: Directory, name: str) -> None:
        self._directory, self._name = directory, name

    async def said(self, message: Json, room: Room) -> Said | None:
        """None for Discord's own notices, such as a pin or a new member."""
        if message["type"] not in _SPOKEN:
            return None
        author, place, bot = message["author"], room.place, self._directory.bot
        read = await self._body(message, room)
        parent = message.get("referenced_message") or {}
        addressed = read.addressed or parent.get("author", {}).get("id") == bot or room.guild is None
        # In a thread, a reply to a colleague must not be taken for an answer to the card above.
        replies = parent and (addressed or place.thread)
        return Said(
            key=f"message:{message['id']}",
            channel=place.channel,
            at=snowflake_time(int(message["id"])),
            id=message["id"],
            # A forum post's opening message has the post's own id.
            thread=None if place.thread == message["id"] else place.thread,
            sender=author["id"],
            text=read.text,
            addressed=addressed,
            mentions=read.mentions,
            attachments=tuple(
                Attachment(
                    name=file["filename"],
                    # Not its address, which expires after a day.
                    source=f"{room.id}/{message['id']}/{file['id']}",
                    size=file["size"],
                    media_type=file.get("content_type", "").partition(";")[0],
                )
                for file in files_of(message)
            ),
            from_bot=_is_from_a_bot(message),
            caption=read.caption,
            own=author["id"] == bot,
            reply_to=await self.said(parent | {"referenced_message": None}, room) if replies else None,
        )

    async def edited(self, message: Json, room: Room) -> Edited:
        read = await self._body(message, room)
        # A preview or a pin leaves the time of the last edit as it was, and so repeats that edit's key.
        return Edited(
            key=f"edit:{message['id']}:{message['edited_timestamp']}",
            channel=room.place.channel,
            at=datetime.fromisoformat(message["edited_timestamp"]),
            message=message["id"],
            text=read.text,
            caption=read.caption,
            author=message["author"]["id"],
        )

    async def _body(self, message: Json, room: Room) -> Text:
        content, named = message["content"], _named(message)
        if message["author"]["id"] == self._directory.bot:
            words = _SMALL_PRINT.sub("", layout.words_of(message).removeprefix(CARD))
            return await self.text(words, room.guild, named)
        own = await self.text(content, room.guild, named)
        forwarded, from_bot = _forwarded(message), _is_from_a_bot(message)
        parts = (forwarded.get("content"), shown_by(forwarded, embeds=True), shown_by(message, embeds=from_bot))
        if not any(parts):
            return own
        # These words are not the sender's: they are no command, and call nobody.
        shown = (await self.text("\n".join(filter(None, parts)), room.guild, named | _named(forwarded))).text
        text = f"{own.text}\n{shown}".strip() if from_bot else with_quotation(own.text, shown)
        return Text(text, own.mentions, own.addressed, caption=own.text)

    async def text(self, content: str, guild_id: str | None, named: Mapping[str, str]) -> Text:
        """`named` has the names of accounts that came with the text."""
        content = marks.unmarked(content).strip()
        names = dict(named)
        mentions: dict[str, Mention] = {}
        pieces, done, addressed, look_ups = [], 0, False, 0
        for found in _MARKUP.finditer(content):
            pieces.append(content[done : found.start()])
            done = found.end()
            kind, target = found["kind"], found["id"]
            if not kind:
                pieces.append(_shown(found))
            elif await self._is_bot(kind, target, guild_id):
                addressed = True
                if opens("".join(pieces), content[done:]):
                    pieces, done = [], len(content) - len(content[done:].lstrip(" ,:，："))
                elif done < len(content):
                    pieces.append(f"@{self._name}")
            else:
                if target not in names and (kind == "@&" or (look_ups := look_ups + 1) <= _LOOK_UPS):
                    names[target] = await self._look_up(kind, target, guild_id)
                pieces.append(kind[0] + (names.get(target) or "unknown"))
                if kind != "#" and names.get(target):
                    mentions[target] = Mention(pieces[-1], target, group=kind == "@&")
        return Text(("".join(pieces) + content[done:]).strip(), tuple(mentions.values()), addressed)

    async def _is_bot(self, kind: str, target: str, guild_id: str | None) -> bool:
        # The bot's managed role has its name, and people pick either from the list.
        if kind == "@&" and guild_id and (guild := await self._directory.guild(guild_id)):
            return guild.bot_roles.get(target) == self._directory.bot
        return kind in ("@", "@!") and target == self._directory.bot

    async def _look_up(self, kind: str, target: str, guild_id: str | None) -> str:
        if kind == "#":
            room = await self._directory.room(target)
            return room.name if room and room.guild == guild_id and not room.private_thread else ""
        if kind == "@&":
            guild = await self._directory.guild(guild_id) if guild_id else None
            return guild.role_names.get(target, "").removeprefix("@") if guild else ""
        user = await self._directory.user(guild_id, target)
        return user.name if user else ""


def files_of(message: Json) -> list[Json]:
    return [*message.get("attachments", ()), *_forwarded(message).get("attachments", ())]


def _is_from_a_bot(message: Json) -> bool:
    # Discord posts a poll's result in the name of whoever asked.
    author, result = message["author"], message.get("type") == MessageType.poll_result.value
    return bool(author.get("bot") or author.get("system") or message.get("webhook_id") or result)


def _forwarded(message: Json) -> Json:
    return next((snapshot["message"] for snapshot in message.get("message_snapshots") or ()), {})


def _named(message: Json) -> dict[str, str]:
    return {user["id"]: User.read(user, user.get("member")).name for user in message.get("mentions", ())}


def _shown(found: re.Match[str]) -> str:
    if found["time"]:
        return f"{datetime.fromtimestamp(int(found['time']), UTC):%Y-%m-%d %H:%M} UTC"
    return found[found.lastgroup or 0]
