"""What people do with a checklist."""

from collections.abc import Sequence

from minutebook.bot.actions.queues import log
from minutebook.bot.features.capture.actions.cards import end, show
from minutebook.bot.features.capture.rules.checklist import Span, changes_of, overlaps
from minutebook.bot.features.capture.wording import replies
from minutebook.bot.options import Options
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.captures import Capture, Listed, Phase, Settled
from minutebook.storage.records.pack import Change
from minutebook.storage.tx import Tx


def tick(tx: Tx, rows: Sequence[Listed], *, ticked: bool) -> None:
    for row in rows:
        tx.candidates.update(row, ticked=ticked)


def reword(
    tx: Tx, row: Listed, text: str, why: str | None = None, editor_id: int | None = None, edited_in: str | None = None
) -> Listed:
    _new_edition(tx, row.capture_id)
    why, repeats = row.why if why is None else why, row.repeats if text == row.text else None
    return tx.candidates.update(
        row, text=text, why=why, repeats=repeats, ticked=True, editor_id=editor_id, edited_in=edited_in
    )


def keep_replaced(tx: Tx, rows: Sequence[Listed], kept: int | None = None) -> None:
    """The decision with this number, or else all that they would replace."""
    for row in rows:
        _new_edition(tx, row.capture_id)
        tx.candidates.update(row, replaces=tuple(each for each in row.replaces if kept and each != kept))


def set_quoting(tx: Tx, capture: Capture, *, quoting: bool) -> None:
    _new_edition(tx, capture.id)
    tx.captures.update(capture, quoting=quoting)


def turn_to(tx: Tx, capture: Capture, page: int) -> None:
    tx.captures.update(capture, page=page)


def _new_edition(tx: Tx, capture_id: int) -> None:
    capture = tx.captures.get(capture_id)
    tx.captures.update(capture, edition=capture.edition + 1)


def drop(tx: Tx, capture: Capture, rows: Sequence[Listed]) -> None:
    _settle(tx, capture, rows, submitted=False)
    # A button for the one that is left sends it unticked, which no earlier button may.
    _new_edition(tx, capture.id)


def take(tx: Tx, capture: Capture, rows: Sequence[Listed], *, quoting: bool = False) -> list[Change]:
    """Take them off the checklist for good. The caller proposes the changes in the same transaction."""
    pack = tx.revisions.pack(tx.projects.get(capture.project_id))
    _settle(tx, capture, rows, submitted=True)
    _new_edition(tx, capture.id)
    tx.captures.update(capture, submitted=tx.captures.get(capture.id).submitted + len(rows))
    _strike_elsewhere(tx, capture, [span for row in rows for span in row.spans])
    return changes_of(rows, pack, tx.now.date(), quoting=quoting)


def _strike_elsewhere(tx: Tx, capture: Capture, spans: Sequence[Span]) -> None:
    """Someone else may have the same source on a checklist of their own."""
    for other in tx.captures.where(project_id=capture.project_id, phase=Phase.READY):
        rows = tx.candidates.where(capture_id=other.id) if other.id != capture.id and other.channel_id else []
        if struck := sum(tx.candidates.delete(id=row.id) for row in rows if overlaps(row.spans, spans)):
            tx.captures.update(other, known=other.known + struck, edition=other.edition + 1)
            refresh(tx, other.id)


def _settle(tx: Tx, capture: Capture, rows: Sequence[Listed], *, submitted: bool) -> None:
    for row in rows:
        tx.candidates.delete(id=row.id)
        # What one person drops in private is not the team's word on it.
        for span in row.spans if submitted or not capture.pinned else ():
            tx.settled.add(Settled(capture.project_id, *span, submitted))
    capture = tx.captures.get(capture.id)
    read_whole = capture.with_model and capture.digest and not (capture.pinned or capture.notices)
    if rows and read_whole and not tx.candidates.count(capture_id=capture.id):
        tx.settled.add(Settled(capture.project_id, capture.digest))
    tx.scrub = True


def open_work(tx: Tx, person: Person, capture: Capture, rows: Sequence[Listed], options: Options) -> list[int]:
    """Returns the items' numbers. Without the work feature no such row is listed."""
    if not rows:
        return []
    from minutebook.bot.features.work.actions import open_items

    return open_items(tx, person, tx.projects.get(capture.project_id), [row.text for row in rows], options)


def refresh(tx: Tx, capture_id: int, *, anew: bool = False) -> None:
    """Show it as it now is, or close it if nothing is left."""
    capture = tx.captures.get(capture_id)
    if tx.candidates.count(capture_id=capture_id):
        show(tx, capture, anew=anew)
    else:
        end(tx, capture, replies.finished(capture))


def cancel(tx: Tx, person: Person, capture: Capture) -> None:
    log(tx, person, "CaptureCancelled", capture.project_id, capture=capture.id)
    end(tx, capture, replies.cancelled(capture, person.name))
