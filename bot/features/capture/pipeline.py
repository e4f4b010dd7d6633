"""From passages to candidates. Every way into capture goes through `step`."""

from collections.abc import Mapping, Sequence
from itertools import count

from minutebook.bot.features.capture.persona import Reading, TooMuch, read_piece
from minutebook.bot.features.capture.rules.candidates import Candidate
from minutebook.bot.features.capture.rules.merging import is_marked, is_repeat
from minutebook.bot.features.capture.rules.pieces import (
    PROMPT_TOKENS,
    lead_in,
    nearest_earlier,
    parts,
    piece_size,
    pieces,
    size_of,
)
from minutebook.bot.formats.documents.passages import Passage
from minutebook.bot.ports.model import Model

# A model that cannot answer for so little will not do better with less.
_SMALLEST = 2000


async def step(
    model: Model | None,
    passages: Sequence[Passage],
    earlier: Mapping[int, Candidate],
    *,
    before: Sequence[Passage] = (),
    marked: Sequence[Candidate] = (),
    prompt_tokens: int = PROMPT_TOKENS,
) -> Reading:
    """Read one piece, usually in one call. If it raises `ModelFailed`, nothing of the piece counts as read.

    `earlier` is all that still stands from the pieces before, oldest first, and `before` their last passages. Of
    `marked`, those in this piece come back as found, unless they are repeats or the piece goes on to reverse them.
    """
    notes = _Notes(earlier)
    here = set(passages)
    for candidate in marked:
        if candidate.passage in here:
            notes.add(candidate)
    if model:
        size = piece_size(prompt_tokens)
        await _read(model, passages, notes, lead_in(before, size), size)
    found = [each for key, each in notes.standing.items() if key not in earlier]
    return Reading(found, earlier.keys() - notes.standing.keys())


async def read_all(
    model: Model | None,
    passages: Sequence[Passage],
    marked: Sequence[Candidate] = (),
    prompt_tokens: int = PROMPT_TOKENS,
) -> list[Candidate]:
    """What stands at the end of a source, for a caller that need not survive a restart."""
    standing: dict[int, Candidate] = {}
    keys, before = count(), passages[:0]
    for piece in pieces(passages, piece_size(prompt_tokens)):
        reading = await step(
            model, passages[piece], standing, before=before, marked=marked, prompt_tokens=prompt_tokens
        )
        standing = {key: each for key, each in standing.items() if key not in reading.overridden}
        standing |= {next(keys): each for each in reading.found}
        before = passages[piece]
    return list(standing.values())


class _Notes:
    def __init__(self, earlier: Mapping[int, Candidate]) -> None:
        self.standing = dict(earlier)
        self._keys = count(max(earlier, default=0) + 1)

    def add(self, candidate: Candidate) -> None:
        """Of two that say the same, the first stays, unless only the second is marked by the source."""
        for key, other in self.standing.items():
            if is_repeat(candidate, other):
                if is_marked(other) or not is_marked(candidate):
                    return
                del self.standing[key]
                break
        self.standing[next(self._keys)] = candidate


async def _read(model: Model, passages: Sequence[Passage], notes: _Notes, before: Sequence[Passage], size: int) -> None:
    fitted = [part for passage in passages for part in parts(passage, size)]
    for piece in pieces(fitted, size):
        own, ahead = fitted[piece], set(fitted[piece.stop :]) - set(fitted[: piece.stop])
        # What is marked further on cannot be reversed here.
        so_far = {key: each for key, each in notes.standing.items() if each.passage not in ahead}
        try:
            reading = await read_piece(model, own, nearest_earlier(so_far, own, size), before)
        except TooMuch:
            if (used := min(size, sum(map(size_of, own)))) <= _SMALLEST:
                raise
            await _read(model, own, notes, lead_in(before, used // 2), used // 2)
        else:
            for key in reading.overridden:
                del notes.standing[key]
            for candidate in reading.found:
                notes.add(candidate)
        before = lead_in(own, size)
