"""The jobs that concern daemons, and the relay's topics. A daemon's socket may be on any replica."""

from dataclasses import dataclass
from typing import ClassVar

from minutebook.bot.jobs import Job, PlaceJob


def topic_of(account_id: int) -> str:
    """The sockets of the daemons that an account paired listen here."""
    return f"daemons/{account_id}"


@dataclass(frozen=True)
class Ring(Job):
    """Have an account's sockets look at the database."""

    outbound: ClassVar[bool] = True
    account_id: int

    @property
    def lane(self) -> str:
        return topic_of(self.account_id)


@dataclass(frozen=True)
class CheckRun(Job):
    run_id: int


@dataclass(frozen=True)
class Scrub(PlaceJob):
    """Once the posts ahead of it in the lane have gone, clear their text from the database's files."""
