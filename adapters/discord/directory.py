"""Channels, servers and their members, read over REST so that a replica that is not listening knows them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from cachetools import LRUCache
from discord import ChannelType

from minutebook.adapters.discord.permissions import (
    MANAGE_THREADS,
    READ_HISTORY,
    SEND,
    SEND_IN_THREADS,
    VIEW,
    Guild,
    User,
)
from minutebook.adapters.discord.rest import Denied, Json, Rest
from minutebook.bot.ports.platform import ChannelInfo, Member, Place, Rejected
from minutebook.storage.records.places import Role, Visibility

_ROSTER_PAGE = 1000


@dataclass(frozen=True, slots=True)
class Room:
    """Anything that Discord calls a channel, threads included."""

    id: str
    type: int
    name: str
    guild: str | None
    parent: str | None
    # As last seen: enough to tell whom a change may concern, and never used for rights.
    overwrites: Sequence[Json]

    @property
    def public_thread(self) -> bool:
        return self.type in (ChannelType.public_thread.value, ChannelType.news_thread.value)

    @property
    def private_thread(self) -> bool:
        return self.type == ChannelType.private_thread.value

    @property
    def forum(self) -> bool:
        return self.type in (ChannelType.forum.value, ChannelType.media.value)

    @property
    def text(self) -> bool:
        return self.type == ChannelType.text.value

    @property
    def has_threads(self) -> bool:
        return self.text or self.forum or self.type == ChannelType.news.value

    @property
    def is_channel(self) -> bool:
        """In the core's sense."""
        return not self.public_thread and self.type != ChannelType.category.value

    @property
    def place(self) -> Place:
        """A private thread has its own readers, so it is a channel. It is also that channel's one thread."""
        if self.public_thread and self.parent:
            return Place(self.parent, self.id)
        return Place(self.id, self.id if self.private_thread else None)


