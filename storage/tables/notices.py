from datetime import datetime

from sqlmodel import Field

from minutebook.storage.records.notices import Occasion
from minutebook.storage.tables.columns import Row, word


class NoticeRow(Row, table=True):
    __tablename__ = "notices"

    proposal_id: int = Field(foreign_key="proposals.id", index=True)
    version: int
    occasion: Occasion = word(Occasion)
    account_id: int | None = Field(foreign_key="accounts.id", index=True)
    at: datetime
    by_id: int | None = Field(foreign_key="accounts.id")
    difference: str
    source: str | None = Field(index=True)
    key: str | None = Field(index=True)
    channel_id: int | None = Field(foreign_key="channels.id")
    link: str | None
