import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from tests.kit.chat import Chat


def state_of(chat):
    with closing(sqlite3.connect(chat.home / "minutebook.db")) as database:
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        tables = {name: database.execute(f'SELECT * FROM "{name}"').fetchall() for name in names}
    # Lanes run side by side, so jobs and timers are numbered in no fixed order.
    tables |= {name: sorted(repr(row[1:]) for row in tables[name]) for name in ("inbox", "outbox", "timers")}
    parts = (chat.app, chat.app.watch, chat.platform, chat.platform.inbox, chat.clock, chat.model, chat.store)
    plain = [{k: v for k, v in vars(part).items() if isinstance(v, int | datetime | None)} for part in parts]
    files = sorted(path.relative_to(chat.home) for path in chat.home.glob("repos/**/*"))
    return tables | {"in memory": plain, "in Git": files}


@pytest.mark.sqlite_only
async def test_the_chat_that_tests_are_given_is_as_a_real_start_leaves_one(chat, tmp_path, new_database_url):
    (home := tmp_path / "real").mkdir()
    real = Chat(home, new_database_url(home))
    await real.start()
    try:
        assert state_of(chat) == state_of(real)
    finally:
        await real.stop()
