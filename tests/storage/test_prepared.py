"""A statement that skips SQLAlchemy's dispatch does just what it would have done through it."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from sqlalchemy import bindparam, create_engine, event, select
from sqlalchemy.exc import IntegrityError, StatementError

from minutebook.storage.queries import prepared
from minutebook.storage.records.talk import Opening
from minutebook.storage.tables import schema

SESSIONS = schema().tables["sessions"]
AT = datetime(2027, 3, 1, 10, 0, 0, 5, tzinfo=timezone(timedelta(hours=9)))
ROW = {
    "thread_id": 1,
    "channel_id": 1,
    "branch": "ü'; --",
    "opening": Opening.IDLE,
    "started_at": AT,
    "floor": None,
    "carried": (3, 4),
    "archived": True,
}


@pytest.fixture
def connection():
    with create_engine("sqlite://").connect() as connection:
        SESSIONS.create(connection)
        yield connection


def test_values_go_in_and_come_out_alike_either_way(connection):
    dispatched = []
    event.listen(connection, "before_execute", lambda *call: dispatched.append(call))
    insert, update = SESSIONS.insert().returning(SESSIONS.c.id), SESSIONS.update().where(SESSIONS.c.id > 1)
    query = select(*(SESSIONS.c[name] for name in ROW)).where(SESSIONS.c.started_at == bindparam("at")).limit(2)

    assert [prepared.rows(connection, insert, ROW)[0][0] for _ in range(3)] == [1, 2, 3]
    assert [prepared.changed(connection, update, {"carried": (3, 4)}) for _ in range(2)] == [2, 2]
    for _ in range(2):
        found = prepared.rows(connection, query, {"at": AT.astimezone(UTC)})
        assert [dict(zip(ROW, row, strict=True)) for row in found] == [ROW, ROW]
        assert [type(value) for value in found[1]] == [type(value) for value in ROW.values()]
    assert len(dispatched) == 3


def test_errors_are_alike_either_way_and_lists_still_expand(connection):
    insert, among = SESSIONS.insert(), select(SESSIONS.c.id).where(SESSIONS.c.id.in_(bindparam("ids", expanding=True)))
    connection.execute(insert, ROW)
    for _ in range(2):
        with pytest.raises(IntegrityError):
            prepared.changed(connection, insert, ROW | {"id": 1})
        assert len(prepared.rows(connection, among, {"ids": [1, 2]})) == 1
        with pytest.raises(StatementError, match="A value is required"):
            prepared.rows(connection, among, {})


def test_lists_of_any_length_give_the_same_either_way(connection):
    connection.execute(SESSIONS.insert(), [ROW | {"opening": opening} for opening in [*Opening] * 30])
    c = SESSIONS.c
    wanted = c.id.in_(bindparam("ids", expanding=True)), c.opening.in_(bindparam("kinds", expanding=True))
    query = select(c.id).where(*wanted, c.branch == bindparam("branch")).order_by(c.id).limit(70)
    for length in (3, 3, 0, 1, 9, 100, 3):
        given = {"ids": [*range(1, length + 1)], "kinds": [*Opening][: length % 4 + 1], "branch": ROW["branch"]}
        expected = connection.execute(query, given).scalars().all()
        assert prepared.column(connection, query, given) == expected
        assert bool(expected) == bool(length)
