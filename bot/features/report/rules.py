"""What a report opens with: what is new, and what is due."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from minutebook.bot.rules.upkeep import review_answered
from minutebook.storage.records.pack import Item, ItemChange, Kind, Pack, Revision

# How far back news goes, and how far ahead what is due.
NEAR = timedelta(days=14)


class Happened(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"


class Falls(StrEnum):
    ANSWER = "answer"
    REVIEW = "review"
    END = "end"


@dataclass(frozen=True, slots=True)
class News:
    item: Item
    happened: Happened
    revision: Revision


@dataclass(frozen=True, slots=True)
class Due:
    item: Item
    falls: Falls
    day: date


def news(revisions: Sequence[Revision], today: date) -> list[News]:
    """One for each item: decisions, then the rest, the latest first. A new item stays new when reworded."""
    found: dict[str, News] = {}
    for revision in (each for each in revisions if each.at.date() >= today - NEAR):
        changes = [change for change in revision.changes if isinstance(change, ItemChange)]
        replaced = {f"D{old}" for change in changes if change.after for old in change.after.record.replaces}
        for change in changes:
            earlier = found.pop(change.item.id, None)
            if not change.after:
                # Its successor tells of a decision that was replaced.
                if change.item.id not in replaced:
                    found[change.item.id] = News(change.item, Happened.REMOVED, revision)
            elif earlier and earlier.happened is Happened.ADDED:
                found[change.item.id] = News(change.item, Happened.ADDED, earlier.revision)
            else:
                happened = Happened.CHANGED if change.before else Happened.ADDED
                found[change.item.id] = News(change.item, happened, revision)
    return sorted(found.values(), key=lambda each: (each.item.kind is not Kind.DECISION, -each.revision.number))


def awaited_review(decision: Item, today: date, noted: Container[str]) -> date | None:
    return None if decision.has_ended(today) or review_answered(decision) in noted else decision.record.review


def due(pack: Pack, today: date, noted: Container[str]) -> list[Due]:
    """The earliest first. An answer or a review is due until it is given, and an end is soon old news."""
    dates = [(each, Falls.ANSWER, each.due) for each in pack.section(Kind.QUESTION)]
    for each in pack.section(Kind.DECISION):
        dates.append((each, Falls.REVIEW, awaited_review(each, today, noted)))
        if not each.has_ended(today - NEAR):
            dates.append((each, Falls.END, each.record.until))
    near = (Due(item, falls, day) for item, falls, day in dates if day and day <= today + NEAR)
    return sorted(near, key=lambda each: each.day)
