"""Whole copies of the database, between SQLite and PostgreSQL too."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, MetaData, func, inspect, select

from minutebook.storage import migrations, sqlite
from minutebook.storage.migrations.safety_copies import SafetyCopy
from minutebook.storage.store import Store
from minutebook.storage.tables import schema
from minutebook.storage.tx import Tx

_ROWS_AT_ONCE = 1000


def snapshot(store: Store, file: Path) -> None:
    """Write the database, as it is at one moment, to a new SQLite file. The bot may go on writing."""
    if store.shared:
        with closing(Store(f"sqlite:///{file}")) as copy:
            overwrite(copy, store)
        return
    file.touch(0o600)
    with closing(sqlite3.connect(file)) as target:
        store.read_now(lambda tx: sqlite.driver_of(tx.connection).backup(target))
        # A single file, with no log beside it.
        target.execute("PRAGMA journal_mode=DELETE")


def snapshot_of_copy(store: Store, copy: SafetyCopy, file: Path) -> None:
    """Write a safety copy to a new SQLite file, still in the schema of its time."""
    if not store.shared:
        file.touch(0o600)
        shutil.copyfile(copy.place, file)
        return
    engine = sqlite.open_engine(f"sqlite:///{file}", writer=True, connections=1)
    try:
        migrations.build(engine, copy.version)
        with engine.connect() as target:
            # The tables come in no particular order.
            sqlite.enforce_foreign_keys(target, False)
            with target.begin():
                store.read_now(lambda tx: _copy_schema(tx.connection, copy.place, target))
    finally:
        engine.dispose()


def _copy_schema(source: Connection, name: str, target: Connection) -> None:
    """The target's own tables say what to read, since today's definitions may not fit."""
    from minutebook.storage.postgres import be_patient

    be_patient(source)
    kept, old = set(inspect(source).get_table_names(name)) - {"alembic_version"}, MetaData()
    old.reflect(target, only=lambda table, _: table in kept)
    options = {"schema_translate_map": {None: name}, "yield_per": _ROWS_AT_ONCE}
    for table in old.tables.values():
        for rows in source.execute(select(table), execution_options=options).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])


def overwrite(target: Store, source: Store) -> None:
    """Replace all that the target holds, in one transaction."""
    source.read_now(lambda reading: target.write_now(_copy, reading.connection))


def others_connected(tx: Tx) -> int:
    """On PostgreSQL, the replicas that have shown a sign of life in the last half minute."""
    if not tx.connection.exec_driver_sql("SELECT to_regclass('procrastinate_workers')").scalar():
        return 0
    alive = "SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - interval '30 seconds'"
    return int(tx.connection.exec_driver_sql(alive).scalar_one())


def _copy(tx: Tx, source: Connection) -> None:
    target, tables = tx.connection, schema().sorted_tables
    for connection in (source, target):
        if connection.dialect.name != "sqlite":
            from minutebook.storage.postgres import be_patient

            be_patient(connection)
    on_postgres = target.dialect.name != "sqlite"
    if on_postgres:
        target.exec_driver_sql("TRUNCATE " + ", ".join(f'"{table.name}"' for table in tables))
    else:
        for table in reversed(tables):
            target.execute(table.delete())
    for table in tables:
        last = None
        while True:
            page = select(table).order_by(table.c.id).limit(_ROWS_AT_ONCE)
            rows = source.execute(page if last is None else page.where(table.c.id > last)).mappings().all()
            if not rows:
                break
            target.execute(table.insert(), [dict(row) for row in rows])
            last = rows[-1]["id"]
        if on_postgres and last and last > 0:
            target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))
    tx.scrub = True
