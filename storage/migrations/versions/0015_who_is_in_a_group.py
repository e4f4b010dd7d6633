"""Who is in a group."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

_SEATS = (
    'SELECT DISTINCT a.installation, a.id, CAST(m."groups" AS TEXT) '
    "FROM memberships m JOIN accounts a ON a.id = m.account_id"
)


def upgrade() -> None:
    table = op.create_table(
        "group_members",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("handle", sa.String(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name=op.f("fk_group_members_account_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_group_members")),
        sa.UniqueConstraint("handle", "account_id", name=op.f("uq_group_members_handle_account_id")),
    )
    seats = op.get_bind().execute(sa.text(_SEATS))
    found = {(f"{where}/{group}", account) for where, account, groups in seats for group in json.loads(groups)}
    op.bulk_insert(table, [{"handle": handle, "account_id": account} for handle, account in sorted(found)])
