"""A decision's record, the day of each item, and each revision's format."""

from datetime import UTC

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

_items = sa.table("items", *map(sa.column, ("project_id", "kind", "number", "since")), sa.column("added", sa.Date()))
_revisions = sa.table("revisions", sa.column("project_id"), sa.column("number"), sa.column("at", sa.DateTime(True)))


def upgrade() -> None:
    op.add_column("revisions", sa.Column("format", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("items", sa.Column("record", sa.Text(), nullable=False, server_default="{}"))
    op.add_column("items", sa.Column("added", sa.Date(), nullable=True))

    connection, i = op.get_bind(), _items.c
    times = {(project, number): at for project, number, at in connection.execute(sa.select(_revisions))}
    which = (i.project_id, i.kind, i.number)
    for project, kind, number, first in connection.execute(
        sa.select(*which, sa.func.min(i.since)).group_by(*which)
    ).all():
        at = times[project, first]
        rows = _items.update().where(i.project_id == project, i.kind == kind, i.number == number)
        connection.execute(rows.values(added=(at.astimezone(UTC) if at.tzinfo else at).date()))
