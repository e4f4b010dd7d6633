"""A workspace's state, and what people do in it. Text is as Slack sends it: escaped, with <@U…> mentions."""

import asyncio
import itertools
from collections import defaultdict
from pathlib import Path

import yaml

from tests.kit.slack.limits import buttons, require
from tests.kit.slack.sockets import Sockets

MANIFEST = Path(__file__).parents[3] / "manifest.yml"
RELEASED_MANIFEST = Path(__file__).with_name("released_manifest.yml")


class Workspace:
    team, bot, bot_id = "T0001", "UBOT", "B0001"

    def __init__(self, now, retry_seconds):
        self.install(MANIFEST)
        self.now = now
        self.url = ""
        self.users, self.channels, self.groups, self.files, self.homes = {}, {}, {}, {}, {}
        self.triggers, self.forms, self.uploads, self.statuses = {}, {}, {}, {}
        self.has_status_line = True
        # Messages by channel and ts; and the same by channel and thread, where None is the top level.
        self.messages, self.places = {}, defaultdict(dict)
        self.whispers = defaultdict(list)
        self.last_event = None
        self._numbers, self._microseconds = itertools.count(1), 0
        self._changed = asyncio.Event()
        self.sockets = Sockets(self._changed.set, retry_seconds)
        self.add_user(self._features["bot_user"]["display_name"], id=self.bot, is_bot=True)

    def install(self, path):
        manifest = yaml.safe_load(path.read_text(encoding="utf-8"))
        self.scopes = set(manifest["oauth_config"]["scopes"]["bot"])
        self.subscribed = set(manifest["settings"]["event_subscriptions"]["bot_events"])
        self._features = manifest["features"]

    async def until(self, condition, seconds=10):
        """Wait for a condition, tried after each call and acknowledgement, and return its value."""
        async with asyncio.timeout(seconds):
            while not (found := condition()):
                self._changed.clear()
                await self._changed.wait()
        return found

    def posts(self, channel, thread=None):
        there = self.places[channel, thread].values()
        return [message for message in there if message["user"] == self.bot and "subtype" not in message]

    def new_id(self, letter):
        return f"{letter}{next(self._numbers):06}"

    def stamp(self):
        self._microseconds = max(self._microseconds + 1, int(self.now() * 1_000_000))
        return "{}.{:06}".format(*divmod(self._microseconds, 1_000_000))

    def add_user(self, name, **fields):
        user = {"id": self.new_id("U"), "team_id": self.team, "profile": {"display_name": name}} | fields
        self.users[user["id"]] = user
        return user["id"]

    def change_user(self, user, **fields):
        self.users[user] |= fields
        self.emit({"type": "user_change", "user": self.users[user]})

    def set_group(self, group, *members):
        before = set(self.groups.get(group, {}).get("users", ()))
        self.groups[group] = {"id": group, "handle": group.lower(), "users": members}
        change = {"added_users": sorted(set(members) - before), "removed_users": sorted(before - set(members))}
        self.emit({"type": "subteam_members_changed", "subteam_id": group} | change)

    def update_group(self, group, *, disabled=False):
        """Slack's other event for a group, which comes with any change to it."""
        shown = self.groups.pop(group) | {"users": (), "date_delete": 1} if disabled else self.groups[group]
        counted = {"users": shown["users"][:500], "user_count": len(shown["users"])}
        self.emit({"type": "subteam_updated", "subteam": shown | counted})

    def change_id(self, old):
        """What sharing a private channel may do. Returns the new id."""
        new = self.new_id("C")
        self.channels[new] = self.channels.pop(old) | {"id": new, "is_pending_ext_shared": True}
        for table in (self.messages, self.places):
            table.update({(new, key[1]): table.pop(key) for key in list(table) if key[0] == old})
        self.emit({"type": "channel_id_changed", "old_channel_id": old, "new_channel_id": new})
        return new

    def add_channel(self, name, *members, kind="channels", **fields):
        """`kind` is channels, groups (private), mpim or im, as in the names of scopes."""
        channel = self.new_id("D" if kind == "im" else "C")
        flags = {"is_im": kind == "im", "is_mpim": kind == "mpim", "is_private": kind != "channels"}
        self.channels[channel] = {"id": channel, "name": name, "kind": kind, "members": [*members]} | flags | fields
        return channel

    def direct(self, user):
        found = (name for name, channel in self.channels.items() if channel.get("user") == user)
        return next(found, None) or self.add_channel("", user, self.bot, kind="im", user=user)

    def join(self, channel, user, inviter=None):
        self.channels[channel]["members"].append(user)
        self.emit({"type": "member_joined_channel", "user": user, "inviter": inviter}, channel)
        self.say(channel, user, f"<@{user}> has joined the channel", subtype="channel_join", inviter=inviter)

    def leave(self, channel, user):
        own = "group_left" if self.channels[channel]["is_private"] else "channel_left"
        self.emit({"type": own if user == self.bot else "member_left_channel", "user": user}, channel)
        self.channels[channel]["members"].remove(user)

    def say(self, channel, user, text, thread=None, **fields):
        ts = self.stamp()
        message = {"type": "message", "user": user, "text": text, "ts": ts} | fields
        if self.users[user].get("is_bot"):
            message["bot_id"] = self.bot_id if user == self.bot else f"B{user}"
        if thread:
            message["thread_ts"] = thread
            replies = len(self.places[channel, thread]) + 1
            self.messages[channel, thread] |= {
                "thread_ts": thread,
                "latest_reply": ts,
                "reply_count": replies,
            }
        self.messages[channel, ts] = self.places[channel, thread][ts] = message
        if f"<@{self.bot}>" in text and user != self.bot and not self.channels[channel]["is_im"]:
            self.emit(message | {"type": "app_mention"}, channel)
        self.emit(message, channel)
        return ts

    def upload(self, name, content, mimetype="text/plain"):
        """The fields that attach a file: `say(..., **upload(...))`."""
        file = self.new_id("F")
        described = {"id": file, "name": name, "size": len(content), "mimetype": mimetype}
        described["url_private"] = f"{self.url}/files/{file}"
        self.files[file] = (described, content)
        return {"subtype": "file_share", "files": [described]}

    def change(self, channel, ts, **fields):
        before = dict(self.messages[channel, ts])
        self.messages[channel, ts] |= fields
        self._notice(channel, "message_changed", before, message=before | fields)

    def edit(self, channel, ts, text):
        self.change(channel, ts, text=text, edited={"ts": self.stamp()})

    def preview(self, channel, ts):
        self.change(channel, ts, attachments=[{"title": "Example", "from_url": "https://example.org"}])

    def delete(self, channel, ts):
        if self.places[channel, ts]:
            self.change(channel, ts, subtype="tombstone", user="USLACKBOT", text="This message was deleted.")
            return
        message = self.messages.pop((channel, ts))
        del self.places[channel, None if message.get("thread_ts") == ts else message.get("thread_ts")][ts]
        self._notice(channel, "message_deleted", message, deleted_ts=ts)

    def react(self, channel, ts, user, name, *, removed=False):
        people = self.messages[channel, ts].setdefault("reacted", {}).setdefault(name, [])
        (people.remove if removed else people.append)(user)
        item = {"type": "message", "channel": channel, "ts": ts}
        kind = "reaction_removed" if removed else "reaction_added"
        author = self.messages[channel, ts]["user"]
        self.emit({"type": kind, "user": user, "reaction": name, "item": item, "item_user": author})

    def command(self, channel, user, line, thread=None):
        name, _, text = line.partition(" ")
        require(thread is None, f"{name} is not supported in threads")
        require(any(c["command"] == name for c in self._features["slash_commands"]), f"{name} is not a command")
        fields = {"command": name, "text": text, "channel_id": channel, "user_id": user, "team_id": self.team}
        self.sockets.send("slash_commands", fields | self._trigger(user))

    def press(self, channel, message, user, label):
        """`message` is one of `posts` or of `whispers`."""
        private = (channel, message["ts"]) not in self.messages
        container = {"channel_id": channel, "message_ts": message["ts"], "is_ephemeral": private}
        action = buttons(message)[label] | {"action_ts": self.stamp()}
        shown = {} if private else {"message": message}
        self._interact("block_actions", user, container=container, actions=[action], **shown)

    def shortcut(self, channel, ts, user):
        name, message = self._features["shortcuts"][0]["callback_id"], self.messages[channel, ts]
        self._interact("message_action", user, callback_id=name, channel={"id": channel}, message=message)

    def press_at_home(self, user, label):
        action = buttons(self.homes[user])[label] | {"action_ts": self.stamp()}
        self._interact("block_actions", user, container={"type": "view"}, actions=[action], response_url=None)

    def submit(self, user, text=None, **fields):
        """What is not given stays as the form opened."""
        view = self.forms.pop(user)
        if text is not None:
            fields[view["blocks"][0]["block_id"]] = text
        inputs = {block["block_id"]: block["element"] for block in view["blocks"]}
        values = {
            name: {each["action_id"]: {"value": fields.pop(name, each.get("initial_value")) or None}}
            for name, each in inputs.items()
        }
        assert not fields
        self._interact("view_submission", user, view=view | {"id": self.new_id("V"), "state": {"values": values}})

    def open_home(self, user):
        self.emit({"type": "app_home_opened", "user": user, "tab": "home"}, self.direct(user))

    def emit(self, event, channel=None):
        name, event = event["type"], {"event_ts": event.get("ts") or self.stamp()} | event
        if channel:
            if self.bot not in self.channels[channel]["members"]:
                return
            event["channel"] = channel
            name += f".{self.channels[channel]['kind']}" if name == "message" else ""
        if name in self.subscribed:
            wrapper = {"type": "event_callback", "team_id": self.team, "event_id": self.new_id("Ev")}
            self.last_event = wrapper | {"event": event}
            self.sockets.send("events_api", self.last_event)

    def _notice(self, channel, subtype, before, **fields):
        event = {"type": "message", "subtype": subtype, "ts": self.stamp(), "previous_message": before}
        self.emit(event | fields, channel)

    def _trigger(self, user):
        self.triggers[trigger := self.new_id("trigger")] = (user, self.now())
        return {"trigger_id": trigger, "response_url": f"{self.url}/respond/{user}"}

    def _interact(self, kind, user, **fields):
        who = {"type": kind, "user": {"id": user}, "team": {"id": self.team}}
        self.sockets.send("interactive", who | self._trigger(user) | fields)
