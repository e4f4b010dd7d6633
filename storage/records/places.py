"""Who is where: people, their accounts, channels and threads."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Visibility(StrEnum):
    # Any full member of the workspace may read it.
    PUBLIC = "public"
    # Only its members may: a private or externally shared channel, a group message, a Matrix room.
    PRIVATE = "private"
    # One person and the bot.
    DIRECT = "direct"


class Role(StrEnum):
    """How far the platform trusts an account in a channel."""

    # Runs the workspace, and so owns its projects.
    ADMIN = "admin"
    # Approves unless approvers are named: a full member of a closed workspace, a moderator of an open one.
    TRUSTED = "trusted"
    # Can read the workspace's public channels, but anyone may have walked in.
    MEMBER = "member"
    # Can read only the channels that they were added to.
    GUEST = "guest"
    BOT = "bot"


@dataclass(frozen=True, slots=True)
class Profile:
    """A person, who may have several accounts."""

    name: str
    # Typed settings. Empty means not set.
    language: str = ""
    length: str = ""
    zone: str = ""
    # The project that they last worked in, which their direct messages use.
    project_id: int | None = None
    # They have a daemon. For everyone else, a turn need not look for one.
    paired: bool = False
    id: int = 0


@dataclass(frozen=True, slots=True)
class Account:
    person_id: int
    installation: str
    external_id: str
    name: str
    # The time zone that the platform reports, if any.
    zone: str = ""
    id: int = 0

    @property
    def handle(self) -> str:
        return f"{self.installation}/{self.external_id}"


@dataclass(frozen=True, slots=True)
class Channel:
    installation: str
    external_id: str
    workspace: str
    name: str
    visibility: Visibility
    # Nothing said before this is ever answered.
    joined_at: datetime
    # None for a direct message.
    side_id: int | None = None
    # When membership was last read. None after a gap, until it is read again.
    checked_at: datetime | None = None
    present: bool = True
    introduced: bool = False
    listening: bool = True
    branch: str = ""
    id: int = 0

    @property
    def direct(self) -> bool:
        return self.visibility is Visibility.DIRECT


@dataclass(frozen=True, slots=True)
class Membership:
    channel_id: int
    account_id: int
    role: Role
    # Platform ids of the account's groups.
    groups: tuple[str, ...] = ()
    id: int = 0


@dataclass(frozen=True, slots=True)
class GroupMember:
    """An account that has been in a group. It finds a group's people quickly; their seats say if they still are."""

    # "<installation>/<platform id>".
    handle: str
    account_id: int
    id: int = 0


@dataclass(frozen=True, slots=True)
class Thread:
    channel_id: int
    # Empty for a direct message, which is one thread.
    external_id: str
    last_at: datetime
    session_id: int | None = None
    # False while the thread has messages from before the bot saw it.
    complete: bool = True
    # The person whom the bot just answered, and who may go on without a mention.
    answering_id: int | None = None
    # Answers in a row to one person.
    streak: int = 0
    quiet: bool = False
    id: int = 0


@dataclass(frozen=True, slots=True)
class Seat:
    """An account's membership of one channel, with all that the rules of rights and audience need."""

    person_id: int
    account_id: int
    name: str
    installation: str
    external_id: str
    role: Role
    groups: tuple[str, ...]
    channel_id: int
    side_id: int | None

    @property
    def handle(self) -> str:
        return f"{self.installation}/{self.external_id}"
