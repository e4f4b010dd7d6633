from datetime import datetime

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field

from minutebook.storage.records.choices import Stage
from minutebook.storage.records.pack import Item
from minutebook.storage.tables.columns import IDS_NEVER_REUSED, Row, json, word


class ChoiceRow(Row, table=True):
    __tablename__ = "choices"
    __table_args__ = (UniqueConstraint("project_id", "number"), IDS_NEVER_REUSED)

    project_id: int = Field(foreign_key="projects.id")
    question: Item = json(Item)
    number: int
    seal: str
    opener_id: int | None = Field(foreign_key="accounts.id")
    closes_at: datetime | None
    stage: Stage = word(Stage)
    winner: int | None
    proposal_id: int | None = Field(foreign_key="proposals.id")


class OptionRow(Row, table=True):
    __tablename__ = "choice_options"
    __table_args__ = (UniqueConstraint("choice_id", "place"),)

    choice_id: int = Field(foreign_key="choices.id")
    place: int
    text: str
    account_id: int | None = Field(foreign_key="accounts.id")
    channel_id: int | None = Field(foreign_key="channels.id")
    message: str | None


class TickRow(Row, table=True):
    __tablename__ = "ticks"
    __table_args__ = (
        UniqueConstraint("choice_id", "account_id", "place", "card"),
        Index(None, "channel_id", "message"),
    )

    choice_id: int = Field(foreign_key="choices.id")
    account_id: int = Field(foreign_key="accounts.id")
    place: int
    card: str
    at: datetime
    counts: bool
    present: bool
    channel_id: int = Field(foreign_key="channels.id")
    message: str | None


class ChoiceCardRow(Row, table=True):
    __tablename__ = "choice_cards"

    choice_id: int = Field(foreign_key="choices.id", index=True)
    channel_id: int = Field(foreign_key="channels.id")
    thread: str | None
    key: str = Field(unique=True)
    asked_id: int | None = Field(foreign_key="accounts.id")
