"""With TEST_DATABASE=postgres, `database_url` and so `chat` are on the server that TEST_POSTGRES_URL names."""

import asyncio
import gc
import os
import shutil
import sqlite3
import ssl
import traceback
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import pytest
import structlog
from sqlalchemy.util import LRUCache

from minutebook.bot.features import FEATURES
from minutebook.bot.workers import attempts
from minutebook.storage import migrations, sqlite
from minutebook.storage.store import Store
from tests.kit import postgres
from tests.kit.chat import Chat

DATABASE = os.environ.get("TEST_DATABASE", "sqlite")
WITH_SLOW = bool(os.environ.get("CI") or os.environ.get("SLOW"))
IN_MEMORY = Path("/dev/shm")


def pytest_addoption(parser):
    parser.addoption(
        "--without",
        action="append",
        default=[],
        metavar="FEATURE",
        help="take a feature, and those that need it, off the list",
    )


def has_room_in_memory():
    """A container's is often tiny, or may not hold the hooks that tests give Git."""
    if not (hasattr(os, "ST_NOEXEC") and os.access(IN_MEMORY, os.W_OK)):
        return False
    return shutil.disk_usage(IN_MEMORY).free > 2**30 and not os.statvfs(IN_MEMORY).f_flag & os.ST_NOEXEC


def keep_to_one_core():
    """A worker's threads run in turn, and handing over to another core costs more than most of their steps."""
    if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cores[int(worker.removeprefix("gw")) % len(cores)]})


def pytest_configure(config):
    # The slow tests start processes that should run side by side.
    if not WITH_SLOW:
        keep_to_one_core()
    # Collecting the tests makes a great many objects and little garbage.
    gc.disable()
    # The database and Git sync every commit, and there they need not wait for a disk.
    if has_room_in_memory():
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(IN_MEMORY))
    # Each model client would parse every authority in the file, where a folder's are read when needed.
    os.environ.pop("SSL_CERT_FILE", None)
    os.environ.setdefault("SSL_CERT_DIR", ssl.get_default_verify_paths().openssl_capath)
    for without in config.getoption("--without"):
        for name in [without, *(name for name, needs in FEATURES.items() if without in needs)]:
            FEATURES.pop(name, None)
    config.addinivalue_line("markers", "needs(*features): a test among the core's that is also about these features")
    config.addinivalue_line("markers", "slow: it runs in CI, and with SLOW=1")
    config.addinivalue_line("markers", "drops_jobs: the test expects a job to fail and be dropped")
    config.addinivalue_line("markers", "sqlite_only: the test is about SQLite's files, and always runs on them")
    config.addinivalue_line("markers", "either_database: set on each test that TEST_DATABASE moves")
    if DATABASE not in ("sqlite", "postgres"):
        raise pytest.UsageError("TEST_DATABASE is sqlite or postgres.")
    if DATABASE == "postgres" and not postgres.SERVER:
        raise pytest.UsageError("TEST_DATABASE=postgres needs TEST_POSTGRES_URL, which .ci/postgres prints.")
    # The default draws each traceback with Rich, which takes seconds.
    plain = structlog.dev.ConsoleRenderer(colors=False, exception_formatter=structlog.dev.plain_traceback)
    structlog.configure(processors=[structlog.contextvars.merge_contextvars, structlog.processors.add_log_level, plain])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("slow") and not WITH_SLOW:
            item.add_marker(pytest.mark.skip(reason="It is slow, so it is left to CI. Run: SLOW=1 make test"))
        if any(name not in FEATURES for mark in item.iter_markers("needs") for name in mark.args):
            item.add_marker(pytest.mark.skip(reason="Its feature is off the list."))
        if "new_database_url" in item.fixturenames and not item.get_closest_marker("sqlite_only"):
            item.add_marker("either_database")


def pytest_collection_finish():
    # As the bot does at its start. Going through every SDK's objects again and again takes seconds each time.
    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()


