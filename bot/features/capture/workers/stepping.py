"""One step of a capture, for the job and for the command line alike."""

from collections.abc import Awaitable, Callable
from typing import Any

from minutebook.bot.features.capture import persona, pipeline, reads
from minutebook.bot.features.capture.actions import reading as actions
from minutebook.bot.features.capture.rules.checklist import candidate_of, passage_of
from minutebook.bot.features.capture.wording import replies
from minutebook.bot.options import Options
from minutebook.bot.ports.model import Failure, Model, ModelFailed
from minutebook.storage.records.captures import Capture, Phase
from minutebook.storage.store import Store

Write = Callable[..., Awaitable[Any]]


async def step(
    store: Store, model: Model | None, options: Options, capture_id: int, write: Write | None = None
) -> Capture:
    """Read a piece, compare a few candidates with the pack, or make the list. After `ModelFailed`, nothing is lost."""
    save: Callable[..., Awaitable[Capture]] = write or store.write
    capture = await store.read(lambda tx: tx.captures.get(capture_id))
    model = model if capture.with_model else None
    if capture.phase is Phase.READY:
        return capture
    if capture.done < capture.total:
        piece, notice = await store.read(reads.next_piece, capture, options.prompt_tokens), ""
        try:
            reading = await _read(model, piece, options)
        except ModelFailed as error:
            # Asking again would get the same answer, and the rest of the source would never be read.
            if error.failure is not Failure.REFUSED:
                raise
            reading, notice = await _read(None, piece, options), replies.PART_REFUSED
        return await save(actions.save_piece, capture_id, piece, reading.found, reading.overridden, notice)
    if pairs := await store.read(reads.to_compare, capture):
        rows, nearest = [row for row, _ in pairs], [items for _, items in pairs]
        bearings = await persona.against_pack(model, [*map(candidate_of, rows)], nearest, options.prompt_tokens)
        return await save(actions.save_bearings, capture_id, rows, bearings)
    return await save(actions.make_ready, capture_id)


async def _read(model: Model | None, piece: reads.Piece, options: Options) -> persona.Reading:
    return await pipeline.step(
        model,
        [passage_of(each) for each in piece.excerpts],
        piece.earlier,
        before=[passage_of(each) for each in piece.before],
        marked=list(piece.marked.values()),
        prompt_tokens=options.prompt_tokens,
    )
