"""The queries that every table has. Statements are built once: building one costs more than running it."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from functools import cache
from itertools import starmap
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar

from sqlalchemy import ColumnElement, Connection, Executable, Select, Table, bindparam, func, select
from sqlmodel import SQLModel

from minutebook.storage.queries import prepared

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    class Record(DataclassInstance, Protocol):
        @property
        def id(self) -> int: ...


R = TypeVar("R", bound="Record")
# The columns that a query compares, each with whether it is compared with NULL.
Shape = tuple[tuple[str, bool], ...]
_SKIP = "UPDATE sqlite_sequence SET seq = seq + ? WHERE name = ?"


def table_of(row: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(row.__tablename__)]


class Rows(Generic[R]):
    """One table's rows, as records. Keyword arguments are columns, and the values that they must equal."""

    table: ClassVar[Table]
    record: ClassVar[type[Any]]
    columns: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls, row: type[SQLModel] | None = None, record: type[Any] | None = None) -> None:
        super().__init_subclass__()
        if row and record:
            cls.table, cls.record = table_of(row), record
            cls.columns = tuple(field.name for field in fields(record))

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def get(self, row_id: int) -> R:
        """For an id that another row holds, and so must exist."""
        (record,) = self.fetch(self._select_equal("id"), {"id": row_id})
        return record

    def find(self, **equal: object) -> R | None:
        found = self._equal_to(equal)
        return found[0] if found else None

    def where(self, **equal: object) -> list[R]:
        """In the order in which they were added."""
        return self._equal_to(equal)

    def among(self, ids: Iterable[int]) -> list[R]:
        ids = sorted(set(ids))
        return self.fetch(self._select_among(), {"ids": ids}) if ids else []

    def count(self, **equal: object) -> int:
        return int(prepared.column(self.connection, self._count(shape_of(equal)), bound_from(equal))[0])

    def add(self, record: R) -> R:
        values = self.values(record)
        ((row_id,),) = prepared.rows(self.connection, self._insert(), values)
        added: R = self.record(**values, id=row_id)
        return added

    def update(self, record: R, **changes: Any) -> R:
        """Write only the named columns, so that an old record cannot undo a newer write to the others."""
        self.update_where({"id": record.id}, **changes)
        return replace(record, **changes)

    def update_where(self, equal: Mapping[str, object], /, **changes: object) -> int:
        return prepared.changed(self.connection, self._update(shape_of(equal)), bound_from(equal) | changes)

    def delete(self, **equal: object) -> int:
        return prepared.changed(self.connection, self._delete(shape_of(equal)), bound_from(equal))

    def skip_ids(self, count: int = 1000) -> None:
        """Leave ids unused. On SQLite, only a table whose ids are never reused keeps such a count."""
        name = self.table.name
        if self.connection.dialect.name != "sqlite":
            sequence = func.pg_get_serial_sequence(name, "id")
            self.connection.execute(select(func.setval(sequence, func.nextval(sequence) + count)))
        elif not self.connection.exec_driver_sql(_SKIP, (count, name)).rowcount:
            self.connection.exec_driver_sql("INSERT INTO sqlite_sequence (seq, name) VALUES (?, ?)", (count, name))

    def fetch(self, statement: Executable, parameters: Mapping[str, object] | None = None) -> list[R]:
        return [*starmap(self.record, prepared.rows(self.connection, statement, parameters or {}))]

    def _equal_to(self, equal: Mapping[str, object]) -> list[R]:
        if None in equal.values():
            return self.fetch(self._select(shape_of(equal)), bound_from(equal))
        return self.fetch(self._select_equal(*equal), equal)

    def values(self, record: R) -> dict[str, Any]:
        return {name: getattr(record, name) for name in self.columns if name != "id"}

    @classmethod
    def selection(cls) -> Select[Any]:
        """The start of a statement for `fetch`."""
        return select(*(cls.table.c[name] for name in cls.columns))

    @classmethod
    def _matching(cls, shape: Shape) -> list[ColumnElement[bool]]:
        c = cls.table.c
        return [c[name].is_(None) if null else c[name] == bindparam(f"is_{name}") for name, null in shape]

    @classmethod
    @cache
    def _select(cls, shape: Shape) -> Executable:
        return cls.selection().where(*cls._matching(shape)).order_by(cls.table.c.id)

    @classmethod
    @cache
    def _select_equal(cls, *names: str) -> Executable:
        c = cls.table.c
        return cls.selection().where(*(c[name] == bindparam(name) for name in names)).order_by(c.id)

    @classmethod
    @cache
    def _count(cls, shape: Shape) -> Executable:
        return select(func.count()).select_from(cls.table).where(*cls._matching(shape))

    @classmethod
    @cache
    def _select_among(cls) -> Executable:
        among = cls.table.c.id.in_(bindparam("ids", expanding=True))
        return cls.selection().where(among).order_by(cls.table.c.id)

    @classmethod
    @cache
    def _insert(cls) -> Executable:
        return cls.table.insert().returning(cls.table.c.id)

    @classmethod
    @cache
    def _update(cls, shape: Shape) -> Executable:
        return cls.table.update().where(*cls._matching(shape))

    @classmethod
    @cache
    def _delete(cls, shape: Shape) -> Executable:
        return cls.table.delete().where(*cls._matching(shape))


def shape_of(equal: Mapping[str, object]) -> Shape:
    return tuple([(name, value is None) for name, value in equal.items()])


def bound_from(equal: Mapping[str, object]) -> dict[str, object]:
    return {f"is_{name}": value for name, value in equal.items() if value is not None}
