"""The sync loop. Each batch of events is stored in one transaction with the token that follows it."""

import asyncio
import heapq
import json
from datetime import UTC, datetime, timedelta

import structlog

from minutebook.adapters.matrix.homeserver import Declined, Homeserver, Json, path
from minutebook.adapters.matrix.keys import Keys
from minutebook.adapters.matrix.messages import mapping, sent_at
from minutebook.adapters.matrix.posts import Posts
from minutebook.adapters.matrix.room import STATE_TYPES, Room
from minutebook.adapters.matrix.rooms import Rooms
from minutebook.adapters.matrix.timeline import Timeline
from minutebook.adapters.matrix.translate import Notes, Translator, begins
from minutebook.bot.events import ChannelChanged, Event, Said
from minutebook.bot.ports.platform import Inbox, PlatformError, Rejected, Unavailable

log = structlog.get_logger()

_NOTHING: Json = {"not_types": ["*"]}
# A server may take long to gather all that a long stop left waiting.
_CATCH_UP_POLLS = 4
_LONGEST_PAUSE_SECONDS = 30.0
_KEY_PATIENCE, _MOST_LOCKED = timedelta(days=1), 200


def _filter(*, first: bool) -> str:
    room = {
        "ephemeral": _NOTHING,
        "account_data": _NOTHING,
        "timeline": {"limit": 1 if first else 50},
        "state": {"types": ["m.room.encryption"] if first else sorted(STATE_TYPES)},
    }
    return json.dumps({"presence": _NOTHING, "account_data": _NOTHING, "room": room})


