"""The Events API's payloads as the core's events."""

from collections.abc import Callable
from datetime import UTC, datetime

from minutebook.adapters.reactions import matters_anywhere
from minutebook.adapters.slack.content import differs
from minutebook.adapters.slack.directory import Directory
from minutebook.adapters.slack.messages import Reader, deleted, emoji_of, is_spoken, moment
from minutebook.adapters.slack.web import Json
from minutebook.bot.events import AccountChanged, ChannelChanged, Event, HomeOpened, Invited, Reacted

# Slack tells of these only by a notice in the channel.
_CHANNEL_NOTICES = {
    f"{kind}_{change}"
    for kind in ("channel", "group")
    for change in ("archive", "unarchive", "name", "convert_to_private", "convert_to_public")
}


def channel_of(event: Json) -> str:
    channel = event.get("channel") or (event.get("item") or {}).get("channel") or ""
    return str(channel.get("id", "") if isinstance(channel, dict) else channel)


class Happenings:
    def __init__(self, directory: Directory, reader: Reader, now: Callable[[], float]) -> None:
        self._directory = directory
        self._reader = reader
        self._now = now

    async def read(self, body: Json) -> Event | None:
        """None for what is no concern of the core's."""
        event = body["event"]
        kind, channel, user = event["type"], channel_of(event), event.get("user")
        ts = event.get("event_ts") or event.get("ts") or body.get("event_time")
        at = moment(str(ts)) if ts else datetime.fromtimestamp(self._now(), UTC)
        key = f"{kind}:{body.get('event_id') or (channel, user, ts)}"
        match kind:
            case "message" if event.get("subtype") in _CHANNEL_NOTICES:
                return ChannelChanged(key=key, channel=channel, at=at)
            case "message" | "app_mention":
                return await self._message(channel, event, at)
            case "reaction_added" | "reaction_removed":
                return self._reaction(key, channel, event, at)
            case "member_joined_channel" if user == self._directory.bot:
                return Invited(key=key, channel=channel, at=at, inviter=event.get("inviter") or None)
            case "member_joined_channel" | "member_left_channel" if user != self._directory.bot:
                return ChannelChanged(key=key, channel=channel, at=at, account=user, left=kind == "member_left_channel")
            case "channel_id_changed":
                return ChannelChanged(key=key, channel=event["new_channel_id"], at=at, old_id=event["old_channel_id"])
            case "app_home_opened" if event.get("tab", "home") == "home":
                channel = channel or await self._directory.direct(user)
                return HomeOpened(key=key, channel=channel, at=at, sender=user)
            case "user_change" if self._directory.changed(user):
                return AccountChanged(key=key, channel="", at=at, account=user["id"], only=(user["id"],))
            case _ if kind.startswith("subteam_"):
                accounts = self._directory.group_changed(event)
                if accounts is None or accounts:
                    return AccountChanged(key=key, channel="", at=at, only=tuple(sorted(accounts or ())))
            case _ if kind.startswith(("member_", "channel_", "group_")):
                return ChannelChanged(key=key, channel=channel, at=at)
        return None

    async def _message(self, channel: str, event: Json, at: datetime) -> Event | None:
        before, after = event.get("previous_message") or {}, event.get("message") or {}
        if any(map(self._reader.is_own, (event, before, after))):
            return None
        match event.get("subtype"):
            case "message_deleted":
                return deleted(channel, event.get("deleted_ts") or before["ts"], at)
            case "message_changed" if after.get("subtype") == "tombstone":
                return deleted(channel, after["ts"], at)
            case "message_changed":
                # A link preview, or a new reply, changes a message but not what it says.
                edit = after.get("edited") or {}
                if differs(before, after) if "text" in before else edit:
                    edited_at = edit.get("ts") or event.get("ts") or after["ts"]
                    return await self._reader.edited(channel, after, edited_at)
        return await self._reader.said(channel, event) if is_spoken(event) else None

    def _reaction(self, key: str, channel: str, event: Json, at: datetime) -> Reacted | None:
        emoji, message = emoji_of(event["reaction"]), event["item"].get("ts")
        if not emoji or not message or event["user"] == self._directory.bot:
            return None
        if event.get("item_user") not in (None, self._directory.bot) and not matters_anywhere(emoji):
            return None
        removed = event["type"] == "reaction_removed"
        return Reacted(
            key=key,
            channel=channel,
            at=at,
            message=message,
            sender=event["user"],
            emoji=emoji,
            removed=removed,
            on_own=event.get("item_user") == self._directory.bot,
        )
