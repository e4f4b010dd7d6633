"""Talk from before the bot came, as a platform's export gives it. Every id is the platform's own."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class PastChannel:
    id: str
    name: str
    # Otherwise only its members could read it. That covers direct messages between people, too.
    public: bool
    members: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PastMessage:
    id: str
    # None outside a thread.
    thread: str | None
    # None for a bot.
    sender: str | None
    author: str
    text: str
    at: datetime
