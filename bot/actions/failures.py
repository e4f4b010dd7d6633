"""Putting faults on record, and going on without the part that has one."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from minutebook.bot.reads.failures import FAILURES, Fault, failure_of, recorded_failures
from minutebook.storage.connections import as_unavailable
from minutebook.storage.tx import Tx

logger = structlog.get_logger()


def note_failure(tx: Tx, subject: str, cause: str | BaseException) -> Fault:
    """Of an exception only the type is kept, since its text may quote someone."""
    earlier = failure_of(tx, subject)
    told = cause if isinstance(cause, str) else f"{type(cause).__name__}; the log has the traceback"
    fault = Fault(subject, earlier.since if earlier else tx.now, tx.now, told)
    tx.marks.set(FAILURES, subject, fault.dump())
    return fault


def clear_failure(tx: Tx, subject: str) -> None:
    tx.marks.set(FAILURES, subject, None)


def drop_old_failures(tx: Tx) -> None:
    standing = {fault.subject for fault in recorded_failures(tx)}
    for mark in tx.marks.where(installation=FAILURES):
        if mark.name not in standing:
            clear_failure(tx, mark.name)


@contextmanager
def skipped_if_faulty(tx: Tx, subject: str) -> Iterator[None]:
    """A part of an action. If it raises, it is undone and put on record, and the action goes on."""
    try:
        with tx.savepoint():
            yield
    except Exception as error:
        if as_unavailable(error):
            raise
        logger.exception("a part failed and is skipped", part=subject)
        note_failure(tx, subject, error)
    else:
        clear_failure(tx, subject)
