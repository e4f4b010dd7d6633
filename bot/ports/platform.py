"""A chat platform. SDK types and errors stop at the adapter, and every id here is the platform's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Protocol, runtime_checkable

from minutebook.bot.events import Attachment, Command, Event, Said
from minutebook.bot.reply import Form, Reply
from minutebook.storage.records.places import Role, Visibility


class PlatformError(Exception):
    """The text is for the operator: the cause and the remedy, and never a token or a message."""


class Unavailable(PlatformError):
    """It may work later: a rate limit, a server error, a time-out or a revoked token."""

    def __init__(self, remedy: str, *, retry_seconds: float | None = None, unsure: bool = True) -> None:
        super().__init__(remedy)
        self.retry_seconds = retry_seconds
        # False only if the request certainly had no effect.
        self.unsure = unsure


class Rejected(PlatformError):
    """It will never work: the channel is closed to the bot, say, or the content is refused."""


class TooLarge(Rejected):
    def __init__(self, max_bytes: int) -> None:
        super().__init__(f"The file is larger than {max_bytes:,} bytes. MINUTEBOOK_ATTACHMENT_BYTES sets that.")


class Gone(Rejected):
    """The message has been deleted."""


@dataclass(frozen=True, slots=True)
class Place:
    channel: str
    thread: str | None = None


@dataclass(frozen=True, slots=True)
class Member:
    id: str
    name: str
    role: Role
    groups: tuple[str, ...] = ()
    zone: str = ""


@dataclass(frozen=True, slots=True)
class ChannelInfo:
    # The public channels of one workspace share a project. Empty where there is no such thing.
    workspace: str
    name: str
    visibility: Visibility
    # Everyone who can read it, without the bot. A public channel may leave out those whose role is MEMBER.
    members: tuple[Member, ...]
    # The accounts that may post in it, listed above or not. None if that is just its members.
    posters: frozenset[str] | None = None

    def may_post(self, account: str) -> bool:
        return account in ({member.id for member in self.members} if self.posters is None else self.posters)


@dataclass(frozen=True, slots=True)
class Capabilities:
    # What to type before a command so that it works in a thread, such as "@Alex ".
    address: str
    buttons: bool = True
    # False where a bot's messages look like a person's.
    marks_bots: bool = True
    # Among replicas, only one at a time may `listen`.
    one_listener: bool = False
    # True where the bot is in no channel until someone invites it, so that a new one calls for an introduction.
    by_invitation: bool = False


class Inbox(Protocol):
    """Where an adapter puts what happens."""

    async def receive(self, *events: Event, remember: Mapping[str, str | None] | None = None) -> None:
        """Store events durably; acknowledge the platform only afterwards. Repeats are dropped by key.

        Calls may overlap, and take effect in the order in which they were made.
        `remember` saves the adapter's own notes in the same transaction, and None deletes one.
        """

    async def recall(self, name: str) -> str | None: ...

    async def connected(self) -> None:
        """Call before the first event of any connection that may have missed some. The core catches up."""

    async def suggest(self, channel: str, account: str) -> Sequence[tuple[str, str]]:
        """The id and gist of each proposal that waits here, for a platform that completes what is typed."""


@dataclass(frozen=True, slots=True)
class FormRefusal:
    # In Markdown.
    text: str
    # The input that it is about, if it is about one.
    name: str = ""


@runtime_checkable
class Forms(Protocol):
    """What the core's inbox adds for a platform that has forms. Both answer None rather than take long."""

    async def form_for(self, press: Command) -> Form | None:
        """The form of a button, filled in as things stand now. With None, deliver the press, whose answer says why."""

    async def refusal_of(self, filled: Command) -> FormRefusal | None:
        """Try a filled form's command without effect, so that a form which would be refused can stay open."""


