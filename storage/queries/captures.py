from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import exists, func, select

from minutebook.storage.queries.rows import Rows
from minutebook.storage.queries.talk import Messages
from minutebook.storage.records.captures import Capture, Excerpt, Listed, Settled
from minutebook.storage.tables.captures import CaptureRow, ExcerptRow, ListedRow, SettledRow


class Captures(Rows[Capture], row=CaptureRow, record=Capture):
    def talk(self, channel_id: int, since: datetime | None = None, thread_id: int | None = None) -> Sequence[int]:
        """The ids of what people said, thread by thread in the order in which those began."""
        wanted = [_m.channel_id == channel_id, ~_m.own, _m.text != ""]
        wanted += [_m.at >= since] if since else []
        wanted += [_m.thread_id == thread_id] if thread_id else []
        began = func.min(_m.at).over(partition_by=_m.thread_id)
        ordered = select(_m.id).where(*wanted).order_by(began, _m.thread_id, _m.at, _m.id)
        return self.connection.execute(ordered).scalars().all()


class Excerpts(Rows[Excerpt], row=ExcerptRow, record=Excerpt):
    def add_all(self, records: Sequence[Excerpt]) -> None:
        if records:
            self.connection.execute(self.table.insert(), [self.values(record) for record in records])

    def between(self, capture_id: int, start: int, stop: int) -> list[Excerpt]:
        wanted = self.selection().where(_e.capture_id == capture_id, _e.position >= start, _e.position < stop)
        return self.fetch(wanted.order_by(_e.position))

    def outdated(self) -> list[Excerpt]:
        """Those whose message has been deleted or reworded."""
        return self.fetch(_OUTDATED)

    def keep_only(self, capture_id: int, message_ids: Collection[int]) -> None:
        unwanted = _e.message_id.is_(None) | _e.message_id.not_in(list(message_ids))
        self.connection.execute(self.table.delete().where(_e.capture_id == capture_id, unwanted))


class Candidates(Rows[Listed], row=ListedRow, record=Listed):
    def latest(self, capture_id: int, before: int, limit: int) -> list[Listed]:
        """The last of those that were found ahead of a position, in the source's order."""
        c = self.table.c
        earlier = self.selection().where(c.capture_id == capture_id, c.position < before)
        return self.fetch(earlier.order_by(c.position.desc(), c.id.desc()).limit(limit))[::-1]


class Settlements(Rows[Settled], row=SettledRow, record=Settled):
    pass


_m, _e = Messages.table.c, Excerpts.table.c
_OUTDATED = Excerpts.selection().where(
    _e.message_id.is_not(None), ~exists().where(_m.id == _e.message_id, _m.text == _e.text)
)
