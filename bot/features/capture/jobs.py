"""A capture's jobs. They share a lane that nothing else uses."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from minutebook.bot.events import Attachment
from minutebook.bot.jobs import Job


@dataclass(frozen=True, slots=True)
class Carrier:
    """A message with files, by the platform's ids."""

    message: str
    sender: str
    attachments: tuple[Attachment, ...]


def lane_of(capture_id: int) -> str:
    return f"capture/{capture_id}"


@dataclass(frozen=True)
class CaptureJob(Job):
    purpose: ClassVar[str] = "capture"
    capture_id: int
    # Whose tokens it spends.
    person_id: int

    @property
    def lane(self) -> str:
        return lane_of(self.capture_id)


@dataclass(frozen=True)
class GatherSource(CaptureJob):
    """With neither a carrier nor a time, the source is the thread."""

    carrier: Carrier | None = None
    since: datetime | None = None


@dataclass(frozen=True)
class ReadPiece(CaptureJob):
    """It queues the next, so a crash repeats one piece at most."""


@dataclass(frozen=True)
class ExpireCapture(Job):
    capture_id: int


@dataclass(frozen=True)
class CheckAudience(Job):
    capture_id: int

    @property
    def lane(self) -> str:
        return lane_of(self.capture_id)
