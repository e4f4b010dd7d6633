"""Choosing messages for a question that asks several things, so that its commonest part does not take every place."""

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
    weights, left, chosen = dict(rarities), list(ranked), list[Ranked]()

    def adds(each: Ranked) -> float:
        return sum(weights[word] * part for word, part in held[each.entry.id].items()) * fresh[each.entry.id]

    while left and len(chosen) < limit:
        best = left[0] if len(chosen) < kept else max(left, key=adds)
        left.remove(best)
        chosen.append(best)
        for word in held[best.entry.id]:
            weights[word] *= _COVERED
    return chosen
