"""Matrix events as the core's events. An event's id is its key, live and in history alike."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

import structlog

from minutebook.adapters.matrix import messages
from minutebook.adapters.matrix.homeserver import Json
from minutebook.adapters.matrix.messages import mapping, related, sent_at, string
from minutebook.adapters.matrix.room import STATE_TYPES, Room
from minutebook.adapters.matrix.timeline import Timeline
from minutebook.adapters.reactions import matters_anywhere
from minutebook.bot.events import ChannelChanged, Deleted, Edited, Event, Invited, Reacted, Said
from minutebook.bot.ports.platform import Inbox

log = structlog.get_logger()


@dataclass
class Notes:
    """The adapter's notes: those saved, and new ones to save with the events that gave rise to them."""

    inbox: Inbox | None
    new: dict[str, str | None] = field(default_factory=dict)

    async def get(self, name: str) -> Json:
        saved = self.new.get(name) if name in self.new or not self.inbox else await self.inbox.recall(name)
        return mapping(json.loads(saved or "{}"))

    def put(self, name: str, note: Json) -> None:
        self.new[name] = json.dumps(note) if note else None


def became(event: Json, account: str, membership: str) -> bool:
    """Whether an account's membership changed to this. A new name or picture repeats the old one."""
    return (
        event["type"] == "m.room.member"
        and event.get("state_key") == account
        and event["content"].get("membership") == membership
        and mapping(event, "unsigned", "prev_content").get("membership") != membership
    )


def begins(event: Json, room: Room) -> bool:
    """Whether the bot's time in a room starts here.

    Clients send a direct room's first message along with the invitation, so there it starts with that.
    """
    return became(event, room.bot, "invite" if room.partner else "join")


class Translator:
    def __init__(self, timeline: Timeline, commands: Iterable[str]) -> None:
        self._timeline = timeline
        self._commands = frozenset(commands)

    async def events(self, room: Room, raw: Iterable[Json], notes: Notes) -> list[Event]:
        found = []
        for event in raw:
            try:
                found.append(await self._event(room, event, notes))
            except (KeyError, TypeError, ValueError) as error:
                log.warning("matrix.bad_event", id=event.get("event_id"), cause=type(error).__name__)
        return [event for event in found if event]

    async def _event(self, room: Room, event: Json, notes: Notes) -> Event | None:
        base: Json = {"key": event["event_id"], "channel": room.id, "at": sent_at(event)}
        if "state_key" in event:
            if begins(event, room) and (inviter := _inviter(event, room.bot)) != room.bot:
                return Invited(**base, inviter=inviter)
            return ChannelChanged(**base) if event["type"] in STATE_TYPES else None
        if event["sender"] == room.bot:
            return None
        if event["type"] == "m.room.redaction":
            return await self._redaction(room, event, base, notes)
        if emoji := messages.emoji_of(event):
            return await self._reaction(room, event, emoji, base, notes)
        if event["type"] not in messages.SPOKEN:
            return None
        if message := related(event, "m.replace"):
            return await self._edit(room, event, message, base, notes)
        return await self._message(room, event)

    def said(self, room: Room, event: Json, content: Json, parent: Json | None = None) -> Said | None:
        """`parent` is the message that this one replies to."""
        words = messages.read(content, room, self._commands) if event["type"] in messages.SPOKEN else None
        if words is None:
            return None
        thread, to_bot = related(event, "m.thread"), False
        if parent:
            to_bot = parent["sender"] == room.bot
            # A client without threads can only reply. That goes on the parent's thread, or under our post.
            roots = to_bot and "rel_type" not in messages.relation(parent)
            thread = thread or related(parent, "m.thread") or (parent["event_id"] if roots else None)
        own = event["sender"] == room.bot
        return Said(
            key=event["event_id"],
            channel=room.id,
            at=sent_at(event),
            id=event["event_id"],
            thread=thread,
            sender=event["sender"],
            text=words.text,
            addressed=words.addressed or to_bot,
            mentions=words.mentions,
            attachments=words.attachments,
            from_bot=own or content.get("msgtype") == "m.notice",
            own=own,
            caption=words.caption,
            reply_to=self.said(room, parent, self._timeline.latest(room.id, parent)) if parent else None,
        )

    async def _reaction(self, room: Room, event: Json, emoji: str, base: Json, notes: Notes) -> Reacted | None:
        note: Json = {"message": related(event, "m.annotation"), "sender": event["sender"], "emoji": emoji}
        target = await self._timeline.event(room.id, note["message"]) or {}
        note["on_own"] = target.get("sender") == room.bot
        if not (note["on_own"] or matters_anywhere(emoji)):
            return None
        # Taking a reaction back names only its event, which by then is empty.
        notes.put(f"reaction:{event['event_id']}", note)
        return Reacted(**base, **note)

    async def _message(self, room: Room, event: Json) -> Said | None:
        parent_id = messages.replied_to(event)
        parent = await self._timeline.event(room.id, parent_id) if parent_id else None
        return self.said(room, event, event["content"], parent)

    async def _edit(self, room: Room, event: Json, message: str, base: Json, notes: Notes) -> Edited | None:
        # The server passes on anyone's edit of anything.
        original = await self._timeline.event(room.id, message)
        if not original or not original["content"] or original["sender"] != event["sender"]:
            return None
        content = mapping(event, "content", "m.new_content")
        body = string(original["content"], "body")
        if string(content, "body") == body and "msgtype" in content:
            # Some clients add a link preview this way. It changes nothing, unless it undoes another edit.
            edits = self._timeline.relations(room.id, message, "m.replace")
            if {string(mapping(edit, "content", "m.new_content"), "body") async for edit in edits} <= {body}:
                return None
        notes.put(f"edit:{event['event_id']}", {"message": message})
        return self._edited(room, message, content, base, event["sender"])

    def _edited(self, room: Room, message: str, content: Json, base: Json, author: str | None = None) -> Edited | None:
        words = messages.read(content, room, self._commands)
        return Edited(**base, message=message, text=words.text, author=author, caption=words.caption) if words else None

    async def _redaction(self, room: Room, event: Json, base: Json, notes: Notes) -> Event | None:
        # Room version 11 moved the field.
        target = string(event, "redacts") or string(event["content"], "redacts")
        if reaction := await notes.get(f"reaction:{target}"):
            return Reacted(**base, **reaction, removed=True)
        if edit := await notes.get(f"edit:{target}"):
            # The message goes back to what it said before.
            original = await self._timeline.event(room.id, edit["message"]) or {}
            return self._edited(room, edit["message"], self._timeline.latest(room.id, original), base)
        redacted = await self._timeline.event(room.id, target) if target else None
        if not target or (redacted and redacted["type"] not in (*messages.SPOKEN, "m.room.encrypted")):
            return None
        return Deleted(**base, message=target)


def _inviter(event: Json, bot: str) -> str | None:
    """Who let the bot in: itself if it made the room, and None if the server does not say."""
    unsigned = mapping(event, "unsigned")
    if event["sender"] == bot and mapping(unsigned, "prev_content").get("membership") == "invite":
        return string(unsigned, "prev_sender") or None
    return string(event, "sender")
