from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from itertools import islice

from sqlalchemy import exists, func, select

from minutebook.storage.queries.rows import Rows
from minutebook.storage.queries.talk import Messages
from minutebook.storage.records.captures import Capture, Excerpt, Listed, Settled
from minutebook.storage.records.talk import Message
from minutebook.storage.tables.captures import CaptureRow, ExcerptRow, ListedRow, SettledRow

_AT_ONCE = 500


class Captures(Rows[Capture], row=CaptureRow, record=Capture):
    def talk(self, channel_id: int, since: datetime | None, thread_id: int | None = None) -> Iterator[Message]:
        """What people said, thread by thread in the order in which those began. Only the ids are held at once."""
        wanted = [_m.channel_id == channel_id, ~_m.own, _m.text != ""]
        wanted += [_m.at >= since] if since else []
        wanted += [_m.thread_id == thread_id] if thread_id else []
        began = func.min(_m.at).over(partition_by=_m.thread_id)
        ordered = select(_m.id).where(*wanted).order_by(began, _m.thread_id, _m.at, _m.id)
        ids = iter(self.connection.execute(ordered).scalars().all())
        while batch := list(islice(ids, _AT_ONCE)):
            found = {each.id: each for each in Messages(self.connection).among(batch)}
            yield from (found[each] for each in batch)


class Excerpts(Rows[Excerpt], row=ExcerptRow, record=Excerpt):
    def add_all(self, records: Sequence[Excerpt]) -> None:
        if records:
            self.connection.execute(self.table.insert(), [self.values(record) for record in records])

    def onward(self, capture_id: int, position: int, limit: int) -> list[Excerpt]:
        ahead = self.selection().where(_e.capture_id == capture_id, _e.position >= position)
        return self.fetch(ahead.order_by(_e.position).limit(limit))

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
