"""One repository at a Git host. The host's JSON and HTTP errors stop at the adapter."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, IntEnum
from typing import Protocol

# The least that any of the hosts takes. An adapter cuts a longer description, and refuses a longer comment.
MAX_COMMENT_CHARACTERS = 65_000
MAX_DESCRIPTION_CHARACTERS = 140


class HostError(Exception):
    """The text is for the operator: the cause and the remedy, and never a token."""


class HostUnavailable(HostError):
    """It may work later. A write may have had its effect all the same, so look before writing again."""


class RateLimited(HostUnavailable):
    """Until then every call with this token raises it again, and sends nothing."""

    def __init__(self, remedy: str, until: datetime) -> None:
        super().__init__(remedy)
        self.until = until


class HostRefused(HostError):
    """It will not work until someone changes something: the token is revoked, say, or the pull request is locked."""


class Missing(HostRefused):
    """The pull request, commit or comment is gone, or the token cannot see the repository."""


class DiffTooLarge(HostRefused):
    """The host will not give the whole diff, or it is more than the bot reads."""


class Audience(IntEnum):
    """Who can read a repository. More is more public."""

    PRIVATE = 0
    # Anyone with an account at the host, or in the enterprise.
    INTERNAL = 1
    PUBLIC = 2


class State(Enum):
    PENDING = "pending"
    SUCCESS = "success"
    FAILURE = "failure"


@dataclass(frozen=True, slots=True)
class PullRequest:
    number: int
    title: str
    link: str
    # The newest commit.
    head: str
    # The name of the branch that it would be merged into.
    base: str
    draft: bool = False


@dataclass(frozen=True, slots=True)
class Comment:
    id: int
    # As it was given, without the adapter's marker and any space around it.
    text: str
    link: str = ""


class GitHost(Protocol):
    """Every call may raise a `HostError`. None retries, and a write may first wait a second for its turn."""

    # The repository's web address, with no credential. It is the same after a restart.
    url: str
    # Such as "acme/shop".
    name: str

    async def pull_requests(self) -> Sequence[PullRequest]:
        """All that are open, drafts too."""

    async def diff(self, number: int) -> str:
        """In Git's format, from the merge base to the present head, which may be newer than the one listed."""

    async def find_comment(self, number: int) -> Comment | None:
        """The first that the token's own account wrote and that has the marker, so nobody else can plant one."""

    async def create_comment(self, number: int, text: str) -> Comment:
        """The adapter adds the marker. Each call makes a new comment, so call `find_comment` first."""

    async def edit_comment(self, number: int, comment: int, text: str) -> Comment: ...

    async def set_status(self, head: str, state: State, description: str, link: str = "") -> None:
        """The status named `minutebook`. Any state may follow any other, or itself."""

    async def audience(self) -> Audience: ...

    async def audience_of(self, remote: str) -> Audience | None:
        """Of the repository with this Git address. None if it is at another host, or the token cannot see it."""


@dataclass(frozen=True, slots=True)
class Watched:
    """A repository that the operator named."""

    host: GitHost
    # The slug of the project whose decisions it hears of. There may be no such project yet.
    project: str
    # Whether a conflict fails the status.
    strict: bool = False
    every: timedelta = timedelta(minutes=1)
    # Whether the operator lets decisions be quoted there even if it is more public than the pack.
    disclose: bool = False

    async def too_public(self, pack_remote: str) -> str:
        """Why nothing may be written there, for the operator, or "". A repository can be opened up at any time."""
        if self.disclose or (audience := await self.host.audience()) is Audience.PRIVATE:
            return ""
        of_pack = await self.host.audience_of(pack_remote) if pack_remote else None
        if of_pack is not None and audience <= of_pack:
            return ""
        pack = "may be private" if of_pack is None else f"is {of_pack.name.lower()}"
        return (
            f"{self.host.url} is {audience.name.lower()}, but the pack of {self.project} {pack}. "
            "A comment there would quote the team's decisions and their reasons, so the bot writes nothing there. "
            f"To allow it, add {self.host.url} to MINUTEBOOK_WATCH_DISCLOSE."
        )
