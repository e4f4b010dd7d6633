"""SQLite, set up so that a commit survives a power cut and deleted text leaves the file."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import Connection, Engine, create_engine, event

_PRAGMAS = (
    "busy_timeout=30000",
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    "secure_delete=ON",
    # In KiB. Each commit empties the readers' caches anyway, and the system caches the file.
    "cache_size=-512",
)

# By whether it is a writer's, which takes the lock first, or it could read, lose a race, and fail rather than wait.
_BEGIN = {True: "BEGIN IMMEDIATE", False: "BEGIN"}
# The field that dates a copy has 32 bits.
_EPOCH, _SECOND = datetime(2026, 1, 1, tzinfo=UTC), timedelta(seconds=1)


def open_engine(url: str, *, writer: bool, connections: int) -> Engine:
    engine = create_engine(url, pool_size=connections, max_overflow=4, hide_parameters=True)
    path = Path(engine.url.database or "")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        # SQLite gives its other files the mode of this one. Closing an existing one would drop its locks.
        os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None
        for pragma in _PRAGMAS if writer else (*_PRAGMAS, "query_only=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        driver_of(connection).execute(_BEGIN[writer])

    return engine


@contextmanager
def transaction(connection: Connection, *, writer: bool) -> Iterator[None]:
    """For a connection that is kept. To SQLAlchemy, whose ceremony costs more than most queries, it is all one."""
    driver = driver_of(connection)
    if connection.in_transaction():
        driver.execute(_BEGIN[writer])
    else:
        connection.begin()
    try:
        yield
        driver.commit()
    except BaseException:
        connection.rollback()
        raise


def scrub(connection: Connection, *, rewrite: bool = False) -> None:
    """Deleted text stays in the write-ahead log until that is emptied. `search.merging` sees to the index."""
    if rewrite:
        # A row that moved to another page leaves a copy in the old page's gap, which `secure_delete` never sees.
        driver_of(connection).execute("VACUUM")
    driver_of(connection).execute("PRAGMA wal_checkpoint(TRUNCATE)")


def keep_copy(connection: Connection, label: str) -> None:
    """Copy what is committed to a file beside the database. The caller holds the writers' turn."""
    path = Path(connection.engine.url.database or "")
    copy = path.with_name(f"{path.stem}.{label}{path.suffix}")
    unfinished = copy.with_name(f"{copy.name}.part")
    unfinished.unlink(missing_ok=True)
    unfinished.touch(0o600)
    try:
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(unfinished)) as target:
            source.backup(target)
            # Inside it, since copying a file changes the file's own times.
            target.execute(f"PRAGMA user_version={(datetime.now(UTC) - _EPOCH) // _SECOND}")
    except sqlite3.Error as error:
        unfinished.unlink()
        raise OSError(errno.EIO, f"no safety copy could be made before upgrading it ({error})") from error
    unfinished.replace(copy)


def copied_at(copy: Path) -> datetime:
    with closing(sqlite3.connect(f"{copy.absolute().as_uri()}?immutable=1", uri=True)) as connection:
        seconds: int = connection.execute("PRAGMA user_version").fetchone()[0]
    return _EPOCH + seconds * _SECOND


def enforce_foreign_keys(connection: Connection, on: bool) -> None:
    driver_of(connection).execute(f"PRAGMA foreign_keys={'ON' if on else 'OFF'}")


def driver_of(connection: Connection) -> sqlite3.Connection:
    driver = connection.connection.driver_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver


def means_damage(error: BaseException) -> bool:
    return getattr(getattr(error, "orig", error), "sqlite_errorname", "").startswith(
        ("SQLITE_CORRUPT", "SQLITE_NOTADB")
    )


def is_sound(file: Path) -> bool:
    """It reads the whole file."""
    try:
        with closing(sqlite3.connect(file)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError as error:
        if means_damage(error):
            return False
        raise
