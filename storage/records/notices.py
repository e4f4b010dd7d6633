"""What the bot has told people about a proposal without being asked."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Occasion(StrEnum):
    # Someone wants this person's view. It outlasts amendments, and is no message itself.
    NAMED = "named"
    REQUEST = "request"
    # The text that they voted on, or were asked about, has been replaced.
    CHANGE = "change"
    REMINDER = "reminder"
    # Not due itself, but listed in another proposal's reminder.
    LISTED = "listed"
    NUDGE = "nudge"
    # These two go to the proposer.
    OBJECTION = "objection"
    OUTCOME = "outcome"
    # The line in a channel for a card that stands in a thread.
    LINE = "line"


@dataclass(frozen=True, slots=True)
class Notice:
    """One proposal's part in one message. Notices that went out together share a key."""

    proposal_id: int
    version: int
    occasion: Occasion
    # Who is told. None for a line.
    account_id: int | None
    # When it arose, and then when it was sent.
    at: datetime
    # The account that asked, nudged, objected or withdrew.
    by_id: int | None = None
    # Markdown: how this version differs from the one before, and the message that had made that one.
    difference: str = ""
    source: str | None = None
    # The key of its post. None until it is sent.
    key: str | None = None
    # The channel of the card that it points to, and the card's address.
    channel_id: int | None = None
    link: str | None = None
    id: int = 0
