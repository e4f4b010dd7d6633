"""Queueing work, now or for later, and logging what was done."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import structlog

from minutebook.bot.actions.failures import note_failure
from minutebook.bot.jobs import Job, Tidy
from minutebook.bot.rules.actors import Actor
from minutebook.storage.queries.queues import Queue
from minutebook.storage.records.queues import Entry, Logged, Timer
from minutebook.storage.tx import Tx

# The rank of a job that goes ahead of everything in its lane.
FIRST = -1
# The subject of a row that a timer set off is this, and the timer's key.
BY_TIMER = "timer:"
BETWEEN_TIDYINGS = timedelta(hours=1)
logger = structlog.get_logger()


@dataclass(frozen=True)
class MendTimers(Job):
    """Set the recurring timers anew, after one was lost or the clock was put back."""

    # The key of the one that was lost.
    lost: str = ""


def box(tx: Tx, outbound: bool) -> Queue:
    return tx.outbox if outbound else tx.inbox


def rank_at(time: datetime) -> int:
    return int(time.timestamp() * 1_000_000)


def queue(tx: Tx, job: Job, *, once: str | None = None, rank: int = 0, subject: str | None = None) -> bool:
    """False if it is needless, as when the key `once` has been used before. Equal ranks run as they were queued."""
    entry = Entry(job.lane, rank, type(job).__name__, job.dump(), tx.now, once, subject)
    waiting = box(tx, job.outbound)
    # The lane's head may have started already, and so does not count.
    if job.levels and any((e.kind, e.payload) == (entry.kind, entry.payload) for e in waiting.front(job.lane)[1:]):
        return False
    return waiting.push(entry)


def set_timer(tx: Tx, key: str, due_at: datetime, job: Job) -> None:
    """It replaces any timer with that key."""
    tx.timers.set(Timer(key, due_at, type(job).__name__, job.dump()))


def fire_timers(tx: Tx) -> None:
    for timer in tx.timers.due(tx.now):
        if job := _job_of(tx, timer):
            tx.timers.delete(id=timer.id)
            # In the inbox it takes its turn behind what has happened so far.
            queue(tx, job, rank=0 if job.outbound else rank_at(tx.now), subject=BY_TIMER + timer.key)


def drop_unreadable_timers(tx: Tx) -> None:
    """One whose time cannot be read might never fall due."""
    for timer in tx.timers.each(tx.now):
        _job_of(tx, timer)


def _job_of(tx: Tx, timer: Timer) -> Job | None:
    """A timer that cannot be read is dropped, and set anew if it is one that recurs."""
    try:
        if job := Job.load(timer.kind, timer.payload):
            return job
    except (KeyError, TypeError, ValueError):
        pass
    logger.error("a timer cannot be read, and is dropped", timer=timer.key, kind=timer.kind)
    tx.timers.delete(id=timer.id)
    note_failure(tx, f"the timer {timer.key}", "its row could not be read, and was dropped")
    queue(tx, MendTimers(timer.key))
    return None


def start_tidying(tx: Tx) -> None:
    drop_unreadable_timers(tx)
    timer = tx.timers.find(key="tidy")
    if timer is None or timer.due_at > tx.now + BETWEEN_TIDYINGS:
        set_timer(tx, "tidy", tx.now, Tidy())


def log(tx: Tx, actor: Actor, name: str, project_id: int | None = None, **details: int | str | None) -> None:
    """`name` is in the past tense. Details are ids and numbers, never anyone's words."""
    tx.events.add(Logged(tx.now, str(actor), name, project_id, details))


def resume_lanes(tx: Tx, installation: str) -> None:
    """What was put off while a platform was away need not sit out the rest of its pause."""
    for waiting in (tx.inbox, tx.outbox):
        for entry in waiting.unfinished():
            if f"/{installation}/" in entry.lane or entry.lane.startswith("turns/"):
                waiting.update(entry, due_at=min(entry.due_at, tx.now))
                waiting.woken.add(entry.lane)
