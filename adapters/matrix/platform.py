"""The platform port on Matrix."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from minutebook.adapters.matrix import files, render
from minutebook.adapters.matrix.homeserver import Homeserver, Json, path
from minutebook.adapters.matrix.keys import Keys, installed
from minutebook.adapters.matrix.messages import COMMAND_PREFIX, emoji_of, related, sent_at
from minutebook.adapters.matrix.posts import Posts, with_how_to_confirm, without_votes
from minutebook.adapters.matrix.room import Room
from minutebook.adapters.matrix.rooms import Rooms
from minutebook.adapters.matrix.sync import Sync
from minutebook.adapters.matrix.timeline import Timeline
from minutebook.adapters.matrix.translate import Notes, Translator, begins
from minutebook.adapters.pages import pages
from minutebook.bot.events import APPROVE, REJECT, Attachment, Event, Said
from minutebook.bot.formats import split
from minutebook.bot.ports.platform import Capabilities, ChannelInfo, File, Inbox, Member, Place, Rejected
from minutebook.bot.reply import Reply


async def check(homeserver: str, access_token: str) -> str:
    """The bot's user id, if the settings work. Otherwise a `PlatformError` names the one to mend."""
    server = Homeserver(homeserver, access_token)
    try:
        await server.sign_in()
        return server.user
    finally:
        await server.close()


async def check_signing(homeserver: str, access_token: str, folder: Path, recovery_key: str) -> tuple[str | None, bool]:
    """What keeps the device from being cross-signed, if anything, and whether it has published keys yet."""
    server = Homeserver(homeserver, access_token)
    try:
        await server.sign_in()
        if not (installed() and server.device):
            return None, False
        from minutebook.adapters.matrix.cross_signing import CrossSigning

        signing = CrossSigning(server, folder, recovery_key)
        published = await signing.published()
        return await signing.problem(published), bool(published.device)
    finally:
        await server.close()


def _command_words() -> list[str]:
    from minutebook.bot.commands import declared

    return [word for command in declared() for word in (command.name, *command.aliases)]


