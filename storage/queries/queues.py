from datetime import datetime
from functools import cache

from sqlalchemy import ColumnElement, Connection, Executable, bindparam, select

from minutebook.storage.queries import prepared
from minutebook.storage.queries.rows import Rows, Shape, bound_from, shape_of
from minutebook.storage.records.queues import Entry, Logged, Mark, Posted, Timer
from minutebook.storage.tables.queues import InboxRow, LoggedRow, MarkRow, OutboxRow, PostedRow, TimerRow


class Queue(Rows[Entry]):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        # What this transaction did, for whoever runs the lanes to act on once it commits.
        self.woken: set[str] = set()
        self.cancelled: list[Entry] = []

    def push(self, entry: Entry) -> bool:
        """Add a row, unless its key has been seen. Writers take turns, so the check cannot race."""
        if entry.key is not None and self.find(key=entry.key):
            return False
        self.add(entry)
        self.woken.add(entry.lane)
        return True

    def head(self, lane: str) -> Entry | None:
        return next(iter(self.front(lane)), None)

    def front(self, lane: str) -> list[Entry]:
        """The lane's head, and the row behind it."""
        return self.fetch(self._head(), {"lane": lane})

    def unfinished(self, **equal: object) -> list[Entry]:
        return self.fetch(self._unfinished(shape_of(equal)), bound_from(equal))

    def is_open(self, entry: Entry) -> bool:
        return bool(prepared.rows(self.connection, self._is_open(), {"entry": entry.id}))

    def due_lanes(self, now: datetime) -> list[str]:
        return prepared.column(self.connection, self._due_lanes(), {"now": now})

    def finish(self, entry: Entry) -> bool:
        """False if it was finished already: cancelled, or done by another replica."""
        return prepared.changed(self.connection, self._finish(), {"entry": entry.id}) == 1

    def cancel(self, entry: Entry) -> None:
        if self.finish(entry):
            self.cancelled.append(entry)
            self.woken.add(entry.lane)

    def prune(self, before: datetime) -> None:
        c = self.table.c
        self.connection.execute(self.table.delete().where(c.payload.is_(None), c.due_at < before))

    @classmethod
    def _open(cls) -> ColumnElement[bool]:
        return cls.table.c.payload.is_not(None)

    @classmethod
    @cache
    def _head(cls) -> Executable:
        c = cls.table.c
        return cls.selection().where(c.lane == bindparam("lane"), cls._open()).order_by(c.rank, c.id).limit(2)

    @classmethod
    @cache
    def _unfinished(cls, shape: Shape) -> Executable:
        c = cls.table.c
        return cls.selection().where(cls._open(), *cls._matching(shape)).order_by(c.lane, c.rank, c.id)

    @classmethod
    @cache
    def _is_open(cls) -> Executable:
        return select(cls.table.c.id).where(cls.table.c.id == bindparam("entry"), cls._open())

    @classmethod
    @cache
    def _due_lanes(cls) -> Executable:
        return select(cls.table.c.lane).where(cls._open(), cls.table.c.due_at <= bindparam("now")).distinct()

    @classmethod
    @cache
    def _finish(cls) -> Executable:
        return cls.table.update().where(cls.table.c.id == bindparam("entry"), cls._open()).values(payload=None)


class Inbox(Queue, row=InboxRow, record=Entry):
    pass


class Outbox(Queue, row=OutboxRow, record=Entry):
    pass


class Timers(Rows[Timer], row=TimerRow, record=Timer):
    def set(self, timer: Timer) -> None:
        self.delete(key=timer.key)
        self.add(timer)

    def due(self, now: datetime) -> list[Timer]:
        try:
            return self.fetch(_DUE, {"now": now})
        except (TypeError, ValueError):
            return [timer for timer in self.each(now) if timer.due_at <= now]

    def each(self, now: datetime) -> list[Timer]:
        """Row by row. SQLite lets anything stand for a time: such a timer is due now, and has no payload."""
        c, timers = self.table.c, []
        for row_id, key, kind in self.connection.execute(select(c.id, c.key, c.kind).order_by(c.id)).all():
            try:
                timers.append(self.get(row_id))
            except (TypeError, ValueError):
                timers.append(Timer(key, now, kind, "", row_id))
        return timers


_DUE = Timers.selection().where(Timers.table.c.due_at <= bindparam("now")).order_by(Timers.table.c.due_at)


class Posts(Rows[Posted], row=PostedRow, record=Posted):
    pass


class Marks(Rows[Mark], row=MarkRow, record=Mark):
    def value(self, installation: str, name: str) -> str | None:
        mark = self.find(installation=installation, name=name)
        return mark.value if mark else None

    def set(self, installation: str, name: str, value: str | None) -> None:
        which = {"installation": installation, "name": name}
        if value is None:
            self.delete(**which)
        elif not self.update_where(which, value=value):
            self.add(Mark(installation, name, value))


class Events(Rows[Logged], row=LoggedRow, record=Logged):
    def after(self, event_id: int, limit: int) -> list[Logged]:
        return self.fetch(self.selection().where(self.table.c.id > event_id).order_by(self.table.c.id).limit(limit))
