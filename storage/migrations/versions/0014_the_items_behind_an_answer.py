"""The items behind an answer."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("messages", sa.Column("shown", sa.String(), nullable=False, server_default=""))
