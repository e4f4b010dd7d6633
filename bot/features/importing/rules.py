"""What an import would change, given all that the project has already seen."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace

from minutebook.bot.features.importing.formats.found import Found, Left, Origin, Superseded, link_of, split_link
from minutebook.bot.features.importing.formats.record_details import paragraphs
from minutebook.bot.features.importing.formats.record_limits import fitted
from minutebook.bot.formats.credentials import has_credential
from minutebook.bot.formats.record_lines import RECORD_TIMES
from minutebook.bot.formats.text import clean
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind, Pack, PurposeChange, Record, Revision
from minutebook.storage.records.review import Proposal

_Key = tuple[Kind, str]


@dataclass(frozen=True, slots=True)
class Plan:
    # Each with the place in the files that it came from.
    changes: tuple[tuple[Origin, Change], ...]
    left: tuple[Left, ...]


def plan_import(
    found: Found, pack: Pack, waiting: Sequence[Proposal], history: Sequence[Revision], longest: int
) -> Plan:
    seen = _Seen(pack, waiting, history)
    changes: list[tuple[Origin, Change]] = []
    left: list[Left] = []
    purpose, header = clean(found.purpose), Origin("purpose")
    earlier = [*(revision.changes for revision in history), *(proposal.changes for proposal in waiting)]
    purposes = [change.after for each in earlier for change in each if isinstance(change, PurposeChange)]
    if purpose and _plain(purpose) in map(_plain, [pack.purpose, *purposes]):
        left.append(Left(header, purpose, "already is, was or is proposed as the purpose"))
    elif len(purpose) > longest:
        left.append(Left(header, purpose, _too_long(longest)))
    elif purpose:
        changes.append((header, PurposeChange(pack.purpose, purpose)))

    links = {link_of(taken.item) for taken in found.taken}
    gone = {link: item for link in found.retired if link not in seen.busy and (item := seen.standing(link))}
    keys: set[_Key] = set()
    matched: set[str] = set()
    for taken in found.taken:
        item = replace(taken.item, text=clean(taken.item.text), criteria=clean(taken.item.criteria))
        old = _key(replace(item, text=clean(taken.old_text) or item.text))
        before = seen.present(item, old, links)
        if len(item.text) + len(item.criteria) > longest:
            left.append(Left(taken.origin, item.text, _too_long(longest)))
        elif has_credential(f"{item.text} {item.criteria}"):
            left.append(Left(taken.origin, "", "it seems to hold a credential"))
        elif reason := seen.why_not(item, old, before) or ("" if item.text else "it has no text"):
            left.append(Left(taken.origin, item.text, reason))
        elif not before and _key(item) in keys:
            left.append(Left(taken.origin, item.text, "repeats an earlier entry"))
        else:
            item, notes = fitted(_as_successor(item, taken.supersedes, before, gone, seen), RECORD_TIMES * longest)
            after = _updated(before, item, old, seen.versions[before.id]) if before else item
            if before and (after == before or before.id in matched):
                left.append(Left(taken.origin, item.text, seen.unchanged(item, before)))
            else:
                changes.append((taken.origin, ItemChange(before, after)))
                left += [Left(taken.origin, item.record.title, note) for note in notes]
                keys.add(_key(item))
                matched |= {before.id} if before else set()
    changes += [(Origin(link), ItemChange(item, None)) for link, item in gone.items() if item.id not in matched]
    return Plan(tuple(changes), tuple(left))


class _Seen:
    """What is in the pack, was in it, or is waiting."""

    def __init__(self, pack: Pack, waiting: Sequence[Proposal], history: Sequence[Revision]) -> None:
        self._items = {item.id: item for item in pack.items}
        published = [*(item for revision in history for item in _added(revision.changes)), *pack.items]
        self.versions: dict[str, list[Item]] = {}
        for item in published:
            self.versions.setdefault(item.id, []).append(item)
        # Later entries win, so that each leads to the item that has it now.
        self._by_key = {_key(item): item.id for item in published}
        self._by_link = {link: item.id for item in published if (link := link_of(item))}
        self._waiting = {_key(item): p.number for p in waiting for item in _added(p.changes)}
        touched = [(p.number, each.item) for p in waiting for each in p.changes if isinstance(each, ItemChange)]
        self.busy = {link: number for number, item in touched if (link := link_of(item))}

    def standing(self, link: str) -> Item | None:
        return self._items.get(self._by_link.get(link, ""))

    def was_replaced(self, link: str, by: Item) -> bool:
        return self._by_link.get(link) in [f"{Kind.DECISION}{number}" for number in by.record.replaces]

    def present(self, item: Item, old: _Key, links: set[str]) -> Item | None:
        """The pack's item for this entry. One that belongs to another of the records in `links` is not it."""
        alike = (self._items.get(self._by_key.get(key, "")) for key in (_key(item), old))
        others = (each for each in alike if each and not (link_of(each) and link_of(each) in links))
        return self.standing(link_of(item)) or next(others, None)

    def why_not(self, item: Item, old: _Key, before: Item | None) -> str:
        if number := self._waiting.get(_key(item)) or self._waiting.get(old):
            return f"already waiting in P{number}"
        if number := self.busy.get(link_of(item)):
            return f"P{number} already waits with a change for this record"
        if not before and (known := self._by_key.get(_key(item)) or self._by_key.get(old)):
            return self.unchanged(item, self._items[known]) if known in self._items else _since_changed(known)
        return ""

    def unchanged(self, item: Item, before: Item) -> str:
        return f"already in the pack as {before.id}" if _key(item) == _key(before) else _since_changed(before.id)


