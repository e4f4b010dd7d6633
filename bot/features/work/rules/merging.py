"""Two versions of a work file into one, keeping both sides' changes.

`base` is the text that Git was last seen to have, and `passed` are the texts that the bot has had since. A value
from one of those is the bot's own coming back, as after a squash merge or a crash, and is nobody's edit.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from minutebook.bot.features.work.formats.claims import Claim, read_claims, write_claims
from minutebook.bot.features.work.formats.handoffs import Handoff, read_handoff, write_handoff
from minutebook.bot.features.work.formats.items import (
    Field,
    WorkItem,
    blank,
    entry_time,
    log_entries,
    read_item,
    write_item,
)
from minutebook.bot.features.work.rules.claims import in_the_way, standing

T = TypeVar("T")


def _changed(base: T, ours: T, theirs: T) -> T:
    return theirs if ours == base else ours


def _both(base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> list[T]:
    """What either has added, without what either has removed."""
    before, mine, other = set(base), set(ours), set(theirs)
    kept = [each for each in theirs if each in mine or each not in before]
    return kept + [each for each in ours if each not in other and each not in before]


def _notes(base: str, ours: str, theirs: str) -> str:
    if ours == base or theirs in (base, ours):
        return _changed(base, ours, theirs)
    return "\n".join(_both(base.split("\n"), ours.split("\n"), theirs.split("\n")))


def merge_item(number: int, base: str, ours: str, theirs: str, passed: Sequence[str]) -> str:
    """Where both changed one field, ours stands and theirs is kept beside it, until someone chooses."""
    old = read_item(number, base) if base else blank(number)
    mine, other = read_item(number, ours), read_item(number, theirs)
    earlier = [read_item(number, text) for text in passed if text]
    # An edit by hand leaves the time as it was, which tells what text it started from.
    starts = [each for each in (old, *earlier) if each.updated and each.updated == other.updated]
    old = min(starts, key=lambda each: sum(each[name] != other[name] for name in Field), default=old)
    values, disputes = {}, {}
    for name in Field:
        values[name] = _changed(old[name], mine[name], other[name])
        rival = _changed(old.disputes.get(name), mine.disputes.get(name), other.disputes.get(name))
        if other[name] not in (old[name], mine[name]):
            if mine[name] == old[name]:
                rival = other.disputes.get(name)
            elif all(each[name] != other[name] for each in earlier):
                rival = other[name]
        if rival not in (None, values[name]):
            disputes[name] = rival or ""
    merged = WorkItem(
        number,
        values,
        _changed(old.origin, mine.origin, other.origin),
        max(filter(None, [mine.updated, other.updated]), default=None),
        disputes,
        _notes(old.notes, mine.notes, other.notes),
    )
    # A file that says the right thing keeps the shape that its author gave it.
    return theirs if merged == other else write_item(merged)


def merge_log(base: str, ours: str, theirs: str) -> str:
    if ours == base:
        return theirs
    other = log_entries(theirs)
    entries = _both(log_entries(base), log_entries(ours), other)
    heads = [each for each in entries if not each.startswith("## ")]
    entries = [each for each in entries if each.startswith("## ")]
    times = [time for each in entries if (time := entry_time(each))]
    if len(times) == len(entries):
        entries = [each for _, each in sorted(zip(times, entries, strict=True), key=lambda pair: pair[0])]
    return theirs if heads + entries == other else "\n\n".join(heads + entries) + "\n"


def merge_card(base: str, ours: str, theirs: str) -> str:
    """The terms stay ours. Of two answers, the first stands, unless the second ends the card."""
    mine, other = read_handoff(ours), read_handoff(theirs)
    old = read_handoff(base) if base else Handoff(mine.terms)
    answer = other if mine.live and (mine.state is old.state or not other.live) else mine
    merged = replace(
        answer, terms=mine.terms, opened=mine.opened or other.opened, notes=_notes(old.notes, mine.notes, other.notes)
    )
    return theirs if merged == other else write_handoff(merged)


def merge_claims(base: str, ours: str, theirs: str, now: datetime) -> tuple[str, list[tuple[Claim, Claim]]]:
    """With the text come their claims that are refused, each with the one in its way."""
    mine, other = standing(read_claims(ours), now), standing(read_claims(theirs), now)
    both = _both(read_claims(base), mine, other)
    kept, refused = [each for each in both if each in mine], []
    for claim in (each for each in both if each not in mine):
        if earlier := in_the_way(kept, claim):
            refused.append((claim, earlier))
        else:
            kept.append(claim)
    return theirs if set(kept) == set(other) else write_claims(kept), refused
