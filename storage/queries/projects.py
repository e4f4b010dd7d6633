from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Connection, bindparam, or_, select

from minutebook.storage.queries import prepared
from minutebook.storage.queries.rows import Rows, table_of
from minutebook.storage.records.pack import Approval, Former, Item, ItemChange, Kind, Pack, Revision
from minutebook.storage.records.projects import Bookmark, Digest, Project, Side
from minutebook.storage.tables.projects import (
    BookmarkRow,
    DigestRow,
    ItemRow,
    ProjectRow,
    RevisionRow,
    SideRow,
)


class Projects(Rows[Project], row=ProjectRow, record=Project):
    pass


class Sides(Rows[Side], row=SideRow, record=Side):
    pass


class Digests(Rows[Digest], row=DigestRow, record=Digest):
    pass


class Bookmarks(Rows[Bookmark], row=BookmarkRow, record=Bookmark):
    pass


_items, _revisions = table_of(ItemRow), table_of(RevisionRow)
_i, _r = _items.c, _revisions.c
_HASH = select(_r.hash).where(_r.project_id == bindparam("project"), _r.number == bindparam("number"))
_ITEMS = select(*(_i[name] for name in Item.__slots__))
_WORDINGS = (
    select(_i.number, _i.since, _i.text, _r.at, _r.approvers)
    .join_from(_items, _revisions, (_r.project_id == _i.project_id) & (_r.number == _i.since))
    .where(_i.project_id == bindparam("project"), _i.kind == Kind.DECISION)
    .where(_i.number.in_(bindparam("numbers", expanding=True)))
)
_KINDS = list(Kind)
# By hash, which no rollback can make wrong. Every turn needs the pack, and it seldom changes.
# By project too, since a hash of format 1 does not cover the days on which items were added.
_packs: dict[tuple[int, str], Pack] = {}
_former: dict[tuple[int, str], dict[int, Former]] = {}
_PACKS_KEPT = 32


class Revisions(Rows[Revision], row=RevisionRow, record=Revision):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        # By project and number. None once this transaction has added a revision, which it may yet roll back.
        self._hashes: dict[tuple[int, int], str] | None = {}

    def append(self, revision: Revision) -> Revision:
        """Store a revision and the wordings that it begins and ends. The caller moves the project on."""
        self._hashes = None
        for change in revision.changes:
            if not isinstance(change, ItemChange):
                continue
            added = revision.at.astimezone(UTC).date()
            if old := change.before:
                ended = self.connection.execute(
                    _items.update()
                    .where(_i.project_id == revision.project_id, _i.kind == old.kind)
                    .where(_i.number == old.number, _i.until.is_(None))
                    .values(until=revision.number)
                    .returning(_i.added)
                )
                added = next(iter(ended.scalars().all()), added)
            if new := change.after:
                values = {name: getattr(new, name) for name in Item.__slots__}
                self.connection.execute(
                    _items.insert(),
                    values | {"project_id": revision.project_id, "since": revision.number, "added": added},
                )
        return self.add(revision)

    def pack(self, project: Project, number: int | None = None) -> Pack:
        """The pack at a revision that exists; by default, the latest."""
        number = project.revision if number is None else number
        if number == 0:
            return Pack(project.title)
        key = self._hash(project.id, number)
        pack = _packs.get((project.id, key))
        if pack is None:
            if len(_packs) >= _PACKS_KEPT:
                _packs.clear()
            pack = _packs[project.id, key] = self._build(project.id, number)
        return pack

    def after(self, project_id: int, number: int) -> list[Revision]:
        return self.fetch(_AFTER, {"project": project_id, "number": number})

    def since(self, project_id: int, time: datetime) -> list[Revision]:
        return self.fetch(self.selection().where(_r.project_id == project_id, _r.at > time).order_by(_r.number))

    def touching(self, project_id: int, kind: Kind, number: int) -> list[Revision]:
        """The revisions that added, changed or removed an item."""
        spans = select(_i.since, _i.until).where(_i.project_id == project_id, _i.kind == kind)
        numbers = {n for span in self.connection.execute(spans.where(_i.number == number)) for n in span if n}
        those = self.selection().where(_r.project_id == project_id, _r.number.in_(numbers))
        return self.fetch(those.order_by(_r.number))

    def approvals(self, project_id: int, numbers: Sequence[int]) -> dict[int, tuple[Approval, ...]]:
        """By a decision's number, one for each text that it has had, in order. A change of its record is none."""
        found: dict[int, tuple[Approval, ...]] = {}
        texts: dict[int, str] = {}
        rows = prepared.rows(self.connection, _WORDINGS, {"project": project_id, "numbers": numbers})
        for number, _, text, at, approvers in sorted(rows, key=lambda row: row[1]):
            if texts.get(number) != text:
                found[number], texts[number] = (*found.get(number, ()), Approval(at, approvers)), text
        return found

    def former(self, project: Project) -> dict[int, Former]:
        """By number: the decisions that have left the pack."""
        if not project.revision:
            return {}
        key = self._hash(project.id, project.revision)
        if (found := _former.get((project.id, key))) is None:
            if len(_former) >= _PACKS_KEPT:
                _former.clear()
            found = _former[project.id, key] = self._read_former(project)
        return found

    def _hash(self, project_id: int, number: int) -> str:
        known, key = {} if self._hashes is None else self._hashes, (project_id, number)
        if key not in known:
            (known[key],) = prepared.column(self.connection, _HASH, {"project": project_id, "number": number})
        return known[key]

    def _read_former(self, project: Project) -> dict[int, Former]:
        standing = self.pack(project).section(Kind.DECISION)
        still = {item.number for item in standing}
        ended = (
            _ITEMS.add_columns(_i.until, _r.at)
            .join_from(_items, _revisions, (_r.project_id == _i.project_id) & (_r.number == _i.until))
            .where(_i.project_id == project.id, _i.kind == Kind.DECISION, _i.until <= project.revision)
            .order_by(_i.until)
        )
        rows = (row for row in self.connection.execute(ended) if row.number not in still)
        last = {row.number: Former(Item(*row[:-2]), row.until, row.at.date()) for row in rows}
        for item in sorted([*standing, *(each.item for each in last.values())], key=lambda item: item.number):
            for number in last.keys() & item.record.replaces:
                last[number] = replace(last[number], successors=(*last[number].successors, item.number))
        return last

    def _build(self, project_id: int, number: int) -> Pack:
        (revision,) = self.where(project_id=project_id, number=number)
        standing = _ITEMS.where(
            _i.project_id == project_id, _i.since <= number, or_(_i.until.is_(None), _i.until > number)
        )
        items = [Item(*row) for row in self.connection.execute(standing)]
        return Pack(
            title=revision.title,
            revision=number,
            published=revision.at.date(),
            purpose=revision.purpose,
            owner=revision.owner,
            items=tuple(sorted(items, key=lambda item: (_KINDS.index(item.kind), item.number))),
            policy=revision.policy,
            format=revision.format,
        )


_AFTER = (
    Revisions.selection()
    .where(_r.project_id == bindparam("project"), _r.number > bindparam("number"))
    .order_by(_r.number)
)
