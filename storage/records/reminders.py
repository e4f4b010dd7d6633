"""What people have asked to be reminded of."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Reminder:
    account_id: int
    # Where it was asked for.
    channel_id: int
    thread: str | None
    message: str | None
    text: str
    due_at: datetime
    # It is kept for a while after that, so that it can be put off.
    sent: bool = False
    id: int = 0
