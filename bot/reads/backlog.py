"""Answers that an outage has held up, and the new ones that go ahead of them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from minutebook.bot.jobs import Answer, Job, Post
from minutebook.storage.records.queues import Entry
from minutebook.storage.tx import Tx

# An answer that has waited this long lets newer ones go first.
LATE = timedelta(minutes=5)
# After the first, a crowd of answers is held back. After the second, even one is.
_STALE, _TOO_LATE = timedelta(hours=1), timedelta(hours=12)


def waited(job: Post, now: datetime) -> timedelta:
    """Only an answer can wait too long. A card, or anything else to act on, is always posted."""
    return now - job.queued_at if job.queued_at and job.reply and not job.reply.buttons else timedelta(0)


def is_stale(tx: Tx, job: Post, most: int) -> bool:
    """`most` is how many such answers a channel can take at once."""
    if not job.answers or waited(job, tx.now) < _STALE:
        return False
    if waited(job, tx.now) >= _TOO_LATE:
        return True
    late = [post for post in _posts(tx) if post.channel_id == job.channel_id and waited(post, tx.now) >= LATE]
    return len(late) > most or has_notice(tx, job)


def notice_mark(job: Post) -> str:
    """It holds the key of the channel's last notice."""
    return f"held-up:{job.channel_id}"


def has_notice(tx: Tx, job: Post) -> bool:
    """Whether a notice that stands for this answer too is on its way, or up."""
    if not (key := tx.marks.value("", notice_mark(job))):
        return False
    posted = tx.posts.find(key=key)
    return bool(tx.outbox.unfinished(subject=key) or (posted and job.queued_at and posted.tried_at >= job.queued_at))


def newer_waits(tx: Tx, job: Post) -> bool:
    """Whether a new question on this platform has yet to get its answer. Within a thread, the order holds."""
    recent = (entry for entry in tx.inbox.unfinished(kind=Answer.__name__) if tx.now - entry.due_at < LATE)
    turns = [turn for turn in _jobs(recent) if isinstance(turn, Answer)]
    posts = [post for post in _posts(tx) if post.queued_at and tx.now - post.queued_at < LATE]
    newer: list[Answer | Post] = [*turns, *posts]
    return any(each.installation == job.installation and each.place != job.place for each in newer)


def _posts(tx: Tx) -> list[Post]:
    return [job for job in _jobs(tx.outbox.unfinished(kind=Post.__name__)) if isinstance(job, Post)]


def _jobs(entries: Iterable[Entry]) -> Iterator[Job]:
    for entry in entries:
        # A row that cannot be read is reported when its turn comes.
        with suppress(KeyError, ValueError):
            yield Job.load(entry.kind, entry.payload or "")
