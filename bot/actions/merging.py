"""Getting erased words out of SQLite's search index, without making the erasure wait for that."""

from dataclasses import dataclass
from datetime import timedelta
from typing import ClassVar

from minutebook.bot.actions.queues import set_timer
from minutebook.bot.jobs import Job
from minutebook.storage.search import merging
from minutebook.storage.tx import Tx

# docs/privacy.md promises this.
MERGE_AFTER = timedelta(minutes=10)


@dataclass(frozen=True)
class MergeIndex(Job):
    levels: ClassVar[bool] = True


def merge_soon(tx: Tx) -> None:
    """One merge serves all that is erased until it begins."""
    if merging.is_small(tx.connection):
        merging.merge(tx.connection)
    elif not tx.timers.find(key="merge"):
        set_timer(tx, "merge", tx.now + MERGE_AFTER, MergeIndex())


def merge_some(tx: Tx, *, first: bool) -> bool:
    """Whether more is left."""
    more = merging.merge_some(tx.connection, first=first)
    tx.scrub = tx.index.merged = not more
    return more


def mend_index(tx: Tx) -> None:
    if tx.connection.dialect.name == "sqlite":
        merging.rebuild_if_deep(tx.connection)
