"""The search for decisions, with a change as the query.

BM25 puts them in order. But something always comes first, so whether a match is strong is a question of its own:
does one place in the change speak of what the decision chose or rejected?
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from minutebook.bot.features.inspection.formats.diffs import Diff
from minutebook.bot.features.inspection.rules.places import SENTENCE_END, Place, Sort, parted, places, words_of
from minutebook.bot.rules.catalogue import Catalogue, searched_text
from minutebook.bot.rules.ranking import bm25, rarity
from minutebook.storage.records.pack import Item

# Code marks set a name off, and so does a capital that does not begin a sentence.
_NAME = re.compile(r"(?<=`)[\w.-]+(?=`)|(?<=[\w,] )[A-Z][A-Za-z\d]+|(?<![A-Za-z])[A-Za-z][a-z]*[A-Z][A-Za-z\d]*")
_LATIN = re.compile(r"[A-Za-z][A-Za-z\d]+")
_BEFORE_REASON = re.compile(r"[:：(（]|[,.] | [-–—] |\n")
# What a word counts for, if not 1, by where it stands. Its repeats count for less and less.
_WEIGHTS, _SATURATION = {Sort.STATEMENT: 2.0, Sort.FILE_NAME: 2.0, Sort.UNCHANGED: 0.5}, 1.2
# How many of a subject's words, and what share of them, a place needs to echo it; and to restate it.
_ECHO, _RESTATEMENT = (2, 0.4), (3, 0.6)
# Any long change has a line that echoes a decision by chance, so one in this many must.
_ONE_IN = 20
_MOST_FILES, _MOST_SENTENCES, _SHORT_OPTION = 5, 3, 3


@dataclass(frozen=True, slots=True)
class Match:
    decision: Item
    # Those that echo it most.
    files: tuple[str, ...]
    strong: bool


@dataclass(frozen=True, slots=True)
class _Subject:
    """A sentence of a decision, or one option that it rejected."""

    words: frozenset[str]
    # As written, since Stripe is not `strip`.
    names: tuple[str, ...]
    # An option of a few words, as a product's name is. A longer one reads like any sentence.
    rejected: bool = False
    # The first word of a short option, whose capital proves nothing: "Redis streams", "Local passwords".
    maybe_names: tuple[str, ...] = ()


def matches(decisions: Sequence[Item], diff: Diff, title: str = "") -> list[Match]:
    """Every decision that shares a word with the change, the best first."""
    if not (decisions and diff.files):
        return []
    catalogue = Catalogue({item.id: parted(searched_text(item)) for item in decisions})
    weights: dict[str, float] = defaultdict(float)
    holding: dict[str, list[Place]] = defaultdict(list)
    size = 0
    for place in places(diff, title):
        size += place.sort is not Sort.UNCHANGED
        for word in filter(catalogue.holding.__contains__, place.words):
            weights[word] += _WEIGHTS.get(place.sort, 1)
            if place.sort not in (Sort.UNCHANGED, Sort.SAMPLE):
                holding[word].append(place)
    # A question's rarest words are its subject, but a change's are chance. So all of them are scored.
    rarities = {
        word: rarity(len(catalogue.holding[word]), len(decisions)) * weight / (weight + _SATURATION)
        for word, weight in weights.items()
    }
    usual = catalogue.length / len(decisions) or 1
    scores = {
        name: bm25(count, {word: rarities[word] for word in count if word in rarities}, usual)
        for name, count in catalogue.counts.items()
    }
    ranked = sorted((item for item in decisions if scores[item.id]), key=lambda item: (-scores[item.id], -item.number))
    return [_match(item, holding, size) for item in ranked]


def _match(item: Item, holding: Mapping[str, list[Place]], size: int) -> Match:
    echoes: dict[Place, None] = {}
    certain = False
    for subject in _subjects(item):
        for place in dict.fromkeys(place for word in sorted(subject.words) for place in holding.get(word, ())):
            enough = _is_enough(subject, place)
            if enough or _shares(subject, place, *_ECHO) or (subject.rejected and _holds(place.text, subject.names)):
                echoes[place], certain = None, certain or enough
    files = Counter(place.path for place in echoes if place.path)
    strong = certain or len(echoes) * _ONE_IN >= size
    return Match(item, tuple(path for path, _ in files.most_common(_MOST_FILES)), strong)


def _is_enough(subject: _Subject, place: Place) -> bool:
    """In a change of any size, as `import redis` is."""
    names = (*subject.names, *subject.maybe_names)
    if place.sort is Sort.DEPENDENCY and _holds(place.package, names):
        return True
    if place.sort is Sort.STATEMENT:
        if {*names} & {*_names_in(place.text)}:
            return True
        if subject.rejected and (_holds(place.text, subject.names) or _shares(subject, place, 2, 1)):
            return True
    return _shares(subject, place, *_RESTATEMENT)


def _shares(subject: _Subject, place: Place, count: int, share: float) -> bool:
    shared = sum(word in place.words or word in place.under for word in subject.words)
    return shared >= max(count, share * len(subject.words))


def _holds(text: str, names: Sequence[str]) -> bool:
    return any(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", parted(text), re.IGNORECASE) for name in names)


def _subjects(item: Item) -> Iterator[_Subject]:
    # A record's title says what its pages are about.
    for sentence in SENTENCE_END.split(item.record.title or item.text)[:_MOST_SENTENCES]:
        # API and SQL are seldom what was decided.
        yield _Subject(words_of(sentence), tuple(name for name in _names_in(sentence) if not name.isupper()))
    for options in item.record.instead_of:
        for option in map(str.strip, _BEFORE_REASON.split(options)[0].split(";")):
            parts = option.split()
            names = (option,) if len(parts) == 1 and option.isascii() else _names_in(option)
            first = (parts[0],) if len(parts) == 2 and parts[1].islower() else ()
            yield _Subject(words_of(option), names, len(parts) <= _SHORT_OPTION, first)


def _names_in(text: str) -> tuple[str, ...]:
    """Of a name in several words, no one word is the name."""
    found = list(_NAME.finditer(text))
    starts, ends = {each.start() for each in found}, {each.end() for each in found}
    names = [each[0] for each in found if each.end() + 1 not in starts and each.start() - 1 not in ends]
    # Amid another script, Latin letters set a name off.
    if sum(sign.isalpha() and sign > "\u036f" for sign in text) > 1:
        names += _LATIN.findall(text)
    return tuple(name for name in names if len(name) > 2)
