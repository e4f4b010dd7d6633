"""The jobs of reading a pack."""

from dataclasses import dataclass
from datetime import datetime

from minutebook.bot.jobs import Job


@dataclass(frozen=True)
class ReadOtherPack(Job):
    """A command that reads another project's pack. It waits for the platform, so it stays out of the commands' lane."""

    channel_id: int
    account_id: int
    project_id: int
    text: str
    explicit: bool
    at: datetime
    thread: str | None
    message: str | None
    token: str | None

    @property
    def lane(self) -> str:
        return f"searches/{self.channel_id}"
