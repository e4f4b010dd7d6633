"""What keeps a pack true: its ended decisions, due reviews, and questions whose owner has left."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import date
from hashlib import sha256

from minutebook.storage.records.pack import Item, ItemChange, Kind, Pack, Who
from minutebook.storage.records.review import Proposal

# Of each kind. Their buttons then come to 21, and Discord takes 25.
MOST_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Review:
    decision: Item
    proposer: Who
    # The proposer's id in the digest's channel, if they are to be notified.
    notified: str = ""


@dataclass(frozen=True, slots=True)
class Upkeep:
    ended: tuple[Item, ...] = ()
    # Only as many as are shown.
    reviews: tuple[Review, ...] = ()
    all_reviews: int = 0
    left_behind: tuple[Item, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.ended or self.reviews or self.left_behind)


def ended(pack: Pack, today: date) -> list[Item]:
    return [each for each in pack.section(Kind.DECISION) if each.has_ended(today)]


def is_up_for_review(decision: Item, today: date) -> bool:
    return decision.record.review is not None and decision.record.review <= today and not decision.has_ended(today)


def seal(item: Item) -> str:
    """Of all that someone goes by when they press a button. A new topic or reason leaves it as it was."""
    seen = (item.text, item.record.until, item.record.review, item.owner and item.owner.handle)
    return sha256("\0".join(map(str, seen)).encode()).hexdigest()[:8]


def in_hand(waiting: Iterable[Proposal]) -> dict[str, Proposal]:
    """By an item's id: a proposal that would take it out, or give it another end, review or owner."""
    return {
        change.before.id: proposal
        for proposal in waiting
        for change in proposal.changes
        if isinstance(change, ItemChange)
        and change.before
        and (change.after is None or _terms(change.after) != _terms(change.before))
    }


def _terms(item: Item) -> object:
    return item.record.until, item.record.review, item.owner


# What is noted, so that nothing is said twice. Each names its date or owner, so that a new one comes up afresh.


def end_told(decision: Item, channel_id: int) -> str:
    return f"end:{decision.id}:{decision.record.until}:{channel_id}"


def leaving_told(question: Item, channel_id: int) -> str:
    return f"left:{question.id}:{seal(question)}:{channel_id}"


def review_told(decision: Item, channel_id: int) -> str:
    return f"review:{decision.id}:{decision.record.review}:{channel_id}"


def proposer_asked(decision: Item) -> str:
    return f"asked:{decision.id}:{decision.record.review}"


def review_answered(decision: Item) -> str:
    return f"kept:{decision.id}:{decision.record.review}"


def open_reviews(pack: Pack, today: date, noted: Container[str]) -> list[Item]:
    due = (each for each in pack.section(Kind.DECISION) if is_up_for_review(each, today))
    return [each for each in due if review_answered(each) not in noted]
