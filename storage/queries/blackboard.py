from collections.abc import Iterable
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, func, select

from minutebook.storage.queries.rows import Rows, table_of
from minutebook.storage.records.blackboard import Citation, Finding, Offer, Source
from minutebook.storage.records.talk import Message
from minutebook.storage.tables.blackboard import CitationRow, FindingRow, OfferRow
from minutebook.storage.tables.places import ThreadRow
from minutebook.storage.tables.talk import MessageRow, SessionRow


class Moved(Exception):
    """What a write was based on has changed since it was read. Read it again."""


class Findings(Rows[Finding], row=FindingRow, record=Finding):
    def revise(self, finding: Finding, **changes: Any) -> Finding:
        """Raises `Moved` unless the row is still at the version that was read."""
        if not self.update_where(
            {"id": finding.id, "version": finding.version}, version=finding.version + 1, **changes
        ):
            raise Moved
        return self.get(finding.id)

    def newest(self, project_id: int, thread_id: int, limit: int) -> list[Finding]:
        """A project's, with the working notes of one thread and of no other."""
        return self.fetch(_NEWEST, {"project": project_id, "thread": thread_id, "limit": limit})

    def expired(self, now: datetime) -> list[Finding]:
        return self.fetch(self.selection().where(_f.expires_at <= now).order_by(_f.id))

    def next_expiry(self) -> datetime | None:
        first = self.fetch(self.selection().order_by(_f.expires_at).limit(1))
        return first[0].expires_at if first else None


class Citations(Rows[Citation], row=CitationRow, record=Citation):
    def of(self, finding: Finding) -> set[int]:
        return {each.message_id for each in self.where(finding_id=finding.id)}

    def cite(self, finding: Finding, message_ids: Iterable[int]) -> None:
        for message_id in sorted(set(message_ids) - self.of(finding)):
            self.add(Citation(finding.id, message_id))


class Offers(Rows[Offer], row=OfferRow, record=Offer):
    def orphaned(self) -> list[Offer]:
        c = self.table.c
        return self.fetch(self.selection().where(c.finding_id.is_(None), c.key != ""))

    def any_since(self, channel_id: int, time: datetime) -> bool:
        c = self.table.c
        return bool(self.fetch(self.selection().where(c.channel_id == channel_id, c.at > time).limit(1)))


class History(Rows[Message], row=MessageRow, record=Message):
    """Stored talk in bulk, as listening and forgetting go through it."""

    def last_id(self) -> int:
        return self.connection.execute(select(func.max(_m.id))).scalar() or 0

    def after(self, message_id: int, since: datetime, limit: int) -> list[Message]:
        return self.fetch(self.selection().where(_m.id > message_id, _m.at > since).order_by(_m.id).limit(limit))

    def count_after(self, message_id: int) -> int:
        return self.connection.execute(select(func.count()).where(_m.id > message_id)).scalar_one()

    def outside_threads(self, first: Message, since: datetime, limit: int) -> list[Message]:
        """What was said at the top of the channel just before a message, oldest first."""
        opening = (_t.id == _m.thread_id) & (_t.external_id == _m.external_id)
        found = self.selection().join(_THREADS, opening).where(_t.channel_id == first.channel_id, _t.last_at > since)
        found = found.where(_m.at > since, _m.at < first.at)
        return self.fetch(found.order_by(_m.at.desc()).limit(limit))[::-1]

    def answered_with(self, text: str, project_id: int) -> list[Message]:
        sessions = table_of(SessionRow)
        found = self.selection().join(sessions, sessions.c.id == _m.session_id)
        holds = _m.answer.contains(text, autoescape=True) | _m.shown.contains(text, autoescape=True)
        return self.fetch(found.where(sessions.c.project_id == project_id, holds))

    def older_than(self, time: datetime, limit: int) -> list[Message]:
        return self.fetch(self.selection().where(_m.at < time).order_by(_m.id).limit(limit))


_f, _m, _THREADS = Findings.table.c, History.table.c, table_of(ThreadRow)
_t = _THREADS.c
_NEWEST = (
    Findings.selection()
    .where(_f.project_id == bindparam("project"), (_f.source != Source.SESSION) | (_f.thread_id == bindparam("thread")))
    .order_by(_f.id.desc())
    .limit(bindparam("limit"))
)
