"""What has already happened: messages, threads, reactions and files."""

from collections.abc import AsyncIterator, Mapping
from datetime import datetime

import aiohttp
from discord.utils import time_snowflake

from minutebook.adapters.discord.directory import Directory, Room
from minutebook.adapters.discord.reader import Reader, files_of
from minutebook.adapters.discord.rest import PAGE, Json, Rest
from minutebook.adapters.downloads import read_past, require_within
from minutebook.bot.events import APPROVE, REJECT, Attachment, Said
from minutebook.bot.ports.platform import Place, Rejected, Unavailable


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
            if (emoji := vote_of(reaction["emoji"])) is None:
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
                votes[emoji] |= {user["id"] async for user in users}
        return {emoji: frozenset(users - {self._directory.bot}) for emoji, users in votes.items()}

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        require_within(attachment.size, max_bytes)
        room, message_id, file_id = attachment.source.split("/")
        message = await self._rest.message(room, message_id)
        file = next((file for file in files_of(message or {}) if file["id"] == file_id), None)
        if file is None:
            raise Rejected("The file was deleted, or the bot lacks Read Message History in its channel.")
        return await _fetch(file, max_bytes)

    async def _spoken(self, room: Room, after: int = 0) -> AsyncIterator[Said]:
        async for message in self._rest.messages(room.id, after):
            if said := await self._reader.said(message, room):
                yield said


def id_at(time: datetime) -> int:
    """The highest id that anything made by then can have."""
    return time_snowflake(time, high=True)


def last_id(channel: Json) -> int:
    return int(channel.get("last_message_id") or 0)


def vote_of(emoji: Json) -> str | None:
    name = (emoji.get("name") or "").removesuffix("\ufe0f")
    return name if name in (APPROVE, REJECT) and not emoji.get("id") else None


async def _fetch(file: Json, max_bytes: int) -> bytes:
    try:
        # The address is signed. A session of its own keeps the token away from the file server.
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=60)) as session,
            session.get(file["url"], allow_redirects=False) as response,
        ):
            if response.status == 429 or response.status >= 500:
                raise Unavailable(f"Discord's file server answered with status {response.status}.")
            body = await read_past(response, max_bytes)
    except (aiohttp.ClientError, OSError) as error:
        raise Unavailable(f"Discord's file server could not be reached ({type(error).__name__}).") from None
    page = response.content_type == "text/html" and not file.get("content_type", "").startswith("text/html")
    if response.status == 200 and not page:
        require_within(len(body), max_bytes)
    if response.status != 200 or page or len(body) != file["size"]:
        raise Rejected(
            "Discord's file server sent something other than the file. Check that the bot has Read Message "
            "History in the channel, and that no proxy asks for a sign-in at cdn.discordapp.com."
        )
    return body
