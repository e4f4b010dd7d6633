from datetime import date, datetime

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field

from minutebook.storage.records.captures import Phase
from minutebook.storage.tables.columns import IDS_NEVER_REUSED, Row, json, word


class CaptureRow(Row, table=True):
    __tablename__ = "captures"
    __table_args__ = IDS_NEVER_REUSED

    project_id: int = Field(foreign_key="projects.id")
    created_at: datetime
    account_id: int | None = Field(foreign_key="accounts.id")
    channel_id: int | None = Field(foreign_key="channels.id")
    thread: str | None
    message: str | None
    key: str
    pinned: str | None
    direct: bool
    source_id: int | None = Field(foreign_key="channels.id")
    carriers: tuple[tuple[str, str], ...] = json(tuple[tuple[str, str], ...])
    name: str
    digest: str
    phase: Phase = word(Phase)
    done: int
    total: int
    tokens: int
    with_model: bool
    notices: str
    trouble: str
    known: int
    submitted: int
    page: int
    quoting: bool
    edition: int
    readers: str


class ExcerptRow(Row, table=True):
    __tablename__ = "excerpts"
    __table_args__ = (UniqueConstraint("capture_id", "position"),)

    capture_id: int = Field(foreign_key="captures.id", ondelete="CASCADE")
    position: int
    place: str
    text: str
    speaker: str
    file: str
    locator: str
    headings: tuple[str, ...] = json(tuple[str, ...])
    day: date | None
    # No foreign key: the row must outlast its message, to lead to the candidates that go with that.
    message_id: int | None = Field(index=True)


class ListedRow(Row, table=True):
    __tablename__ = "candidates"
    __table_args__ = IDS_NEVER_REUSED

    capture_id: int = Field(foreign_key="captures.id", ondelete="CASCADE", index=True)
    sort: str
    text: str
    why: str
    quotation: str
    confidence: float
    position: int
    speaker: str
    file: str
    locator: str
    day: date | None
    message_id: int | None
    spans: tuple[tuple[str, int, int], ...] = json(tuple[tuple[str, int, int], ...])
    cites: tuple[int, ...] = json(tuple[int, ...])
    link: str
    compared: bool
    repeats: int | None
    replaces: tuple[int, ...] = json(tuple[int, ...])
    number: int
    ticked: bool
    editor_id: int | None
    edited_in: str | None


class SettledRow(Row, table=True):
    __tablename__ = "settled"
    __table_args__ = (Index(None, "project_id", "place"),)

    project_id: int = Field(foreign_key="projects.id")
    place: str
    start: int
    stop: int
    submitted: bool
