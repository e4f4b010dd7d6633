"""Each project's standing with its repository, kept as one mark, and the undoing of revisions."""

from functools import cache

from pydantic import TypeAdapter
from sqlalchemy import select

from minutebook.storage.queries.rows import table_of
from minutebook.storage.records.upstream import Upstream
from minutebook.storage.tables.projects import BookmarkRow, ItemRow, RevisionRow
from minutebook.storage.tx import Tx

_KEEPER = "git"


@cache
def _adapter() -> TypeAdapter[Upstream]:
    return TypeAdapter(Upstream)


def upstream_of(tx: Tx, project_id: int) -> Upstream:
    stored = tx.marks.value(_KEEPER, str(project_id))
    return _adapter().validate_json(stored) if stored else Upstream(project_id)


def save_upstream(tx: Tx, upstream: Upstream) -> None:
    tx.marks.set(_KEEPER, str(upstream.project_id), _adapter().dump_json(upstream).decode())


def commits_recorded(tx: Tx, project_id: int, *, only_unpushed: bool = False) -> list[tuple[int, str, bool]]:
    """Each revision's number, commit and whether that is pushed, without the cost of reading the revisions."""
    columns = table_of(RevisionRow).c
    query = select(columns.number, columns.commit, columns.pushed).where(columns.project_id == project_id)
    rows = tx.connection.execute((query.where(~columns.pushed) if only_unpushed else query).order_by(columns.number))
    return [(number, commit, pushed) for number, commit, pushed in rows.all()]


def drop_revisions(tx: Tx, project_id: int, last: int) -> None:
    """Removes every revision after `last`. The caller moves the project back."""
    items, revisions, bookmarks = (table_of(row) for row in (ItemRow, RevisionRow, BookmarkRow))
    for table, statement in (
        (revisions, revisions.delete().where(revisions.c.number > last)),
        (items, items.delete().where(items.c.since > last)),
        (items, items.update().where(items.c.until > last).values(until=None)),
        (bookmarks, bookmarks.update().where(bookmarks.c.revision > last).values(revision=last)),
    ):
        tx.connection.execute(statement.where(table.c.project_id == project_id))
