from datetime import datetime

from sqlmodel import Field

from minutebook.storage.tables.columns import IDS_NEVER_REUSED, Row


class ReminderRow(Row, table=True):
    __tablename__ = "reminders"
    __table_args__ = IDS_NEVER_REUSED

    account_id: int = Field(foreign_key="accounts.id", index=True)
    channel_id: int = Field(foreign_key="channels.id")
    thread: str | None
    message: str | None = Field(index=True)
    text: str
    due_at: datetime
    sent: bool
