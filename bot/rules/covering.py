"""Choosing messages for a question that asks several things, so that its commonest part does not take every place."""

import heapq
from collections.abc import Iterator, Mapping, Sequence

from minutebook.bot.rules.ranking import Ranked

# Each time that a word has been covered, it counts for this much of what it did.
_COVERED = 0.8
# Things change, so a word keeps this much of its weight for each newer message that holds it too.
_OUTDATED = 0.9


def covering(ranked: Sequence[Ranked], rarities: Mapping[str, float], kept: int) -> Iterator[Ranked]:
    """The first `kept` as they are, and then in turn the one that adds most. The newest counts twice the oldest."""
    held: dict[int, dict[str, float]] = {}
    fresh: dict[int, float] = {}
    newer = dict.fromkeys(rarities, 0)
    for age, entry in enumerate(sorted((each.entry for each in ranked), key=lambda e: (-e.minute, -e.id))):
        held[entry.id], fresh[entry.id] = {}, 2 - age / len(ranked)
        for word in sorted(rarities.keys() & entry.words.split()):
            held[entry.id][word] = _OUTDATED ** newer[word]
            newer[word] += 1
    weights = dict(rarities)

    def place(at: int) -> tuple[float, int]:
        row_id, adds = ranked[at].entry.id, 0.0
        for word, part in held[row_id].items():
            adds += weights[word] * part
        return -adds * fresh[row_id], at

    def chosen(at: int) -> Ranked:
        for word in held[ranked[at].entry.id]:
            weights[word] *= _COVERED
        return ranked[at]

    yield from map(chosen, range(min(kept, len(ranked))))
    # What a message adds can only fall, so only the one in front needs weighing again.
    left = sorted(map(place, range(kept, len(ranked))))
    while left:
        if (now := place(left[0][1])) == left[0]:
            yield chosen(heapq.heappop(left)[1])
        else:
            heapq.heapreplace(left, now)
