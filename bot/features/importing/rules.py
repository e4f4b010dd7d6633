"""What an import would change, given all that the project has already seen."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from minutebook.bot.features.importing.formats.found import Found, Left, Origin, split_link
from minutebook.bot.formats.credentials import has_credential
from minutebook.bot.formats.text import clean
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind, Pack, PurposeChange, Revision
from minutebook.storage.records.review import Proposal


@dataclass(frozen=True, slots=True)
class Plan:
    # Each with the place in the files that it came from.
    changes: tuple[tuple[Origin, Change], ...]
    left: tuple[Left, ...]


def plan_import(
    found: Found, pack: Pack, waiting: Sequence[Proposal], history: Sequence[Revision], longest: int
) -> Plan:
    # Later entries win, so that the reason given is the present one.
    known = {
        _key(i): f"was {i.id}, which has since been changed or removed" for r in history for i in _added(r.changes)
    }
    known |= {_key(i): f"already waiting in P{p.number}" for p in waiting for i in _added(p.changes)}
    known |= {_key(item): f"already in the pack as {item.id}" for item in pack.items}
    linked = {link: item for item in pack.items if (link := split_link(item.text)[1])}
    busy = {
        link: f"P{proposal.number} already waits with a change for this record"
        for proposal in waiting
        for change in proposal.changes
        if isinstance(change, ItemChange) and (link := split_link(change.item.text)[1])
    }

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

    for taken in found.taken:
        item = replace(taken.item, text=clean(taken.item.text), criteria=clean(taken.item.criteria))
        link = split_link(item.text)[1]
        if len(item.text) + len(item.criteria) > longest:
            left.append(Left(taken.origin, item.text, _too_long(longest)))
        elif has_credential(f"{item.text} {item.criteria}"):
            left.append(Left(taken.origin, "", "it seems to hold a credential"))
        elif reason := known.get(_key(item)) or busy.get(link) or ("" if item.text else "it has no text"):
            left.append(Left(taken.origin, item.text, reason))
        else:
            before = linked.pop(link, None)
            changes.append((taken.origin, ItemChange(before, replace(before, text=item.text) if before else item)))
            known[_key(item)] = "repeats an earlier entry"
    gone = [link for link in found.retired if link in linked and link not in busy]
    changes += [(Origin(link), ItemChange(linked[link], None)) for link in gone]
    return Plan(tuple(changes), tuple(left))


def _too_long(longest: int) -> str:
    return f"longer than the {longest:,} characters of an item; shorten it or raise MINUTEBOOK_ITEM_CHARACTERS"


def _added(changes: Iterable[Change]) -> list[Item]:
    return [change.after for change in changes if isinstance(change, ItemChange) and change.after]


def _key(item: Item) -> tuple[Kind, str]:
    """The link is left out: a folder of records may move."""
    return item.kind, _plain(split_link(item.text)[0])


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。")
