"""Ranking many short texts that seldom change. They are read once, so a search costs the same among thousands."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from minutebook.bot.rules.ranking import bm25, rarity, scaled
from minutebook.storage.records.pack import Item
from minutebook.storage.search.words import indexed

_CANDIDATES, _MOST_WORDS = 60, 40


def searched_text(item: Item) -> str:
    record = item.record
    parts = (item.text, record.title, record.topic, record.why, *record.instead_of, record.context, *record.paths)
    return "\n".join(filter(None, parts))


class Catalogue:
    """Texts by name, oldest first."""

    def __init__(self, texts: Mapping[str, str], earlier: "Catalogue | None" = None) -> None:
        """What has not changed since `earlier` is not read again."""
        self.texts = texts
        self.counts: dict[str, Counter[str]] = {
            name: earlier.counts[name]
            if earlier and earlier.texts.get(name) == text
            else Counter(indexed(text).split())
            for name, text in texts.items()
        }
        self.length = sum(count.total() for count in self.counts.values())
        # For each word, the names of the texts that hold it, newest first.
        self.holding: dict[str, dict[str, None]] = defaultdict(dict)
        for name, count in reversed(self.counts.items()):
            for word in count:
                self.holding[word][name] = None

    def candidates(self, words: Sequence[str]) -> set[str]:
        """For words in order of rarity. Of a common word's texts: the newest, and those with the other words too."""
        lists = [self.holding[word] for word in words if word in self.holding]
        found: set[str] = set()
        for at, names in enumerate(lists):
            room = max(_CANDIDATES - len(found), 3)
            if len(names) > room:
                found.update(islice(_narrowed(names, lists[at + 1 : at + 5]), room))
            found.update(islice(names, room))
        return found


def _narrowed(names: Iterable[str], others: Sequence[Mapping[str, None]]) -> Iterable[str]:
    for other in others:
        names = list(filter(other.__contains__, names)) or names
    return names


def by_words(words: Sequence[str], catalogues: Sequence[Catalogue]) -> dict[str, float]:
    """For the likeliest of the texts that hold a word: BM25, where 1 is a text of usual length with every word."""
    size = sum(len(each.counts) for each in catalogues)
    holding = {word: sum(len(each.holding.get(word, ())) for each in catalogues) for word in words}
    rarest = sorted(filter(holding.get, holding), key=holding.__getitem__)[:_MOST_WORDS]
    rarities = {word: rarity(holding[word], size) for word in rarest}
    usual = sum(each.length for each in catalogues) / max(size, 1)
    whole = bm25(Counter(holding.keys()), {word: rarity(n, size) for word, n in holding.items()}, len(holding) or 1)
    return {
        name: bm25(each.counts[name], rarities, usual) / whole
        for each in catalogues
        for name in each.candidates(rarest)
    }


def fused(words: Mapping[str, float], cosines: Mapping[str, float], close_from: float) -> dict[str, float]:
    """The two scores added. A text that holds no word must be close in meaning.

    The score for words is not stretched as it is for talk: among short texts, the best often shares one by chance.
    """
    by_meaning = scaled(cosines, min([close_from / 2, *cosines.values()]))
    close = {name for name, cosine in cosines.items() if cosine >= close_from}
    return {name: words.get(name, 0) + by_meaning.get(name, 0) for name in words.keys() | close}
