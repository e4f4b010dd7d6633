"""The bot's own messages: where each goes, and how it is found again."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import structlog
from cachetools import LRUCache
from discord import MessageFlags

from minutebook.adapters import markup
from minutebook.adapters.discord import layout, marks, render
from minutebook.adapters.discord.directory import Directory, Room
from minutebook.adapters.discord.history import History, id_at
from minutebook.adapters.discord.reader import Reader
from minutebook.adapters.discord.rest import (
    THREAD_ARCHIVED,
    THREAD_EXISTS,
    UNKNOWN_CHANNEL,
    Denied,
    Json,
    Rest,
)
from minutebook.bot.ports.platform import CannotAttach, File, Gone, Place, PlatformError, Rejected
from minutebook.bot.reply import Reply

log = structlog.get_logger()

EPHEMERAL = MessageFlags(ephemeral=True).value

_MESSAGE = "/channels/{channel_id}/messages/{message}"
# How far this machine's clock may be ahead of Discord's.
_SKEW = timedelta(minutes=10)
_TITLE = 60
_UNTITLED = "Conversation"
_ARCHIVE_MINUTES = 1440
_UNKNOWN_WEBHOOK, _NO_PERMISSION, _MALFORMED, _TOO_LARGE = 10015, 50013, 50035, 40005
_MAY_NOT_ATTACH = (
    "I may not attach files in this channel. Someone who manages the server can give my role Attach Files "
    "under Server Settings > Roles, and check that the channel's own permissions allow it."
)
_FILE_TOO_LARGE = "The file is larger than this Discord server takes."
# An interaction's token works only once it has been acknowledged, and the core can be quicker than that.
_FOLLOW_UP_PAUSES = (0.05, 0.2, 0.75, 2)


@dataclass(frozen=True, slots=True)
class _Sent:
    """What an edit must know: the Discord channel that a message is in, its mark and its form."""

    room: str
    mark: str
    laid_out: bool

    @classmethod
    def read(cls, message: Json) -> "_Sent":
        laid_out = bool(message.get("flags", 0) & layout.LAID_OUT)
        return cls(message["channel_id"], marks.mark_of(layout.words_of(message)), laid_out)


class Posts:
    def __init__(self, rest: Rest, directory: Directory, reader: Reader, history: History, app: str) -> None:
        self._rest, self._directory, self._reader, self._history = rest, directory, reader, history
        self._application = app
        self._sent: LRUCache[str, _Sent] = LRUCache(2000)

    async def post(self, place: Place, part: Reply, key: str) -> str:
        channel = await self._directory.open_room(place.channel)
        # A laid-out message's notification is empty, so one that notifies begins as text.
        notifies = bool(part.mentions) or channel.guild is None
        draw = layout.message if part.blocks and not notifies else render.message
        message = await self._place(channel, place.thread, draw(part, marks.mark(key)), key, part.text)
        if notifies:
            await self._lay_out(place, message, part)
        return message

    async def attach(self, place: Place, file: File, key: str) -> None:
        channel = await self._directory.open_room(place.channel)
        body = {
            "content": marks.mark(key),
            "allowed_mentions": {"parse": []},
            "attachments": [{"id": 0, "filename": file.name}],
        }
        try:
            await self._place(channel, place.thread, body, key, file.name, file)
        except Denied as denied:
            if denied.code == _NO_PERMISSION:
                raise CannotAttach(_MAY_NOT_ATTACH) from None
            if denied.code == _TOO_LARGE or denied.status == 413:
                raise CannotAttach(_FILE_TOO_LARGE) from None
            raise

    async def find(self, place: Place, key: str, since: datetime) -> str | None:
        mark = marks.mark(key)
        async for message in self._candidates(place, since - _SKEW):
            if message["author"]["id"] == self._directory.bot and _Sent.read(message).mark == mark:
                return self._note(message)
        return None

    async def edit(self, place: Place, message: str, part: Reply) -> None:
        sent = await self._recall(place, message)
        if not (part.blocks or sent.laid_out):
            try:
                return await self._change(sent.room, message, render.message(part, sent.mark))
            except Denied as denied:
                # Another replica may have laid it out since.
                if denied.code != _MALFORMED:
                    raise
        return await self._change(sent.room, message, layout.replacement(part, sent.mark))

    async def _change(self, room: str, message: str, body: Json) -> None:
        try:
            changed = await self._rest.call("PATCH", _MESSAGE, body, channel_id=room, message=message)
        except Denied as denied:
            if denied.code == UNKNOWN_CHANNEL:
                raise Gone("The Discord thread or channel has been deleted.") from None
            if denied.code != THREAD_ARCHIVED:
                raise
            # Posting wakes an archived thread, and editing does not.
            await self._rest.call("PATCH", "/channels/{channel_id}", {"archived": False}, channel_id=room)
            changed = await self._rest.call("PATCH", _MESSAGE, body, channel_id=room, message=message)
        self._note(changed)

    async def _lay_out(self, place: Place, message: str, part: Reply) -> None:
        """The text that is up already says it all, so a failure here must not have it posted again."""
        if part.blocks:
            try:
                await self.edit(place, message, part)
            except PlatformError as error:
                log.warning("discord.left_as_text", channel=place.channel, cause=str(error))

    async def delete(self, place: Place, message: str) -> None:
        try:
            room = (await self._recall(place, message)).room
            await self._rest.call("DELETE", _MESSAGE, channel_id=room, message=message)
        except Gone:
            pass
        except Denied as denied:
            if denied.code != UNKNOWN_CHANNEL:
                raise

    async def whisper(self, account: str, reply: Reply, token: str | None) -> None:
        parts = list(layout.parts(reply))
        while token and parts and await self._follow_up(token, parts[0]):
            del parts[0]
        if parts:
            channel = await self._directory.direct_channel(account)
            for part in parts:
                await self._lay_out(Place(channel), await self._send(channel, render.message(part)), part)

    async def fetch(self, place: Place, message: str) -> Json:
        """A message of this place, which is in the channel itself if no thread could be opened."""
        for room in dict.fromkeys((self.room_of(place, message), place.channel, message)):
            try:
                found: Json = await self._rest.call("GET", _MESSAGE, channel_id=room, message=message)
            except Gone:
                continue
            except Denied as denied:
                if denied.status == 403:
                    raise
            else:
                return found
        raise Gone("The Discord message has been deleted.")

    def room_of(self, place: Place, message: str) -> str:
        """The Discord channel that a message is in, as well as can be told without asking."""
        if sent := self._sent.get(message):
            return sent.room
        channel = self._directory.known_room(place.channel)
        if channel and channel.forum:
            return place.thread or message
        if place.thread in (None, message) or (channel and not channel.has_threads):
            return place.channel
        return place.thread or place.channel

    async def _recall(self, place: Place, message: str) -> _Sent:
        if message not in self._sent:
            self._sent[message] = _Sent.read(await self.fetch(place, message))
        return self._sent[message]

    def _note(self, message: Json) -> str:
        self._sent[message["id"]] = _Sent.read(message)
        return str(message["id"])

    async def _place(
        self, channel: Room, thread: str | None, body: Json, key: str, about: str, file: File | None = None
    ) -> str:
        if channel.forum and thread is None:
            return await self._start_forum_post(channel, about, body, file)
        body |= {"nonce": marks.nonce(key), "enforce_nonce": True}
        if thread is None or thread == channel.id:
            return await self._send(channel.id, body, file)
        if channel.has_threads and (posted := await self._send_in_thread(channel, thread, body, file)):
            return posted
        reference = {"message_id": thread, "fail_if_not_exists": False}
        return await self._send(channel.id, body | {"message_reference": reference}, file)

    async def _send(self, room: str, body: Json, file: File | None = None) -> str:
        sent = await self._rest.call("POST", "/channels/{channel_id}/messages", body, file=file, channel_id=room)
        return self._note(sent)

    async def _send_in_thread(self, channel: Room, thread: str, body: Json, file: File | None) -> str | None:
        """None if the bot may not use a thread here."""
        try:
            try:
                return await self._send(thread, body, file)
            except Denied as denied:
                if denied.code != UNKNOWN_CHANNEL or channel.forum:
                    raise
            return await self._send(thread, body, file) if await self._open_thread(channel, thread) else None
        except Denied as denied:
            if denied.code == UNKNOWN_CHANNEL:
                raise Gone("The Discord thread has been deleted.") from None
            state = await self._directory.read_channel(thread)
            # Moderators closed it, so the talk is not carried on in the channel either.
            if state and state["thread_metadata"]["locked"]:
                raise Rejected(f"Discord thread {thread} is locked. A moderator can unlock it.") from None
            if denied.status != 403 or channel.forum:
                raise
            log.warning("discord.cannot_post_in_thread", channel=channel.id, remedy=str(denied))
            return None

    async def _open_thread(self, channel: Room, message: str) -> bool:
        try:
            first = await self._rest.call("GET", _MESSAGE, channel_id=channel.id, message=message)
            said = await self._reader.said(first, channel)
            title = _title(said.text if said else "")
            body = {"name": title, "auto_archive_duration": _ARCHIVE_MINUTES}
            thread = await self._rest.call("POST", f"{_MESSAGE}/threads", body, channel_id=channel.id, message=message)
        except Denied as denied:
            if denied.code == THREAD_EXISTS:
                return True
            log.warning("discord.cannot_open_thread", channel=channel.id, remedy=str(denied))
            return False
        self._directory.note_room(thread, channel.guild)
        return True

    async def _start_forum_post(self, forum: Room, about: str, body: Json, file: File | None) -> str:
        post = {"name": _title(about), "auto_archive_duration": _ARCHIVE_MINUTES, "message": body}
        thread = await self._rest.call("POST", "/channels/{channel_id}/threads", post, file=file, channel_id=forum.id)
        self._directory.note_room(thread, forum.guild)
        return self._note(thread["message"])

    async def _candidates(self, place: Place, since: datetime) -> AsyncIterator[Json]:
        channel = await self._directory.open_room(place.channel)
        await self._directory.require_history(channel)
        if channel.has_threads and place.thread and await self._directory.read_channel(place.thread):
            async for message in self._rest.messages(place.thread, id_at(since)):
                yield message
        if not channel.forum:
            async for message in self._rest.messages(channel.id, id_at(since)):
                yield message
        elif place.thread is None:
            async for thread in self._history.threads(channel, since):
                if int(thread.id) > id_at(since) and (first := await self._rest.message(thread.id, thread.id)):
                    yield first

    async def _follow_up(self, token: str, part: Reply) -> bool:
        """False if the token has expired, which it does after 15 minutes."""
        body = layout.message(part) if part.blocks else render.message(part)
        body["flags"] |= EPHEMERAL
        for pause in (0, *_FOLLOW_UP_PAUSES):
            await asyncio.sleep(pause)
            try:
                await self._rest.call(
                    "POST",
                    "/webhooks/{webhook_id}/{webhook_token}",
                    body,
                    webhook_id=self._application,
                    webhook_token=token,
                )
            except Denied as denied:
                if denied.code != _UNKNOWN_WEBHOOK:
                    break
            else:
                return True
        return False


def _title(markdown: str) -> str:
    lines = (markup.plain(block).strip() for block in markup.tree(markdown[:500]).children)
    first = next(filter(None, lines), _UNTITLED).partition("\n")[0]
    return render.shorten(first, _TITLE)
