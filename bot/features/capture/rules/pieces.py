"""How a source is cut up, so that every prompt has a bounded size. Sizes are in bytes, which tokens follow."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from minutebook.bot.features.capture.rules.candidates import Candidate
from minutebook.bot.formats.documents.passages import Passage
from minutebook.bot.formats.text import one_line, terms

PROMPT_TOKENS = 6000
NOTE_CHARACTERS, LABEL_CHARACTERS = 300, 80
_BYTES_A_TOKEN, _INSTRUCTION_TOKENS, _USUAL_ANSWER_TOKENS = 3, 1000, 400
_LEAST_SIZE, _PER_LINE, _NEWEST = 1500, 12, 5


def piece_size(prompt_tokens: int = PROMPT_TOKENS) -> int:
    """Two thirds of what the instructions leave. The rest is for the notes and the lead-in."""
    return max((prompt_tokens - _INSTRUCTION_TOKENS) * _BYTES_A_TOKEN * 2 // 3, _LEAST_SIZE)


def setting_of(passage: Passage) -> str:
    """Its day and its nearest heading."""
    return one_line(" ".join([str(passage.day or ""), *passage.headings[-1:]]), LABEL_CHARACTERS)


def size_of(passage: Passage, previous: Passage | None = None) -> int:
    setting = "" if previous and setting_of(previous) == setting_of(passage) else setting_of(passage)
    return len(f"{setting}{passage.speaker[:LABEL_CHARACTERS]}{passage.text}".encode()) + _PER_LINE


def pieces(passages: Sequence[Passage], size: int) -> Iterator[slice]:
    """Every passage once, in order. One that is too large by itself is a piece."""
    start = used = 0
    for at, passage in enumerate(passages):
        more = size_of(passage, passages[at - 1] if at else None)
        if at > start and used + more > size:
            yield slice(start, at)
            start, used, more = at, 0, size_of(passage)
        used += more
    if passages:
        yield slice(start, len(passages))


def parts(passage: Passage, size: int) -> list[Passage]:
    """Itself, or if it is larger than `size`, its text in parts."""
    if (length := len(passage.text.encode())) <= size:
        return [passage]
    return [replace(passage, text=text) for text in textwrap.wrap(passage.text, size * len(passage.text) // length)]


def lead_in(before: Sequence[Passage], size: int) -> list[Passage]:
    """The end of what came before a piece, since a "yes" may answer what was asked there."""
    kept: list[Passage] = []
    room = size // 8
    for passage in reversed(before):
        if (room := room - size_of(passage)) < 0:
            # A character is at most four bytes.
            return kept or [replace(passage, text=passage.text[-(size // 32) :])]
        kept.insert(0, passage)
    return kept


def nearest_earlier(
    candidates: Mapping[int, Candidate], passages: Sequence[Passage], size: int = piece_size()
) -> dict[int, Candidate]:
    """As many as fit beside a piece: the newest, which "scrap that" may mean, then those that share most words."""
    said = terms("\n".join(passage.text for passage in passages))

    def shared(key: int) -> float:
        words = terms(candidates[key].text)
        return len(words & said) / max(len(words), 1)

    newest = list(candidates)[::-1]
    kept, room = set(), size * 3 // 8
    for key in (*newest[:_NEWEST], *sorted(newest[_NEWEST:], key=shared, reverse=True)):
        if (room := room - len(candidates[key].text[:NOTE_CHARACTERS].encode()) - 2 * _PER_LINE) < 0:
            break
        kept.add(key)
    return {key: each for key, each in candidates.items() if key in kept}


def estimate_tokens(passages: Sequence[Passage], prompt_tokens: int = PROMPT_TOKENS) -> int:
    """Roughly what reading them takes, with the answers."""
    size = piece_size(prompt_tokens)
    total = sum(map(size_of, passages, [None, *passages]))
    return total * 5 // 4 // _BYTES_A_TOKEN + -(-total // size) * (_INSTRUCTION_TOKENS + _USUAL_ANSWER_TOKENS)
