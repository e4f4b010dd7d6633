"""The jobs of search."""

from dataclasses import dataclass
from typing import ClassVar

from minutebook.bot.jobs import Job


@dataclass(frozen=True)
class Search(Job):
    """It may wait for an embedding model, so it stays out of the commands' lane."""

    channel_id: int
    account_id: int
    text: str
    thread: str | None
    message: str | None
    token: str | None

    @property
    def lane(self) -> str:
        return f"searches/{self.channel_id}"


@dataclass(frozen=True)
class Embed(Job):
    pass


@dataclass(frozen=True)
class Compare(Job):
    """Hold a proposal against the nearest decisions. No vote or card waits in its lane."""

    purpose: ClassVar[str] = "conflict checks"
    proposal_id: int
    version: int

    @property
    def lane(self) -> str:
        return f"comparisons/{self.proposal_id}"
