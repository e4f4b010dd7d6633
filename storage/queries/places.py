import json
from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Executable, Text, bindparam, cast, exists, func, or_, select

from minutebook.storage.queries import prepared
from minutebook.storage.queries.rows import Rows, table_of
from minutebook.storage.records.places import Account, Channel, GroupMember, Membership, Profile, Role, Seat, Thread
from minutebook.storage.tables.places import AccountRow, ChannelRow, GroupMemberRow, MembershipRow, PersonRow, ThreadRow
from minutebook.storage.tables.projects import SideRow
from minutebook.storage.tables.search import ArchiveRow


class People(Rows[Profile], row=PersonRow, record=Profile):
    def with_zone(self, person_id: int) -> tuple[Profile, str]:
        """And the zone of the first of their accounts that has one."""
        ((*profile, zone),) = prepared.rows(self.connection, _WITH_ZONE, {"id": person_id})
        return Profile(*profile), zone or ""


class Accounts(Rows[Account], row=AccountRow, record=Account):
    def by_handle(self, handle: str) -> Account | None:
        installation, _, external_id = handle.partition("/")
        return self.find(installation=installation, external_id=external_id)


class Channels(Rows[Channel], row=ChannelRow, record=Channel):
    def of_project(self, project_id: int, among: Collection[int] | None = None) -> list[Channel]:
        """Those that the bot is still in."""
        if among is None:
            return self.fetch(_BOUND, {"id": project_id})
        return self.fetch(_BOUND_AMONG, {"id": project_id, "ids": list(among)}) if among else []

    def any_besides(self, channel_id: int, project_id: int) -> bool:
        """Whether the project has another channel, or any imported history."""
        return bool(prepared.column(self.connection, _ANY_BESIDES, {"id": project_id, "channel": channel_id})[0])


_m, _a, _c, _s = (table_of(row) for row in (MembershipRow, AccountRow, ChannelRow, SideRow))
_FIRST_ZONE = select(_a.c.zone).where(_a.c.person_id == bindparam("id"), func.length(_a.c.zone) > 0).order_by(_a.c.id)
_WITH_ZONE = (
    People.selection().add_columns(_FIRST_ZONE.limit(1).scalar_subquery()).where(People.table.c.id == bindparam("id"))
)
_BOUND = Channels.selection().join(_s, _s.c.id == _c.c.side_id).where(_s.c.project_id == bindparam("id"), _c.c.present)
_BOUND_AMONG = _BOUND.where(_c.c.id.in_(bindparam("ids", expanding=True)))
_ANY_BESIDES = select(
    _BOUND.where(_c.c.id != bindparam("channel")).exists()
    | exists().where(table_of(ArchiveRow).c.project_id == bindparam("id"))
)
_SEATS = (
    select(_a.c.person_id, _a.c.id, _a.c.name, _a.c.installation, _a.c.external_id)
    .add_columns(_m.c.role, _m.c.groups, _m.c.channel_id, _c.c.side_id)
    .select_from(_m.join(_a, _a.c.id == _m.c.account_id).join(_c, _c.c.id == _m.c.channel_id))
    .where(_c.c.present)
)
_IN_CHANNEL = _SEATS.where(_m.c.channel_id == bindparam("id"))
_IN_PROJECT = _SEATS.join(_s, _s.c.id == _c.c.side_id).where(_s.c.project_id == bindparam("id"))
_OF_PERSON = _SEATS.where(_a.c.person_id == bindparam("id"))
# One seat stands for all that an account has on a side with the same role and groups.
_STANDINGS = (
    _SEATS.with_only_columns(*_SEATS.selected_columns[:7], func.min(_m.c.channel_id), _c.c.side_id)
    .where(_a.c.person_id.in_(bindparam("people", expanding=True)))
    .group_by(_a.c.id, _m.c.role, _m.c.groups, _c.c.side_id)
)
_TRUSTED = (
    _SEATS.with_only_columns(_a.c.person_id)
    .distinct()
    .where(_c.c.side_id == bindparam("side"), or_(_m.c.role == Role.ADMIN, _m.c.role == Role.TRUSTED))
    .limit(bindparam("most"))
)
_g = table_of(GroupMemberRow)
_SEATED = exists().where(
    _m.c.account_id == _g.c.account_id,
    _m.c.role != Role.BOT,
    cast(_m.c.groups, Text).contains(bindparam("group")),
    exists().where(_c.c.id == _m.c.channel_id, _c.c.present, _c.c.side_id == bindparam("side")),
)
_IN_GROUP = (
    select(_a.c.person_id)
    .distinct()
    .join_from(_g, _a, _a.c.id == _g.c.account_id)
    .where(_g.c.handle == bindparam("handle"), _SEATED)
    .limit(bindparam("most"))
)


class GroupMembers(Rows[GroupMember], row=GroupMemberRow, record=GroupMember):
    pass


class Memberships(Rows[Membership], row=MembershipRow, record=Membership):
    def in_channel(self, channel_id: int) -> list[Seat]:
        return self._seats(_IN_CHANNEL, channel_id)

    def in_project(self, project_id: int) -> list[Seat]:
        return self._seats(_IN_PROJECT, project_id)

    def of_person(self, person_id: int) -> list[Seat]:
        return self._seats(_OF_PERSON, person_id)

    def standings(self, person_ids: Collection[int]) -> list[Seat]:
        """Enough of these people's seats to tell their rights."""
        return [Seat(*row) for row in prepared.rows(self.connection, _STANDINGS, {"people": list(person_ids)})]

    def some_trusted(self, side_id: int, most: int) -> list[int]:
        """The ids of up to so many people who approve on a side unless approvers are named."""
        return prepared.column(self.connection, _TRUSTED, {"side": side_id, "most": most})

    def some_in_group(self, side_id: int, handle: str, most: int) -> list[int]:
        group = json.dumps(handle.partition("/")[2], ensure_ascii=False)
        bound = {"side": side_id, "handle": handle, "group": group, "most": most}
        return prepared.column(self.connection, _IN_GROUP, bound)

    def _seats(self, statement: Executable, row_id: int) -> list[Seat]:
        return [Seat(*row) for row in prepared.rows(self.connection, statement, {"id": row_id})]


class Threads(Rows[Thread], row=ThreadRow, record=Thread):
    def active(self, channel_id: int, since: datetime) -> list[Thread]:
        c = self.table.c
        return self.fetch(self.selection().where(c.channel_id == channel_id, c.last_at >= since))

    def external_ids(self, ids: Collection[int]) -> dict[int, str]:
        return {row[0]: row[1] for row in prepared.rows(self.connection, _EXTERNAL_IDS, {"ids": list(ids)})}

    def with_sessions(self, ids: Collection[int]) -> set[int]:
        """Those in which the bot has been spoken to."""
        return set(prepared.column(self.connection, _WITH_SESSIONS, {"ids": list(ids)})) if ids else set()


_t = Threads.table.c
_EXTERNAL_IDS = select(_t.id, _t.external_id).where(_t.id.in_(bindparam("ids", expanding=True)))
_WITH_SESSIONS = select(_t.id).where(_t.id.in_(bindparam("ids", expanding=True)), _t.session_id.is_not(None))
