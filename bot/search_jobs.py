"""The jobs of search."""

from dataclasses import dataclass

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
