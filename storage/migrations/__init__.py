"""Alembic migrations, numbered 0001 onwards.

To change the schema, edit the table and its record, then run
`python -m minutebook.storage.migrations "what changed"` and read the file that it writes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine, inspect

from minutebook.storage import sqlite
from minutebook.storage.migrations import safety_copies

if TYPE_CHECKING:
    from alembic.config import Config

_HERE = Path(__file__).resolve().parent
_EMPTY = "0000"


class NewerSchema(Exception):
    def __init__(self, version: str) -> None:
        super().__init__(
            f"The database has schema {version}, from a newer minutebook than this one, which knows "
            f"up to {latest()}. Upgrade minutebook, or restore a backup made by this version."
        )


def latest() -> str:
    return max((path.name[:4] for path in (_HERE / "versions").glob("[0-9]*.py")), default=_EMPTY)


def upgrade(reader: Engine, writer: Engine) -> None:
    """Any number of processes may call it at once. With nothing to do, it waits for no writer."""
    with reader.connect() as connection:
        if _version(connection) == latest():
            return
    # Imported only when needed: Alembic would add to every start's time and memory.
    from alembic import command

    with writer.connect() as connection, _migrating(connection):
        if (version := _version(connection)) != latest():
            if version != _EMPTY:
                safety_copies.keep(connection, version)
            command.upgrade(configure(connection), "head")


def build(writer: Engine, version: str) -> None:
    """Give an empty database the tables that it would have had at an earlier version."""
    from alembic import command

    with writer.connect() as connection, _migrating(connection):
        command.upgrade(configure(connection), version)


@contextmanager
def _migrating(connection: Connection) -> Iterator[None]:
    if connection.dialect.name != "sqlite":
        from minutebook.storage.postgres import be_patient

        with connection.begin():
            be_patient(connection)
            yield
        return
    # Rebuilding a table with foreign keys on would delete the rows that refer to it.
    sqlite.enforce_foreign_keys(connection, False)
    try:
        with connection.begin():
            yield
    finally:
        sqlite.enforce_foreign_keys(connection, True)


def configure(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_HERE).replace("%", "%%"))
    return config


def _version(connection: Connection) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return _EMPTY
    version: str = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or _EMPTY
    if version > latest():
        raise NewerSchema(version)
    return version
