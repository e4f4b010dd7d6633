"""The folder of decisions' files, as it follows from the revisions."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC

from minutebook.storage.records.pack import Former, Item, ItemChange, Kind, Revision

# Every decision that was ever published, by number.
Decisions = dict[int, Item | Former]


def item_of(decision: Item | Former) -> Item:
    return decision.item if isinstance(decision, Former) else decision


def decisions_after(revisions: Iterable[Revision]) -> Decisions:
    decisions: Decisions = {}
    for revision in revisions:
        advance(decisions, revision)
    return decisions


def advance(decisions: Decisions, revision: Revision) -> set[int]:
    """Moves them on by one revision, in place, and gives the numbers of those that it has changed."""
    day, changed, linked = revision.at.astimezone(UTC).date(), set(), set()
    for change in revision.changes:
        if not isinstance(change, ItemChange) or change.item.kind is not Kind.DECISION:
            continue
        number = change.item.number
        old = item_of(decisions[number]) if number in decisions else None
        item = replace(change.item, added=old.added if old and change.before else day)
        decisions[number] = item if change.after else Former(item, revision.number, day)
        changed.add(number)
        linked |= {number, *item.record.replaces, *(old.record.replaces if old else ())}
    gone = {number: each for number in linked if isinstance(each := decisions.get(number), Former)}
    links = [(n, old) for n, each in decisions.items() for old in item_of(each).record.replaces] if gone else []
    for number, former in gone.items():
        decisions[number] = replace(former, successors=tuple(sorted(new for new, old in links if old == number)))
    return changed | {number for number, former in gone.items() if decisions[number] != former}
