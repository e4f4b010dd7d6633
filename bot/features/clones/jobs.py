"""The clones' work."""

from dataclasses import dataclass
from typing import ClassVar

from minutebook.bot.jobs import Answer, Job, PlaceJob


@dataclass(frozen=True)
class ForkUnderPost(PlaceJob):
    """A slash command leaves no message, so a post stands in for one. In this lane it runs once that is up."""

    channel_id: int
    account_id: int
    key: str
    text: str


@dataclass(frozen=True)
class ForkJob(Job):
    purpose: ClassVar[str] = "clones"
    # The turn that forked. It is taken again if something that the fork rests on is erased.
    turn: Answer
    fork_id: int

    @property
    def person_id(self) -> int:
        return self.turn.person_id

    @property
    def lane(self) -> str:
        return f"turns/forks/{self.fork_id}"


@dataclass(frozen=True)
class CloneStep(ForkJob):
    """One model call. Finishing it saves its result and queues what comes next."""

    clone_id: int

    @property
    def lane(self) -> str:
        return f"turns/clones/{self.clone_id}"


@dataclass(frozen=True)
class MergeClones(ForkJob):
    pass


@dataclass(frozen=True)
class ExpireCloneNotes(Job):
    clone_id: int