class SharedStatements(LRUCache):
    """SQLAlchemy's key begins with the engine's own dialect, though all SQLite's write the same SQL."""

    def get(self, key, default=None):
        return super().get(key[1:], default)

    def __setitem__(self, key, compiled):
        super().__setitem__(key[1:], compiled)


@pytest.fixture(scope="session", autouse=True)
def statements_compiled_once():
    """As in a running bot. Each test has new engines, and would spend a third of its time writing SQL."""
    shared = partial(sqlite.create_engine, execution_options={"compiled_cache": SharedStatements(4000)})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite, "create_engine", shared)
        yield


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Migrated once, and copied for each test."""
    path = tmp_path_factory.mktemp("schema") / "minutebook.db"
    Store(f"sqlite:///{path}").close()
    return path


@pytest.fixture
def migrated_already(monkeypatch, empty_database):
    """A new SQLite database is given the tables that the migrations made once, since they take half a second."""
    upgrade = migrations.upgrade

    def copy_first(reader, writer):
        if writer.dialect.name == "sqlite":
            with writer.connect() as connection, closing(sqlite3.connect(empty_database)) as migrated:
                if not sqlite.driver_of(connection).execute("SELECT 1 FROM sqlite_master").fetchall():
                    migrated.backup(sqlite.driver_of(connection))
        upgrade(reader, writer)

    monkeypatch.setattr(migrations, "upgrade", copy_first)


@pytest.fixture(scope="session")
def empty_postgres():
    with postgres.new_database() as url:
        postgres.migrate(url)
        yield url


@pytest.fixture
def sqlite_url(tmp_path, empty_database):
    return f"sqlite:///{shutil.copy(empty_database, tmp_path)}"


@pytest.fixture
def postgres_url(empty_postgres):
    with postgres.new_database(like=empty_postgres) as url:
        yield url


@pytest.fixture
def new_database_url(request):
    """Gives another empty database each time. SQLite's is in the folder that is passed."""
    if DATABASE == "sqlite" or request.node.get_closest_marker("sqlite_only"):
        empty = request.getfixturevalue("empty_database")
        yield lambda folder: f"sqlite:///{shutil.copy(empty, folder)}"
    else:
        empty = request.getfixturevalue("empty_postgres")
        with ExitStack() as made:
            yield lambda _: made.enter_context(postgres.new_database(like=empty))


@pytest.fixture
def database_url(tmp_path, new_database_url):
    return new_database_url(tmp_path)


@pytest.fixture
def logs():
    with structlog.testing.capture_logs() as entries:
        yield entries


@pytest.fixture
def no_job_dropped(request, monkeypatch):
    """A job that raises is only logged, so without this a test could pass over a crash."""
    failures = []

    def exception(*args, **kwargs):
        failures.append(traceback.format_exc())
        structlog.get_logger().exception(*args, **kwargs)

    logger = structlog.get_logger()
    logger.exception = exception
    monkeypatch.setattr(attempts, "logger", logger)
    yield
    if failures and not request.node.get_closest_marker("drops_jobs"):
        pytest.fail("A job was dropped. If that is meant, mark the test `drops_jobs`.\n" + failures[0], pytrace=False)


@pytest.fixture(scope="session")
def first_chat(tmp_path_factory, empty_database):
    """Started once, and copied for each test."""
    home = tmp_path_factory.mktemp("first")
    chat = Chat(home, f"sqlite:///{shutil.copy(empty_database, home)}")

    async def start_and_stop():
        await chat.start()
        await chat.stop()

    asyncio.run(start_and_stop())
    return chat


@pytest.fixture
async def chat(tmp_path, database_url, first_chat, no_job_dropped, monkeypatch):
    # A busy test machine is no stalled replica.
    monkeypatch.setattr("minutebook.storage.postgres._STALL_MILLISECONDS", 60_000)
    chat = Chat(tmp_path, database_url)
    await (chat.start_like(first_chat) if database_url.startswith("sqlite") else chat.start())
    yield chat
    await chat.stop()
    assert not [sent.text for platform in chat.platforms for sent in platform.unread], "replies left unread"
