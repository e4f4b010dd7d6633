from datetime import date, datetime

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field

from minutebook.storage.records.pack import Change, Kind, Policy, Record, Who
from minutebook.storage.tables.columns import Row, json, word


class ProjectRow(Row, table=True):
    __tablename__ = "projects"

    slug: str = Field(unique=True)
    title: str
    revision: int
    counters: dict[str, int] = json(dict[str, int])
    repository: str
    holding: bool
    claimed: bool


class SideRow(Row, table=True):
    __tablename__ = "sides"

    project_id: int = Field(foreign_key="projects.id", index=True)
    name: str
    installation: str
    workspace: str
    default: bool
    # No foreign key: channels refer to sides.
    home_id: int | None
    inviter_id: int | None = Field(foreign_key="accounts.id")
    former_id: int | None = Field(foreign_key="projects.id")


class RevisionRow(Row, table=True):
    __tablename__ = "revisions"
    __table_args__ = (UniqueConstraint("project_id", "number"),)

    project_id: int = Field(foreign_key="projects.id")
    number: int
    changes: tuple[Change, ...] = json(tuple[Change, ...])
    title: str
    purpose: str
    owner: str
    policy: Policy = json(Policy)
    hash: str
    proposal: int
    proposer: Who = json(Who)
    approvers: tuple[Who, ...] = json(tuple[Who, ...])
    at: datetime
    counters: dict[str, int] = json(dict[str, int])
    commit: str
    pushed: bool
    format: int


class ItemRow(Row, table=True):
    """One wording of an item, and the revisions in which it stood: from `since`, up to but not `until`."""

    __tablename__ = "items"
    __table_args__ = (Index(None, "project_id", "kind", "number"),)

    project_id: int = Field(foreign_key="projects.id")
    kind: Kind = word(Kind)
    number: int
    text: str
    owner: Who | None = json(Who)
    due: date | None
    criteria: str
    record: Record = json(Record)
    added: date | None
    since: int
    until: int | None


class DigestRow(Row, table=True):
    __tablename__ = "digests"

    channel_id: int = Field(foreign_key="channels.id", unique=True)
    cron: str
    zone: str
    sent_at: datetime | None
    full_at: datetime | None


class BookmarkRow(Row, table=True):
    __tablename__ = "bookmarks"
    __table_args__ = (UniqueConstraint("person_id", "project_id"),)

    person_id: int = Field(foreign_key="people.id")
    project_id: int = Field(foreign_key="projects.id")
    revision: int
