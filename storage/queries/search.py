from collections import defaultdict
from collections.abc import Collection, Iterable

from sqlalchemy import bindparam, select

from minutebook.storage.queries import prepared
from minutebook.storage.queries.rows import Rows, table_of
from minutebook.storage.records.places import Membership, Role
from minutebook.storage.records.search import Archive, Derivation, RelayedMessage
from minutebook.storage.tables.places import AccountRow, MembershipRow
from minutebook.storage.tables.search import ArchiveRow, DerivationRow, RelayRow


class Readers(Rows[Membership], row=MembershipRow, record=Membership):
    """Only as much of a channel's list as the audience rule needs, whether or not the bot is in it."""

    def of(self, channel_id: int, roles: Collection[Role] = tuple(Role)) -> list[tuple[int, Role]]:
        rows = prepared.rows(self.connection, _OF, {"channel": channel_id, "roles": list(roles)})
        return [(person_id, role) for person_id, role in rows]

    def shared(self, channel_id: int, roles: Collection[Role], others: Collection[int]) -> dict[int, set[int]]:
        """For each of the other channels, the people of this one who are in it too."""
        found = defaultdict(set)
        bound = {"channel": channel_id, "roles": list(roles), "others": list(others)}
        for other, person_id in prepared.rows(self.connection, _SHARED, bound):
            found[other].add(person_id)
        return found


_m, _a = Readers.table.c, table_of(AccountRow).c
_PEOPLE = select(_a.person_id).join_from(Readers.table, table_of(AccountRow), _a.id == _m.account_id)
_HERE = _PEOPLE.where(_m.channel_id == bindparam("channel"), _m.role.in_(bindparam("roles", expanding=True)))
_OF = _HERE.add_columns(_m.role)
_SHARED = _PEOPLE.with_only_columns(_m.channel_id, _a.person_id).where(
    _m.channel_id.in_(bindparam("others", expanding=True)), _a.person_id.in_(_HERE.correlate(None))
)


class Derivations(Rows[Derivation], row=DerivationRow, record=Derivation):
    def link(self, message_id: int, source_ids: Iterable[int]) -> None:
        """From now on, editing or deleting one of the sources clears the answer stored on the message."""
        rows = [{"message_id": message_id, "source_id": source_id} for source_id in source_ids]
        prepared.for_each(self.connection, _LINK, rows)


_LINK = Derivations.table.insert()


class Archives(Rows[Archive], row=ArchiveRow, record=Archive):
    pass


class Relays(Rows[RelayedMessage], row=RelayRow, record=RelayedMessage):
    pass
