"""Reading the past of channels and threads, in as few calls as Slack allows."""

from collections import deque
from collections.abc import AsyncIterator, Sequence
from datetime import datetime, timedelta

import structlog

from minutebook.adapters.slack.messages import Reader, deleted, is_spoken, moment, timestamp
from minutebook.adapters.slack.web import Declined, Json, Web
from minutebook.bot.events import Event, Invited, Said
from minutebook.bot.ports.platform import Place

log = structlog.get_logger()

# Slack has no call for "replies since", but each first message says when its thread last moved.
# So a catch-up looks a page or this far behind the gap, and asks only for the threads that did.
_LOOK_BACK = timedelta(days=7)
_LOOK_BACK_MESSAGES = 2000
# How far this machine's clock may be ahead of Slack's.
_SKEW = timedelta(minutes=5)
_PAGE = 500
_JOINS = ("channel_join", "group_join")


def marker(key: str) -> Json:
    """The metadata by which `find` knows a post."""
    return {"event_type": "minutebook_post", "event_payload": {"key": key}}


class History:
    def __init__(self, web: Web, reader: Reader) -> None:
        self._web = web
        self._reader = reader

    async def find(self, place: Place, key: str, since: datetime) -> str | None:
        async for message in self._messages(place, since - _SKEW):
            payload = (message.get("metadata") or {}).get("event_payload") or {}
            if payload.get("key") == key and self._reader.is_own(message):
                return str(message["ts"])
        return None

    async def has_file(self, place: Place, name: str, since: datetime) -> bool:
        """A file's message carries no metadata."""
        async for message in self._messages(place, since - _SKEW):
            if self._reader.is_own(message) and any(file.get("name") == name for file in message.get("files") or ()):
                return True
        return False

    async def thread(self, place: Place, limit: int) -> list[Said]:
        first: list[Json] = []
        last: deque[Json] = deque(maxlen=limit)
        async for message in self._messages(place):
            if not is_spoken(message):
                continue
            if message["ts"] == place.thread:
                first = [message]
            elif place.thread:
                last.append(message)
            elif len(last) < limit:
                last.appendleft(message)
            else:
                break
        return [await self._reader.said(place.channel, message) for message in (*first, *last)]

    async def since(self, channel: str, since: datetime, threads: Sequence[str]) -> list[Event]:
        found: dict[str, Json] = {}
        earlier = 0
        async for message in self._messages(Place(channel)):
            found[message["ts"]] = message
            earlier += moment(message["ts"]) <= since
            old = moment(message["ts"]) < since - _LOOK_BACK
            if earlier >= _LOOK_BACK_MESSAGES or (old and len(found) >= _PAGE):
                break
        moved = [ts for ts, message in found.items() if _has_replies_after(message, since)]
        for thread in dict.fromkeys([*moved, *(ts for ts in threads if ts and ts not in found)]):
            found |= {reply["ts"]: reply async for reply in self._messages(Place(channel, thread), since)}
        events: list[Event] = []
        for message in found.values():
            try:
                events += await self._events(channel, message, since)
            except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
                log.error("slack_message_unreadable", channel=channel, cause=type(error).__name__)
        return sorted(events, key=lambda event: event.at)

    async def _events(self, channel: str, message: Json, since: datetime) -> list[Event]:
        if message.get("subtype") == "tombstone":
            return [deleted(channel, message["ts"], max(since, moment(message["ts"])))]
        if message.get("subtype") in _JOINS and self._reader.is_own(message) and moment(message["ts"]) > since:
            key, inviter = f"joined:{channel}:{message['ts']}", message.get("inviter") or None
            return [Invited(key=key, channel=channel, at=moment(message["ts"]), inviter=inviter)]
        if not is_spoken(message) or self._reader.is_own(message):
            return []
        events: list[Event] = []
        if moment(message["ts"]) > since:
            events.append(await self._reader.said(channel, message))
        if (at := (message.get("edited") or {}).get("ts")) and moment(at) > since:
            events.append(await self._reader.edited(channel, message, at))
        return events

    async def _messages(self, place: Place, oldest: datetime | None = None) -> AsyncIterator[Json]:
        """A channel's messages, newest first, or a thread's, oldest first and its first on every page."""
        pages = self._web.pages(
            "conversations.replies" if place.thread else "conversations.history",
            "messages",
            channel=place.channel,
            ts=place.thread,
            oldest=timestamp(oldest) if oldest else None,
            limit=_PAGE,
            include_all_metadata=True,
        )
        try:
            async for page in pages:
                for message in page:
                    yield message
        except Declined as error:
            if error.code != "thread_not_found":
                raise


def _has_replies_after(message: Json, since: datetime) -> bool:
    latest = message.get("latest_reply")
    return moment(latest) > since if latest else bool(message.get("reply_count"))