class Platform(Protocol):
    """Methods raise only `PlatformError`, and never repeat a request that may have had its effect."""

    @property
    def installation(self) -> str:
        """What ids are unique within, such as "slack:T024". Known after `open`. It has no slash."""

    @property
    def capabilities(self) -> Capabilities: ...

    @property
    def healthy(self) -> bool:
        """Events are arriving, as far as the adapter can tell."""

    async def open(self) -> None:
        """Sign in, so that every method but `listen` works. `Rejected` means that a setting is wrong."""

    async def listen(self, inbox: Inbox) -> None:
        """Deliver events, reconnecting as needed, until cancelled."""

    async def close(self) -> None: ...

    def parts(self, reply: Reply) -> Sequence[Reply]:
        """Split a reply into messages that fit. The last has the buttons."""

    async def post(self, place: Place, part: Reply, key: str) -> str:
        """Post one part, marked with a key of at most 64 letters, digits and `.:_-`. Returns its id."""

    async def find(self, place: Place, key: str, since: datetime) -> str | None:
        """The id of the post with this key, if one arrived. It was first tried at `since`."""

    async def edit(self, place: Place, message: str, part: Reply) -> None: ...

    async def delete(self, place: Place, message: str) -> None:
        """Take back one of the bot's own posts. It is no error if it has gone already."""

    def can_stream(self, place: Place) -> bool:
        """Whether showing unfinished text now would leave enough of the rate limit for final answers."""

    async def whisper(self, place: Place, account: str, reply: Reply, token: str | None = None) -> None:
        """Tell one person only, by direct message where there is nothing better. Splits as needed."""

    async def show_home(self, account: str, reply: Reply) -> None:
        """Answer `HomeOpened`. A platform that never sends that event has nothing to do here."""

    async def channels(self) -> Sequence[str]:
        """Every channel and direct message that the bot is in, so that catching up finds new ones."""

    async def channel(self, channel: str) -> ChannelInfo | None:
        """A channel as it is now, or None if the bot is not in it."""

    async def member(self, channel: str, account: str) -> Member | None:
        """An account's standing in a channel where it has just acted, or None if it does not exist."""

    async def thread(self, place: Place, limit: int) -> Sequence[Said]:
        """A thread's first message and its last `limit`, oldest first, the bot's own included."""

    async def history(self, channel: str, since: datetime, threads: Sequence[str]) -> Sequence[Event]:
        """What others did in a channel and its threads after `since`, oldest first, under the live keys.

        `threads` are those known to have been active lately, however old their first message.
        """

    async def reactions(self, place: Place, message: str) -> Mapping[str, frozenset[str]]:
        """Who has each of `REACTIONS` on a message now, without the bot. Only ✅ and ❌ need always be listed."""

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        """The file itself, never a sign-in page. `Rejected` if that cannot be had, or `TooLarge`."""

    def permalink(self, place: Place, message: str) -> str | None: ...


@runtime_checkable
class DatesPosts(Protocol):
    """What a platform adds so that a vote is held against its card by one clock. Without it, the bot's is used."""

    async def posted_at(self, place: Place, message: str) -> datetime | None:
        """When one of the bot's posts went up, by the clock of the platform's events. None if it cannot tell."""


@runtime_checkable
class OpensDirect(Protocol):
    """What a platform adds so that the bot can write to someone first. Without it, they are mentioned instead."""

    async def direct(self, account: str, beside: str) -> str:
        """The id of the account's direct channel, opened if need be, for a matter from the channel `beside`.

        It is safe to repeat. `Rejected`, here or from `post`, means that they cannot be written to.
        """


@dataclass(frozen=True, slots=True)
class File:
    # Letters, digits and `._-`, with an extension.
    name: str
    media_type: str
    content: bytes = field(repr=False)


class CannotAttach(Rejected):
    """Unlike other errors, its text is also for the person who asked: why no file can go here, and who can mend it."""


@runtime_checkable
class AttachesFiles(Protocol):
    """What a platform adds so that the bot can hand over a file. Without it, people are told how else to get one."""

    async def attach(self, place: Place, file: File, key: str) -> None:
        """Post a file, with no text, for the place's readers only. `key` is as for `post`.

        `CannotAttach` if a permission is missing or the file is too large.
        """

    async def has_attached(self, place: Place, name: str, key: str, since: datetime) -> bool:
        """Whether that file arrived. It was first tried at `since`. Where a file can carry no key, its name decides."""


@runtime_checkable
class ShowsStatus(Protocol):
    """What a platform adds if it has a status line. Without it, a slow answer begins as a post."""

    async def show_status(self, place: Place, status: str) -> bool:
        """Show words after the bot's name for at least a minute, or with none, stop. False if that failed."""


class Need(IntEnum):
    """What waits in a channel that has yet to catch up."""

    NONE = 0
    # People are talking, though not to the bot.
    TALK = 1
    ANSWER = 2


@runtime_checkable
class PacesReading(Protocol):
    """What a platform adds if its rate limits do not let every channel catch up at once."""

    def line_up(self, channels: Sequence[str]) -> None:
        """These are about to catch up, and should in this order."""

    def reading_wait(self, channel: str, need: Need) -> float:
        """The seconds until a channel should ask again. With 0, it catches up now."""
