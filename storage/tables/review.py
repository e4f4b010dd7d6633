from datetime import datetime

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field

from minutebook.storage.records.pack import Change
from minutebook.storage.records.review import Relation, State
from minutebook.storage.tables.columns import IDS_NEVER_REUSED, Row, json, word


class ProposalRow(Row, table=True):
    __tablename__ = "proposals"
    __table_args__ = (Index(None, "project_id", "number"), Index(None, "project_id", "state"))

    project_id: int = Field(foreign_key="projects.id")
    number: int
    changes: tuple[Change, ...] = json(tuple[Change, ...])
    proposer_id: int | None = Field(foreign_key="accounts.id")
    proposer_name: str
    created_at: datetime
    amended_at: datetime
    channel_id: int | None = Field(foreign_key="channels.id")
    thread: str | None
    message: str | None
    version: int
    state: State = word(State)
    by_act: bool
    bare: bool
    sent_back_by: int | None
    joining_id: int | None = Field(foreign_key="sides.id")
    passed_at: datetime | None
    revision: int | None
    apart_from: int | None
    set_apart: tuple[tuple[int, int], ...] = json(tuple[tuple[int, int], ...])


class CardRow(Row, table=True):
    __tablename__ = "cards"

    proposal_id: int = Field(foreign_key="proposals.id", index=True)
    version: int
    channel_id: int = Field(foreign_key="channels.id")
    thread: str | None
    key: str = Field(unique=True)


class HintRow(Row, table=True):
    __tablename__ = "hints"

    proposal_id: int = Field(foreign_key="proposals.id", index=True)
    about: str
    fingerprint: str
    relation: Relation = word(Relation)


class VoteRow(Row, table=True):
    __tablename__ = "votes"
    __table_args__ = (UniqueConstraint("proposal_id", "version", "account_id", "reaction"), IDS_NEVER_REUSED)

    proposal_id: int = Field(foreign_key="proposals.id")
    version: int
    account_id: int = Field(foreign_key="accounts.id")
    channel_id: int = Field(foreign_key="channels.id")
    reaction: str
    approve: bool
    cast_at: datetime
    changed_at: datetime
    removed: bool
    reason: str
    message: str | None
    shared: bool


class DraftRow(Row, table=True):
    __tablename__ = "drafts"
    __table_args__ = IDS_NEVER_REUSED

    project_id: int = Field(foreign_key="projects.id")
    changes: tuple[Change, ...] = json(tuple[Change, ...])
    person_id: int = Field(foreign_key="people.id")
    channel_id: int = Field(foreign_key="channels.id")
    thread: str | None
    message: str | None
    created_at: datetime
    by_model: bool
    amends_id: int | None = Field(foreign_key="proposals.id")
    asking: bool
    shown: bool
