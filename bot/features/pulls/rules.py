"""Which pull requests to inspect next, and what their statuses are."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from enum import StrEnum
from hashlib import sha256

from minutebook.bot.ports.git_host import PullRequest, State
from minutebook.storage.records.pack import Item, Kind, Pack
from minutebook.storage.records.pulls import Pull, Verdict

MOST_IN_A_POLL = 10
MOST_NOTICES, NOTICES_WITHIN = 3, timedelta(hours=1)
# After so many failures in a row a status no longer waits, though the tries go on.
PATIENCE = 3
# So that one which is reopened is not told of again.
CLOSED_KEPT = timedelta(days=30)
SHORTEST_PAUSE, LONGEST_PAUSE = timedelta(minutes=1), timedelta(minutes=30)


class Trouble(StrEnum):
    MODEL = "model"
    BUDGET = "budget"
    HOST = "host"
    TOO_LARGE = "too large"
    UNREADABLE = "unreadable"


def seal(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:20]


def seal_of(decision: Item) -> str:
    """Of what a verdict rests on. A new topic or date of review changes none."""
    record = decision.record
    reasons = record.why, record.instead_of, record.title, record.context
    return seal(decision.number, decision.text, record.paths, *reasons)


def in_force(pack: Pack, today: date) -> list[Item]:
    return [each for each in pack.section(Kind.DECISION) if not each.has_ended(today)]


def standing(verdicts: Iterable[Verdict], pack: Pack, today: date) -> list[tuple[Item, Verdict]]:
    """Those whose decisions still read as they did."""
    pairs = ((pack.find(Kind.DECISION, each.decision), each) for each in verdicts)
    return [(item, each) for item, each in pairs if item and not item.has_ended(today) and seal_of(item) == each.seal]


def conflicts(pull: Pull) -> list[int]:
    return [each.decision for each in pull.verdicts if each.conflict]


def worth_telling(pull: Pull) -> list[Verdict]:
    return [each for each in pull.verdicts if each.conflict or not each.near]


def moved(pull: Pull, listed: PullRequest) -> bool:
    return (pull.head, pull.base) != (listed.head, listed.base)


def is_due(pull: Pull, basis: str, now: datetime) -> bool:
    return pull.seal != basis or (pull.retry_at is not None and pull.retry_at <= now)


def urgency(pull: Pull, listed: PullRequest | None) -> tuple[bool, bool, int]:
    """Least first: those that a conflict may be holding up, then new commits, and the newest of each."""
    return not conflicts(pull), not (listed and moved(pull, listed)), -pull.number


def pause_after(failures: int) -> timedelta:
    return min(SHORTEST_PAUSE * (1 << min(failures - 1, 10)), LONGEST_PAUSE)


def has_lasted(pull: Pull) -> bool:
    """Whether its trouble is more than a moment's."""
    return pull.trouble in (Trouble.TOO_LARGE, Trouble.UNREADABLE) or bool(pull.trouble and pull.failures >= PATIENCE)


def state_of(pull: Pull, *, strict: bool) -> State:
    if strict and (conflicts(pull) or has_lasted(pull)):
        return State.FAILURE
    return State.PENDING if pull.trouble and not has_lasted(pull) else State.SUCCESS


def worst(pulls: Sequence[Pull], *, strict: bool) -> Pull:
    """A status is the commit's, so a second pull request of one commit must not clear that of the first."""
    order = (State.FAILURE, State.PENDING, State.SUCCESS)
    return min(pulls, key=lambda each: (order.index(state_of(each, strict=strict)), not conflicts(each), each.number))
