"""The database. Writes take turns on one thread; reads have their own connections and cannot write."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from minutebook.storage import migrations, sqlite
from minutebook.storage.connections import Connections, as_unavailable
from minutebook.storage.connections import StoreUnavailable as StoreUnavailable
from minutebook.storage.search.merging import merge
from minutebook.storage.tx import Tx
from minutebook.storage.writer import Write, Writer

P = ParamSpec("P")
T = TypeVar("T")
_READERS = 2
_MOST_TOGETHER = 32


class Store:
    def __init__(self, url: str) -> None:
        self.url = url
        # Whether several replicas may serve from it.
        self.shared = not url.startswith("sqlite")
        self.now: Callable[[], datetime] = partial(datetime.now, UTC)
        # How many commits the database has failed at. An action sees those of all the writes before it.
        self.failures = 0
        # Both are called on the writer's thread.
        self.before_commit: Callable[[Tx], None] = lambda tx: None
        self.after_commit: Callable[[Tx], None] = lambda tx: None
        # Ends a transaction that erased text on SQLite. Whoever runs jobs can put the merge off instead.
        self.merge_index: Callable[[Tx], None] = lambda tx: merge(tx.connection)
        if self.shared:
            from minutebook.storage.postgres import open_engine
        else:
            from minutebook.storage.sqlite import open_engine
        self._writing = Connections(open_engine(url, writer=True, connections=1), keep=not self.shared)
        self._reading = Connections(open_engine(url, writer=False, connections=_READERS), keep=not self.shared)
        # Replicas take turns at one lock, which a long group would keep from the others.
        self._writer = Writer(self._commit, 1 if self.shared else _MOST_TOGETHER)
        self._read_threads = ThreadPoolExecutor(_READERS, "store-read")
        try:
            migrations.upgrade(self._reading.engine, self._writing.engine)
        except BaseException:
            self.close()
            raise

    async def write(self, action: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Returns once it is on the disk."""
        result: T = await self._writer.submit(lambda tx: action(tx, *args, **kwargs))
        return result

    def write_soon(
        self, action: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        """For a write that need not be waited for. It goes ahead of the caller's next one, and shares its commit."""
        return self._writer.submit(lambda tx: action(tx, *args, **kwargs), at_once=False)

    async def read(self, query: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        call = partial(self.read_now, query, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._read_threads, call)

    async def glance(self, query: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """A read that stays short however much is stored.

        SQLite never makes a read wait, so there it costs less in place than its trip to a thread would.
        """
        return await self.read(query, *args, **kwargs) if self.shared else self.read_now(query, *args, **kwargs)

    def write_now(self, action: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        self._commit([write := Write(lambda tx: action(tx, *args, **kwargs))])
        if write.error:
            raise write.error
        result: T = write.result
        return result

    def read_now(self, query: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self._reading.lend() as connection, self._transaction(connection, writer=False):
            return query(Tx(connection, self.now()), *args, **kwargs)

    def close(self) -> None:
        self._writer.close()
        self._read_threads.shutdown()
        self._reading.close()
        self._writing.close()

    def _transaction(self, connection: Connection, *, writer: bool) -> AbstractContextManager[object]:
        if connection.dialect.name == "sqlite":
            return sqlite.transaction(connection, writer=writer)
        # Even a read ends in a commit, since a rollback makes psycopg forget its prepared statements.
        return connection.begin()

    def _commit(self, writes: Sequence[Write]) -> None:
        try:
            self._try_commit(writes)
        except StoreUnavailable:
            self.failures += 1
            raise

    def _try_commit(self, writes: Sequence[Write]) -> None:
        with self._writing.lend() as connection:
            with self._transaction(connection, writer=True):
                if len(writes) == 1:
                    done = [(writes[0], self._run(connection, writes[0]))]
                else:
                    done = [(write, tx) for write in writes if (tx := self._run_apart(connection, write))]
            for _, tx in done:
                self.after_commit(tx)
            if not self.shared and (erasing := [(write, tx) for write, tx in done if tx.scrub]):
                try:
                    sqlite.scrub(connection, rewrite=any(tx.rewrite for _, tx in erasing))
                except sqlite3.Error as error:
                    # All are committed, so only those that asked for it are told.
                    for write, _ in erasing:
                        write.error = as_unavailable(error) or error

    def _run(self, connection: Connection, write: Write) -> Tx:
        tx = Tx(connection, self.now())
        write.result = write.action(tx)
        if tx.scrub and not (self.shared or tx.index.merged):
            if tx.rewrite:
                merge(connection)
            else:
                self.merge_index(tx)
        self.before_commit(tx)
        return tx

    def _run_apart(self, connection: Connection, write: Write) -> Tx | None:
        """One action's failure undoes only that action. The database's own undoes the whole group."""
        driver, tx = sqlite.driver_of(connection), None
        driver.execute("SAVEPOINT action")
        try:
            tx = self._run(connection, write)
        except Exception as error:
            if as_unavailable(error):
                raise
            write.error = error
            driver.execute("ROLLBACK TO action")
        driver.execute("RELEASE action")
        return tx
