"""A chat platform in memory, for tests of the core. The real adapters have their own stand-ins."""

import asyncio
import re
from collections import defaultdict, deque
from dataclasses import dataclass, field, replace
from datetime import timedelta

from minutebook.bot.events import REACTIONS, Said
from minutebook.bot.formats import split
from minutebook.bot.formats.commonmark import parser
from minutebook.bot.ports.platform import CannotAttach, Capabilities, ChannelInfo, Gone, Member, Place, Rejected
from minutebook.bot.reply import Reply
from minutebook.storage.records.places import Visibility

LIMIT = 4000
FILE_LIMIT = 10 * 2**20


def as_read(markdown):
    """The text that a reader sees, without its markup."""
    lines = []
    for token in parser().parse(markdown):
        if token.type == "inline":
            lines.append("".join("\n" if t.type.endswith("break") else t.content for t in token.children))
        elif token.type in ("fence", "code_block"):
            lines.append(token.content.rstrip("\n"))
    return "\n".join(lines)


@dataclass
class Room:
    name: str
    visibility: Visibility
    members: set = field(default_factory=set)
    joined: bool = True
    posters: frozenset | None = None


@dataclass
class Sent:
    """One of the bot's posts or private notices."""

    id: str
    place: Place
    reply: Reply
    key: str = ""
    to: str | None = None
    versions: list = field(default_factory=list)
    deleted: bool = False

    @property
    def text(self):
        return as_read(self.reply.text)

    def __contains__(self, text):
        return text in self.text


@dataclass
class Fault:
    error: BaseException
    # The request has its effect, and only the answer is lost.
    after: bool = False


