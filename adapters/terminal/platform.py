"""The workspace as the core sees it."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from minutebook.adapters.terminal.workspace import Message, Workspace
from minutebook.bot.events import REACTIONS, Attachment, Event, Said
from minutebook.bot.ports.platform import (
    CannotAttach,
    Capabilities,
    ChannelInfo,
    File,
    Gone,
    Inbox,
    Member,
    Place,
    Rejected,
    TooLarge,
    Unavailable,
)
from minutebook.bot.reply import Button, Reply
from minutebook.bot.wording.text import plain
from minutebook.storage.records.places import Visibility

INSTALLATION = "terminal"


class TerminalPlatform:
    installation = INSTALLATION

    def __init__(self, workspace: Workspace, name: str, *, streams: bool = False) -> None:
        self.workspace = workspace
        self.name = name
        self.capabilities = Capabilities(address=f"@{name} ")
        # Told of each message that the bot posts, edits or deletes.
        self.on_change: Callable[[Message], None] = lambda message: None
        self._streams = streams
        self._inbox: Inbox | None = None
        self._listening = asyncio.Event()

    @property
    def healthy(self) -> bool:
        return self._listening.is_set()

    async def open(self) -> None:
        """There is nobody to sign in to."""

    async def listen(self, inbox: Inbox) -> None:
        self._inbox = inbox
        await inbox.connected()
        self._listening.set()
        try:
            await asyncio.Future()
        finally:
            self._listening.clear()

    async def close(self) -> None:
        """Whoever opened the workspace closes it."""

    async def deliver(self, *events: Event) -> None:
        await self._listening.wait()
        if self._inbox and events:
            await self._inbox.receive(*events)

    def parts(self, reply: Reply) -> Sequence[Reply]:
        return [reply]

    async def post(self, place: Place, part: Reply, key: str) -> str:
        return self._write(place, part, key=key).id

    async def find(self, place: Place, key: str, since: datetime) -> str | None:
        return next((message.id for message in self.workspace.within(place) if message.key == key), None)

    async def attach(self, place: Place, file: File, key: str) -> None:
        path = self.workspace.files / file.name

        def save() -> None:
            path.parent.mkdir(0o700, exist_ok=True)
            path.write_bytes(file.content)

        try:
            await asyncio.to_thread(save)
        except OSError as error:
            raise CannotAttach(f"{path} cannot be written: {error.strerror}.") from None
        self._write(place, Reply(f"📎 {plain(str(path))}"), key=key)

    async def has_attached(self, place: Place, name: str, key: str, since: datetime) -> bool:
        return await self.find(place, key, since) is not None

    async def posted_at(self, place: Place, message: str) -> datetime | None:
        found = self.workspace.messages.get(message)
        return found.at if found else None

    async def edit(self, place: Place, message: str, part: Reply) -> None:
        if message not in self.workspace.messages:
            raise Gone("The message has been deleted.")
        edited = self.workspace.messages[message].model_copy(update={"text": part.text, **_trimmings(part)})
        with _saving():
            self.workspace.save(edited)
        self.on_change(edited)

    async def delete(self, place: Place, message: str) -> None:
        if found := self.workspace.messages.get(message):
            with _saving():
                self.workspace.erase(found)
            self.on_change(found)

    def can_stream(self, place: Place) -> bool:
        return self._streams

    async def whisper(self, place: Place, account: str, reply: Reply, token: str | None = None) -> None:
        self._write(place, reply, only_for=account)

    async def direct(self, account: str, beside: str) -> str:
        if account not in self.workspace.people:
            raise Rejected("The terminal chat has no such person.")
        with _saving():
            return self.workspace.direct(account).id

    async def show_home(self, account: str, reply: Reply) -> None:
        """The terminal has no such page."""

    async def channels(self) -> Sequence[str]:
        return list(self.workspace.rooms)

    async def channel(self, channel: str) -> ChannelInfo | None:
        if (room := self.workspace.rooms.get(channel)) is None:
            return None
        members = tuple(Member(name, name, self.workspace.people[name].role) for name in room.members)
        return ChannelInfo(INSTALLATION, room.id.removeprefix("@"), room.visibility, members)

    async def member(self, channel: str, account: str) -> Member | None:
        person = self.workspace.people.get(account)
        return Member(person.id, person.id, person.role) if person else None

    async def thread(self, place: Place, limit: int) -> Sequence[Said]:
        first = self.workspace.messages.get(place.thread or "")
        last = self.workspace.within(place)[-limit:] if limit else []
        return [said(message) for message in ([first, *last] if first else last)]

    async def history(self, channel: str, since: datetime, threads: Sequence[str]) -> Sequence[Event]:
        messages = self.workspace.messages.values()
        return [said(m) for m in messages if m.place.channel == channel and m.author and m.at > since]

    async def reactions(self, place: Place, message: str) -> Mapping[str, frozenset[str]]:
        if (found := self.workspace.messages.get(message)) is None:
            raise Gone("The message has been deleted.")
        return {emoji: frozenset(found.reactions.get(emoji, ())) for emoji in REACTIONS}

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        def read() -> bytes:
            with open(attachment.source, "rb") as file:
                return file.read(max_bytes + 1)

        try:
            content = await asyncio.to_thread(read)
        except OSError as error:
            raise Rejected(f"An attached file cannot be read: {error.strerror}.") from None
        if len(content) > max_bytes:
            raise TooLarge(max_bytes)
        return content

    async def forget(self, account: str, until: datetime) -> None:
        theirs = [m for m in self.workspace.messages.values() if account in (m.author, m.only_for)]
        direct = self.workspace.within(Place(f"@{account}"))
        # The bot's answers under their messages may repeat them. Cards are kept up to date by the core.
        begun = {m.id for m in theirs}
        theirs += [m for m in self.workspace.messages.values() if m.place.thread in begun and not (m.author or m.card)]
        with _saving():
            for message in {m.id: m for m in theirs + direct if m.at <= until}.values():
                self.workspace.erase(message)
            self.workspace.rewrite()

    def permalink(self, place: Place, message: str) -> str | None:
        return None

    def _write(self, place: Place, reply: Reply, **details: str) -> Message:
        if (room := self.workspace.rooms.get(place.channel)) is None:
            raise Rejected("The terminal chat has no such channel.")
        if room.visibility is Visibility.DIRECT:
            place = Place(room.id)
        with _saving():
            message = self.workspace.write(place, None, reply.text, **_trimmings(reply), **details)
            if room.visibility is Visibility.DIRECT and not message.only_for:
                room.unread.append(message.number)
                self.workspace.save(room)
        self.on_change(message)
        return message


def said(message: Message) -> Said:
    return Said(
        key=f"said:{message.id}",
        channel=message.place.channel,
        at=message.at,
        id=message.id,
        thread=message.place.thread,
        sender=message.author or "",
        text=message.text,
        addressed=message.addressed,
        mentions=message.mentions,
        attachments=message.attachments,
        from_bot=message.author is None,
        own=message.author is None,
    )


def _trimmings(reply: Reply) -> dict[str, object]:
    # The terminal opens no forms, so it does not keep the words in them.
    blocks = tuple(replace(each, buttons=_without_forms(each.buttons)) for each in reply.blocks)
    return {"card": reply.card, "buttons": _without_forms(reply.buttons), "notifies": reply.mentions, "blocks": blocks}


def _without_forms(buttons: Sequence[Button]) -> tuple[Button, ...]:
    return tuple(replace(each, form=None) for each in buttons)


@contextmanager
def _saving() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise Unavailable(f"The terminal chat cannot save a message: {error}.") from None
