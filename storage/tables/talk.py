from datetime import datetime

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field

from minutebook.storage.records.talk import Opening
from minutebook.storage.tables.columns import IDS_NEVER_REUSED, Row, json, word


class SessionRow(Row, table=True):
    __tablename__ = "sessions"
    __table_args__ = (Index(None, "channel_id", "starter_id", "starter_spoke_at"),)

    thread_id: int = Field(foreign_key="threads.id", index=True)
    channel_id: int = Field(foreign_key="channels.id")
    project_id: int | None = Field(foreign_key="projects.id")
    branch: str
    opening: Opening = word(Opening)
    started_at: datetime
    floor: datetime | None
    carried: tuple[int, ...] = json(tuple[int, ...])
    starter_id: int | None
    starter_spoke_at: datetime | None
    archived: bool
    branch_of: int | None


class MessageRow(Row, table=True):
    __tablename__ = "messages"
    __table_args__ = (
        UniqueConstraint("channel_id", "external_id"),
        Index(None, "thread_id", "at"),
        Index(None, "account_id", "at"),
        IDS_NEVER_REUSED,
    )

    channel_id: int = Field(foreign_key="channels.id")
    thread_id: int = Field(foreign_key="threads.id")
    external_id: str
    account_id: int | None = Field(foreign_key="accounts.id")
    author: str
    text: str
    at: datetime
    own: bool
    session_id: int | None = Field(foreign_key="sessions.id", index=True)
    files: str
    answer: str
    shown: str
    note_ids: tuple[int, ...] = json(tuple[int, ...])
    drawn_from: tuple[int, ...] = json(tuple[int, ...])


class NoteRow(Row, table=True):
    __tablename__ = "notes"
    __table_args__ = (UniqueConstraint("person_id", "number"), IDS_NEVER_REUSED)

    person_id: int = Field(foreign_key="people.id")
    number: int
    text: str
    at: datetime
    channel_id: int | None = Field(foreign_key="channels.id")
    message: str | None
    everywhere: bool


class ErrandRow(Row, table=True):
    __tablename__ = "errands"
    __table_args__ = IDS_NEVER_REUSED

    account_id: int = Field(foreign_key="accounts.id")
    channel_id: int = Field(foreign_key="channels.id")
    thread: str | None
    message: str | None
    commands: tuple[str, ...] = json(tuple[str, ...])
    mentions: tuple[tuple[str, str, bool], ...] = json(tuple[tuple[str, str, bool], ...])
    shown: str
    key: str | None
    created_at: datetime
    by_model: bool
