"""What changes do to a pack, and which changes lead from one pack to another."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date
from typing import TypeGuard

from minutebook.storage.records.facts import BranchChange
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind, Pack, PolicyChange, PurposeChange, Record

_PLACE = {kind: place for place, kind in enumerate(Kind)}


def in_order(items: Iterable[Item]) -> tuple[Item, ...]:
    """The order of a pack: by kind, then by number, and those without a number last."""
    return tuple(sorted(items, key=lambda item: (_PLACE[item.kind], not item.number, item.number)))


def apply(pack: Pack, changes: Sequence[Change], on: date | None = None) -> Pack:
    """The pack's items, purpose and policy after changes that are already numbered, and published `on` a day."""
    return apply_dated(pack, ((change, on) for change in changes))


def apply_dated(pack: Pack, changes: Iterable[tuple[Change, date | None]]) -> Pack:
    items = _by_id(pack)
    for change, on in changes:
        match change:
            case ItemChange(before, after):
                old = items.pop(before.id, None) if before else None
                if after:
                    items[after.id] = replace(after, added=old.added if old else on)
            case PurposeChange():
                pack = replace(pack, purpose=change.after)
            case PolicyChange():
                pack = replace(pack, policy=change.after)
    return replace(pack, items=in_order(items.values()))


def numbered(changes: Sequence[Change], counters: dict[str, int]) -> tuple[tuple[Change, ...], dict[str, int]]:
    """Gives each added item the next id of its letter, and returns the counters as they then stand."""
    counters = dict(counters)
    result = []
    for change in changes:
        if isinstance(change, ItemChange) and change.before is None:
            letter = change.item.kind.value
            counters[letter] = counters.get(letter, 0) + 1
            change = ItemChange(None, replace(change.item, number=counters[letter]))
        result.append(change)
    return tuple(result), counters


def stale(pack: Pack, changes: Sequence[Change]) -> tuple[Change, ...]:
    """The changes that were written against something which the pack no longer says."""
    items = _by_id(pack)

    def holds(change: Change) -> bool:
        match change:
            case ItemChange(before):
                return before is None or items.get(before.id) == before
            case PurposeChange():
                return pack.purpose == change.before
            case PolicyChange():
                return pack.policy == change.before
            case BranchChange():
                return True

    return tuple(change for change in changes if not holds(change))


def between(old: Pack, new: Pack) -> tuple[Change, ...]:
    """The changes that turn `old` into `new`. An item of `new` without a number is an addition."""
    changes: list[Change] = []
    if old.purpose != new.purpose:
        changes.append(PurposeChange(old.purpose, new.purpose))
    before, after = _by_id(old), _by_id(new)
    for item in in_order([*new.items, *(item for item in old.items if item.id not in after)]):
        change = ItemChange(before.get(item.id), after.get(item.id) if item.number else item)
        if change.before != change.after:
            changes.append(change)
    if old.policy != new.policy:
        changes.append(PolicyChange(old.policy, new.policy))
    return tuple(changes)


def inverse(changes: Sequence[Change]) -> tuple[Change, ...]:
    """The changes that undo these. A removed item comes back without its number: ids are never reused."""
    return tuple(_undo(change) for change in reversed(changes))


def _undo(change: Change) -> Change:
    match change:
        case ItemChange(_, None):
            return ItemChange(None, replace(change.item, number=0, record=replace(change.item.record, replaces=())))
        case ItemChange():
            return ItemChange(change.after, change.before)
        case BranchChange():
            return replace(change, before=change.after, after=change.before)
        case PurposeChange():
            return PurposeChange(change.after, change.before)
        case PolicyChange():
            return PolicyChange(change.after, change.before)


def _by_id(pack: Pack) -> dict[str, Item]:
    return {item.id: item for item in pack.items if item.number}


def answered(changes: Sequence[Change]) -> Item | None:
    """The question that these close, if they are one answer and no more."""
    match changes:
        case [ItemChange(None, Item(kind=Kind.DECISION)), ItemChange(Item(kind=Kind.QUESTION) as question, None)]:
            return question
    return None


def removes(change: Change) -> TypeGuard[ItemChange]:
    """Whether it takes a decision out."""
    return isinstance(change, ItemChange) and change.after is None and change.item.kind is Kind.DECISION


def newly_replaced(change: ItemChange) -> list[int]:
    old = change.before.record.replaces if change.before else ()
    return [number for number in change.item.record.replaces if number not in old]


def without_records(changes: Sequence[Change], replacing: Collection[int] = ()) -> list[Change]:
    """Less the records that they give, and the removals that those bring, but for the decisions in `replacing`."""
    worded = [each for each in changes if isinstance(each, ItemChange) and each.after]
    undone = {number for each in worded for number in newly_replaced(each) if number not in replacing}

    def bare(change: ItemChange) -> ItemChange:
        kept = tuple(number for number in change.item.record.replaces if number not in undone)
        record = replace(change.before.record if change.before else Record(), replaces=kept)
        return replace(change, after=replace(change.item, record=record))

    return [
        bare(each) if isinstance(each, ItemChange) and each.after else each
        for each in changes
        if not (removes(each) and each.item.number in undone)
    ]


def successors(changes: Iterable[Change]) -> dict[int, Item]:
    """By the number of each decision that these changes replace: what takes its place."""
    return {n: c.after for c in changes if isinstance(c, ItemChange) and c.after for n in newly_replaced(c)}
