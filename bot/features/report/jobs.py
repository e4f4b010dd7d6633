"""The job of attaching a report."""

from dataclasses import dataclass

from minutebook.bot.jobs import PlaceJob


@dataclass(frozen=True)
class AttachReport(PlaceJob):
    """It holds none of the pack: the page is written when it is sent, so nothing erased meanwhile is in it."""

    channel_id: int
    project_id: int
    account_id: int
    key: str
    name: str
    # The asker's, which says what day it is.
    zone: str

    @property
    def lane(self) -> str:
        # Not the thread's, whose answers would wait for the upload.
        return f"reports/{self.installation}/{self.place.channel}"
