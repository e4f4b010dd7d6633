"""The words of a text that carry meaning. They are cut here, so that every database finds the same things."""

import re
import unicodedata
from functools import lru_cache

# Thai, Lao, Burmese, Khmer, kana, Chinese characters and Hangul: scripts that do not set each word apart.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
_UNSPACED += "\U00020000-\U0003134f"
# The vowel signs of Indian scripts are part of a word, though not letters.
_WORD = re.compile(rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
# The same, at a fraction of the cost, for a text that has no other letters.
_ASCII_WORD = re.compile("[a-z0-9]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_IDEOGRAPH = re.compile("[\u3400-\u9fff\U00020000-\U0003134f]")
# Pairs that are only grammar: Japanese endings and particles, and the commonest Chinese ones.
_GRAMMAR = re.compile("[\u3041-\u309f]{1,2}|什么|时候|我们|你们|他们|怎么|这个|那个|一下|可以|.?[的了吗呢吧].?")
_ENDING = re.compile(r"(?<=\w{3})(?:ments?|ings?|ies|ied|ed|es|[esy])$")
_LONGEST, _SHORT = 40, 1000
_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being both but by can could d did
didn do does doesn don each for from get go had has have he her here him his how i if in into is isn it its just
let like ll m may me might more most much must my need no not now of off ok okay on once one only or other our
out over please re really right s shall she should so some still such t than thanks that the their them then
there these they this those to too up us use used using ve very want was wasn we well were what when where
whether which while who why will with would yes yet you your
"""
_STOP = frozenset(_STOP_WORDS.split())


def words(text: str) -> tuple[str, ...]:
    """Roughly stemmed content words, in order. Unspaced scripts give pairs of characters instead."""
    return _of_short(text) if len(text) <= _SHORT else _of_long(text)


def _cut(text: str) -> tuple[str, ...]:
    if text.isascii() and len(text) <= _SHORT:
        return tuple([_stem(word[:_LONGEST]) for word in _ASCII_WORD.findall(text.lower()) if word not in _STOP])
    found: list[str] = []
    for word in _WORD.finditer(unicodedata.normalize("NFKC", text).casefold()):
        if run := word[1]:
            found += (run[at : at + 2] for at in range(max(1, len(run) - 1)))
        elif word[0] not in _STOP:
            found.append(_stem(word[0][:_LONGEST]))
    return tuple(found)


# A turn compares its question, its answer and what it recalls with many things.
_of_short, _of_long = lru_cache(maxsize=64)(_cut), lru_cache(maxsize=8)(_cut)


def indexed(text: str) -> str:
    """What the index holds. One Chinese character can be a word, so each stands alone too."""
    return " ".join([*words(text), *_IDEOGRAPH.findall(text)])


def sought(text: str) -> list[str]:
    """What to look up for a question."""
    found = list(dict.fromkeys(words(text)))
    return found if text.isascii() else [word for word in found if not _GRAMMAR.fullmatch(word)] or found


def is_unspaced(word: str) -> bool:
    found = _WORD.match(word)
    return bool(found and found[1])


@lru_cache(maxsize=1024)
def _stem(word: str) -> str:
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    stem = _ENDING.sub("", _ENDING.sub("", word))
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] and stem.isalpha() else stem
