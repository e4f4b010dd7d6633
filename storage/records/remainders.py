"""What the bot has written and not posted."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Remainder:
    """The rest of a long reply, or the whole of a late answer. `more` posts it."""

    # Of the post that it goes on from.
    key: str
    channel_id: int
    thread: str | None
    text: str
    # A checksum of the audience that it was written for.
    readers: str
    at: datetime
    # The message that it answers. It goes with the answer stored there. None for a command's reply.
    message_id: int | None = None
    # The only reader of a private reply.
    account_id: int | None = None
    id: int = 0
