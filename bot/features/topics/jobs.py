"""The job of suggesting topics."""

from dataclasses import dataclass
from typing import ClassVar

from minutebook.bot.jobs import Job
from minutebook.bot.ports.model import Failure


@dataclass(frozen=True)
class SuggestTopics(Job):
    """One batch. It queues the next with all that is found so far, so a crash repeats one model call at most."""

    purpose: ClassVar[str] = "topics"
    project_id: int
    person_id: int
    # Where it was asked for.
    channel_id: int
    thread: str | None
    message: str | None
    token: str | None
    # The asker has been told that it is under way.
    begun: bool = False
    # The number of the last decision that the model has been asked about.
    after: int = 0
    # Each a decision's number and its topic.
    found: tuple[tuple[int, str], ...] = ()
    failures: tuple[Failure, ...] = ()

    @property
    def lane(self) -> str:
        return f"topics/{self.project_id}"
