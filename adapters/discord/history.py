"""What has already happened: messages, threads, reactions and files."""

from collections.abc import AsyncIterator, Mapping
from datetime import datetime

from discord.utils import time_snowflake

from minutebook.adapters.discord.directory import Directory, Room
from minutebook.adapters.discord.reader import Reader
from minutebook.adapters.discord.rest import PAGE, Json, Rest
from minutebook.adapters.reactions import known
from minutebook.bot.events import APPROVE, REJECT, Said
from minutebook.bot.ports.platform import Place, Rejected


class History:
    def __init__(self, rest: Rest, directory: Directory, reader: Reader) -> None:
        self._rest, self._directory, self._reader = rest, directory, reader

    async def since(self, channel: str, since: datetime) -> list[Said]:
        room = await self._directory.open_room(channel)
        await self._directory.require_history(room)
        rooms = [] if room.forum else [room]
        if room.has_threads:
            rooms += [thread async for thread in self.threads(room, since)]
        found = []
        for each in rooms:
            try:
                found += [said async for said in self._spoken(each, id_at(since)) if not said.own]
            except Rejected:
                # A thread that was deleted a moment ago is no gap.
                if each is room or await self._directory.read_channel(each.id):
                    raise
        return sorted(found, key=lambda said: int(said.id))

    async def threads(self, room: Room, since: datetime) -> AsyncIterator[Room]:
        """A channel's public threads that have had a message since then, however old they are."""
        active = await self._directory.active_threads(room.guild or "")
        threads = {thread["id"]: thread for thread in active if thread["parent_id"] == room.id}
        query: Json = {"limit": PAGE}
        while True:
            page = await self._rest.call(
                "GET", "/channels/{channel_id}/threads/archived/public", query=query, channel_id=room.id
            )
            threads |= {thread["id"]: thread for thread in page["threads"]}
            if not (page["has_more"] and page["threads"]):
                break
            query["before"] = page["threads"][-1]["thread_metadata"]["archive_timestamp"]
            if datetime.fromisoformat(query["before"]) < since:
                break
        for payload in threads.values():
            thread = self._directory.note_room(payload, room.guild)
            if thread.public_thread and last_id(payload) > id_at(since):
                yield thread

    async def thread(self, place: Place, limit: int) -> list[Said]:
        channel = await self._directory.open_room(place.channel)
        room = await self._directory.room(place.thread) if place.thread else channel
        found = []
        if room and limit > 0:
            async for said in self._spoken(room):
                if said.id != place.thread:
                    found.append(said)
                if len(found) == limit:
                    break
        home = room if channel.forum else channel
        if place.thread and home and not (room and room.private_thread):
            first = await self._rest.message(home.id, place.thread)
            if first and (opening := await self._reader.said(first, home)):
                found.append(opening)
        return found[::-1]

    async def voters(self, message: Json) -> Mapping[str, frozenset[str]]:
        votes: dict[str, set[str]] = {APPROVE: set(), REJECT: set()}
        for reaction in message.get("reactions", ()):
            if (emoji := emoji_of(reaction["emoji"])) is None:
                continue
            # Super reactions are listed apart from ordinary ones.
            for kind in (0, 1) if reaction.get("count_details", {}).get("burst") else (0,):
                users = self._rest.pages(
                    "/channels/{channel_id}/messages/{message}/reactions/{emoji}",
                    PAGE,
                    {"type": kind},
                    channel_id=message["channel_id"],
                    message=message["id"],
                    emoji=reaction["emoji"]["name"],
                )
                votes.setdefault(emoji, set()).update([user["id"] async for user in users])
        return {emoji: frozenset(users - {self._directory.bot}) for emoji, users in votes.items()}

    async def _spoken(self, room: Room, after: int = 0) -> AsyncIterator[Said]:
        async for message in self._rest.messages(room.id, after):
            if said := await self._reader.said(message, room):
                yield said


def id_at(time: datetime) -> int:
    """The highest id that anything made by then can have."""
    return time_snowflake(time, high=True)


def last_id(channel: Json) -> int:
    return int(channel.get("last_message_id") or 0)


def emoji_of(emoji: Json) -> str | None:
    """A server's own emoji has an id, and is none of ours whatever its name."""
    return None if emoji.get("id") else known(emoji.get("name") or "")
