"""How well a message answers a question: by its words, by its meaning, and by the talk around it."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar

from minutebook.storage.records.search import Indexed
from minutebook.storage.search.words import sought, words

K = TypeVar("K")
# They frame a question, and say nothing of its subject.
_FRAMING = """
say said says saying tell told talk discuss discussion mention think thought know summarize summarise summary
regarding anyone anybody someone somebody anything something hi hello hey thank morning earlier ago today
yesterday hour minute latest
"""
_FRAME = frozenset(words(_FRAMING))
_PAST = re.compile(
    r"\b(?:did|has|have) (?:\S+ ){1,3}?(?:say|said|mention|discuss|write|written|post)|\bwho (?:said|mentioned|wrote)\b"
    r"|\b(?:was|were) (?:said|discussed|mentioned)\b|\b(?:in )?this channel\b|\bcatch me up\b"
    r"|(?:说|說|提|讨论|討論)[过過了]|(?:言|話し)っ?てい?(?:た|ました)",
    re.IGNORECASE,
)
_MOST_WORDS = 12
# BM25's usual constants.
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
# A subject is talked of for a while, so a message shares in its neighbours' scores: this much for each step.
_DECAY, _REACH = 0.7, 4
_SAME_TALK_MINUTES = 60
# A message with no word of the question is still on its subject if those around it are: it takes three or more.
_AMID = 1.5
# Of two equal messages, the newer is likelier to hold.
_FRESH_BONUS, _HALF_LIFE_MINUTES = 0.15, 7 * 24 * 60


@dataclass(frozen=True, slots=True)
class Ranked:
    entry: Indexed
    score: float
    # How much of the question it holds itself, from 0 to 1.
    share: float


def subject(text: str) -> list[str]:
    """The words to look up. Of too many, the longer ones tend to be the rarer."""
    return sorted((word for word in sought(text[:2000]) if word not in _FRAME), key=len, reverse=True)[:_MOST_WORDS]


def keywords(text: str) -> list[str]:
    """In a few words typed to search for, every one is meant."""
    return subject(text) if is_sentence(text) else sought(text[:2000])[:_MOST_WORDS]


def is_sentence(text: str) -> bool:
    return len(text.split()) > 3


def asks_what_was_said(text: str) -> bool:
    return _PAST.search(text[:2000]) is not None


def rarity(holding: float, size: int) -> float:
    return math.log(1 + (max(size - holding, 0) + 0.5) / (holding + 0.5))


def rank(
    entries: Sequence[Indexed],
    rarities: Mapping[str, float],
    closeness: Mapping[int, float],
    close_from: float,
    minute: int,
    *,
    amid: bool = False,
) -> list[Ranked]:
    """The best first, and only those that hold a word, are close in meaning or, if wanted, lie amid such."""
    texts = {entry.id: entry.words.split() for entry in entries}
    usual = sum(map(len, texts.values())) / max(len(texts), 1) or 1
    by_words, shares = {}, {}
    for row_id, text in texts.items():
        held = {word: text.count(word) for word in rarities if word in text}
        by_words[row_id] = _bm25(held, len(text), rarities, usual)
        shares[row_id] = len(held) / max(len(rarities), 1)
    own = scaled(by_words, 0)
    for row_id, score in scaled(closeness, min([close_from / 2, *closeness.values()])).items():
        own[row_id] += score
    ranked, best, near = [], max(own.values(), default=0), _from_neighbours(entries, own)
    for entry in entries:
        close = closeness.get(entry.id, -1) >= close_from
        shared = near[entry.id]
        if shares[entry.id] or close or (amid and shared > _AMID * best):
            score = own[entry.id] + shared
            score *= 1 + _FRESH_BONUS * 0.5 ** (max(minute - entry.minute, 0) / _HALF_LIFE_MINUTES)
            ranked.append(Ranked(entry, score, max(shares[entry.id], closeness[entry.id] if close else 0)))
    # One that holds the whole question comes before any run of messages that each hold a part.
    return sorted(ranked, key=lambda each: (each.share < 1, -each.score, -each.entry.id))


def same_talk(one: Indexed, other: Indexed) -> bool:
    return one.thread_id == other.thread_id or abs(one.minute - other.minute) <= _SAME_TALK_MINUTES


def bm25(count: Counter[str], rarities: Mapping[str, float], usual_length: float) -> float:
    return _bm25({word: count[word] for word in rarities if word in count}, count.total(), rarities, usual_length)


def _bm25(held: Mapping[str, int], length: int, rarities: Mapping[str, float], usual_length: float) -> float:
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / usual_length)
    score = 0.0
    for word, times in held.items():
        score += rarities[word] * times / (times + damping)
    return score


def scaled(scores: Mapping[K, float], low: float) -> dict[K, float]:
    span = max(scores.values(), default=low) - low or 1
    return {row_id: (score - low) / span for row_id, score in scores.items()}


def _from_neighbours(entries: Sequence[Indexed], own: Mapping[int, float]) -> dict[int, float]:
    """For each entry, its share of the scores of those near it."""
    shared = dict.fromkeys(own, 0.0)
    in_order = sorted(entries, key=attrgetter("channel_id", "position"))
    for at, one in enumerate(in_order):
        for other in in_order[at + 1 : at + 1 + _REACH]:
            if other.channel_id != one.channel_id or (steps := other.position - one.position) > _REACH:
                break
            if same_talk(one, other):
                shared[one.id] += own[other.id] * _DECAY**steps
                shared[other.id] += own[one.id] * _DECAY**steps
    return shared
