"""An upgrade can be undone from the copy that it made, on whichever database the suite runs on."""

import os
import shutil
from contextlib import closing, contextmanager
from datetime import timedelta
from uuid import uuid4

import pytest
from sqlalchemy import make_url

from minutebook.adapters.backup.archive import write_backup
from minutebook.storage import migrations
from minutebook.storage.migrations import safety_copies
from minutebook.storage.store import Store
from tests.backup.test_restore import a_day_of_work, goes_on_working, move_house, restore, rows
from tests.kit import postgres

# After it, neither the tables of its time nor today's definitions fit the other.
HARMFUL = """
from alembic import op

revision, down_revision = "9998", "{latest}"


def upgrade():
    op.execute("DELETE FROM notes")
    op.execute("ALTER TABLE marks RENAME COLUMN value TO worth")
"""


@pytest.fixture
def next_release(tmp_path_factory):
    folder = shutil.copytree(migrations._HERE, tmp_path_factory.mktemp("release") / "migrations")
    (folder / "versions" / "9998_next.py").write_text(HARMFUL.format(latest=migrations.latest()))

    @contextmanager
    def installed():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(migrations, "_HERE", folder)
            yield

    return installed


@pytest.fixture
def role():
    """It is asked for ahead of the database, so that it is dropped after it."""
    postgres.need_server()
    name = f"minutebook_test_{uuid4().hex}"
    postgres.run_sql(postgres.SERVER, f"CREATE ROLE {name} LOGIN PASSWORD '{name}'")
    yield name
    postgres.run_sql(postgres.SERVER, f"DROP ROLE {name}")


def as_role(url, role):
    return make_url(url).set(username=role, password=role).render_as_string(hide_password=False)


async def test_a_harmful_upgrade_is_undone(chat, next_release, tmp_path_factory, new_database_url):
    file = tmp_path_factory.mktemp("backups") / "old.tar.gz"
    card = await a_day_of_work(chat)
    await chat.stop()
    with closing(Store(chat.url)) as store:
        before = store.read_now(rows)
    with next_release(), closing(Store(chat.url)) as store:
        assert store.read_now(lambda tx: tx.notes.count()) == 0
        await write_backup(store, chat.home / "repos", file, before_upgrade=True)

    move_house(chat, tmp_path_factory, new_database_url=new_database_url)
    await restore(chat, file, replace=False, resume=True)
    with closing(Store(chat.url)) as store:
        assert store.read_now(rows) == before
    await goes_on_working(chat, card)


async def test_a_copy_of_a_much_older_postgresql_schema_is_restored(chat, tmp_path_factory):
    file = tmp_path_factory.mktemp("backups") / "old.tar.gz"
    with postgres.new_database() as url:
        from minutebook.storage.postgres import open_engine

        engine = open_engine(url, writer=True, connections=1)
        migrations.build(engine, "0001")
        engine.dispose()
        postgres.run_sql(url, "INSERT INTO marks (installation, name, value) VALUES ('chat', 'name', 'kept')")
        with closing(Store(url)) as store:
            store.write_now(lambda tx: tx.marks.set("chat", "name", "lost"))
            await write_backup(store, chat.home / "repos", file, before_upgrade=True)
    await restore(chat, file)
    await chat.start()
    assert chat.read(lambda tx: tx.marks.value("chat", "name")) == "kept"


def test_no_other_role_can_read_the_copy(role, postgres_url, next_release):
    import psycopg

    for kind in ("SCHEMAS", "TABLES"):
        postgres.run_sql(postgres_url, f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {role}, PUBLIC")
    query = f"SELECT * FROM safety_copy_{migrations.latest()}_of_public.notes"
    with next_release():
        Store(postgres_url).close()
    assert postgres.run_sql(postgres_url, query) == []
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        postgres.run_sql(as_role(postgres_url, role), query)


def test_without_a_copy_nothing_is_upgraded(role, next_release):
    with postgres.new_database() as url:
        postgres.run_sql(url, f"GRANT ALL ON SCHEMA public TO {role}")
        Store(as_role(url, role)).close()
        with next_release(), pytest.raises(OSError, match=r"no safety copy.*CREATE right"):
            Store(as_role(url, role))
        assert postgres.run_sql(url, "SELECT version_num FROM alembic_version") == [(migrations.latest(),)]


@pytest.mark.sqlite_only
def test_a_copy_keeps_its_date_when_its_file_is_moved(database_url, next_release):
    with next_release(), closing(Store(database_url)) as store:
        made = store.read_now(lambda tx: safety_copies.latest(tx.connection))
        os.utime(made.place, (4e9, 4e9))
        assert store.read_now(lambda tx: safety_copies.latest(tx.connection)) == made
        assert timedelta(0) <= store.now() - made.taken_at < timedelta(hours=1)
