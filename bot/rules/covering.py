"""Choosing messages for a question that asks several things, so that its commonest part does not take every place."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence

from minutebook.bot.rules.ranking import Ranked

# Each time that a word has been covered, it counts for this much of what it did.
_COVERED = 0.8
# Things change, so a word keeps this much of its weight for each newer message that holds it too.
_OUTDATED = 0.9


def covering(ranked: Sequence[Ranked], rarities: Mapping[str, float], kept: int, limit: int) -> list[Ranked]:
    """The first `kept` as they are, and then in turn the one that adds most. The newest counts twice the oldest."""
    held: dict[int, dict[str, float]] = {}
    fresh: dict[int, float] = {}
    newer: Counter[str] = Counter()
    for age, entry in enumerate(sorted((each.entry for each in ranked), key=lambda e: (-e.minute, -e.id))):
        words = sorted(rarities.keys() & entry.words.split())
        held[entry.id], fresh[entry.id] = {word: _OUTDATED ** newer[word] for word in words}, 2 - age / len(ranked)
        newer.update(words)
    weights, chosen = dict(rarities), list[Ranked]()

    def place(at: int) -> tuple[float, int]:
        row_id = ranked[at].entry.id
        return -sum(weights[word] * part for word, part in held[row_id].items()) * fresh[row_id], at

    def choose(at: int) -> None:
        chosen.append(ranked[at])
        for word in held[ranked[at].entry.id]:
            weights[word] *= _COVERED

    for at in range(min(kept, limit, len(ranked))):
        choose(at)
    # What a message adds can only fall, so only the one in front needs weighing again.
    left = sorted(map(place, range(len(chosen), len(ranked))))
    while left and len(chosen) < limit:
        if (now := place(left[0][1])) == left[0]:
            choose(heapq.heappop(left)[1])
        else:
            heapq.heapreplace(left, now)
    return chosen
