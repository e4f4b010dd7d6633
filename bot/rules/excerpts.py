"""The parts of attached files that bear on a question."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from minutebook.bot.rules.ranking import rarity

_FILE = re.compile(r"^<file name=(.*)>\n", re.MULTILINE)
_END = "\n</file>"
_PART_CHARACTERS = 400
_ACCENT = re.compile("[\u0300-\u036f]")
_GAP = "[…]"
# What a part gets of its neighbour's score: an answer often follows the words that were asked for.
_NEIGHBOUR = 0.3


@dataclass(frozen=True, slots=True)
class Part:
    # As its file's tag has it, in quotes.
    file: str
    text: str


def as_file(name: str, text: str) -> str:
    """As a message's `files` has each."""
    return f"<file name={name!r}>\n{text}{_END}"


def best_part(files: str, words: Sequence[str]) -> Part | None:
    parts = list(_parts(files))
    scores = _scores(parts, words)
    return parts[scores.index(max(scores))] if any(scores) else None


def held(text: str, words: Sequence[str]) -> int:
    folded = _folded(text)
    return sum(bool(_pattern(word).search(folded)) for word in words)


def bearing_on(files: str, words: Sequence[str], most_bytes: int, *, fill: bool) -> str:
    """In the files' order. With `fill`, room that is left goes to parts spread over the whole, as a summary needs."""
    parts = list(_parts(files))
    own = [0.0, *_scores(parts, words), 0.0]
    scores = [own[at + 1] + _NEIGHBOUR * max(own[at], own[at + 2]) for at in range(len(parts))]
    order = sorted((at for at, score in enumerate(scores) if score), key=lambda at: -scores[at])
    if fill:
        # Each file's start says what it is.
        starts = [at for at, part in enumerate(parts) if not at or part.file != parts[at - 1].file]
        order = [*order[:3], *starts, *order[3:], *_spread(len(parts))]
    chosen: set[int] = set()
    named: set[str] = set()
    for at in dict.fromkeys(order):
        part = parts[at]
        cost = len(f"{part.text}\n{_GAP}\n".encode())
        cost += 0 if part.file in named else len(f"<file name={part.file}>\n{_GAP}\n{_END}".encode())
        if cost > most_bytes:
            break
        most_bytes -= cost
        chosen.add(at)
        named.add(part.file)
    return "\n".join(_set_out(parts, chosen))


def _set_out(parts: Sequence[Part], chosen: set[int]) -> Iterator[str]:
    for file in dict.fromkeys(parts[at].file for at in sorted(chosen)):
        lines: list[str] = []
        for at, part in enumerate(parts):
            if part.file == file and (at in chosen or lines[-1:] != [_GAP]):
                lines.append(part.text if at in chosen else _GAP)
        yield "\n".join([f"<file name={file}>", *lines]) + _END


def _spread(count: int) -> Iterator[int]:
    """The end, then the middle, the quarters, and so on."""
    yield from range(count)[-1:]
    step = count
    while step := step // 2:
        yield from range(step, count, step)


def _parts(files: str) -> Iterator[Part]:
    tags = list(_FILE.finditer(files))
    for tag, end in zip(tags, [*(each.start() for each in tags[1:]), len(files)], strict=False):
        name, text, start = tag[1], files[tag.end() : end].rstrip("\n").removesuffix(_END), 0
        while start < len(text):
            stop = start + _PART_CHARACTERS
            if stop < len(text):
                cuts = (text.rfind(mark, start + _PART_CHARACTERS // 3, stop) for mark in ("\n", ". ", "。", " "))
                stop = next((cut + 1 for cut in cuts if cut > 0), stop)
            yield Part(name, text[start:stop].strip("\n"))
            start = stop


def _scores(parts: Sequence[Part], words: Sequence[str]) -> list[float]:
    """A word's stem is sought as it stands, since stemming megabytes would hold up a turn."""
    sought = [(_folded(word), _pattern(word), list[int]()) for word in words]
    # A part at a time, so that no second copy of the files is held.
    for at, part in enumerate(parts):
        text = _folded(part.text)
        for stem, pattern, holding in sought:
            if stem in text and pattern.search(text):
                holding.append(at)
    scores = [0.0] * len(parts)
    for _, _, holding in sought:
        weight = rarity(len(holding), len(parts))
        for at in holding:
            scores[at] += weight
    return scores


def _pattern(word: str) -> re.Pattern[str]:
    stem = re.escape(_folded(word))
    return re.compile(rf"(?<![a-z0-9]){stem}(?![0-9])" if word.isascii() else stem)


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
