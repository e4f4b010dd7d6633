"""Finding a model's quotation in the source. Spacing, case, signs and stumbles may differ, and no word may."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from minutebook.bot.formats.documents.passages import Passage
from minutebook.bot.formats.text import one_line

# Scripts that do not set words apart, where each character counts as one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003134f"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"\d+(?:[.,:]\d+)*|[{_UNSPACED}]\u3099?\u309a?|(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])+")
_HESITATION = re.compile("u+[hm]+|[aäe]+h+m*|euh|erm?|h+m+|mm+|mhm|[嗯呃]")
_OMISSION = re.compile(r"\.{3,}|…|\n")
_LEAST_WORDS, _LONGEST_STUMBLE, _MOST_OMITTED_WORDS, _MOST_CHARACTERS = 2, 3, 60, 600


@dataclass(frozen=True, slots=True)
class Quoted:
    # Of its passage, among those searched.
    position: int
    text: str


@dataclass(frozen=True, slots=True)
class _Word:
    plain: str
    position: int
    start: int
    end: int


def wording_of(text: str) -> str:
    """Equal for two texts with the same words in the same order."""
    return " ".join(word.plain for word in _words([text]))


class Source:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._words = _words([passage.text for passage in passages])
        self._letters = "".join(word.plain for word in self._words)
        self._starts = list(accumulate((len(word.plain) for word in self._words), initial=0))

    def find(self, quotation: str, near: int = 0) -> Quoted | None:
        """The source's own words, with whatever the quotation left out. Of several, those closest to passage `near`."""
        return self._find(quotation, near) or self._find(self._unlabelled(quotation), near)

    def _unlabelled(self, quotation: str) -> str:
        """A model may copy the speakers' names from the prompt's layout."""
        for speaker in sorted({passage.speaker for passage in self._passages} - {""}, key=len, reverse=True):
            quotation = re.sub(rf"(?:\[\d+\] )?{re.escape(speaker)}:", "\n", quotation)
        return quotation

    def _find(self, quotation: str, near: int) -> Quoted | None:
        runs = [words for part in _OMISSION.split(quotation) if (words := _words([part]))]
        if max(map(len, runs), default=0) < _LEAST_WORDS:
            return None
        first, *rest = ("".join(word.plain for word in run) for run in runs)
        found = []
        for start, stop in self._places(first, 0):
            for letters in rest:
                place = next(self._places(letters, stop), None)
                if place is None or place[0] - stop > _MOST_OMITTED_WORDS:
                    break
                stop = place[1]
            else:
                found.append(self._words[start:stop])
        return self._as_written(min(found, key=lambda words: abs(words[0].position - near))) if found else None

    def _places(self, letters: str, after: int) -> Iterator[tuple[int, int]]:
        """Where whole words spell these letters."""
        at = self._starts[after] - 1
        while (at := self._letters.find(letters, at + 1)) >= 0:
            start, stop = bisect_left(self._starts, at), bisect_left(self._starts, at + len(letters))
            if (self._starts[start], self._starts[stop]) == (at, at + len(letters)):
                yield start, stop

    def _as_written(self, words: Sequence[_Word]) -> Quoted:
        """One speaker's words, and one message's, so that credit is right and erasing the message erases them."""

        def owner(word: _Word) -> tuple[str, int | None]:
            return self._passages[word.position].speaker, self._passages[word.position].message_id

        own = max((list(run) for _, run in groupby(words, owner)), key=len)
        first, last = own[0], own[-1]
        texts = [passage.text for passage in self._passages[first.position : last.position + 1]]
        # Signs that cling to the ends belong to the words: "$5", "C++".
        start, end = first.start, last.end
        while start and _clings(texts[0][start - 1]):
            start -= 1
        while end < len(texts[-1]) and _clings(texts[-1][end]):
            end += 1
        texts[-1] = texts[-1][:end]
        texts[0] = texts[0][start:]
        return Quoted(first.position, one_line(" ".join(texts), _MOST_CHARACTERS))


def _clings(character: str) -> bool:
    return character in "-#%.!?。！？)" or unicodedata.category(character)[0] == "S"


def _words(texts: Sequence[str]) -> list[_Word]:
    """Without hesitations, and with "we we" or "I think I think" said once."""
    kept: list[_Word] = []
    for position, text in enumerate(texts):
        begun = len(kept)
        for found in _WORD.finditer(text):
            plain = unicodedata.normalize("NFKC", found[0]).casefold()
            # "5 mm" is no hesitation.
            if _HESITATION.fullmatch(plain) and not (len(kept) > begun and kept[-1].plain[0].isdigit()):
                continue
            kept.append(_Word(plain, position, *found.span()))
            for count in range(1, min(_LONGEST_STUMBLE, (len(kept) - begun) // 2) + 1):
                again = [word.plain for word in kept[-count:]]
                if again == [word.plain for word in kept[-2 * count : -count]] and not plain[0].isdigit():
                    del kept[-count:]
                    break
    return kept
