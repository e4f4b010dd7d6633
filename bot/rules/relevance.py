"""Which of many short texts a query is about. One common word is no match."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from minutebook.bot.rules.ranking import rarity
from minutebook.storage.search.words import is_unspaced, sought, words

# The commonest grammar of German, French and Spanish. `words` drops that of English.
_GRAMMAR_WORDS = """
der die das den dem des ein eine einen einem einer und oder aber ist sind wird werden hat haben wir ich sie es im
zu zum zur mit von vom für auf aus bei nach nicht noch schon auch wie wer wo wann welche soll kann unser unsere
le la les un une du de et ou est sont nous je il en au aux pour dans sur avec pas que qui ce
el los las una del y es son por para con al se lo su como
"""
_GRAMMAR = frozenset(words(_GRAMMAR_WORDS))
# "IE11", "AWS" and "GitHub" anywhere, and "Kafka" where no sentence begins.
_NAME = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]+[A-Z0-9][A-Za-z0-9]*|(?<=[^\s.!?:] )[A-ZÀ-Þ][a-zß-ÿ]+")
_LONG_NAME = re.compile(r"(?<=[^\s.!?:] )[A-Z][a-z]+(?: [A-Z][a-z]+){1,4}\b")
_CAPITALISED = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z]+")
# Two long texts share a few words by chance, so this much of the shorter must be shared.
_LEAST_OVERLAP = 0.2
# A name that more texts hold is a common word among them.
_FEW, _FEW_SHARE = 3, 0.01


@dataclass(frozen=True, slots=True)
class Match:
    # Of the text, among those given.
    position: int
    score: float
    # How much of that text the query holds, from 0 to 1.
    share: float


@dataclass(frozen=True, slots=True)
class _Words:
    every: frozenset[str]
    names: frozenset[str]
    # The words and initials of a name like "Amazon Web Services". They are names only if written with a capital.
    parts: frozenset[str]


def ranked(query: str, texts: Sequence[str]) -> list[Match]:
    """The best first, rarer words counting for more.

    A text matches if it shares two words with the query, or a name, or if either has no word that the other lacks.
    """
    asked = frozenset(sought(query)) - _GRAMMAR
    capitalised = _stems(_CAPITALISED.findall(query))
    holders = [
        (position, text, shared)
        for position, text in enumerate(map(_read, texts))
        if (shared := asked & text.every | capitalised & text.parts)
    ]
    holding = Counter(word for _, _, shared in holders for word in shared)
    few = max(_FEW, _FEW_SHARE * len(texts))
    matches = []
    for position, text, shared in holders:
        named = any(holding[word] <= few for word in shared & (text.names | capitalised & text.parts))
        shorter = min(len(asked), len(text.every))
        if named or len(shared) >= shorter or (_count(shared) >= 2 and len(shared) >= _LEAST_OVERLAP * shorter):
            size = max(len(text.every), len(shared))
            score = sum(rarity(holding[word], len(texts)) for word in sorted(shared)) / math.sqrt(size)
            matches.append(Match(position, score, len(shared) / size))
    return sorted(matches, key=lambda match: -match.score)


def is_close(one: str, other: str) -> bool:
    """Whether half of all the words in two texts are in both."""
    first, second = (frozenset(sought(text)) - _GRAMMAR for text in (one, other))
    return bool(first & second) and 4 * len(first & second) >= len(first) + len(second)


def is_variant(one: str, other: str) -> bool:
    """Whether they are one sentence with a detail changed."""
    first, second = one.casefold().split(), other.casefold().split()
    return is_close(one, other) and SequenceMatcher(None, first, second).ratio() > 0.6


# Every turn compares with the same texts.
@lru_cache(maxsize=16384)
def _read(text: str) -> _Words:
    long_names = _LONG_NAME.findall(text)
    initials = ["".join(word[0] for word in name.split()) for name in long_names]
    parts = _stems([*long_names, *initials])
    return _Words(frozenset(sought(text)) - _GRAMMAR, _stems(_NAME.findall(text)) - parts, parts)


def _stems(written: Sequence[str]) -> frozenset[str]:
    return frozenset(words(" ".join(written))) - _GRAMMAR


def _count(shared: frozenset[str]) -> float:
    """In words. Pairs of characters overlap, so there two characters make one."""
    pairs = [word for word in shared if is_unspaced(word)]
    return len(shared) - len(pairs) + len(set("".join(pairs))) / 2
