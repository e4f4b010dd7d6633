"""Running a statement that is used again and again straight on SQLite's driver.

SQLite answers most of a turn's statements in less time than SQLAlchemy takes to dispatch them.
SQLAlchemy still writes the SQL and converts every value; only its dispatch is skipped.
"""

import sqlite3
import weakref
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, get_origin

from sqlalchemy import ClauseElement, Connection, DateTime, Delete, Dialect, Executable, Insert, Select, Update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.types import TypeEngine

from minutebook.storage.tables.columns import Json, Word

Converter = Callable[[Any], Any]
# Each length of a list is another SQL text, so a list is filled up to a power of two.
_LONGEST_LIST = 256


@dataclass(frozen=True, slots=True)
class _Plan:
    sql: str
    # For each placeholder: its name, the value that the statement itself gives it, and its converter.
    inputs: Sequence[tuple[str, Any, Converter | None]]
    # Set if the placeholders are the parameters, in their order, and none needs converting. Most look-ups are so.
    as_given: bool
    # The result's columns that need converting, by position.
    outputs: Sequence[tuple[int, Converter]]
    # The placeholders that stand for a list, and the SQL for their lengths.
    lists: Sequence[str]
    texts: dict[tuple[int, ...], str] = field(default_factory=dict)


# By the `id` of a statement, for as long as it lives, and then by the names of the parameters.
# None where only SQLAlchemy can run it.
_plans: dict[int, dict[tuple[str, ...], _Plan | None]] = {}
# By a column's type. Times are the dearest values to read, and a turn reads the same ones again and again.
_time_readers: dict[type, Converter] = {}


def rows(connection: Connection, statement: Executable, parameters: Mapping[str, Any]) -> Sequence[Sequence[Any]]:
    plan = _plan_for(connection, statement, parameters)
    if plan is None:
        return connection.execute(statement, parameters).all()
    found, _ = _run(connection, statement, plan, parameters)
    if outputs := plan.outputs:
        for number, row in enumerate(found):
            found[number] = row = list(row)
            for position, convert in outputs:
                row[position] = convert(row[position])
    return found


def column(connection: Connection, statement: Executable, parameters: Mapping[str, Any]) -> list[Any]:
    return [row[0] for row in rows(connection, statement, parameters)]


def changed(connection: Connection, statement: Executable, parameters: Mapping[str, Any]) -> int:
    """How many rows the statement changes."""
    plan = _plan_for(connection, statement, parameters)
    return (
        _run(connection, statement, plan, parameters)[1] if plan else connection.execute(statement, parameters).rowcount
    )


def for_each(connection: Connection, statement: Executable, each: Sequence[Mapping[str, Any]]) -> None:
    if len(each) == 1:
        changed(connection, statement, each[0])
    elif each:
        connection.execute(statement, each)


def _run(
    connection: Connection, statement: Executable, plan: _Plan, parameters: Mapping[str, Any]
) -> tuple[list[Any], int]:
    if not connection.in_transaction():
        connection.begin()
    if plan.as_given:
        sql, values = plan.sql, [*parameters.values()]
    elif plan.lists:
        parameters = {**parameters, **{name: _filled(parameters[name]) for name in plan.lists}}
        lengths = tuple(len(parameters[name]) for name in plan.lists)
        if lengths not in plan.texts:
            compiled = _compiled(statement, tuple(parameters), connection.dialect)
            plan.texts[lengths] = compiled.construct_expanded_state(dict(parameters)).statement
        sql, values = plan.texts[lengths], _flattened(plan, parameters)
    else:
        get, sql = parameters.get, plan.sql
        values = [convert(get(name, own)) if convert else get(name, own) for name, own, convert in plan.inputs]
    driver: Any = connection.connection.dbapi_connection
    try:
        cursor = driver.execute(sql, values)
        return cursor.fetchall(), cursor.rowcount
    except sqlite3.Error as error:
        raise DBAPIError.instance(sql, None, error, sqlite3.Error) from error


def _filled(among: Collection[Any]) -> list[Any]:
    """To `IN`, a value that is repeated means nothing more."""
    values = list(among)
    return values + values[-1:] * ((1 << (len(values) - 1).bit_length()) - len(values))


def _flattened(plan: _Plan, parameters: Mapping[str, Any]) -> list[Any]:
    values: list[Any] = []
    for name, own, convert in plan.inputs:
        given = parameters[name] if name in plan.lists else [parameters.get(name, own)]
        values += map(convert, given) if convert else given
    return values


def _plan_for(connection: Connection, statement: Executable, parameters: Mapping[str, Any]) -> _Plan | None:
    if connection.dialect.name != "sqlite":
        return None
    plans = _plans.get(id(statement))
    if plans is None:
        # A statement that is built for one use never comes back, and is not worth compiling.
        _plans[id(statement)] = {}
        weakref.finalize(statement, _plans.pop, id(statement), None)
        return None
    names = tuple(parameters)
    if names not in plans:
        plans[names] = _make_plan(statement, names, connection.dialect)
    plan = plans[names]
    if plan and plan.lists and not all(0 < len(parameters[name]) <= _LONGEST_LIST for name in plan.lists):
        return None
    return plan


def _compiled(statement: Executable, names: Sequence[str], dialect: Dialect) -> SQLCompiler:
    assert isinstance(statement, ClauseElement)
    compiled = statement.compile(dialect=dialect, column_keys=names)
    assert isinstance(compiled, SQLCompiler)
    return compiled


def _make_plan(statement: Executable, names: Sequence[str], dialect: Dialect) -> _Plan | None:
    compiled = _compiled(statement, names, dialect)
    if compiled.literal_execute_params or compiled.prefetch:
        return None
    binds = [(name, compiled.binds[name]) for name in compiled.positiontup or ()]
    if not isinstance(statement, Select | Insert | Update | Delete) or any(
        (bind.required or bind.expanding) and name not in names for name, bind in binds
    ):
        return None
    inputs = [(name, bind.value, bind.type.dialect_impl(dialect).bind_processor(dialect)) for name, bind in binds]
    converters = (_reader(each.type, dialect) for each in statement.exported_columns)
    outputs = [(position, each) for position, each in enumerate(converters) if each]
    lists = [name for name, bind in binds if bind.expanding]
    as_given = not lists and [(name, convert) for name, _, convert in inputs] == [(name, None) for name in names]
    return _Plan(compiled.string, inputs, as_given, outputs, lists)


def _reader(kind: TypeEngine[Any], dialect: Dialect) -> Converter | None:
    convert = kind.dialect_impl(dialect).result_processor(dialect, None)
    if convert and isinstance(getattr(kind, "impl_instance", kind), DateTime):
        return _time_readers.setdefault(type(kind), lru_cache(maxsize=256)(convert))
    if convert and isinstance(kind, Word):
        return cache(convert)
    if convert and isinstance(kind, Json) and get_origin(kind.shape) is tuple:
        # Most are empty.
        return lambda text: () if text == "[]" else convert(text)
    return convert
