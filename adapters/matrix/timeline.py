"""Reading a room's events from the homeserver, decrypted where the bot has the key."""

import json
import re
from collections.abc import AsyncIterator

from minutebook.adapters.matrix.homeserver import Homeserver, Json, path
from minutebook.adapters.matrix.keys import Keys
from minutebook.adapters.matrix.messages import mapping, related
from minutebook.bot.ports.platform import Gone

_PAGE = 100
_EVENT_ID = re.compile(r"\$[!-~]{1,254}")


class Timeline:
    def __init__(self, server: Homeserver, keys: Keys) -> None:
        self._server = server
        self._keys = keys

    async def event(self, room_id: str, event_id: str) -> Json | None:
        # Senders choose the ids that they refer to. One that no URL can carry would fail the sync for good.
        if not _EVENT_ID.fullmatch(event_id):
            return None
        found = await self._server.look_up(path("rooms", room_id, "event", event_id))
        return self._keys.decrypt(room_id, found) if found else None

    async def require(self, room_id: str, message: str) -> None:
        if not mapping(await self.event(room_id, message), "content"):
            raise Gone("The Matrix message has been deleted.")

    def backwards(
        self, room_id: str, start: str | None = None, stop: str | None = None, sender: str | None = None
    ) -> AsyncIterator[Json]:
        """Events between two sync tokens, newest first, not yet decrypted."""
        only = json.dumps({"senders": [sender]}) if sender else None
        query = {"from": start, "to": stop, "filter": only}
        return self._pages(path("rooms", room_id, "messages"), query, "end")

    async def relations(self, room_id: str, event_id: str, kind: str) -> AsyncIterator[Json]:
        """An event's thread, edits or reactions, newest first."""
        target = path("rooms", room_id, "relations", event_id, kind, version="v1")
        async for event in self._pages(target, {}, "next_batch"):
            yield self._keys.decrypt(room_id, event)

    async def _pages(self, target: str, query: Json, cursor: str) -> AsyncIterator[Json]:
        while True:
            page = await self._server.call("GET", target, query={"dir": "b", "limit": _PAGE, **query})
            for event in page["chunk"]:
                yield event
            # An empty page is not the end: all its events may be hidden from the bot.
            if page.get(cursor) in (None, query.get("from")):
                return
            query = {**query, "from": page[cursor]}

    def latest(self, room_id: str, event: Json) -> Json:
        """A message's content as its author last edited it."""
        content = mapping(event, "content")
        bundled = mapping(event, "unsigned", "m.relations", "m.replace")
        if content and "type" in bundled and bundled["sender"] == event["sender"]:
            edit = self._keys.decrypt(room_id, bundled)
            if related(edit, "m.replace") == event["event_id"]:
                return mapping(edit, "content", "m.new_content") or content
        return content
