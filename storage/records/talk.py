"""What was said: messages, the sessions that they belong to, and personal notes."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Opening(StrEnum):
    """Why a session began."""

    FRESH = "fresh"
    ASKED = "asked"
    OTHER_PROJECT = "other project"
    OTHER_BRANCH = "other branch"
    IDLE = "idle"
    MIDWAY = "midway"
    CARRIED = "carried"


@dataclass(frozen=True, slots=True)
class Session:
    thread_id: int
    channel_id: int
    # None in a direct message from someone who is in no project.
    project_id: int | None
    branch: str
    opening: Opening
    started_at: datetime
    # Nothing said at or before this time comes back.
    floor: datetime | None = None
    # Messages of another thread that the session starts from.
    carried: tuple[int, ...] = ()
    # The person who began the thread, whose next message outside it may carry this context on.
    starter_id: int | None = None
    starter_spoke_at: datetime | None = None
    archived: bool = False
    # The account whose daemon gave the branch. None if it is the channel's.
    branch_of: int | None = None
    id: int = 0


@dataclass(frozen=True, slots=True)
class Message:
    channel_id: int
    thread_id: int
    external_id: str
    # None for a bot.
    account_id: int | None
    author: str
    text: str
    at: datetime
    own: bool = False
    # Set if the bot was to answer it.
    session_id: int | None = None
    # The text of its attachments.
    files: str = ""
    # The model's answer lives on the message, and so goes when the message does.
    answer: str = ""
    # The notes that were in the answer's prompt.
    note_ids: tuple[int, ...] = ()
    # The other channels whose words were, so that it is read again only while they may still travel here.
    drawn_from: tuple[int, ...] = ()
    id: int = 0
    # The ids of the unsettled items that the answer's prompt held, so that it goes when one is erased.
    shown: str = ""


@dataclass(frozen=True, slots=True)
class Note:
    person_id: int
    number: int
    text: str
    at: datetime
    # Where it was told. None if nobody else could have read it.
    channel_id: int | None = None
    message: str | None = None
    everywhere: bool = False
    id: int = 0


@dataclass(frozen=True, slots=True)
class Errand:
    """Commands that are ready to run, and wait for a press by the person who asked for them."""

    account_id: int
    channel_id: int
    # Where they asked.
    thread: str | None
    message: str | None
    commands: tuple[str, ...]
    # The people and groups that they picked: each one's text, id, and whether it is a group.
    mentions: tuple[tuple[str, str, bool], ...]
    # What its card says will happen.
    shown: str
    # Of its card. None for a private one, which cannot be edited.
    key: str | None
    created_at: datetime
    # Otherwise code read it from a mistyped command.
    by_model: bool
    id: int = 0
