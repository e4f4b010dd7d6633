"""The rest of long replies, and the indexes that let old sessions go without a scan."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_ON = (
    "TRIGGER remainder_erased AFTER UPDATE OF answer ON messages "
    "FOR EACH ROW WHEN (new.answer = '' AND old.answer <> '')"
)
_ERASE = "DELETE FROM remainders WHERE message_id = old.id;"


def upgrade() -> None:
    op.create_table(
        "remainders",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("channel_id", sa.Integer(), nullable=False),
        sa.Column("thread", sa.String(), nullable=True),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("readers", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("message_id", sa.Integer(), nullable=True),
        sa.Column("account_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_remainders_channel_id")),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name=op.f("fk_remainders_account_id")),
        sa.ForeignKeyConstraint(
            ["message_id"], ["messages.id"], name=op.f("fk_remainders_message_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_remainders")),
    )
    op.create_index(op.f("ix_remainders_message_id"), "remainders", ["message_id"])
    op.create_index(op.f("ix_messages_session_id"), "messages", ["session_id"])
    op.create_index(op.f("ix_sessions_thread_id"), "sessions", ["thread_id"])
    if op.get_bind().dialect.name == "sqlite":
        op.execute(f"CREATE {_ON} BEGIN {_ERASE} END")
    else:
        body = f"BEGIN {_ERASE} RETURN NULL; END"
        op.execute(f"CREATE FUNCTION remainder_erased() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$")
        op.execute(f"CREATE {_ON} EXECUTE FUNCTION remainder_erased()")
