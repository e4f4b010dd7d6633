from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import bindparam, func, select

from minutebook.storage.queries import prepared
from minutebook.storage.queries.rows import Rows, table_of
from minutebook.storage.records.talk import Errand, Message, Note, Session
from minutebook.storage.search.index import Index
from minutebook.storage.tables.places import AccountRow
from minutebook.storage.tables.talk import ErrandRow, MessageRow, NoteRow, SessionRow

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Sessions(Rows[Session], row=SessionRow, record=Session):
    def last_started(self, channel_id: int, person_id: int) -> Session | None:
        """Of the threads that a person began in a channel, the session in which they spoke last."""
        return next(iter(self.fetch(_LAST_STARTED, {"channel": channel_id, "person": person_id})), None)


class Messages(Rows[Message], row=MessageRow, record=Message):
    """Adding and rewording reach the search index from here. All that erases is left to triggers."""

    def add(self, record: Message) -> Message:
        message = super().add(record)
        Index(self.connection).enter([message])
        return message

    def add_past(self, records: Sequence[Message]) -> None:
        """Many at once, from before all that the bot heard itself."""
        if records:
            insert = self.table.insert().returning(_m.id, _m.channel_id, _m.external_id)
            rows = self.connection.execute(insert, [self.values(record) for record in records])
            ids = {(channel_id, external_id): row_id for row_id, channel_id, external_id in rows}
            Index(self.connection).enter([replace(r, id=ids[r.channel_id, r.external_id]) for r in records], past=True)

    def update_where(self, equal: Mapping[str, object], /, **changes: object) -> int:
        reworded = [each.id for each in self.where(**equal)] if changes.keys() & {"text", "author", "files"} else []
        count = super().update_where(equal, **changes)
        for message in self.among(reworded):
            Index(self.connection).reword(message)
        return count

    def placed_in(self, thread_ids: Collection[int]) -> list[tuple[int, str]]:
        """The thread and the platform's id of each message in these threads."""
        rows = self.connection.execute(select(_m.thread_id, _m.external_id).where(_m.thread_id.in_(list(thread_ids))))
        return [(thread_id, external_id) for thread_id, external_id in rows]

    def ids_in(self, thread_id: int) -> Sequence[int]:
        return prepared.column(self.connection, _IDS_IN, {"thread": thread_id})

    def already_stored(self, channel_id: int, external_ids: Collection[str]) -> set[str]:
        wanted = select(_m.external_id).where(_m.channel_id == channel_id, _m.external_id.in_(list(external_ids)))
        return set(self.connection.execute(wanted).scalars())

    def latest(self, thread_id: int, after: datetime | None, until: datetime, limit: int) -> list[Message]:
        """A thread's last messages in a span of time, oldest first."""
        span = {"thread": thread_id, "after": after or _EPOCH, "until": until, "limit": limit}
        return self.fetch(_LATEST, span)[::-1]

    def count_asked(self, person_id: int, after: datetime, before: datetime) -> int:
        """How many turns a person had in a span of time, from all their accounts."""
        span = {"person": person_id, "after": after, "before": before}
        return int(prepared.column(self.connection, _ASKED, span)[0])

    def answered_with_notes(self, account_id: int) -> list[Message]:
        return self.fetch(self.selection().where(_m.account_id == account_id, _m.note_ids != ()))


class Notes(Rows[Note], row=NoteRow, record=Note):
    pass


_s, _m, _a = Sessions.table.c, Messages.table.c, table_of(AccountRow).c
_LAST_STARTED = (
    Sessions.selection()
    .where(_s.channel_id == bindparam("channel"), _s.starter_id == bindparam("person"))
    .order_by(_s.starter_spoke_at.desc(), _s.id.desc())
    .limit(1)
)
_IDS_IN = select(_m.id).where(_m.thread_id == bindparam("thread"))
_ASKED = (
    select(func.count())
    .where(_m.account_id.in_(select(_a.id).where(_a.person_id == bindparam("person"))), _m.session_id.is_not(None))
    .where(_m.at > bindparam("after"), _m.at < bindparam("before"))
)
_LATEST = (
    Messages.selection()
    .where(_m.thread_id == bindparam("thread"), _m.at > bindparam("after"), _m.at <= bindparam("until"))
    .order_by(_m.at.desc(), _m.id.desc())
    .limit(bindparam("limit"))
)


class Errands(Rows[Errand], row=ErrandRow, record=Errand):
    pass
