from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field

from minutebook.storage.records.pack import Change
from minutebook.storage.records.remarks import CueKind, RemarkKind
from minutebook.storage.tables.columns import IDS_NEVER_REUSED, Row, json, word


class RemarkRow(Row, table=True):
    __tablename__ = "remarks"
    __table_args__ = (Index(None, "channel_id", "message"), IDS_NEVER_REUSED)

    kind: RemarkKind = word(RemarkKind)
    proposal_id: int = Field(foreign_key="proposals.id", index=True)
    version: int
    account_id: int = Field(foreign_key="accounts.id")
    channel_id: int = Field(foreign_key="channels.id")
    message: str | None
    text: str
    changes: tuple[Change, ...] = json(tuple[Change, ...])
    shared: bool
    key: str | None = Field(unique=True)
    card_id: int | None


class CueRow(Row, table=True):
    __tablename__ = "cues"

    kind: CueKind = word(CueKind)
    proposal_id: int = Field(foreign_key="proposals.id")
    version: int
    account_id: int = Field(foreign_key="accounts.id", index=True)
    command: str
    key: str | None = Field(unique=True)
    created_at: datetime
