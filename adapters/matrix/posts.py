"""Sending, editing and finding the bot's own messages."""

import time
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import uuid4

import structlog

from minutebook.adapters.matrix import files, render
from minutebook.adapters.matrix.card_reactions import VOTES_FIELD, CardReactions
from minutebook.adapters.matrix.homeserver import Homeserver, Json, path
from minutebook.adapters.matrix.keys import Keys
from minutebook.adapters.matrix.messages import COMMAND_PREFIX, mapping, sent_at
from minutebook.adapters.matrix.room import Room
from minutebook.adapters.matrix.timeline import Timeline
from minutebook.adapters.reactions import known
from minutebook.bot.events import APPROVE, REJECT
from minutebook.bot.ports.platform import File, Rejected, Unavailable
from minutebook.bot.reply import Reply
from minutebook.bot.wording.blocks import around, how

log = structlog.get_logger()

_KEY_FIELD = "minutebook.key"
_VOTES = {"approve": APPROVE, "reject": REJECT, "do": APPROVE, "cancel": REJECT}
_CLOCK_SKEW = timedelta(minutes=10)
# Synapse's default allowance for all that one account sends, and the part of it kept for final answers.
_BURST, _PER_SECOND, _RESERVE = 10, 0.2, 6
_UNREADABLE = (
    "This room is encrypted, and I can't read or answer here yet. "
    "Whoever runs me will find the remedy in my log. Until then, talk to me in a room without encryption."
)


class Posts:
    def __init__(self, server: Homeserver, keys: Keys, timeline: Timeline) -> None:
        self._server = server
        self._keys = keys
        self._timeline = timeline
        self._full_at = 0.0
        self.reactions = CardReactions(server, timeline, self._put)

    @property
    def allowance_to_spare(self) -> bool:
        return (self._full_at - time.monotonic()) * _PER_SECOND < _BURST - _RESERVE

    async def post(self, room: Room, thread: str | None, part: Reply, key: str) -> str:
        _require_reader(room)
        content = render.content(part, direct=bool(room.partner))
        if thread:
            content["m.relates_to"] = render.in_thread(thread)
        votes = _votes(part)
        message = await self._say(room, content, key, votes)
        await self.reactions.offer(room.id, message, votes, new=True)
        return message

    async def attach(self, room: Room, thread: str | None, file: File, key: str) -> None:
        _require_reader(room)
        if room.encrypted:
            self._keys.require()
        content = await files.upload(self._server, file, encrypted=room.encrypted)
        if thread:
            content["m.relates_to"] = render.in_thread(thread)
        await self._say(room, content, key, [])

    async def find(self, room_id: str, key: str, since: datetime) -> str | None:
        async for event in self._timeline.backwards(room_id, sender=self._server.user):
            if mapping(event, "content").get(_KEY_FIELD) == key:
                return str(event["event_id"])
            if sent_at(event) < since - _CLOCK_SKEW:
                break
        return None

    async def edit(self, room: Room, message: str, part: Reply) -> None:
        # The server would take an edit of a deleted message, and so publish its text again.
        await self._timeline.require(room.id, message)
        content = render.content(part, direct=bool(room.partner))
        votes = _votes(part)
        await self._say(room, render.replacement(message, content), uuid4().hex, votes)
        await self.reactions.offer(room.id, message, votes, new=False)

    async def delete(self, room_id: str, message: str) -> None:
        if not mapping(await self._timeline.event(room_id, message), "content"):
            return
        # Edits stay readable unless they are redacted too, and cannot be listed once the message has gone.
        edits = self._timeline.relations(room_id, message, "m.replace")
        own = [event["event_id"] async for event in edits if event["sender"] == self._server.user]
        for event_id in (*own, message):
            await self._put(path("rooms", room_id, "redact", event_id, uuid4().hex), {})

    async def say_unreadable(self, room_id: str) -> None:
        """The one thing that is ever sent to an encrypted room in the clear."""
        await self._send(room_id, "m.room.message", render.content(Reply(_UNREADABLE)), "unreadable")

    async def _say(self, room: Room, content: Json, key: str, votes: list[str]) -> str:
        kind = "m.room.message"
        if room.encrypted:
            kind, content = "m.room.encrypted", await self._keys.encrypt(room, content)
        # The key stays in the clear, so that any replica can find the post.
        marks: Json = {_KEY_FIELD: key, VOTES_FIELD: votes} if votes else {_KEY_FIELD: key}
        try:
            return await self._send(room.id, kind, content | marks, key)
        except Unavailable as error:
            if error.retry_seconds:
                log.debug("matrix.post_limited", seconds=error.retry_seconds)
                self.reactions.give_way(error.retry_seconds)
            raise

    async def _send(self, room_id: str, kind: str, content: Json, transaction: str) -> str:
        # The server answers a repeated transaction id with the first event. The prefix keeps a key
        # such as ".." from being read as part of the path.
        return await self._put(path("rooms", room_id, "send", kind, f"mb-{transaction}"), content)

    async def _put(self, target: str, content: Json) -> str:
        now = time.monotonic()
        self._full_at = min(max(self._full_at, now) + 1 / _PER_SECOND, now + _BURST / _PER_SECOND)
        return str((await self._server.call("PUT", target, content))["event_id"])


def with_how_to_confirm(reply: Reply, *, reactions: bool) -> Reply:
    """A card of prepared commands counts on its buttons, which Matrix lacks."""
    typed = {button.command.partition(" ")[0]: f"`{COMMAND_PREFIX}{button.command}`" for button in reply.buttons}
    if not typed.keys() >= {"do", "cancel"}:
        return reply
    do, cancel = (f"Tap {APPROVE}", REJECT) if reactions else (f"Type {typed['do']}", typed["cancel"])
    return around(reply, below=[how(f"{do} to confirm, or {cancel} to cancel.")])


def without_votes(reply: Reply) -> Reply:
    """For a private notice, where a reaction would be no vote."""
    reply = with_how_to_confirm(reply, reactions=False)
    return replace(reply, buttons=(), reactions=(), blocks=tuple(replace(each, buttons=()) for each in reply.blocks))


def _require_reader(room: Room) -> None:
    if room.abandoned:
        raise Rejected("The person has left this direct Matrix room, or declined it.")


def _votes(part: Reply) -> list[str]:
    if part.reactions:
        return list(dict.fromkeys(filter(None, map(known, part.reactions))))
    # Under a list, such as a digest, a tap could not say which line it is for.
    verbs = [button.command.partition(" ")[0] for button in part.buttons] if part.card else []
    return [emoji for verb, emoji in _VOTES.items() if verbs.count(verb) == 1]
