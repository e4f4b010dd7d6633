"""The copy that is made before a migration. It names no table, so it suits any old schema.

SQLite's is a file beside the database. PostgreSQL's is a schema inside it, since the replica that happens to
migrate may have no lasting disk.
"""

import errno
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from minutebook.storage import sqlite

# The queue's tables only point at rows of ours, and another owner's belong to another program.
_TABLES = """
    SELECT quote_ident(tablename) FROM pg_tables
    WHERE schemaname = current_schema() AND NOT starts_with(tablename, 'procrastinate_') AND tableowner =
        (SELECT tableowner FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'alembic_version')
"""
_GRANTEES = """
    SELECT DISTINCT grantee::regrole::text FROM pg_namespace, aclexplode(nspacl)
    WHERE nspname = :name AND grantee NOT IN (0, nspowner)
"""
_LATEST = """
    SELECT substring(nspname, 13, 4), nspname, obj_description(oid, 'pg_namespace') FROM pg_namespace
    WHERE nspname = ('safety_copy_' || substring(nspname, 13, 4) || '_of_' || current_schema())::name
    ORDER BY 3 DESC LIMIT 1
"""


@dataclass(frozen=True, slots=True)
class SafetyCopy:
    version: str
    # A file's path, or a schema's name.
    place: str
    taken_at: datetime


def keep(connection: Connection, version: str) -> None:
    """The caller holds the writers' turn."""
    if connection.dialect.name == "sqlite":
        sqlite.keep_copy(connection, f"schema-{version}")
        return
    try:
        _keep_in_schema(connection, f"safety_copy_{version}_of_{connection.scalar(text('SELECT current_schema()'))}")
    except DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        raise OSError(
            errno.EIO,
            f"no safety copy could be made before upgrading it ({cause}). "
            "That takes room for its tables twice, and the CREATE right on the database",
        ) from error


def _keep_in_schema(connection: Connection, name: str) -> None:
    run, schema = connection.exec_driver_sql, connection.dialect.identifier_preparer.quote(name)
    run(f"DROP SCHEMA IF EXISTS {schema} CASCADE")
    run(f"CREATE SCHEMA {schema}")
    run(f"COMMENT ON SCHEMA {schema} IS '{datetime.now(UTC).isoformat()}'")
    # Default privileges may have let others in.
    others = connection.scalars(text(_GRANTEES), {"name": name}).all()
    run(f"REVOKE ALL ON SCHEMA {schema} FROM {', '.join(['PUBLIC', *others])}")
    for table in connection.scalars(text(_TABLES)).all():
        run(f"CREATE TABLE {schema}.{table} AS TABLE {table}")


def latest(connection: Connection) -> SafetyCopy | None:
    if connection.dialect.name != "sqlite":
        found = connection.execute(text(_LATEST)).first()
        return SafetyCopy(found[0], found[1], datetime.fromisoformat(found[2])) if found else None
    path = Path(connection.engine.url.database or "")
    copies = [each for each in path.parent.glob(f"*.schema-????{path.suffix}") if each.name.startswith(f"{path.stem}.")]
    dated = (SafetyCopy(file.name.removesuffix(path.suffix)[-4:], str(file), sqlite.copied_at(file)) for file in copies)
    return max(dated, key=lambda copy: (copy.taken_at, copy.version), default=None)
