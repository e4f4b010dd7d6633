from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlmodel import Field

from minutebook.storage.records.places import Role, Visibility
from minutebook.storage.tables.columns import IDS_NEVER_REUSED, Row, json, word


class PersonRow(Row, table=True):
    __tablename__ = "people"
    __table_args__ = IDS_NEVER_REUSED

    name: str
    language: str
    length: str
    zone: str
    project_id: int | None = Field(foreign_key="projects.id")
    paired: bool


class AccountRow(Row, table=True):
    __tablename__ = "accounts"
    __table_args__ = (UniqueConstraint("installation", "external_id"),)

    person_id: int = Field(foreign_key="people.id", index=True)
    installation: str
    external_id: str
    name: str
    zone: str


class ChannelRow(Row, table=True):
    __tablename__ = "channels"
    __table_args__ = (UniqueConstraint("installation", "external_id"),)

    installation: str
    external_id: str
    workspace: str
    name: str
    visibility: Visibility = word(Visibility)
    joined_at: datetime
    side_id: int | None = Field(foreign_key="sides.id", index=True)
    checked_at: datetime | None
    present: bool
    introduced: bool
    listening: bool
    branch: str


class MembershipRow(Row, table=True):
    __tablename__ = "memberships"
    __table_args__ = (UniqueConstraint("channel_id", "account_id"),)

    channel_id: int = Field(foreign_key="channels.id")
    account_id: int = Field(foreign_key="accounts.id", index=True)
    role: Role = word(Role)
    groups: tuple[str, ...] = json(tuple[str, ...])


class GroupMemberRow(Row, table=True):
    __tablename__ = "group_members"
    __table_args__ = (UniqueConstraint("handle", "account_id"),)

    handle: str
    account_id: int = Field(foreign_key="accounts.id")


class ThreadRow(Row, table=True):
    __tablename__ = "threads"
    __table_args__ = (UniqueConstraint("channel_id", "external_id"),)

    channel_id: int = Field(foreign_key="channels.id")
    external_id: str
    last_at: datetime
    # No foreign key: sessions refer to threads, and a cycle would make restoring a backup harder.
    session_id: int | None
    complete: bool
    answering_id: int | None
    streak: int
    quiet: bool
