"""A pack sorted once for each revision, so that no turn has to walk through it."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date

from minutebook.storage.records.pack import Item, Kind, Pack, Record

_PACKS_KEPT = 32


@dataclass(frozen=True, slots=True)
class Outline:
    pack: Pack
    by_id: dict[str, Item]
    # The newest first.
    decisions: tuple[Item, ...]
    questions: tuple[Item, ...]
    boundaries: tuple[Item, ...]
    # Each with its number of decisions, the largest first.
    topics: tuple[tuple[str, int], ...]
    # Some decision holds more than its text.
    has_records: bool
    # As set out for a model, by day and budget, and whether that is the whole of it.
    set_out: dict[tuple[date, int], tuple[str, bool]] = field(default_factory=dict)


# By identity: storage hands out one object for a revision, and to hash it would be to walk it.
_outlines: dict[int, Outline] = {}


def outline_of(pack: Pack) -> Outline:
    if (outline := _outlines.get(id(pack))) is None:
        if len(_outlines) >= _PACKS_KEPT:
            _outlines.clear()
        decisions, bare = pack.section(Kind.DECISION), Record()
        outline = _outlines[id(pack)] = Outline(
            pack,
            {item.id: item for item in pack.items},
            tuple(sorted(decisions, key=lambda item: (item.decided or date.min, item.number), reverse=True)),
            pack.section(Kind.QUESTION),
            pack.section(Kind.BOUNDARY),
            tuple(Counter(item.record.topic for item in decisions if item.record.topic).most_common()),
            any(item.record != bare for item in decisions),
        )
    return outline
