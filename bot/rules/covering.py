"""Choosing messages for a question that asks several things, so that its commonest part does not take every place."""

from collections.abc import Mapping, Sequence

from minutebook.bot.rules.ranking import Ranked

# Each time that a word has been covered, it counts for this much of what it did.
_COVERED = 0.8


def covering(ranked: Sequence[Ranked], rarities: Mapping[str, float], kept: int, limit: int) -> list[Ranked]:
    """The first `kept` as they are, and then in turn the one that adds most. The newest counts twice the oldest."""
    held = {each.entry.id: sorted(rarities.keys() & each.entry.words.split()) for each in ranked}
    by_age = sorted(ranked, key=lambda each: (each.entry.minute, each.entry.id))
    fresh = {each.entry.id: 1 + at / len(ranked) for at, each in enumerate(by_age)}
    weights, left, chosen = dict(rarities), list(ranked), list[Ranked]()

    def adds(each: Ranked) -> float:
        return sum(weights[word] for word in held[each.entry.id]) * fresh[each.entry.id]

    while left and len(chosen) < limit:
        best = left[0] if len(chosen) < kept else max(left, key=adds)
        left.remove(best)
        chosen.append(best)
        for word in held[best.entry.id]:
            weights[word] *= _COVERED
    return chosen
