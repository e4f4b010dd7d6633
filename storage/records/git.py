"""Commits, as they are written to Git and read from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Blob:
    """A file's content as Git already holds it."""

    id: str
    mode: str
    size: int


@dataclass(frozen=True, slots=True)
class NewCommit:
    """A commit to be made. The same draft on the same parent always gets the same id."""

    subject: str
    at: datetime
    # By path from the repository's root. None removes the file.
    files: Mapping[str, str | Blob | None]
    trailers: tuple[tuple[str, str], ...] = ()
    # A second parent.
    merges: str = ""
    # The tree that `files` change, if it is not the first parent's.
    tree: str = ""


@dataclass(frozen=True, slots=True)
class Committer:
    """Who the bot is in Git, and what the host asks of its commits."""

    name: str = "minutebook"
    email: str = "minutebook@minutebook.invalid"
    # The path of an SSH key.
    signing_key: str = ""
    # It ends each commit's subject.
    suffix: str = ""


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    author: str
    at: datetime
    subject: str
    paths: tuple[str, ...]
    # By its committer's address, which anyone can set: fit to skip noise, never to grant trust.
    by_bot: bool