class Directory:
    def __init__(self, rest: Rest, bot: str) -> None:
        self.bot = bot
        self._rest = rest
        self._rooms: LRUCache[str, Room] = LRUCache(20_000)
        self._directs: LRUCache[str, str] = LRUCache(20_000)
        self._guilds: dict[str, Guild] = {}
        # A large server's members take many requests to list, so they are kept while the gateway reports
        # every change: the list as it was read, and the changes since.
        self._following = False
        self._rosters: dict[str, dict[str, User]] = {}
        self._changes: dict[str, dict[str, User | None]] = {}
        self._listing = asyncio.Lock()

    def note_room(self, payload: Json, guild: str | None = None) -> Room:
        name, guild = payload.get("name") or "", payload.get("guild_id", guild)
        # An interaction carries only part of its channel.
        known = self._rooms.get(payload["id"])
        overwrites = payload.get("permission_overwrites", known.overwrites if known else ())
        room = Room(payload["id"], payload["type"], name, guild, payload.get("parent_id"), overwrites)
        self._rooms[room.id] = room
        return room

    def note_guild(self, payload: Json) -> Guild:
        guild = self._guilds[payload["id"]] = Guild(payload)
        return guild

    def forget_guild(self, guild: str) -> None:
        self._guilds.pop(guild, None)

    def note_member(self, guild: str, account: str, user: User | None) -> None:
        if guild in self._changes:
            self._changes[guild][account] = user

    def follow(self, following: bool) -> None:
        """Say whether the gateway will report every change of members from now on."""
        self._following, self._rosters, self._changes = following, {}, {}

    def known_room(self, room: str) -> Room | None:
        return self._rooms.get(room)

    def known_channels(self, guild: str | None) -> list[Room]:
        return [room for room in self._rooms.values() if room.guild == guild and room.is_channel]

    async def private_channels(self, guild_id: str, newcomer: User | None = None) -> list[Room]:
        """Those whose readers depend on roles, or only those of them that a newcomer can read."""
        if (guild := await self.guild(guild_id)) is None:
            return []
        return [
            room
            for room in self.known_channels(guild_id)
            if (room.private_thread or not guild.open_to_all(room.overwrites))
            and (newcomer is None or guild.permissions(newcomer, room.overwrites) & VIEW)
        ]

    async def channels(self) -> list[str]:
        """Discord lists no direct messages to a bot, so only those seen since the start are here."""
        found = [room.id for room in self.known_channels(None)]
        async for entry in self._rest.pages("/users/@me/guilds", 200):
            guild, bot = await self._read_guild(entry["id"]), await self.user(entry["id"], self.bot)
            if guild is None or bot is None:
                continue
            for payload in await self._rest.call("GET", "/guilds/{guild_id}/channels", guild_id=guild.id):
                room = self.note_room(payload, guild.id)
                in_use = room.has_threads or payload.get("last_message_id")
                if in_use and guild.permissions(bot, room.overwrites) & VIEW:
                    found.append(room.id)
            threads = await self.active_threads(guild.id)
            found += [thread["id"] for thread in threads if self.note_room(thread, guild.id).private_thread]
        return found

    async def active_threads(self, guild: str) -> list[Json]:
        return list((await self._rest.call("GET", "/guilds/{guild_id}/threads/active", guild_id=guild))["threads"])

    async def room(self, room: str) -> Room | None:
        if known := self._rooms.get(room):
            return known
        payload = await self.read_channel(room)
        return self.note_room(payload) if payload else None

    async def open_room(self, room: str) -> Room:
        if found := await self.room(room):
            return found
        raise Rejected(f"Discord channel {room} is gone, or hidden from the bot. Let its role view it.")

    async def guild(self, guild: str) -> Guild | None:
        """As last read: good enough for names, and never used for rights."""
        return self._guilds.get(guild) or await self._read_guild(guild)

    async def user(self, guild: str | None, account: str) -> User | None:
        """An account, with its roles if a server is given, where it must then be a member."""
        if not is_id(account):
            return None
        if guild is None:
            user = await self._rest.get("/users/{user}", user=account)
            return User.read(user) if user else None
        member = await self._rest.get("/guilds/{guild_id}/members/{user}", guild_id=guild, user=account)
        return User.read(member["user"], member) if member else None

    async def direct_channel(self, account: str) -> str:
        # It never changes, and Discord limits how fast a bot may ask.
        if account not in self._directs:
            if not is_id(account):
                raise Rejected("There is no such Discord account.")
            opened = await self._rest.call("POST", "/users/@me/channels", {"recipient_id": account})
            self._directs[account] = self.note_room(opened).id
        return self._directs[account]

    async def read_channel(self, channel: str) -> Json | None:
        return await self._rest.get("/channels/{channel_id}", channel_id=channel) if is_id(channel) else None

    async def member(self, channel: str, account: str) -> Member | None:
        room = await self.room(channel)
        if room is None or (user := await self.user(room.guild, account)) is None:
            return None
        if room.guild is None:
            return _outside(user)
        guild = await self._read_guild(room.guild)
        return _inside(guild, user) if guild else None

    async def channel(self, channel: str) -> ChannelInfo | None:
        if (payload := await self.read_channel(channel)) is None:
            return None
        room = self.note_room(payload)
        if room.guild is None:
            users = [User.read(user) for user in payload["recipients"] if user["id"] != self.bot]
            name = ", ".join(user.name for user in users)
            return ChannelInfo("", name, Visibility.DIRECT, tuple(map(_outside, users)))
        guild, overwrites = await self._read_guild(room.guild), await self._overwrites(room, payload)
        if guild is None or overwrites is None:
            return None
        joined = await self._joined(room) if room.private_thread else None

        def reads(user: User) -> bool:
            held = guild.permissions(user, overwrites)
            return bool(held & VIEW and (joined is None or user.id in joined or held & MANAGE_THREADS))

        public = joined is None and guild.open_to_all(overwrites)
        readers = [user for user in await self._roster(guild.id) if user.id != self.bot and reads(user)]
        members = tuple(
            _inside(guild, user) for user in readers if not (public and guild.standing(user) is Role.MEMBER)
        )
        send = SEND_IN_THREADS if room.private_thread else SEND
        posters = frozenset(user.id for user in readers if guild.permissions(user, overwrites) & send)
        return ChannelInfo(guild.id, room.name, Visibility.PUBLIC if public else Visibility.PRIVATE, members, posters)

    async def require_history(self, room: Room) -> None:
        """Without the permission, Discord reports an empty history instead of an error."""
        if room.guild is None:
            return
        payload = await self.read_channel(room.id)
        overwrites = await self._overwrites(room, payload) if payload else None
        guild, bot = await self._read_guild(room.guild), await self.user(room.guild, self.bot)
        if not (guild and bot and overwrites is not None and guild.permissions(bot, overwrites) & READ_HISTORY):
            raise Rejected(f"The bot cannot read Discord channel {room.id}. Allow it Read Message History there.")

    async def _read_guild(self, guild: str) -> Guild | None:
        payload = await self._rest.get("/guilds/{guild_id}", guild_id=guild)
        return self.note_guild(payload) if payload else None

    async def _overwrites(self, room: Room, payload: Json) -> Sequence[Json] | None:
        source = await self.read_channel(room.parent or "") if room.place.thread else payload
        return None if source is None else source.get("permission_overwrites", ())

    async def _joined(self, thread: Room) -> set[str]:
        members = await self._rest.call("GET", "/channels/{channel_id}/thread-members", channel_id=thread.id)
        return {member["user_id"] for member in members}

    async def _roster(self, guild: str) -> list[User]:
        async with self._listing:
            # Taken first, since `follow` replaces both if the gateway drops while the list is being read.
            rosters, changes = self._rosters, self._changes
            if guild not in rosters:
                changes[guild] = {}
                rosters[guild] = await self._read_roster(guild)
            users = [user for user in {**rosters[guild], **changes[guild]}.values() if user]
            if not self._following or len(users) < _ROSTER_PAGE:
                del rosters[guild], changes[guild]
            return users

    async def _read_roster(self, guild: str) -> dict[str, User]:
        members = self._rest.pages("/guilds/{guild_id}/members", _ROSTER_PAGE, guild_id=guild)
        try:
            return {member["user"]["id"]: User.read(member["user"], member) async for member in members}
        except Denied:
            raise Rejected(
                "Discord would not list the server's members. Switch on the Server Members Intent; "
                "`minutebook doctor` says where."
            ) from None


def is_id(text: str) -> bool:
    """Discord answers a number past 63 bits with an error, not with "unknown"."""
    return text.isascii() and text.isdigit() and len(text) < 20 and int(text) < 2**63


def _inside(guild: Guild, user: User) -> Member:
    return Member(user.id, user.name, guild.standing(user), user.roles)


def _outside(user: User) -> Member:
    return Member(user.id, user.name, Role.BOT if user.bot else Role.MEMBER)
