"""A checklist on the command line, where there is no person and no post."""

from collections.abc import Collection, Sequence

from minutebook.bot.actions.proposals import propose
from minutebook.bot.features.capture.actions import erasing, settling
from minutebook.bot.options import Options
from minutebook.bot.reads.changes import check_changes
from minutebook.bot.rules.actors import System
from minutebook.storage.records.captures import Capture, Listed
from minutebook.storage.records.review import Proposal
from minutebook.storage.tx import Tx


def close_older(tx: Tx, capture: Capture, files: Collection[str]) -> None:
    """A list of an earlier state of the same source cannot be opened again, and would hide its candidates."""
    for other in tx.captures.where(project_id=capture.project_id, channel_id=None):
        if other.id == capture.id:
            continue
        same_channel = other.source_id is not None and other.source_id == capture.source_id
        if same_channel or any(row.file in files for row in tx.candidates.where(capture_id=other.id)):
            erasing.erase(tx, other)


def submit(tx: Tx, options: Options, capture: Capture, rows: Sequence[Listed], *, quoting: bool) -> Proposal:
    """Those that another run has settled meanwhile are left out."""
    project = tx.projects.get(capture.project_id)
    rows = sorted(tx.candidates.among(row.id for row in rows), key=lambda row: row.position)
    changes = settling.take(tx, tx.captures.get(capture.id), rows, quoting=quoting)
    check_changes(tx, project, changes, options)
    return propose(tx, System("an import"), project, changes)


def close_if_done(tx: Tx, capture: Capture) -> None:
    if not tx.candidates.count(capture_id=capture.id):
        erasing.erase(tx, capture)


def without_model(tx: Tx, capture: Capture) -> None:
    """What the model has found so far stays, and the source does not count as read whole."""
    tx.captures.update(capture, with_model=False)
