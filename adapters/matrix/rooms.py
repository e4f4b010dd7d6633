"""The bot's rooms, read from the homeserver so that every replica sees the same."""

import asyncio
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from minutebook.adapters.matrix.homeserver import Homeserver, Json, path
from minutebook.adapters.matrix.room import DIRECT_FIELD, Room
from minutebook.bot.ports.platform import Rejected

_ENCRYPTION = {"type": "m.room.encryption", "state_key": "", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}
# An invitation notifies, but no message does until it is accepted.
INVITATION_PATIENCE = timedelta(days=1)


class Rooms:
    def __init__(self, server: Homeserver) -> None:
        self._server = server
        # None unless a sync loop is there to report changes.
        self._known: dict[str, Room] | None = None
        self._changes = 0
        self._direct_lock = asyncio.Lock()
        # Whom each room's creation event names, which never changes.
        self._made_for: dict[str, object] = {}

    def watched(self, by_sync: bool) -> None:
        self._known = {} if by_sync else None
        self._changes += 1

    def changed(self, room_id: str) -> None:
        self._changes += 1
        if self._known:
            self._known.pop(room_id, None)

    async def read(self, room_id: str) -> Room | None:
        """A room as it is now, or None if the bot is not in it."""
        changes, bot = self._changes, self._server.user
        state = await self._server.look_up(path("rooms", room_id, "state")) or []
        room = Room(room_id, bot, state)
        if room.membership(bot) != "join":
            return None
        if len(room.readers) < 2:
            partners = (account for account, rooms in (await self._directs()).items() if room_id in rooms)
            room = Room(room_id, bot, state, next(partners, None))
        if self._known is not None and changes == self._changes:
            self._known[room_id] = room
        return room

    async def find(self, room_id: str) -> Room | None:
        """Like `read`, but content with what the last sync left."""
        return (self._known or {}).get(room_id) or await self.read(room_id)

    async def get(self, room_id: str) -> Room:
        room = await self.find(room_id)
        if room is None:
            raise Rejected("The bot is not in this Matrix room. Invite it again.")
        return room

    async def join(self, room_id: str, direct_with: str | None) -> None:
        # Only the invitation says that a room is direct, so that is written down first.
        if direct_with:
            async with self._direct_lock:
                await self._mark_direct(direct_with, room_id)
        await self._server.call("POST", path("rooms", room_id, "join"), {})

    async def direct(self, account: str, *, encrypted: bool, or_encrypted: bool, unasked: bool = False) -> Room:
        """A direct room with someone, made if need be. `or_encrypted` allows more secrecy than asked for.

        With `unasked`, someone who has turned the bot away, or who would not notice, is `Rejected`.
        """

        def secret_enough(room: Room) -> bool:
            return room.encrypted == encrypted or (room.encrypted and or_encrypted)

        async with self._direct_lock:
            directs = await self._directs()
            theirs = await self._theirs(account, reversed(directs.get(account, [])))
            usable = [room for room in theirs if account in room.readers and secret_enough(room)]
            if joined := [room for room in usable if room.membership(account) == "join"]:
                return joined[0]
            if unasked and theirs:
                _require_welcome(account, (usable or theirs)[0])
            if usable:
                return usable[0]
            strays = await self._theirs(account, await self._unlisted(account, directs))
            stray = next((room for room in strays if secret_enough(room) and not room.abandoned), None)
            room_id = stray.id if stray else await self._create(account, encrypted)
            if stray and stray.membership(account) is None:
                invitation = {"membership": "invite", "is_direct": True}
                await self._server.call("PUT", path("rooms", room_id, "state", "m.room.member", account), invitation)
            await self._mark_direct(account, room_id)
        return await self.get(room_id)

    async def _theirs(self, account: str, room_ids: Iterable[str]) -> list[Room]:
        rooms = [await self.read(room_id) for room_id in room_ids]
        return [room for room in rooms if room and room.partner == account]

    async def _unlisted(self, account: str, directs: Json) -> list[str]:
        """Rooms that were made for someone, but never written down: the bot crashed, or the invitation failed."""
        listed = {room_id for room_ids in directs.values() for room_id in room_ids}
        joined = (await self._server.call("GET", path("joined_rooms")))["joined_rooms"]
        unlisted = [room_id for room_id in joined if room_id not in listed]
        for room_id in unlisted:
            if room_id not in self._made_for:
                creation = await self._server.look_up(path("rooms", room_id, "state", "m.room.create", ""))
                self._made_for[room_id] = (creation or {}).get(DIRECT_FIELD)
        return [room_id for room_id in unlisted if self._made_for[room_id] == account]

    async def _create(self, account: str, encrypted: bool) -> str:
        request = {
            # Its history is shared, so what is posted before they accept can be read afterwards.
            "preset": "trusted_private_chat",
            "is_direct": True,
            "invite": [account],
            "creation_content": {DIRECT_FIELD: account},
            "initial_state": [_ENCRYPTION] if encrypted else [],
        }
        return str((await self._server.call("POST", path("createRoom"), request))["room_id"])

    @property
    def _directs_path(self) -> str:
        return path("user", self._server.user, "account_data", "m.direct")

    async def _directs(self) -> Json:
        return await self._server.look_up(self._directs_path) or {}

    async def _mark_direct(self, account: str, room_id: str) -> None:
        directs = await self._directs()
        if room_id not in directs.setdefault(account, []):
            directs[account].append(room_id)
            await self._server.call("PUT", self._directs_path, directs)
            self.changed(room_id)


def _require_welcome(account: str, room: Room) -> None:
    if room.abandoned:
        raise Rejected("The person has declined or left their direct Matrix room. They can open a new one.")
    if (invited := room.invited_at(account)) and datetime.now(UTC) - invited > INVITATION_PATIENCE:
        raise Rejected("The person has yet to accept the invitation to their direct Matrix room.")
