"""The morning list, and when a status can no longer be trusted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from minutebook.bot.features.work.formats.board import Board
from minutebook.bot.features.work.formats.handoffs import Handoff, State
from minutebook.bot.features.work.formats.items import Field, WorkItem, entry_time, log_entries


@dataclass(frozen=True, slots=True)
class Later:
    """Something that happened to an item."""

    at: datetime
    # An event's name, and the id of the card, commit or pack item concerned.
    event: str
    subject: str = ""


@dataclass(frozen=True, slots=True)
class Today:
    day: date
    # Each with the nearest deadline first. An item is in one of the three.
    due: Sequence[WorkItem]
    ready: Sequence[WorkItem]
    waiting: Sequence[WorkItem]
    cards: Sequence[Handoff]
    # By item, the last thing that happened after its status was set.
    stale: Mapping[int, Later]
    problems: Mapping[str, str]

    @property
    def items(self) -> list[WorkItem]:
        return [*self.due, *self.ready, *self.waiting]

    def __bool__(self) -> bool:
        return bool(self.items or self.cards or self.problems)


def stale_items(
    board: Board, happened: Mapping[int, Sequence[Later]] = {}, edited: Mapping[int, datetime] = {}
) -> dict[int, Later]:
    """On files alone, only `log.md` tells. `edited` has the times of changes that left the item's own time alone."""
    stale = {}
    for item in board.open_items:
        times = filter(None, map(entry_time, log_entries(board.log(item.number))))
        events = [*(Later(time, "WorkLogged") for time in times), *happened.get(item.number, ())]
        known = max(filter(None, [item.updated, edited.get(item.number)]), default=None)
        last = max(events, key=lambda each: each.at, default=None)
        if known and last and last.at.replace(microsecond=0) > known:
            stale[item.number] = last
    return stale


def today(board: Board, day: date, stale: Mapping[int, Later]) -> Today:
    tomorrow = day + timedelta(days=1)
    due = [item for item in board.open_items if item.deadline and item.deadline <= tomorrow]
    rest = board.open_items[len(due) :]
    # An accepted card that opened an item shows as that item.
    cards = [
        card
        for card in board.cards.values()
        if card.state is State.OFFERED or (card.live and not card.opened and card.terms.deadline <= tomorrow)
    ]
    return Today(
        day,
        due,
        [item for item in rest if not item[Field.WAITING]],
        [item for item in rest if item[Field.WAITING]],
        sorted(cards, key=lambda card: (card.terms.deadline, card.id)),
        stale,
        board.problems,
    )


def news_in(found: Today, since: datetime | None) -> bool:
    """Whether it is worth a place in a digest. Work that only waits, as it did last time, is not."""
    troubled = found.problems or found.stale or any(item.disputes for item in found.waiting)
    moved = any(since is None or (item.updated and item.updated > since) for item in found.waiting)
    return bool(found.due or found.ready or found.cards or troubled or moved)
