"""People talking to the real core. Storage and Git are real; platform, model and clock are fakes.

Every act waits until the bot has finished with it, unless `wait=False`. A reply left unread fails the test.
"""

import asyncio
import re
import shutil
import subprocess
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from minutebook.bot import events
from minutebook.bot.app import App
from minutebook.bot.formats.durations import read_duration
from minutebook.bot.options import Options
from minutebook.bot.ports.platform import Member
from minutebook.storage.records.places import Role, Visibility
from minutebook.storage.store import Store
from tests.kit import postgres
from tests.kit.clock import FakeClock
from tests.kit.model import FakeModel
from tests.kit.platform import FakePlatform, Room


@dataclass
class Someone:
    chat: "Chat"
    platform: FakePlatform
    id: str
    channel: str = "general"

    def at(self, channel):
        return replace(self, channel=channel)

    @property
    def dm(self):
        channel = f"dm-{self.id}"
        self.platform.rooms.setdefault(channel, Room("", Visibility.DIRECT, {self.id}))
        return self.at(channel)

    async def says(self, text, under=None, files=None, wait=True, reply_to=None):
        """ "@Alex" at the start mentions the bot. `under` is any message of the thread to answer in."""
        message, at = self.platform.stamp()
        for name, data in (files or {}).items():
            self.platform.files[f"{message}/{name}"] = data
        said = events.Said(
            key=message,
            channel=self._channel_of(under),
            at=at,
            id=message,
            thread=under and _root(under),
            sender=self.id,
            text=text.removeprefix("@Alex").strip(),
            addressed=text.startswith("@Alex"),
            mentions=self._mentions(text),
            attachments=tuple(events.Attachment(n, f"{message}/{n}", len(d)) for n, d in (files or {}).items()),
            from_bot=self.platform.accounts[self.id].role is Role.BOT and self.platform.capabilities.marks_bots,
            reply_to=reply_to and _as_said(reply_to),
        )
        self.platform.said.append(said)
        await self.chat.deliver(self.platform, said, wait)
        return said

    async def types(self, command, wait=True):
        """A slash command."""
        text = command.removeprefix("/").removeprefix("minutebook").strip()
        await self._do(
            events.Command,
            self.channel,
            wait,
            sender=self.id,
            text=text,
            mentions=self._mentions(text),
            token="t",
        )

    async def clicks(self, sent, label, wait=True):
        (button,) = [button for button in sent.reply.buttons if button.label == label]
        where = {"thread": sent.place.thread, "message": None if sent.to else sent.id}
        channel = sent.place.channel or self.dm.channel
        await self._do(events.Command, channel, wait, sender=self.id, text=button.command, token="t", **where)

    async def reacts(self, sent, emoji="✅", removed=False, wait=True):
        reactors = self.platform.reacted[sent.id, emoji]
        (reactors.discard if removed else reactors.add)(self.id)
        return await self._do(
            events.Reacted,
            self._channel_of(sent),
            wait,
            message=sent.id,
            sender=self.id,
            emoji=emoji,
            removed=removed,
            on_own=not isinstance(sent, events.Said),
        )

    async def unreacts(self, sent, emoji="✅"):
        return await self.reacts(sent, emoji, removed=True)

    async def edits(self, said, text, wait=True):
        text = text.removeprefix("@Alex").strip()
        self.platform.said[:] = [replace(s, text=text) if s.id == said.id else s for s in self.platform.said]
        await self._do(events.Edited, said.channel, wait, message=said.id, text=text, author=self.id)

    async def deletes(self, said, wait=True):
        self.platform.said[:] = [each for each in self.platform.said if each.id != said.id]
        await self._do(events.Deleted, said.channel, wait, message=said.id)

    async def invites_bot(self):
        self.platform.rooms[self.channel].joined = True
        await self._do(events.Invited, self.channel, True, inviter=self.id)

    async def joins(self, channel):
        self.platform.rooms[channel].members.add(self.id)
        await self._do(events.ChannelChanged, channel, True)

    async def leaves(self, channel):
        self.platform.rooms[channel].members.discard(self.id)
        await self._do(events.ChannelChanged, channel, True)

    async def becomes(self, **changes):
        self.platform.accounts[self.id] = replace(self.platform.accounts[self.id], **changes)
        await self._do(events.AccountChanged, "", True, account=self.id)

    async def opens_home(self):
        await self._do(events.HomeOpened, self.dm.channel, True, sender=self.id)
        return self.platform.homes[self.id]

    async def _do(self, kind, channel, wait, **fields):
        key, at = self.platform.stamp()
        event = kind(key=key, channel=channel, at=at, **fields)
        await self.chat.deliver(self.platform, event, wait)
        return event

    def _channel_of(self, message):
        if message is None:
            return self.channel
        return message.channel if isinstance(message, events.Said) else message.place.channel

    def _mentions(self, text):
        known = {member.name: member.id for member in self.platform.accounts.values()}
        groups = {group for member in self.platform.accounts.values() for group in member.groups}
        names = re.findall(r"@(\w+)", text)
        return tuple(events.Mention(f"@{n}", known.get(n, n), n in groups) for n in names if n in known or n in groups)


def _as_said(message):
    if isinstance(message, events.Said):
        return message
    where = {"channel": message.place.channel, "thread": message.place.thread, "at": datetime(2020, 1, 1, tzinfo=UTC)}
    return events.Said(key=message.id, id=message.id, sender="bot", text=message.text, from_bot=True, own=True, **where)


def _root(message):
    return (message.thread if isinstance(message, events.Said) else message.place.thread) or message.id