class FakePlatform:
    def __init__(self, clock, installation="fake:T1", marks_bots=True):
        self.clock = clock
        self.installation = installation
        self.capabilities = Capabilities("@Alex ", marks_bots=marks_bots)
        self.healthy = False
        self.inbox = None
        self.spare = True
        self.rooms = {}
        self.accounts = {}
        self.said = []
        self.sent = []
        self.unread = deque()
        # Direct messages that answer nothing, and the accounts that take none.
        self.notices = deque()
        self.closed = set()
        self.reacted = defaultdict(set)
        self.files = {}
        # The place, file and key of each that the bot has attached.
        self.attached = []
        self.homes = {}
        self.faults = defaultdict(deque)
        self.changed = asyncio.Event()
        self._count = 0
        # How far its clock is ahead of the bot's, and the time that it gave each id.
        self.ahead = timedelta(0)
        self._stamped = {}

    def stamp(self):
        """An id and a time, each later than the last."""
        self._count += 1
        self.clock.advance(timedelta(milliseconds=1))
        at = self._stamped[f"m{self._count}"] = self.clock.now() + self.ahead
        return f"m{self._count}", at

    def fail(self, method, error, times=1, after=False):
        self.faults[method].extend([Fault(error, after)] * times)

    def _trip(self, method, after=False):
        if self.faults[method] and self.faults[method][0].after == after:
            raise self.faults[method].popleft().error

    def _room(self, channel):
        room = self.rooms.get(channel)
        if room is None or not room.joined:
            raise Rejected("not in channel")
        return room

    def _own(self, message):
        sent = next((each for each in self.sent if each.id == message and not each.deleted), None)
        if sent is None:
            raise Gone("no such message")
        return sent

    def _send(self, sent):
        assert "\ufdd0" not in sent.reply.text
        assert sent.reply.text.strip(), "an empty message"
        assert all(len(button.command) <= 90 for button in sent.reply.buttons)
        self.sent.append(sent)
        assert len(sent.reply.buttons) <= 25
        notifies = any(sent.place.channel == f"dm-{account}" for account in sent.reply.mentions)
        (self.notices if notifies and not sent.to else self.unread).append(sent)
        self.changed.set()

    async def open(self):
        self._trip("open")

    async def listen(self, inbox):
        await asyncio.Event().wait()

    async def close(self):
        self.healthy = False

    def parts(self, reply):
        return split.parts(reply, lambda text: len(text) <= LIMIT, buttons=self.capabilities.buttons)

    async def post(self, place, part, key):
        self._trip("post")
        self._room(place.channel)
        if place.channel.removeprefix("dm-") in self.closed:
            raise Rejected("cannot send messages to this user")
        assert len(part.text) <= LIMIT
        assert re.fullmatch(r"[\w.:-]{1,64}", key)
        message, _ = self.stamp()
        self._send(Sent(message, place, part, key))
        self._trip("post", after=True)
        return message

    async def attach(self, place, file, key):
        self._trip("attach")
        self._room(place.channel)
        assert re.fullmatch(r"[\w.-]+\.\w+", file.name)
        assert re.fullmatch(r"[\w.:-]{1,64}", key)
        if len(file.content) > FILE_LIMIT:
            raise CannotAttach("The file is larger than the 10 MB that this platform takes.")
        self.attached.append((place, file, key))
        self._trip("attach", after=True)

    async def has_attached(self, place, name, key, since):
        self._trip("has_attached")
        return any((at, file.name, marked) == (place, name, key) for at, file, marked in self.attached)

    async def direct(self, account, beside):
        self._trip("direct")
        if account not in self.accounts:
            raise Rejected("no such user")
        self.rooms.setdefault(f"dm-{account}", Room("", Visibility.DIRECT, {account}))
        self._trip("direct", after=True)
        return f"dm-{account}"

    async def find(self, place, key, since):
        self._trip("find")
        return next((s.id for s in self.sent if (s.key, s.place) == (key, place) and not s.deleted), None)

    async def posted_at(self, place, message):
        return self._stamped[message]

    async def edit(self, place, message, part):
        self._trip("edit")
        assert len(part.text) <= LIMIT
        sent = self._own(message)
        sent.versions.append(sent.text)
        sent.reply = part
        self.changed.set()
        self._trip("edit", after=True)

    async def delete(self, place, message):
        for sent in self.sent:
            if sent.id == message and not sent.deleted:
                sent.deleted = True
                for waiting in (self.unread, self.notices):
                    if sent in waiting:
                        waiting.remove(sent)

    def can_stream(self, place):
        return self.spare

    async def whisper(self, place, account, reply, token=None):
        self._trip("whisper")
        self._send(Sent(self.stamp()[0], place, reply, to=account))
        self._trip("whisper", after=True)

    async def show_home(self, account, reply):
        self.homes[account] = Sent("home", Place(""), reply, to=account)

    async def channels(self):
        return [channel for channel, room in self.rooms.items() if room.joined]

    async def channel(self, channel):
        self._trip("channel")
        room = self.rooms.get(channel)
        if room is None or not room.joined:
            return None
        return ChannelInfo(
            "W1", room.name, room.visibility, tuple(self.accounts[m] for m in sorted(room.members)), room.posters
        )

    async def member(self, channel, account) -> Member | None:
        return self.accounts.get(account)

    async def thread(self, place, limit):
        self._trip("thread")
        found = [s for s in self.said if s.channel == place.channel and place.thread in (s.id, s.thread)]
        for sent in self.sent:
            if not sent.to and not sent.deleted and sent.id == place.thread:
                at = min(each.at for each in found) - timedelta(milliseconds=1)
                own = Said(
                    key=sent.id,
                    channel=place.channel,
                    at=at,
                    id=sent.id,
                    thread=None,
                    sender="bot",
                    text=sent.text,
                )
                found.insert(0, replace(own, own=True, from_bot=True))
        return found[:1] + found[1:][-limit:]

    async def history(self, channel, since, threads):
        self._trip("history")
        self._room(channel)
        return [said for said in self.said if said.channel == channel and said.at > since]

    async def reactions(self, place, message):
        return {emoji: frozenset(self.reacted[message, emoji]) for emoji in REACTIONS}

    async def download(self, attachment, max_bytes):
        self._trip("download")
        return self.files[attachment.source]

    def permalink(self, place, message):
        return f"https://chat.example/{place.channel}/{message}"
