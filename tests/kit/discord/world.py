"""A Discord server and what people do in it. simcord holds the state and builds the payloads."""

from datetime import UTC, datetime, timedelta

from discord import Permissions
from simcord import interactions
from simcord.backend import Backend, serializers
from simcord.backend.models import Overwrite
from simcord.components import walk_components
from simcord.enums import ChannelType, OverwriteType

from minutebook.adapters.discord import marks
from minutebook.adapters.discord.permissions import ATTACH, NEEDED, VIEW, union

_TICK = timedelta(milliseconds=2)


class Time:
    """Follows a clock, and never shows the same moment twice."""

    def __init__(self, clock=None):
        self._read = clock.now if clock else lambda: datetime.now(UTC)
        self._last = self._read()
        self._ahead = timedelta()

    def now(self):
        self._last = max(self._read() + self._ahead, self._last + _TICK)
        return self._last

    def advance(self, seconds):
        self._ahead += timedelta(seconds=seconds)


class World:
    """Olga owns the server. Alice and Bob moderate it, Sam walked in, and the bot has what its link asks."""

    def __init__(self, clock=None):
        self.time = Time(clock)
        self.state = state = Backend(clock=self.time)
        state.bot_user.name = "Alex"
        self.bot, self.owner = str(state.bot_user.id), str(state.make_user("Olga").id)
        self.guild = state.create_guild("Acme", owner_id=int(self.owner))
        self.everyone, self.bot_role = map(str, self.guild.roles)
        self.grant(self.bot_role, union(NEEDED.values()) | ATTACH)
        self.moderators = self.role("Moderators", manage_messages=True)
        self.alice, self.bob = self.join("Alice", self.moderators), self.join("Bob", self.moderators)
        self.sam = self.join("Sam")
        self.general = self.channel("general")

    def role(self, name, **permissions):
        return str(self.state.create_role(self.guild.id, name, permissions=Permissions(**permissions).value).id)

    def grant(self, role, permissions):
        self.state.edit_role(self.guild.id, int(role), {"permissions": permissions})

    def join(self, name, *roles, bot=False):
        user = self.state.make_user(name, bot=bot)
        self.state.add_member(self.guild.id, user.id, roles=map(int, roles), announce=True)
        return str(user.id)

    def channel(self, name, *, only=None, kind=ChannelType.TEXT):
        """`only` lists the roles and people that can view it."""
        overwrites = [self._overwrite(each, allow=VIEW) for each in only or ()]
        overwrites += [] if only is None else [self._overwrite(self.everyone, deny=VIEW)]
        return str(self.state.create_channel(self.guild.id, name, type=kind, overwrites=overwrites).id)

    def overwrite(self, channel, target, **permissions):
        """True allows a permission there, and False denies it."""
        allow = Permissions(**permissions).value
        deny = Permissions(**{name: not value for name, value in permissions.items()}).value
        self.state.set_overwrite(int(channel), self._overwrite(target, allow=allow, deny=deny))

    def direct(self, account):
        return str(self.state.get_dm_channel(int(account)).id)

    def thread(self, channel, message):
        if int(message) not in self.state.channels:
            self.state.create_thread(int(channel), "talk", int(self.alice), message_id=int(message))
        return message

    def private_thread(self, channel, *members):
        thread = self.state.create_thread(
            int(channel), "secret", int(members[0]), type=ChannelType.PRIVATE_THREAD, broadcast=False
        )
        for member in members:
            self.state.add_thread_member(thread.id, int(member))
        return str(thread.id)

    def forum_post(self, forum, author, text):
        thread = self.state.create_thread(int(forum), "post", int(author), broadcast=False)
        first = self.state.prepare_message(thread.id, int(author), text)
        first.id = thread.id
        self.state.announce_thread_create(thread)
        return str(self.state.commit_message(first).id)

    def close_thread(self, thread, *, locked=False):
        closed = {"archived": True, "locked": locked, "archive_timestamp": self.state.now_iso()}
        self.state.edit_channel(int(thread), {}, thread_metadata=closed)

    def say(self, author, channel, text, *, reply_to=None, files=()):
        reference = {"message_id": reply_to} if reply_to else None
        attachments = self.state.store_attachments(int(channel), files)
        message = self.state.create_message(
            int(channel), int(author), text, reference=reference, attachments=attachments
        )
        return str(message.id)

    def ask(self, author, channel, text, **more):
        return self.say(author, channel, f"<@{self.bot}> {text}", **more)

    def message(self, message):
        return next(held[int(message)] for held in self.state.messages.values() if int(message) in held)

    def edit(self, message, text):
        self.state.edit_message(self.message(message).channel_id, int(message), {"content": text})

    def delete(self, message):
        self.state.delete_message(self.message(message).channel_id, int(message))

    def preview(self, message):
        held = self.message(message)
        held.embeds = [{"type": "link", "url": "https://example.org", "title": "Example"}]
        self.state.emit("MESSAGE_UPDATE", serializers.message_payload(self.state, held))

    def react(self, account, message, emoji, *, removed=False):
        self.state.set_reaction(self.message(message).channel_id, int(message), emoji, int(account), not removed)

    def slash(self, account, channel, name, text=None, *, typing=False):
        command = self.state.find_command(name, None, type=1)
        assert command, f"/{name} is not registered"
        options = []
        if text is not None:
            [option] = command["options"]
            assert option["autocomplete"] or not typing, f"/{name} completes nothing"
            options = [{"name": option["name"], "type": option["type"], "value": text, "focused": typing}]
        data = {"id": command["id"], "name": name, "type": 1, "options": options}
        return self._interact(4 if typing else 2, account, channel, data)

    def press(self, account, message, label):
        held = self.message(message)
        [button] = [button for button in buttons_of(held) if button["label"] == label]
        data = {"custom_id": button["custom_id"], "component_type": 2}
        source = serializers.message_payload(self.state, held)
        return self._interact(3, account, held.channel_id, data, message=source)

    def submit(self, opened, **values):
        """Send the form that an interaction opened, with what it held where no value is given."""
        inputs = [each["component"] for each in opened.modal["components"]]
        filled = [
            {"type": 4, "custom_id": each["custom_id"], "value": values.pop(each["custom_id"], each.get("value", ""))}
            for each in inputs
        ]
        assert not values, f"The form has no {values}"
        data = {"custom_id": opened.modal["custom_id"], "components": [{"type": 18, "component": c} for c in filled]}
        return self._interact(5, opened.user_id, opened.channel_id, data)

    def posts(self, channel):
        """The bot's messages that everyone there sees."""
        return [message for message in self._own(channel) if not message.is_ephemeral]

    def texts(self, channel):
        return [text_of(message) for message in self.posts(channel)]

    def whispers(self, account):
        """What the bot told one person, without its echoes of their commands."""
        records = [record for record in self.state.interactions.values() if record.user_id == int(account)]
        private = [self.message(message) for record in records for message in record.followup_ids]
        assert all(message.is_ephemeral for message in private)
        return sorted(private + self.posts(self.direct(account)), key=lambda message: message.id)

    def _own(self, channel):
        held = self.state.messages.get(int(channel), {}).values()
        return [message for message in held if message.author_id == int(self.bot) and not message.system_metadata]

    def _overwrite(self, target, **masks):
        kind = OverwriteType.ROLE if int(target) in self.guild.roles else OverwriteType.MEMBER
        return Overwrite(int(target), kind, **masks)

    def _interact(self, kind, account, channel, data, **more):
        guild = self.state.get_channel(int(channel)).guild_id
        record, payload = interactions.base_payload(
            self.state, type=kind, channel_id=int(channel), guild_id=guild, user_id=int(account), data=data
        )
        self.state.emit("INTERACTION_CREATE", payload | more)
        return record


def text_of(message):
    texts = [each["content"] for each in walk_components(message.components) if each["type"] == 10]
    return marks.unmarked(message.content or "\n".join(texts))


def buttons_of(message):
    return [each for each in walk_components(message.components) if each["type"] == 2]


def notified_by(message):
    groups = {f"role {role}" for role in message.ping_role_ids} | ({"everyone"} if message.mention_everyone else set())
    return frozenset(map(str, message.ping_user_ids)) | groups
