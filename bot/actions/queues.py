"""Queueing work, now or for later, and logging what was done."""

from datetime import datetime

from minutebook.bot.jobs import Job, Tidy
from minutebook.bot.rules.actors import Actor
from minutebook.storage.queries.queues import Queue
from minutebook.storage.records.queues import Entry, Logged, Timer
from minutebook.storage.tx import Tx

# The rank of a job that goes ahead of everything in its lane.
FIRST = -1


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
        tx.timers.delete(id=timer.id)
        job = Job.load(timer.kind, timer.payload)
        # In the inbox it takes its turn behind what has happened so far.
        queue(tx, job, rank=0 if job.outbound else rank_at(tx.now))


def start_tidying(tx: Tx) -> None:
    if not tx.timers.find(key="tidy"):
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
