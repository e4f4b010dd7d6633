from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlmodel import Field

from minutebook.storage.records.pulls import Verdict
from minutebook.storage.tables.columns import IDS_NEVER_REUSED, Row, json


class PullRow(Row, table=True):
    __tablename__ = "pulls"
    __table_args__ = (UniqueConstraint("project_id", "repository", "number"), IDS_NEVER_REUSED)

    project_id: int = Field(foreign_key="projects.id")
    repository: str
    number: int
    title: str
    url: str
    head: str
    base: str
    verdicts: tuple[Verdict, ...] = json(tuple[Verdict, ...])
    seal: str
    trouble: str
    failures: int
    retry_at: datetime | None
    comment: str
    status: str
    told: tuple[int, ...] = json(tuple[int, ...])
    told_at: datetime | None
    channel_id: int | None = Field(foreign_key="channels.id")
    key: str
    notice: str
    closed_at: datetime | None
