"""What actions and reads take for granted, on either database."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest
from sqlalchemy.exc import DBAPIError

from minutebook.storage.git import turns
from minutebook.storage.store import Store, StoreUnavailable
from tests.kit.postgres import new_database, run_sql


def value(tx):
    return tx.marks.value("chat", "count")


def count_up(tx):
    tx.marks.set("chat", "count", str(int(value(tx) or 0) + 1))


async def test_writers_take_turns(database_url):
    with closing(Store(database_url)) as one, closing(Store(database_url)) as other:
        await asyncio.gather(*(store.write(count_up) for store in (one, other) for _ in range(25)))
        assert await one.read(value) == "50"


def test_a_read_sees_one_snapshot(database_url):
    with closing(Store(database_url)) as store:
        store.write_now(count_up)
        assert store.read_now(lambda tx: (value(tx), store.write_now(count_up), value(tx))) == ("1", None, "1")
        assert store.read_now(value) == "2"


def test_a_read_cannot_write(database_url):
    with closing(Store(database_url)) as store, pytest.raises((StoreUnavailable, DBAPIError), match=r"read-?only"):
        store.read_now(count_up)


def test_a_nul_does_not_cost_the_text_around_it(database_url):
    with closing(Store(database_url)) as store:
        store.write_now(lambda tx: tx.marks.set("chat", "count", "one\0two"))
        assert store.read_now(value).replace("\0", "") == "onetwo"


def test_a_database_that_cannot_hold_every_character_is_refused():
    with new_database(encoding="LATIN1") as url, pytest.raises(DBAPIError, match="must be UTF8"):
        Store(url)


async def test_a_writer_that_stalls_loses_its_turn_and_its_changes(postgres_url, monkeypatch):
    monkeypatch.setattr("minutebook.storage.postgres._STALL_MILLISECONDS", 500)
    stalling, wake = threading.Event(), threading.Event()

    def stall(tx):
        tx.marks.set("chat", "count", "100")
        stalling.set()
        wake.wait(30)

    with closing(Store(postgres_url)) as stalled:
        late = asyncio.create_task(stalled.write(stall))
        await asyncio.to_thread(stalling.wait)
        monkeypatch.undo()
        with closing(Store(postgres_url)) as other:
            await other.write(count_up)
        wake.set()
        with pytest.raises(StoreUnavailable):
            await late
        assert await stalled.read(value) == "1"


def test_connections_that_the_server_has_closed_are_replaced(postgres_url):
    with closing(Store(postgres_url)) as store:
        store.write_now(count_up)
        ours = "datname = current_database() AND application_name = 'minutebook'"
        assert run_sql(postgres_url, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {ours}")
        store.write_now(count_up)
        assert store.read_now(value) == "2"


async def test_a_clone_is_taken_from_a_holder_that_stalls(tmp_path, monkeypatch):
    monkeypatch.setattr(turns, "STALL_SECONDS", 0.1)
    with turns.FileLock(tmp_path / "clone"):
        async with asyncio.timeout(10), turns.turn(tmp_path / "clone"):
            with pytest.raises(turns.Timeout):
                turns.FileLock(tmp_path / "clone").acquire(blocking=False)


async def test_a_clone_stays_with_a_holder_that_is_only_slow(tmp_path, monkeypatch):
    monkeypatch.setattr(turns, "STALL_SECONDS", 0.2)
    async with turns.turn(tmp_path / "clone"):
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0.6), turns.turn(tmp_path / "clone"):
                pass


def fail_after_writing(tx):
    tx.marks.set("chat", "count", "100")
    raise LookupError


async def test_an_action_that_fails_takes_none_of_those_beside_it_along(database_url):
    with closing(Store(database_url)) as store:
        told = []
        store.after_commit = told.append
        together = [store.write_soon(action) for action in (count_up, fail_after_writing, count_up)]
        results = await asyncio.gather(*together, return_exceptions=True)
        assert [type(each) for each in results] == [type(None), LookupError, type(None)]
        assert (await store.read(value), len(told)) == ("2", 2)


@pytest.mark.sqlite_only
async def test_a_full_disk_fails_every_action_that_shared_the_commit(database_url):
    def fill_the_disk(tx):
        pages = tx.connection.exec_driver_sql("PRAGMA page_count").scalar()
        tx.connection.exec_driver_sql(f"PRAGMA max_page_count={pages}")
        tx.marks.set("chat", "large", "x" * 1_000_000)

    with closing(Store(database_url)) as store:
        together = [store.write_soon(action) for action in (count_up, fill_the_disk, count_up)]
        results = await asyncio.gather(*together, return_exceptions=True)
        assert [type(each) for each in results] == [StoreUnavailable] * 3
        await store.write(count_up)
        assert await store.glance(value) == "1"


@pytest.mark.sqlite_only
async def test_a_scrub_that_fails_is_told_only_to_the_action_that_asked_for_it(database_url, monkeypatch):
    def no_room(connection, rewrite):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr("minutebook.storage.sqlite.scrub", no_room)
    with closing(Store(database_url)) as store:
        together = [store.write_soon(lambda tx: setattr(tx, "scrub", True)), store.write_soon(count_up)]
        results = await asyncio.gather(*together, return_exceptions=True)
        assert ([type(each) for each in results], await store.read(value)) == ([StoreUnavailable, type(None)], "1")


async def test_a_write_that_is_cancelled_before_its_turn_is_not_made(database_url):
    with closing(Store(database_url)) as store:
        store.write_soon(count_up).cancel()
        await store.write(count_up)
        assert await store.glance(value) == "1"
