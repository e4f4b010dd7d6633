"""What a hand edit asks of a decision. Whatever the edit did not touch is kept."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from minutebook.bot.formats.decision_file import (
    ACCEPTED,
    ENDED,
    REMOVED,
    SUPERSEDED,
    DecisionFile,
    heading_of,
    read_decision,
    write_decision,
)
from minutebook.bot.formats.pack_records import EMPTY, in_brief
from minutebook.bot.rules.changes import newly_replaced
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind, Pack, Record

GONE = (SUPERSEDED, ENDED, REMOVED, "deprecated", "rejected")


class CannotPropose(ValueError):
    """The message gives the cause and the remedy."""


def _edited(item: Item, shown: Item, edited: Item) -> Item:
    """`item`, with the text and fields in which `edited` differs from what was `shown`."""
    fields = {
        name: new for name in Record.__slots__ if (new := getattr(edited.record, name)) != getattr(shown.record, name)
    }
    # Every decision has a date, so deleting the line asks for nothing.
    if "decided" in fields and fields["decided"] in (None, item.decided):
        del fields["decided"]
    text = item.text if edited.text == shown.text else edited.text
    return replace(item, text=text, record=replace(item.record, **fields))


def with_records(pack: Pack, written: Pack) -> Pack:
    """What a PACK.md says, with the parts of the pack's records that the file does not show."""
    known = {item.id: item for item in pack.items}

    def whole(edited: Item) -> Item:
        if not (item := known.get(edited.id)):
            return edited
        shown = replace(item, record=in_brief(item) if written.format > 1 else EMPTY)
        return replace(edited, record=_edited(item, shown, edited).record)

    return replace(written, items=tuple(map(whole, written.items)))


def change_to(item: Item, file: DecisionFile) -> ItemChange | None:
    """What the file of a standing decision asks for."""
    if file.status in GONE:
        return ItemChange(item, None)
    if file.status != ACCEPTED:
        raise CannotPropose(f"Its status must be one of: {', '.join([ACCEPTED, *GONE])}.")
    edited = file.item
    if edited.record.title == heading_of(item):
        edited = replace(edited, record=replace(edited.record, title=item.record.title))
    after = _edited(item, read_decision(write_decision(item)).item, edited)
    return None if after == item else ItemChange(item, after)


def addition_of(pack: Pack, file: DecisionFile) -> ItemChange | None:
    """What a new file asks for. One that was only renamed or copied asks for nothing."""
    if (same := pack.find(Kind.DECISION, file.item.number)) and same.text == file.item.text:
        return None
    if file.status in GONE:
        raise CannotPropose("It is a new file, and its status says that it does not hold. Use `minutebook import`.")
    return ItemChange(None, replace(file.item, number=0))


def together(pack: Pack, changes: Iterable[Change]) -> tuple[Change, ...]:
    """One change for each item, though several files were edited; and the removal of what is newly replaced."""
    merged: dict[object, Change] = {}
    for place, change in enumerate(changes):
        if not isinstance(change, ItemChange) or change.item.kind is not Kind.DECISION:
            merged[place] = change
            continue
        key = change.before.id if change.before else (change.item.text,)
        if isinstance(first := merged.get(key), ItemChange):
            base = change.before or replace(change.item, record=EMPTY)
            change = ItemChange(
                change.before, first.after and change.after and _edited(first.after, base, change.after)
            )
        merged[key] = change
    for number in _newly_replaced(list(merged.values())):
        if old := pack.find(Kind.DECISION, number):
            merged[old.id] = ItemChange(old, None)
    return tuple(merged.values())


def _newly_replaced(changes: Sequence[Change]) -> Iterable[int]:
    for change in changes:
        if isinstance(change, ItemChange) and change.after:
            yield from (number for number in newly_replaced(change) if number != change.after.number)
