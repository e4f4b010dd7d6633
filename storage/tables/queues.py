from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, Index, UniqueConstraint, text
from sqlmodel import Field

from minutebook.storage.tables.columns import IDS_NEVER_REUSED, Row, json


def _unfinished() -> tuple[Any, ...]:
    # The migration gives PostgreSQL the same condition. Naming it here would load that dialect for everyone.
    return Index(None, "lane", "rank", "id", sqlite_where=text("payload IS NOT NULL")), IDS_NEVER_REUSED


class EntryRow(Row):
    lane: str
    rank: int = Field(sa_type=BigInteger)
    kind: str
    payload: str | None
    due_at: datetime
    key: str | None = Field(unique=True)
    subject: str | None
    attempts: int


class InboxRow(EntryRow, table=True):
    __tablename__ = "inbox"
    __table_args__ = _unfinished()


class OutboxRow(EntryRow, table=True):
    __tablename__ = "outbox"
    __table_args__ = _unfinished()


class TimerRow(Row, table=True):
    __tablename__ = "timers"

    key: str = Field(unique=True)
    due_at: datetime = Field(index=True)
    kind: str
    payload: str


class PostedRow(Row, table=True):
    __tablename__ = "posts"
    __table_args__ = (UniqueConstraint("key", "part"), Index(None, "channel_id", "external_id"))

    key: str
    part: int
    channel_id: int = Field(foreign_key="channels.id")
    tried_at: datetime
    external_id: str | None
    checksum: str


class MarkRow(Row, table=True):
    __tablename__ = "marks"
    __table_args__ = (UniqueConstraint("installation", "name"),)

    installation: str
    name: str
    value: str


class LoggedRow(Row, table=True):
    __tablename__ = "events"
    __table_args__ = IDS_NEVER_REUSED

    at: datetime
    actor: str
    name: str
    project_id: int | None = Field(foreign_key="projects.id")
    details: dict[str, int | str | None] = json(dict[str, int | str | None])
