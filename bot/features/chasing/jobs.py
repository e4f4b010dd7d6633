"""The jobs of asking and reminding."""

from dataclasses import dataclass
from typing import ClassVar

from minutebook.bot.jobs import Job, PlaceJob


@dataclass(frozen=True)
class SendNotices(Job):
    """Send all that may go now. With `reminding`, the reminders that are due go too."""

    levels: ClassVar[bool] = True
    reminding: bool = False


@dataclass(frozen=True)
class AfterCard(PlaceJob):
    """In a card's lane, so it runs once there is a card to point to."""


@dataclass(frozen=True)
class EndAbsence(Job):
    account_id: int


@dataclass(frozen=True)
class RenewLetter(Job):
    """A job, so that a message about many proposals is written anew once when they all change."""

    levels: ClassVar[bool] = True
    key: str

    @property
    def lane(self) -> str:
        return f"letters/{self.key}"
