"""SQLite's index keeps an erased message's words until its parts are merged, which costs as much as it is large."""

from sqlalchemy import Connection

from minutebook.storage.sqlite import driver_of

# In pages of 4 KB. Either takes a few milliseconds.
_SMALL, _STEP = 32, 64
# Some versions of SQLite add levels at each merge, and cannot open an index of over 2,000. One takes two bytes.
_DEEP_BYTES, _UNREADABLE_BYTES = 2000, 4000
_STRUCTURE = "id = 10"


def is_small(connection: Connection) -> bool:
    beyond = driver_of(connection).execute("SELECT id FROM search_words_data LIMIT 1 OFFSET ?", (_SMALL,))
    return beyond.fetchone() is None


def merge(connection: Connection) -> None:
    """All at once."""
    if not rebuild_if_deep(connection):
        driver_of(connection).execute("INSERT INTO search_words(search_words) VALUES ('optimize')")


def merge_some(connection: Connection, *, first: bool) -> bool:
    """One short step. False once all that was erased before the first step has gone."""
    if first and rebuild_if_deep(connection):
        return False
    driver = driver_of(connection)
    before = driver.total_changes
    # A negative count takes every part into the merge, and a positive one goes on with it.
    driver.execute("INSERT INTO search_words(search_words, rank) VALUES ('merge', ?)", (-_STEP if first else _STEP,))
    return driver.total_changes - before > 1


def rebuild_if_deep(connection: Connection) -> bool:
    driver = driver_of(connection)
    (size,) = driver.execute(f"SELECT length(block) FROM search_words_data WHERE {_STRUCTURE}").fetchone()
    if size > _UNREADABLE_BYTES:
        # Even a rebuild must open it first. This says that it is empty.
        driver.execute(f"UPDATE search_words_data SET block = zeroblob(7) WHERE {_STRUCTURE}")
    if size > _DEEP_BYTES:
        driver.execute("INSERT INTO search_words(search_words) VALUES ('rebuild')")
    return bool(size > _DEEP_BYTES)
