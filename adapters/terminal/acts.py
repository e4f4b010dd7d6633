"""What people do in the workspace. Each act is saved, then delivered to the bot."""

import re
import secrets
from typing import Any

from minutebook.adapters.addressing import opens
from minutebook.adapters.reactions import known, matters_anywhere
from minutebook.adapters.terminal.platform import TerminalPlatform, said
from minutebook.adapters.terminal.workspace import Message, Person, Room
from minutebook.bot.events import (
    REACTIONS,
    AccountChanged,
    Attachment,
    ChannelChanged,
    Command,
    Deleted,
    Edited,
    Invited,
    Mention,
    Reacted,
)
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Button
from minutebook.storage.records.places import Role, Visibility

NAME = r"\w(?:[\w.-]{0,30}\w)?"
# Chinese puts no space before a mention, so only an e-mail address's letters rule one out.
_AT = r"(?<![A-Za-z0-9._])[@＠]"
_MENTION = re.compile(rf"{_AT}({NAME})")


class Acts:
    def __init__(self, platform: TerminalPlatform) -> None:
        self._platform = platform
        self._workspace = platform.workspace
        self._bot = re.compile(rf"{_AT}{re.escape(platform.name)}(?![A-Za-z0-9_-])", re.IGNORECASE)

    def opens_with_person(self, text: str) -> bool:
        first = _MENTION.match(text)
        return first is not None and first[1].lower() in self._workspace.people

    async def say(
        self, who: str, place: Place, text: str, *, to_bot: bool = False, files: tuple[Attachment, ...] = ()
    ) -> Message:
        direct = self._workspace.rooms[place.channel].visibility is Visibility.DIRECT
        message = self._workspace.write(
            place,
            who,
            self._without_bot(text),
            addressed=to_bot or direct or bool(self._bot.search(text)),
            mentions=self._mentions(text),
            attachments=files,
        )
        await self._platform.deliver(said(message))
        return message

    async def command(self, who: str, place: Place, text: str, message: str | None = None) -> None:
        await self._platform.deliver(
            Command(
                **self._happening(place.channel),
                sender=who,
                text=text,
                thread=place.thread,
                message=message,
                mentions=self._mentions(text),
            )
        )

    async def press(self, who: str, message: Message, button: Button) -> None:
        await self.command(who, message.place, button.command, None if message.only_for else message.id)

    async def react(self, who: str, message: Message, emoji: str, *, removed: bool = False) -> None:
        emoji = known(emoji) or emoji
        others = [name for name in message.reactions.get(emoji, ()) if name != who]
        message.reactions[emoji] = others if removed else [*others, who]
        self._workspace.save(message)
        own = message.author is None and not message.only_for
        if emoji in REACTIONS and (own or matters_anywhere(emoji)):
            happening = self._happening(message.place.channel)
            await self._platform.deliver(
                Reacted(**happening, message=message.id, sender=who, emoji=emoji, removed=removed, on_own=own)
            )

    async def edit(self, message: Message, text: str) -> None:
        message.text, message.mentions = self._without_bot(text), self._mentions(text)
        self._workspace.save(message)
        happening = self._happening(message.place.channel)
        await self._platform.deliver(Edited(**happening, message=message.id, text=message.text, author=message.author))

    async def delete(self, message: Message) -> None:
        self._workspace.erase(message)
        await self._platform.deliver(Deleted(**self._happening(message.place.channel), message=message.id))

    async def set_role(self, name: str, role: Role) -> None:
        """Anyone but a guest is in every public channel."""
        self._workspace.save(Person(id=name, role=role))
        await self._platform.deliver(AccountChanged(**self._happening(""), account=name))
        for room in self._workspace.rooms.values():
            if room.visibility is Visibility.PUBLIC and role is not Role.GUEST and name not in room.members:
                await self.set_members(room, [*room.members, name])

    async def set_members(self, room: Room, members: list[str]) -> None:
        room.members = list(dict.fromkeys(members))
        self._workspace.save(room)
        await self._platform.deliver(ChannelChanged(**self._happening(room.id)))

    async def create(self, who: str, name: str, visibility: Visibility, members: list[str]) -> Room:
        room = Room(id=name, visibility=visibility, members=list(dict.fromkeys([who, *members])))
        self._workspace.save(room)
        await self.invite_bot(who, name)
        return room

    async def invite_bot(self, who: str, channel: str) -> None:
        await self._platform.deliver(Invited(**self._happening(channel), inviter=who))

    def direct(self, who: str) -> Place:
        return Place(self._workspace.direct(who).id)

    def _happening(self, channel: str) -> dict[str, Any]:
        return {"key": secrets.token_hex(12), "channel": channel, "at": self._workspace.now()}

    def _mentions(self, text: str) -> tuple[Mention, ...]:
        found = (Mention(match[0], match[1].lower()) for match in _MENTION.finditer(text))
        return tuple(dict.fromkeys(mention for mention in found if mention.id in self._workspace.people))

    def _without_bot(self, text: str) -> str:
        text = text.strip()
        for match in self._bot.finditer(text):
            if opens(text[: match.start()], text[match.end() :]):
                return text[match.end() :].lstrip(",:，：").strip()
            if match.end() == len(text):
                return text[: match.start()].rstrip()
        return text
