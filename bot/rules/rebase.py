"""What a waiting proposal means once the pack has moved under it."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import TypeVar

from minutebook.storage.records.pack import (
    Change,
    Item,
    ItemChange,
    Pack,
    Policy,
    PolicyChange,
    PurposeChange,
    Record,
)

T = TypeVar("T", Item, Policy, Record)


def rebase(pack: Pack, changes: Sequence[Change]) -> tuple[Change, ...]:
    """The same intent against the present pack. Empty if an item has gone, or nothing is left to change."""
    rebased: list[Change] = []
    for change in changes:
        match change:
            case ItemChange(Item() as before, after):
                present = pack.find(before.kind, before.number)
                if present is None:
                    return ()
                change = ItemChange(present, after and _merge(present, before, after))
            case PurposeChange(_, purpose):
                change = PurposeChange(pack.purpose, purpose)
            case PolicyChange(old, new):
                change = PolicyChange(pack.policy, _merge(pack.policy, old, new))
        if change.before != change.after:
            rebased.append(change)
    return tuple(rebased)


def _merge(present: T, before: T, after: T) -> T:
    """Only the fields that the proposal changed, so that it does not undo what others changed since."""
    for field in fields(present):
        now, old, new = (getattr(each, field.name) for each in (present, before, after))
        if not field.compare:
            continue
        if isinstance(new, Record):
            new = _merge(now, old, new)
        elif isinstance(new, tuple):
            kept = tuple(who for who in now if who in new or who not in old)
            new = kept + tuple(who for who in new if who not in old and who not in kept)
        elif new == old:
            continue
        present = replace(present, **{field.name: new})
    return present
