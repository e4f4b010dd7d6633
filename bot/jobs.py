"""The work that waits in the inbox and the outbox. Each job has a handler in `workers`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, ClassVar

from pydantic import ConfigDict, TypeAdapter

from minutebook.bot import events, hooks
from minutebook.bot.events import Attachment, Event
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Reply


def _new_adapter(kind: Any) -> TypeAdapter[Any]:
    # Pydantic would keep thousands of ids that never come back. It takes no settings for a bare dataclass.
    return TypeAdapter(kind | None, config=ConfigDict(cache_strings="keys"))


_adapter: Callable[[type], TypeAdapter[Any]] = cache(_new_adapter)


@dataclass(frozen=True)
class Job:
    """Stored rows name their class and its fields: rename neither, and give every new field a default."""

    # Effects on the outside world go by the outbox.
    outbound: ClassVar[bool] = False
    # What `usage` lists its model calls under.
    purpose: ClassVar[str] = "background"
    # It does all that is due when it starts, so one waiting is as good as many.
    levels: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        other = hooks.JOBS.get(cls.__name__, cls)
        # A dataclass with slots is made twice.
        if (other.__module__, other.__qualname__) != (cls.__module__, cls.__qualname__):
            raise TypeError(f"{other.__module__} has a job named {cls.__name__} already. Give this one another name.")
        hooks.JOBS[cls.__name__] = cls

    @property
    def lane(self) -> str:
        """Jobs in one lane run one at a time, in order. Lanes run side by side."""
        return type(self).__name__

    def dump(self) -> str:
        return _adapter(type(self)).dump_json(self).decode()

    @staticmethod
    def load(kind: str, payload: str) -> "Job":
        hooks.load()
        job: Job = _adapter(hooks.JOBS[kind]).validate_json(payload)
        return job


@dataclass(frozen=True)
class ChannelJob(Job):
    """The command lane. It is the channel's and not the thread's, since a reaction names no thread."""

    installation: str
    channel: str

    @property
    def lane(self) -> str:
        return f"commands/{self.installation}/{self.channel}"


@dataclass(frozen=True)
class Received(ChannelJob):
    kind: str
    payload: str

    @classmethod
    def of(cls, installation: str, event: Event) -> "Received":
        payload = _adapter(type(event)).dump_json(event).decode()
        return cls(installation, event.channel, type(event).__name__, payload)

    @property
    def event(self) -> Event:
        event: Event = _adapter(getattr(events, self.kind)).validate_json(self.payload)
        return event


@dataclass(frozen=True)
class Discover(ChannelJob):
    """Find the channels that the bot joined while it was away. It has no channel of its own."""

    since: datetime | None


@dataclass(frozen=True)
class CatchUp(ChannelJob):
    # None on the very first start, when nothing has been missed.
    since: datetime | None
    # How often it has given way to live events, having failed.
    rounds: int = 0


@dataclass(frozen=True)
class Behind(ChannelJob):
    """Holds a place in a channel's lane for another lane's job, which is queued when that place is reached."""

    kind: str
    payload: str


@dataclass(frozen=True)
class SendDigest(ChannelJob):
    channel_id: int
    slot: datetime


@dataclass(frozen=True)
class Turn(Job):
    """The lane of a thread's model calls."""

    purpose: ClassVar[str] = "answers"
    thread_id: int
    person_id: int
    installation: str
    place: Place
    # Of the post that will hold the result, so that a turn run again finds its own sign of work.
    key: str

    @property
    def lane(self) -> str:
        return f"turns/{self.thread_id}"


@dataclass(frozen=True)
class Answer(Turn):
    message_id: int
    attachments: tuple[Attachment, ...] = ()
    # Write the thread up as a proposal, rather than answer.
    drafting: bool = False
    # The message ends in a quotation of words that are not its sender's.
    quoting: bool = False


@dataclass(frozen=True)
class CheckDraft(Job):
    """Show a draft to its author, after the model has held it against the privacy boundaries."""

    purpose: ClassVar[str] = "boundary checks"
    draft_id: int
    token: str | None

    @property
    def lane(self) -> str:
        return f"drafts/{self.draft_id}"


@dataclass(frozen=True)
class ProjectJob(Job):
    project_id: int

    @property
    def lane(self) -> str:
        return f"review/{self.project_id}"


@dataclass(frozen=True)
class EndWait(ProjectJob):
    proposal_id: int


@dataclass(frozen=True)
class Expire(ProjectJob):
    proposal_id: int
    warned: bool = False


@dataclass(frozen=True)
class Tidy(Job):
    pass


@dataclass(frozen=True)
class SyncRepository(Job):
    outbound: ClassVar[bool] = True
    levels: ClassVar[bool] = True
    project_id: int

    @property
    def lane(self) -> str:
        return f"git/{self.project_id}"


@dataclass(frozen=True)
class PlaceJob(Job):
    outbound: ClassVar[bool] = True
    installation: str
    place: Place

    @property
    def lane(self) -> str:
        return f"posts/{self.installation}/{self.place.channel}/{self.place.thread or ''}"


@dataclass(frozen=True)
class Otherwise:
    """What to post, and where, if a direct message cannot be."""

    channel_id: int
    thread: str | None
    reply: Reply


@dataclass(frozen=True)
class Post(PlaceJob):
    """Make the post with this key show the reply, by posting it or by editing it."""

    channel_id: int
    key: str
    # None takes the post back.
    reply: Reply | None
    direct: bool = False
    # Unfinished text, which may be dropped.
    partial: bool = False
    # Only an edit: if the post has been deleted, it stays so.
    update: bool = False
    # For an answer: the id of the message that asked, and when the answer was ready.
    answers: int | None = None
    queued_at: datetime | None = None
    # For a direct message that answers nothing.
    unasked: bool = False
    otherwise: Otherwise | None = None


@dataclass(frozen=True)
class RereadCard(PlaceJob):
    """A reaction came for a post that was not on record yet. In this lane it runs once the post is."""

    card_id: int


@dataclass(frozen=True)
class RereadPost(PlaceJob):
    """The same, for a post that a feature watches."""

    channel_id: int
    key: str


@dataclass(frozen=True)
class Whisper(PlaceJob):
    account: str
    reply: Reply
    token: str | None = None


@dataclass(frozen=True)
class ShowHome(PlaceJob):
    account: str
    reply: Reply
