"""The reactions that the bot keeps under an open card, for people to tap: ✅ and ❌, or a choice's numbers.

They count against the same rate limit as messages. A card works without them, so no post waits for them: those
that the server puts off are made up in the background.
"""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from uuid import uuid4

import structlog

from minutebook.adapters.matrix.homeserver import Declined, Homeserver, Json, path
from minutebook.adapters.matrix.messages import emoji_of, mapping
from minutebook.adapters.matrix.timeline import Timeline
from minutebook.bot.ports.platform import Inbox, Rejected, Unavailable

log = structlog.get_logger()

# On a card's event and each of its edits, in the clear: the reactions that belong under it.
VOTES_FIELD = "minutebook.votes"
_NOTE = "card_reactions"
_PAUSE_SECONDS, _HEAD_START_SECONDS = 5.0, 2.0


class CardReactions:
    def __init__(self, server: Homeserver, timeline: Timeline, put: Callable[[str, Json], Awaitable[str]]) -> None:
        self._server = server
        self._timeline = timeline
        self._put = put
        # The room and id of each card that waits, oldest first, with how often it has changed since.
        self._owed: dict[tuple[str, str], int] = {}
        self._not_before = 0.0
        self._inbox: Inbox | None = None
        self._task: asyncio.Task[None] | None = None

    async def resume(self, inbox: Inbox) -> None:
        """Take up what an earlier listener left, and from now on keep a note of what waits."""
        if self._inbox is not inbox:
            for room_id, message in json.loads(await inbox.recall(_NOTE) or "[]"):
                self._owed.setdefault((room_id, message), 0)
            self._inbox = inbox
            self._start()

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            with suppress(asyncio.CancelledError):
                await self._task

    def give_way(self, seconds: float) -> None:
        """A message was told to wait this long. It gets the next turn."""
        self._not_before = max(self._not_before, time.monotonic() + seconds + min(seconds, _HEAD_START_SECONDS))

    async def offer(self, room_id: str, message: str, votes: list[str], *, new: bool) -> None:
        """Have just these reactions of the bot's on a message, now or as soon as the server allows."""
        card = (room_id, message)
        try:
            if card not in self._owed:
                present = {} if new else await self._present(*card)
                if set(present) == set(votes):
                    return
                if not self._owed:
                    await self._change(*card, present, votes)
                    return
        except Unavailable as error:
            self._put_off(error)
        except Rejected as error:
            log.warning("matrix.card_without_reactions", room=room_id, cause=str(error))
            return
        self._owed[card] = self._owed.get(card, 0) + 1
        await self._note()
        self._start()

    def _put_off(self, error: Unavailable) -> None:
        self._not_before = max(self._not_before, time.monotonic() + (error.retry_seconds or _PAUSE_SECONDS))

    def _start(self) -> None:
        if self._owed and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._make_up())

    async def _make_up(self) -> None:
        while self._owed:
            if (wait := self._not_before - time.monotonic()) > 0:
                await asyncio.sleep(wait)
                continue
            card, changes = next(iter(self._owed.items()))
            wanted: list[str] = []
            try:
                wanted = await self._wanted(*card)
                await self._change(*card, await self._present(*card), wanted)
                # A replica that closed the card just now found none of these to remove.
                if wanted and await self._wanted(*card) != wanted:
                    continue
            except Unavailable as error:
                self._put_off(error)
                if error.retry_seconds is None or not wanted:
                    # The fault may be this room's alone, and clearing a closed card matters less than an open one.
                    self._owed[card] = self._owed.pop(card)
                continue
            except (Rejected, KeyError, TypeError) as error:
                log.warning("matrix.card_without_reactions", room=card[0], cause=str(error))
            if self._owed[card] == changes:
                del self._owed[card]
                await self._note()

    async def _note(self) -> None:
        if self._inbox:
            try:
                await self._inbox.receive(remember={_NOTE: json.dumps(list(self._owed)) if self._owed else None})
            except Exception as error:
                # The post has been made, and must not look as if it had failed.
                log.warning("matrix.note_failed", cause=type(error).__name__)

    async def _wanted(self, room_id: str, message: str) -> list[str]:
        """Asked of the server, since another replica may have closed the card."""
        event = await self._server.look_up(path("rooms", room_id, "event", message))
        if not mapping(event, "content"):
            return []
        edit = mapping(event, "unsigned", "m.relations", "m.replace")
        latest = edit if edit.get("sender") == self._server.user else event
        return list(mapping(latest, "content").get(VOTES_FIELD, []))

    async def _present(self, room_id: str, message: str) -> dict[str, str]:
        return {
            emoji: event["event_id"]
            async for event in self._timeline.relations(room_id, message, "m.annotation")
            if event["sender"] == self._server.user and (emoji := emoji_of(event))
        }

    async def _change(self, room_id: str, message: str, present: dict[str, str], votes: list[str]) -> None:
        for emoji, reaction in present.items():
            if emoji not in votes:
                await self._put(path("rooms", room_id, "redact", reaction, uuid4().hex), {})
        for emoji in votes:
            if emoji not in present:
                content = {"m.relates_to": {"rel_type": "m.annotation", "event_id": message, "key": emoji}}
                try:
                    await self._put(path("rooms", room_id, "send", "m.reaction", uuid4().hex), content)
                except Declined as error:
                    if error.code != "M_DUPLICATE_ANNOTATION":
                        raise