class MatrixPlatform:
    """`store_path` is the folder for the device's encryption keys."""

    capabilities = Capabilities(address=COMMAND_PREFIX, buttons=False, marks_bots=False, one_listener=True)

    def __init__(
        self,
        homeserver: str,
        access_token: str,
        store_path: Path | str,
        *,
        poll_seconds: float = 30,
        recovery_key: str = "",
    ) -> None:
        self._server = server = Homeserver(homeserver, access_token)
        self._keys = keys = Keys(server, Path(store_path), recovery_key)
        self._rooms = Rooms(server)
        self._timeline = timeline = Timeline(server, keys)
        self._posts = Posts(server, keys, timeline)
        self._translator = Translator(timeline, _command_words())
        self._sync = Sync(server, keys, self._rooms, timeline, self._posts, self._translator, poll_seconds)
        self._inbox: Inbox | None = None

    @property
    def installation(self) -> str:
        # A user id may hold a slash, though not a percent sign.
        return f"matrix:{self._server.user.replace('/', '%2F')}"

    @property
    def healthy(self) -> bool:
        return self._sync.healthy

    async def open(self) -> None:
        await self._server.sign_in()

    async def listen(self, inbox: Inbox) -> None:
        self._inbox = inbox
        await self._sync.run(inbox)

    async def close(self) -> None:
        await self._posts.reactions.close()
        await self._server.close()

    def parts(self, reply: Reply) -> Sequence[Reply]:
        reply = with_how_to_confirm(reply, reactions=True)
        return pages(reply, reply.blocks, render.part_fits) if reply.blocks else split.parts(reply, render.fits)

    async def post(self, place: Place, part: Reply, key: str) -> str:
        return await self._posts.post(await self._rooms.get(place.channel), place.thread, part, key)

    async def attach(self, place: Place, file: File, key: str) -> None:
        await self._posts.attach(await self._rooms.get(place.channel), place.thread, file, key)

    async def has_attached(self, place: Place, name: str, key: str, since: datetime) -> bool:
        return await self.find(place, key, since) is not None

    async def find(self, place: Place, key: str, since: datetime) -> str | None:
        return await self._posts.find(place.channel, key, since)

    async def posted_at(self, place: Place, message: str) -> datetime | None:
        event = await self._timeline.event(place.channel, message)
        return sent_at(event) if event else None

    async def edit(self, place: Place, message: str, part: Reply) -> None:
        await self._posts.edit(await self._rooms.get(place.channel), message, part)

    async def delete(self, place: Place, message: str) -> None:
        await self._posts.delete(place.channel, message)

    def can_stream(self, place: Place) -> bool:
        return self._posts.allowance_to_spare

    async def whisper(self, place: Place, account: str, reply: Reply, token: str | None = None) -> None:
        room = await self._rooms.find(place.channel)
        if room is None or room.partner != account or room.abandoned:
            # What comes out of an encrypted room stays encrypted.
            encrypted = bool(room and room.encrypted)
            if encrypted:
                self._keys.require()
            room = await self._rooms.direct(account, encrypted=encrypted, or_encrypted=self._keys.held)
        for part in self.parts(without_votes(reply)):
            await self._posts.post(room, None, part, uuid4().hex)

    async def direct(self, account: str, beside: str) -> str:
        # What comes out of an encrypted room stays encrypted, and a room that the bot has lost may have been one.
        source = await self._rooms.find(beside)
        encrypted = source is None or source.encrypted
        if encrypted and self._keys.problem:
            raise Rejected(self._keys.problem)
        # Any replica may open it. The one that holds the keys then posts.
        room = await self._rooms.direct(account, encrypted=encrypted, or_encrypted=not self._keys.problem, unasked=True)
        return room.id

    async def show_home(self, account: str, reply: Reply) -> None:
        """Matrix has no such page."""

    async def channels(self) -> Sequence[str]:
        return list((await self._server.call("GET", path("joined_rooms")))["joined_rooms"])

    async def channel(self, channel: str) -> ChannelInfo | None:
        room = await self._rooms.read(channel)
        return room.info() if room else None

    async def member(self, channel: str, account: str) -> Member | None:
        room = await self._rooms.read(channel)
        return room.member(account) if room and room.membership(account) else None

    async def thread(self, place: Place, limit: int) -> Sequence[Said]:
        room = await self._readable(place.channel)
        if place.thread:
            root = await self._timeline.event(room.id, place.thread)
            if root is None:
                return []
            first, rest = self._said(room, root), self._timeline.relations(room.id, place.thread, "m.thread")
        else:
            first, rest = None, self._timeline.backwards(room.id)
        last: list[Said] = []
        async for event in rest:
            if len(last) >= limit:
                break
            if said := self._said(room, self._keys.decrypt(room.id, event)):
                last.append(said)
        return ([first] if first else []) + last[::-1]

    def _said(self, room: Room, event: Json) -> Said | None:
        if related(event, "m.replace"):
            return None
        return self._translator.said(room, event, self._timeline.latest(room.id, event))

    async def history(self, channel: str, since: datetime, threads: Sequence[str]) -> Sequence[Event]:
        # A room has one timeline, with every thread in it.
        room, raw = await self._readable(channel), []
        async for event in self._timeline.backwards(channel):
            if sent_at(event) <= since or begins(event, room):
                break
            if "state_key" not in event:
                raw.append(self._keys.decrypt(channel, event))
        notes = Notes(self._inbox)
        events = await self._translator.events(room, reversed(raw), notes)
        if self._inbox and notes.new:
            await self._inbox.receive(remember=notes.new)
        return events

    async def _readable(self, channel: str) -> Room:
        room = await self._rooms.get(channel)
        if room.encrypted:
            self._keys.require()
        return room

    async def reactions(self, place: Place, message: str) -> Mapping[str, frozenset[str]]:
        # A deleted message lists no reactions, which must not read as everyone taking theirs back.
        await self._timeline.require(place.channel, message)
        voters: dict[str, set[str]] = {APPROVE: set(), REJECT: set()}
        async for event in self._timeline.relations(place.channel, message, "m.annotation"):
            if event["sender"] != self._server.user and (emoji := emoji_of(event)):
                voters.setdefault(emoji, set()).add(event["sender"])
        return {emoji: frozenset(accounts) for emoji, accounts in voters.items()}

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await files.download(self._server, attachment, max_bytes)

    def permalink(self, place: Place, message: str) -> str | None:
        # Newer room ids name no server, so the link says which one to ask.
        return f"{render.link_to(place.channel, message)}?via={self._server.user.partition(':')[2]}"
