"""Lending an engine's connections, and telling a database that is away from a fault in a query."""

import sqlite3
from types import TracebackType

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, OperationalError

_MOST_IDLE = 2


class StoreUnavailable(Exception):
    """The database cannot be used just now, as when its disk is full or its server is away.

    Nothing was written, unless a server went away in the middle of the commit itself.
    """


class Connections:
    """With `keep`, connections stay out of the engine's pool, whose checks cost more than most transactions do."""

    def __init__(self, engine: Engine, *, keep: bool) -> None:
        self.engine, self.keep = engine, keep
        self.idle: list[Connection] = []

    def lend(self) -> "_Loan":
        return _Loan(self)

    def close(self) -> None:
        self.keep = False
        while self.idle:
            self.idle.pop().close()
        self.engine.dispose()


class _Loan:
    """One use of a connection. What the database itself fails at comes out as `StoreUnavailable`."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def __enter__(self) -> Connection:
        try:
            self._connection = self._connections.idle.pop()
        except IndexError:
            try:
                self._connection = self._connections.engine.connect()
            except Exception as error:
                if unavailable := as_unavailable(error):
                    raise unavailable from error
                raise
        return self._connection

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self._connections.keep and error is None and len(self._connections.idle) < _MOST_IDLE:
            self._connections.idle.append(self._connection)
        else:
            self._connection.close()
        if error and (unavailable := as_unavailable(error)):
            raise unavailable from error


def as_unavailable(error: BaseException) -> StoreUnavailable | None:
    if isinstance(error, sqlite3.OperationalError):
        return StoreUnavailable(str(error))
    if isinstance(error, DBAPIError) and (isinstance(error, OperationalError) or error.connection_invalidated):
        return StoreUnavailable(str(error.orig).partition("\n")[0])
    return None
