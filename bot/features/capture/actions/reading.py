"""Saving what each step has found, until the checklist is ready."""

from collections.abc import Collection, Mapping, Sequence

from minutebook.bot.actions.queues import queue
from minutebook.bot.features import FEATURES
from minutebook.bot.features.capture.actions.cards import end, show
from minutebook.bot.features.capture.jobs import CaptureJob, ReadPiece
from minutebook.bot.features.capture.reads import Piece, offered_beside, was_settled
from minutebook.bot.features.capture.rules.candidates import Candidate, Sort
from minutebook.bot.features.capture.rules.checklist import (
    LONG_RUN,
    best_first,
    index_of,
    overlaps,
    passage_of,
    row_of,
)
from minutebook.bot.features.capture.rules.merging import Bearing, is_marked
from minutebook.bot.features.capture.wording import replies
from minutebook.bot.ports.model import Failure
from minutebook.storage.records.captures import Capture, Listed, Phase
from minutebook.storage.records.review import Relation
from minutebook.storage.tx import Tx

_PROGRESS_STEPS = 20


def save_piece(
    tx: Tx, capture_id: int, piece: Piece, found: Sequence[Candidate], overridden: Collection[int], notice: str = ""
) -> Capture:
    capture, shown = tx.captures.get(capture_id), [*piece.before, *piece.excerpts]
    # If a message was erased while the model read it, the piece is read again without.
    if shown and tx.excerpts.between(capture_id, shown[0].position, piece.stop) != shown:
        return capture
    kept = set(found) & set(piece.marked.values())
    for row_id in (*overridden, *(key for key, each in piece.marked.items() if each not in kept)):
        tx.candidates.delete(id=row_id)
    for each in found:
        if each not in kept:
            tx.candidates.add(row_of(each, shown, index_of(each.passage, shown), () if is_marked(each) else shown))
    notices = capture.notices if notice in capture.notices else f"{capture.notices}\n{notice}".strip()
    capture = tx.captures.update(capture, done=piece.stop, notices=notices)
    if capture.done >= capture.total:
        _narrow_to_the_pin(tx, capture)
        return _sift(tx, capture)
    return capture


def _narrow_to_the_pin(tx: Tx, capture: Capture) -> None:
    """What rests on the pinned message. Failing that, what a model found in its thread, or else the message itself."""
    message = tx.messages.find(channel_id=capture.channel_id, external_id=capture.pinned) if capture.pinned else None
    excerpt = tx.excerpts.find(capture_id=capture.id, message_id=message.id) if message else None
    if excerpt is None or any(sent_in == capture.pinned for sent_in, _ in capture.carriers):
        return
    rows = tx.candidates.where(capture_id=capture.id)
    kept = [row for row in rows if excerpt.message_id in row.cites] or (rows if capture.with_model else [])
    for row in rows:
        if row not in kept:
            tx.candidates.delete(id=row.id)
    if not kept:
        tx.candidates.add(
            row_of(Candidate(Sort.DECISION, excerpt.text, excerpt.text, passage_of(excerpt)), [excerpt], 0)
        )


def _sift(tx: Tx, capture: Capture) -> Capture:
    """Only at the end: until then, what was dropped must stand so that the model does not find it again."""
    beside, known, digest = offered_beside(tx, capture), capture.known, capture.digest
    for row in tx.candidates.where(capture_id=capture.id):
        if row.sort == Sort.WORK and "work" not in FEATURES:
            tx.candidates.delete(id=row.id)
        elif was_settled(tx, capture, row):
            known += tx.candidates.delete(id=row.id)
        elif overlaps(row.spans, beside):
            known += tx.candidates.delete(id=row.id)
            # The other checklist may yet be cancelled, so this one cannot settle the whole source.
            digest = ""
    return tx.captures.update(capture, known=known, digest=digest)


def save_bearings(tx: Tx, capture_id: int, rows: Sequence[Listed], bearings: Sequence[Bearing | None]) -> Capture:
    for row, bearing in zip(rows, bearings, strict=True):
        numbers = tuple(dict.fromkeys(int(name[1:]) for name in bearing.ids)) if bearing else ()
        if bearing and bearing.relation is Relation.REPEATS:
            tx.candidates.update(row, compared=True, repeats=numbers[0])
        else:
            tx.candidates.update(row, compared=True, replaces=numbers if row.sort == Sort.DECISION else ())
    return tx.captures.get(capture_id)


def make_ready(tx: Tx, capture_id: int) -> Capture:
    capture = _sift(tx, tx.captures.get(capture_id))
    rows = best_first(tx.candidates.where(capture_id=capture_id))
    for number, row in enumerate(rows, 1):
        tx.candidates.update(row, number=number)
    tx.excerpts.keep_only(capture_id, {each for row in rows for each in row.cites})
    return tx.captures.update(capture, phase=Phase.READY)


def follow_step(tx: Tx, job: CaptureJob, was_done: int, links: Mapping[int, str]) -> None:
    """Queue the next step, or post the checklist."""
    capture = tx.captures.get(job.capture_id)
    if capture.phase is not Phase.READY:
        queue(tx, ReadPiece(job.capture_id, job.person_id))
        moved = len({done * _PROGRESS_STEPS // capture.total for done in (was_done, capture.done)}) > 1
        if moved and capture.with_model and not capture.pinned and capture.done < capture.total:
            show(tx, capture)
    elif tx.candidates.count(capture_id=capture.id):
        for row_id, link in links.items():
            tx.candidates.update_where({"id": row_id}, link=link)
        # Nobody is told of an edit, and after a long run nobody is watching.
        show(tx, capture, anew=capture.with_model and capture.tokens >= LONG_RUN)
    else:
        end(tx, capture, replies.none_found(capture))


def hold(tx: Tx, job: CaptureJob, failure: Failure) -> None:
    capture = tx.captures.get(job.capture_id)
    show(tx, tx.captures.update(capture, phase=Phase.HELD, trouble=replies.stopped_by(failure)))


def give_up(tx: Tx, job: CaptureJob) -> None:
    if capture := tx.captures.find(id=job.capture_id):
        end(tx, capture, replies.went_wrong(capture))
