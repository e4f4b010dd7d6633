"""The full-text index and the triggers that go with these tables are made by their migration."""

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field

from minutebook.storage.tables.columns import IDS_NEVER_REUSED, Row


class IndexedRow(Row, table=True):
    __tablename__ = "search_index"
    __table_args__ = (Index(None, "channel_id", "position"),)

    id: int | None = Field(default=None, primary_key=True, foreign_key="messages.id", ondelete="CASCADE")
    channel_id: int
    thread_id: int
    project_id: int | None
    position: int
    minute: int
    words: str
    embedded_by: str = Field(index=True)


class VectorRow(Row, table=True):
    __tablename__ = "vectors"

    id: int | None = Field(default=None, primary_key=True, foreign_key="messages.id", ondelete="CASCADE")
    signs: bytes
    levels: bytes


class DecisionVectorRow(Row, table=True):
    __tablename__ = "decision_vectors"
    __table_args__ = (UniqueConstraint("project_id", "fingerprint"),)

    project_id: int = Field(foreign_key="projects.id")
    fingerprint: str
    proposal_id: int | None
    signs: bytes
    levels: bytes


class DerivationRow(Row, table=True):
    __tablename__ = "derivations"

    # No foreign keys: a trigger reads these rows after their message has gone, and then deletes them.
    message_id: int = Field(index=True)
    source_id: int = Field(index=True)


class ArchiveRow(Row, table=True):
    __tablename__ = "archives"

    channel_id: int = Field(foreign_key="channels.id", unique=True)
    project_id: int = Field(foreign_key="projects.id")


class RelayRow(Row, table=True):
    __tablename__ = "relays"
    __table_args__ = IDS_NEVER_REUSED

    person_id: int = Field(foreign_key="people.id", ondelete="CASCADE")
    channel_id: int = Field(foreign_key="channels.id")
    thread: str | None
    message: str | None
    to_channel_id: int = Field(foreign_key="channels.id")
    to_thread: str | None
    text: str