class Chat:
    """Alice (an admin), Bob, Carol and the guest Gus, in #general."""

    def __init__(self, home, url):
        self.home, self.url = home, url
        self.clock, self.model, self.small_model = FakeClock(), FakeModel(), None
        # The clock stands still, so a long conversation would be a flood.
        self.options = Options(turns_per_minute=0)
        self.platform = FakePlatform(self.clock)
        self.platforms = [self.platform]
        self.watched = []
        self.app = self.store = None
        self.platform.rooms["general"] = Room("general", Visibility.PUBLIC)
        self.alice = self.person("Alice", Role.ADMIN)
        self.bob, self.carol = self.person("Bob"), self.person("Carol")
        self.gus = self.person("Gus", Role.GUEST)

    def person(self, name, role=Role.TRUSTED, channel="general", platform=None, **details):
        platform = platform or self.platform
        platform.accounts[name.lower()] = Member(name.lower(), name, role, **details)
        if channel:
            platform.rooms[channel].members.add(name.lower())
        return Someone(self, platform, name.lower(), channel)

    async def channel(self, name, *people, private=False):
        """The first of the people invites the bot."""
        visibility = Visibility.PRIVATE if private else Visibility.PUBLIC
        people[0].platform.rooms[name] = Room(name, visibility, {each.id for each in people}, joined=False)
        await people[0].at(name).invites_bot()
        assert "Hi, I'm" in self.reply(people[0].platform)
        return [each.at(name) for each in people]

    async def add_platform(self, installation, **details):
        self.platforms.append(platform := FakePlatform(self.clock, installation, **details))
        await self.connect(platform)
        return platform

    def _open(self):
        self.store = Store(self.url)
        ports = {"clock": self.clock, "model": self.model, "small_model": self.small_model, "watched": self.watched}
        self.app = App(store=self.store, options=self.options, repos=self.home / "repos", **ports)

    async def start(self):
        self._open()
        await self.app.start()
        for platform in self.platforms:
            await self.connect(platform)
        await self.tick()

    async def start_like(self, first):
        """As `start` would leave a new chat on SQLite, for half the cost. `first` was started, and then stopped."""
        shutil.copy(first.home / "minutebook.db", self.home)
        shutil.copytree(first.home / "repos", self.home / "repos")
        self._open()
        await self.app._lanes.start()
        inbox = self.platform.inbox = await self.app.connect(self.platform)
        inbox._beat_at, inbox._missing, self.platform.healthy = self.clock.now(), False, True

    async def connect(self, platform):
        platform.inbox = await self.app.connect(platform)
        await platform.inbox.connected()
        platform.healthy = True

    async def stop(self):
        """As abruptly as a crash: work in flight gets no time to finish."""
        if self.app:
            for platform in self.platforms:
                platform.inbox, platform.healthy = None, False
            await self.app.stop(grace_seconds=0)
            self.store.close()
            self.app = None

    async def restart(self, **options):
        await self.stop()
        self.options = Options(**(self.options.model_dump() | options))
        await self.start()

    async def deliver(self, platform, event, wait=True):
        if platform.inbox:
            await platform.inbox.receive(event)
            await self.app.settle(ignoring=() if wait else ("turns/",))

    async def tick(self):
        await self.app.tick()
        await self.app.settle()

    async def wait(self, length):
        """Move the clock, stopping at each timer on the way."""
        end = self.clock.now() + (length if isinstance(length, timedelta) else read_duration(length))
        while self.app:
            timers = self.read(lambda tx: [timer.due_at for timer in tx.timers.where() if timer.key != "tidy"])
            due = min((at for at in timers if at > self.clock.now()), default=end)
            if due >= end:
                break
            self.clock.advance(due - self.clock.now())
            await self.tick()
        self.clock.advance(end - self.clock.now())
        if self.app:
            await self.tick()

    async def until(self, condition):
        """Wait for the bot to post or edit something that makes the condition true."""
        async with asyncio.timeout(10):
            while not condition():
                self.platform.changed.clear()
                await self.platform.changed.wait()

    def replies(self, platform=None):
        unread = (platform or self.platform).unread
        return [unread.popleft() for _ in range(len(unread))]

    def reply(self, platform=None):
        """The one new post or private notice."""
        found = self.replies(platform)
        assert len(found) == 1, [each.text for each in found]
        return found[0]

    def card(self):
        """The one new card. One in a thread may have a line in the channel that points to it, and nothing else."""
        card, *lines = self.replies()
        assert card.reply.card, card.text
        assert [(each.place.thread, "up for review in a thread" in each) for each in lines] in ([], [(None, True)])
        return card

    def notices(self, person):
        """The new direct messages that the bot sent this person unasked."""
        found = [each for each in person.platform.notices if each.place.channel == f"dm-{person.id}"]
        for each in found:
            person.platform.notices.remove(each)
        return found

    def private(self, person):
        """The one new reply, which only this person can see."""
        reply = self.reply(person.platform)
        assert reply.to == person.id or reply.place.channel == f"dm-{person.id}", f"not private: {reply.text}"
        return reply

    async def agree(self, text, proposer=None, approver=None):
        await (proposer or self.alice).types(f"/propose {text}")
        card = self.reply()
        await (approver or self.bob).reacts(card)
        assert "The pack is now" in self.replies()[0]
        return card

    def read(self, query):
        return self.store.read_now(query)

    def pack_of(self, slug):
        return self.read(lambda tx: tx.revisions.pack(tx.projects.find(slug=slug)))

    @property
    def pack(self):
        return self.pack_of("team")

    def git(self, *arguments, slug="team"):
        command = ["git", "--git-dir", str(self.home / "repos" / f"{slug}.git"), *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def on_disk(self, text):
        if self.store.shared:
            return postgres.holds(self.url, text)
        return any(text.encode() in path.read_bytes() for path in self.home.glob("minutebook.db*"))
