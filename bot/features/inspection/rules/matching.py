"""The search for decisions, with a change as the query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from minutebook.bot.features.inspection.formats.diffs import Diff, File
from minutebook.bot.rules.catalogue import Catalogue, searched_text
from minutebook.bot.rules.ranking import bm25, rarity
from minutebook.storage.records.pack import Item
from minutebook.storage.search.words import sought

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# What a word counts for, by where it stands. Its repeats count for less and less.
_WEIGHTS, _IN_NAME, _SATURATION = {"+": 1.0, "-": 1.0, " ": 0.5}, 2.0, 1.2
_MOST_FILES = 5


@dataclass(frozen=True, slots=True)
class Match:
    decision: Item
    files: tuple[str, ...]
    strong: bool


def matches(decisions: Sequence[Item], diff: Diff, title: str = "") -> list[Match]:
    """Every decision that shares a word with the change, the best first."""
    if not (decisions and diff.files):
        return []
    catalogue = Catalogue({item.id: searched_text(item) for item in decisions})
    said = dict.fromkeys(words_of(title), _IN_NAME)
    for file in diff.files:
        said |= dict.fromkeys(words_of(" ".join(file.paths)), _IN_NAME)
    weights = {word: said.get(word, 0.0) for word in catalogue.holding}
    for file in diff.files:
        for line in file.lines:
            for word in words_of(line.text) & weights.keys():
                weights[word] += _WEIGHTS[line.sign]
    # A question's rarest words are its subject, but a change's are chance. So all of them are scored.
    rarities = {
        word: rarity(len(catalogue.holding[word]), len(decisions)) * weight / (weight + _SATURATION)
        for word, weight in weights.items()
        if weight
    }
    usual = catalogue.length / len(decisions) or 1
    scores = {name: bm25(count, rarities, usual) for name, count in catalogue.counts.items()}
    ranked = sorted((item for item in decisions if scores[item.id]), key=lambda item: (-scores[item.id], -item.number))
    found = []
    for item in ranked:
        files = [file.path for file in diff.files if _is_strong(item, file)]
        found.append(Match(item, tuple(filter(None, files))[:_MOST_FILES], bool(files)))
    return found


def _is_strong(item: Item, file: File) -> bool:
    for text in (item.text, *item.record.instead_of):
        own = words_of(text)
        if any(len(own & words_of(line.text)) >= max(2, len(own) / 2) for line in file.changed):
            return True
    return False


@lru_cache(maxsize=50_000)
def words_of(text: str) -> frozenset[str]:
    """`RedisClient` is read whole and in its parts."""
    parted = _HUMP.sub(" ", text)
    return frozenset(sought(text if parted == text else f"{text} {parted}"))
