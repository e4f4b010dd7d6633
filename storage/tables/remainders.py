"""The trigger that erases a remainder with its answer is made by this table's migration."""

from datetime import datetime

from sqlmodel import Field

from minutebook.storage.tables.columns import Row


class RemainderRow(Row, table=True):
    __tablename__ = "remainders"

    key: str
    channel_id: int = Field(foreign_key="channels.id")
    thread: str | None
    text: str
    readers: str
    at: datetime
    message_id: int | None = Field(foreign_key="messages.id", ondelete="CASCADE", index=True)
    account_id: int | None = Field(foreign_key="accounts.id")