def _since_changed(item_id: str) -> str:
    return f"was {item_id}, which has since been changed or removed"


def _as_successor(
    item: Item, older: Sequence[Superseded], before: Item | None, gone: dict[str, Item], seen: _Seen
) -> Item:
    """It replaces those that are in the pack. The others have no id, so it keeps them among its options."""
    replaces = tuple(gone[each.link].number for each in older if each.link in gone)
    unknown = [
        each for each in older if each.link not in gone and not (before and seen.was_replaced(each.link, before))
    ]
    options = (*item.record.instead_of, *(each.text for each in unknown))
    return replace(item, record=replace(item.record, replaces=replaces, instead_of=options))


def _updated(before: Item, item: Item, old: _Key, versions: Sequence[Item]) -> Item:
    """Takes only what the item never said, so that what the team has changed or removed stays so."""
    keys = set(map(_key, versions))
    has_old_form = bool(item.record.title and split_link(before.text)[1]) and old == _key(before)
    is_edited = _key(item) not in keys and old not in keys
    text = item.text if has_old_form or is_edited else before.text
    own = next((each.record for each in reversed(versions) if not each.record.title), Record())
    offered = item.record
    if offered.title:
        why = offered.why if own.why in offered.why else paragraphs(own.why, offered.why)
        offered = replace(offered, why=why, instead_of=tuple(dict.fromkeys(own.instead_of + offered.instead_of)))
    record = before.record
    for name in (field.name for field in fields(Record) if field.name not in ("source", "replaces")):
        said = [before.added, *(getattr(each.record, name) for each in versions)]
        if (value := getattr(offered, name)) and value not in said:
            record = replace(record, **{name: value})
    record = replace(record, replaces=tuple(dict.fromkeys(record.replaces + offered.replaces)))
    after = replace(before, text=text, record=record)
    # A folder that has only moved is no reason for a vote.
    return replace(after, record=replace(record, source=offered.source or record.source)) if after != before else before


def _too_long(longest: int) -> str:
    return f"longer than the {longest:,} characters of an item; shorten it or raise MINUTEBOOK_ITEM_CHARACTERS"


def _added(changes: Iterable[Change]) -> list[Item]:
    return [change.after for change in changes if isinstance(change, ItemChange) and change.after]


def _key(item: Item) -> _Key:
    """The link is left out: a folder of records may move."""
    return item.kind, _plain(split_link(item.text)[0])


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。")
