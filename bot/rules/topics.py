"""Which items a text bears on, by id or by the words that they share."""

import re
from collections.abc import Iterable
from functools import lru_cache

from minutebook.bot.formats.text import terms
from minutebook.storage.records.facts import BranchChange
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind, PurposeChange

_ID = re.compile(r"(?<![A-Za-z0-9])([DQBP])(\d{1,9})(?![A-Za-z0-9])", re.IGNORECASE)
_SPELLED = re.compile(r"\b(d)ecision #?(\d{1,9})\b|\b(p)roposal #?(\d{1,9})\b", re.IGNORECASE)


def ids_in(text: str) -> frozenset[str]:
    found = _ID.findall(text) + [(d or p, first or second) for d, first, p, second in _SPELLED.findall(text)]
    return frozenset(f"{letter.upper()}{int(number)}" for letter, number in found)


def without_ids(text: str) -> str:
    return _ID.sub(" ", _SPELLED.sub(" ", text))


@lru_cache(maxsize=8192)
def item_terms(text: str) -> frozenset[str]:
    """Remembered, since every turn compares with the same items."""
    return terms(text)


def text_of(changes: Iterable[Change]) -> str:
    return "\n".join(
        _text(change) for change in changes if isinstance(change, ItemChange | PurposeChange | BranchChange)
    )


def _text(change: ItemChange | PurposeChange | BranchChange) -> str:
    if isinstance(change, BranchChange):
        return change.subject.text
    return change.item.text if isinstance(change, ItemChange) else change.after


def closeness(words: frozenset[str], text: str) -> float:
    """From 0 to 1: how much of the shorter of the two is shared."""
    other = item_terms(text)
    return len(words & other) / min(len(words), len(other)) if words and other else 0.0


def matching(text: str, items: Iterable[Item], at_least: float) -> list[Item]:
    """The closest first. An item that the text names by id always matches."""
    words, ids = terms(text), ids_in(text)
    scored = [(2.0 if item.id in ids else closeness(words, item.text), item) for item in items]
    return [item for score, item in sorted(scored, key=lambda pair: -pair[0]) if score and score >= at_least]


def only_new_decision(changes: Iterable[Change]) -> Item | None:
    """The decision that these add, if they add just one."""
    added = [each.item for each in changes if isinstance(each, ItemChange) and not each.before]
    decisions = [item for item in added if item.kind is Kind.DECISION]
    return decisions[0] if len(decisions) == 1 else None
