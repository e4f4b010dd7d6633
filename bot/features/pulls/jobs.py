"""The jobs of watching a repository."""

from dataclasses import dataclass
from typing import ClassVar

from minutebook.bot.jobs import Job


@dataclass(frozen=True)
class PollPulls(Job):
    """Only this job writes to the host, and its lane is the repository's, so no two replicas make one comment."""

    outbound: ClassVar[bool] = True
    levels: ClassVar[bool] = True
    purpose: ClassVar[str] = "pull requests"
    # Its slug. There may be no such project yet.
    project: str
    repository: str

    @property
    def lane(self) -> str:
        return f"pulls/{self.project}/{self.repository}"

    @property
    def subject(self) -> str:
        """Its name among the faults on record."""
        return f"{checking_for(self.project)}{self.repository}"


def checking_for(project: str) -> str:
    return f"checking pull requests for {project} at "


@dataclass(frozen=True)
class DraftForPull(Job):
    """Word a decision so that it would allow what a pull request does."""

    purpose: ClassVar[str] = "pull requests"
    pull_id: int
    decision: int
    person_id: int
    account_id: int
    # Where it was asked for.
    channel_id: int
    thread: str | None
    token: str | None

    @property
    def lane(self) -> str:
        return f"pull-drafts/{self.person_id}"
