"""Changes that an objection has set apart."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    op.add_column("proposals", sa.Column("apart_from", sa.Integer(), nullable=True))
    op.add_column("proposals", sa.Column("set_apart", sa.Text(), nullable=False, server_default="[]"))
