"""What is left of a conversation once its messages have gone."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, exists, select

from minutebook.storage.queries.rows import table_of
from minutebook.storage.tables.blackboard import FindingRow, OfferRow
from minutebook.storage.tables.choices import ChoiceCardRow
from minutebook.storage.tables.clones import ForkRow
from minutebook.storage.tables.places import ThreadRow
from minutebook.storage.tables.queues import OutboxRow, PostedRow
from minutebook.storage.tables.review import CardRow
from minutebook.storage.tables.talk import MessageRow, SessionRow

_threads, _sessions, _messages = table_of(ThreadRow), table_of(SessionRow), table_of(MessageRow)
_findings, _offers, _posts = table_of(FindingRow), table_of(OfferRow), table_of(PostedRow)
_cards, _forks, _outbox = table_of(CardRow), table_of(ForkRow), table_of(OutboxRow)


def delete_threads(connection: Connection, before: datetime, limit: int, busy: Collection[int]) -> int:
    """With their sessions. One where the bot must keep quiet, or must not look back, stays, or that would be lost."""
    t, s = _threads.c, _sessions.c
    empty = select(t.id).where(
        t.last_at < before,
        t.id.not_in(busy),
        ~t.quiet,
        ~exists().where(_messages.c.thread_id == t.id),
        ~exists().where(_findings.c.thread_id == t.id),
        ~exists().where(_offers.c.thread_id == t.id, _offers.c.key != ""),
        ~exists().where(s.id == t.session_id, s.floor.is_not(None)),
        ~exists().where(s.thread_id == t.id, _messages.c.session_id == s.id),
    )
    ids = list(connection.execute(empty.limit(limit)).scalars())
    for column in (_offers.c.thread_id, s.thread_id, t.id) if ids else ():
        connection.execute(column.table.delete().where(column.in_(ids)))
    return len(ids)


def delete_sessions(connection: Connection, before: datetime, limit: int) -> int:
    """The past sessions of threads that go on."""
    s = _sessions.c
    past = select(s.id).where(
        s.started_at < before,
        ~exists().where(_threads.c.id == s.thread_id, _threads.c.session_id == s.id),
        ~exists().where(_messages.c.session_id == s.id),
    )
    ids = list(connection.execute(past.limit(limit)).scalars())
    return connection.execute(_sessions.delete().where(s.id.in_(ids))).rowcount


def delete_posts(connection: Connection, before: datetime, limit: int) -> int:
    """Not those that may yet be edited or taken back, and no card's: a vote under it must find its proposal."""
    p, queued = _posts.c, _outbox.c
    done = select(p.id).where(
        p.tried_at < before,
        *(p.key.not_in(select(table.c.key)) for table in (_cards, table_of(ChoiceCardRow), _offers, _forks)),
        p.key.not_in(select(queued.subject).where(queued.payload.is_not(None), queued.subject.is_not(None))),
    )
    ids = list(connection.execute(done.limit(limit)).scalars())
    return connection.execute(_posts.delete().where(p.id.in_(ids))).rowcount
