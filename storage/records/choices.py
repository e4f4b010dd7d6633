"""Questions with options, and people's ticks."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from minutebook.storage.records.pack import Item


class Stage(StrEnum):
    OPEN = "open"
    # Closed with a tie or with no ticks. It waits for its owner.
    TIED = "tied"
    PROPOSED = "proposed"
    # Its question has left the pack.
    ENDED = "ended"


@dataclass(frozen=True, slots=True)
class Choice:
    project_id: int
    # As the pack last had it.
    question: Item
    number: int
    # Its buttons carry this, so that they fit no other choice that comes to have the number.
    seal: str
    # An account. None for a question that came from Git or an import.
    opener_id: int | None
    closes_at: datetime | None
    stage: Stage = Stage.OPEN
    # The place of the option that was proposed, and the proposal.
    winner: int | None = None
    proposal_id: int | None = None
    id: int = 0


@dataclass(frozen=True, slots=True)
class Option:
    choice_id: int
    # From 0. An option keeps its place, since people's reactions name it.
    place: int
    # Empty once it has been taken out.
    text: str
    # Who added it, and where. None for one that was published with the question.
    account_id: int | None = None
    channel_id: int | None = None
    message: str | None = None
    id: int = 0


@dataclass(frozen=True, slots=True)
class Tick:
    choice_id: int
    account_id: int
    place: int
    # The key of the card that was reacted to. Empty for a command or a button.
    card: str
    # By the platform's clock.
    at: datetime
    counts: bool
    # The reaction is on the card. It may be there and not count, as after `unpick`.
    present: bool
    channel_id: int
    message: str | None = None
    id: int = 0


@dataclass(frozen=True, slots=True)
class ChoiceCard:
    choice_id: int
    channel_id: int
    thread: str | None
    # The key of its post.
    key: str
    # The account that it asks to settle a tie. Such a card takes no ticks. Outside a thread, it is in that account's
    # direct channel, and `channel_id` may be only where the matter comes from.
    asked_id: int | None = None
    id: int = 0
