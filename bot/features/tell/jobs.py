"""The jobs of carrying a message."""

from dataclasses import dataclass

from minutebook.bot.jobs import Job


@dataclass(frozen=True)
class SendRelay(Job):
    """Ask the platform whether the author may post there now, and then post."""

    relay_id: int
    account_id: int
    # Where they confirmed it.
    channel_id: int
    thread: str | None
    token: str | None

    @property
    def lane(self) -> str:
        return f"relays/{self.account_id}"


@dataclass(frozen=True)
class DropRelay(Job):
    relay_id: int