class Sync:
    def __init__(
        self,
        server: Homeserver,
        keys: Keys,
        rooms: Rooms,
        timeline: Timeline,
        posts: Posts,
        translator: Translator,
        poll_seconds: float,
    ) -> None:
        self._server = server
        self._keys = keys
        self._rooms = rooms
        self._timeline = timeline
        self._posts = posts
        self._translator = translator
        self._poll_seconds = poll_seconds
        self.healthy = False

    async def run(self, inbox: Inbox) -> None:
        pause = 0.0
        try:
            while True:
                try:
                    await self._follow(inbox)
                except Exception as error:
                    # Whatever failed, a full disk too, the token has not moved and nothing is lost.
                    cause = str(error) if isinstance(error, PlatformError) else type(error).__name__
                    log.warning("matrix.sync_failed", cause=cause)
                    pause = 0 if self.healthy else min(max(2 * pause, 0.5), _LONGEST_PAUSE_SECONDS)
                    self._lose_touch()
                    asked = error.retry_seconds if isinstance(error, Unavailable) else None
                    await asyncio.sleep(max(pause, asked or 0))
        finally:
            self._lose_touch()
            self._keys.release()

    def _lose_touch(self) -> None:
        self.healthy = False
        self._rooms.watched(False)

    async def _follow(self, inbox: Inbox) -> None:
        await self._keys.take()
        await self._posts.reactions.resume(inbox)
        token = await inbox.recall("sync")
        try:
            batch = await self._fetch(token, wait=False)
        except Declined as error:
            if error.status != 400 or token is None:
                raise
            # The server was replaced or restored. The core reads the gap from history instead.
            log.warning("matrix.sync_token_refused", cause=error.code)
            token, batch = None, await self._fetch(None, wait=False)
        self._rooms.watched(True)
        await inbox.connected()
        while True:
            await self._store(inbox, batch, token)
            self.healthy = True
            token = batch["next_batch"]
            batch = await self._fetch(token, wait=True)

    async def _fetch(self, token: str | None, *, wait: bool) -> Json:
        query: Json = {
            "since": token,
            "timeout": int(self._poll_seconds * 1000) if wait else 0,
            "filter": _filter(first=token is None),
        }
        # Even a quiet server answers when the poll ends, so one that does not has gone deaf.
        seconds = self._poll_seconds * (1.5 if wait else _CATCH_UP_POLLS)
        batch: Json = await self._server.call("GET", path("sync"), query=query, seconds=seconds)
        await self._keys.absorb(batch)
        return batch

    async def _store(self, inbox: Inbox, batch: Json, token: str | None) -> None:
        notes = Notes(inbox)
        await self._accept_invitations(mapping(batch, "rooms", "invite"), notes)
        streams = [await self._unlock(notes)] if mapping(batch, "to_device").get("events") else []
        for room_id, news in mapping(batch, "rooms", "join").items():
            try:
                streams.append(await self._joined(room_id, news, token, notes))
            except Rejected as error:
                log.warning("matrix.room_unreadable", room=room_id, cause=str(error))
        for room_id in mapping(batch, "rooms", "leave"):
            self._rooms.changed(room_id)
            key = f"left:{room_id}:{batch['next_batch']}"
            streams.append([ChannelChanged(key=key, channel=room_id, at=datetime.now(UTC))])
        if batch["next_batch"] != token:
            notes.new["sync"] = batch["next_batch"]
        # Merging keeps each room's own order, whatever its servers' clocks say.
        events = list(heapq.merge(*streams, key=lambda event: event.at))
        if events or notes.new:
            await inbox.receive(*events, remember=notes.new)

    async def _accept_invitations(self, invitations: Json, notes: Notes) -> None:
        # A sync tells of an invitation once, so one that cannot be taken up yet is noted.
        noted = await notes.get("invitations")
        new = {room_id: self._partner(invitation) for room_id, invitation in invitations.items()}
        waiting = {}
        for room_id, partner in (noted | new).items():
            try:
                await self._rooms.join(room_id, partner)
            except PlatformError as error:
                log.warning("matrix.join_failed", room=room_id, cause=str(error))
                if isinstance(error, Unavailable):
                    waiting[room_id] = partner
        if waiting != noted:
            notes.put("invitations", waiting)

    def _partner(self, invitation: Json) -> str | None:
        """Who sent an invitation, if it is to a direct room."""
        for event in mapping(invitation, "invite_state").get("events", []):
            if event.get("state_key") == self._server.user and mapping(event, "content").get("is_direct"):
                return str(event["sender"])
        return None

    async def _joined(self, room_id: str, news: Json, token: str | None, notes: Notes) -> list[Event]:
        timeline, state = mapping(news, "timeline"), mapping(news, "state").get("events", [])
        recent = timeline.get("events", [])
        if state or timeline.get("limited") or any("state_key" in event for event in recent):
            self._rooms.changed(room_id)
        if not (state or recent):
            return []
        room = await self._rooms.get(room_id)
        deaf = room.encrypted and self._keys.problem
        if deaf:
            await self._own_up(room_id, notes)
        # With no token, all that comes is old history.
        if token is None:
            return []
        raw = await self._since_joining(room, timeline, token)
        if state and not any("state_key" in event for event in raw):
            # State can change with no event in the timeline, when two servers' histories are merged.
            raw.insert(0, state[-1])
        events = await self._translate(room, raw, notes)
        return [event for event in events if not (deaf and isinstance(event, Said))]

    async def _since_joining(self, room: Room, timeline: Json, token: str) -> list[Json]:
        """A room's new events, with any that the sync left out, and none from before the bot came."""
        events: list[Json] = []
        for event in reversed(timeline.get("events", [])):
            events.append(event)
            if begins(event, room):
                return events[::-1]
        if timeline.get("limited") and "prev_batch" in timeline:
            async for event in self._timeline.backwards(room.id, timeline["prev_batch"], token):
                events.append(event)
                if begins(event, room):
                    break
        return events[::-1]

    async def _translate(self, room: Room, raw: list[Json], notes: Notes) -> list[Event]:
        clear = [self._keys.decrypt(room.id, event) for event in raw]
        locked = {
            event["event_id"]: [room.id, sent_at(event).isoformat()]
            for event in clear
            if event["type"] == "m.room.encrypted" and event["content"] and event["sender"] != room.bot
        }
        if locked and not self._keys.problem:
            log.warning("matrix.waiting_for_keys", room=room.id, messages=len(locked))
            notes.put("locked", dict([*(await notes.get("locked") | locked).items()][-_MOST_LOCKED:]))
        return await self._translator.events(room, clear, notes)

    async def _unlock(self, notes: Notes) -> list[Event]:
        """Try again the messages that came ahead of their keys."""
        locked, events = await notes.get("locked"), []
        if locked:
            notes.put("locked", {})
        for event_id, (room_id, at) in locked.items():
            if datetime.now(UTC) - datetime.fromisoformat(at) > _KEY_PATIENCE:
                continue
            event = await self._timeline.event(room_id, event_id)
            if event and (room := await self._rooms.find(room_id)):
                events += await self._translate(room, [event], notes)
        return events

    async def _own_up(self, room_id: str, notes: Notes) -> None:
        """Say, once for each encrypted room, that the bot cannot read it."""
        if await notes.get(f"unreadable:{room_id}"):
            return
        log.error("matrix.room_encrypted", room=room_id, remedy=self._keys.problem)
        try:
            await self._posts.say_unreadable(room_id)
        except PlatformError as error:
            log.warning("matrix.notice_failed", room=room_id, cause=str(error))
        else:
            notes.put(f"unreadable:{room_id}", {"said": True})
