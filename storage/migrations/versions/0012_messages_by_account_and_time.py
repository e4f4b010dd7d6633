"""Messages by account and time."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    with op.batch_alter_table("messages", schema=None) as batch_op:
        batch_op.drop_index(batch_op.f("ix_messages_account_id"))
        batch_op.create_index(batch_op.f("ix_messages_account_id_at"), ["account_id", "at"], unique=False)
