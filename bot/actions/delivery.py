"""The record of each post, kept so that none is sent twice."""

from dataclasses import dataclass, replace
from datetime import timedelta

from minutebook.bot.actions.direct import post_otherwise
from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.actions.queues import queue
from minutebook.bot.actions.remainders import keep_rest
from minutebook.bot.jobs import PlaceJob, Post, Turn
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.backlog import has_notice, notice_mark
from minutebook.bot.wording import outages
from minutebook.bot.wording.remainders import held_up
from minutebook.storage.records.queues import Entry, Posted
from minutebook.storage.tx import Tx

_MOST_TRIES = 8


@dataclass(frozen=True)
class DropTwin(PlaceJob):
    """A stalled replica has woken and made a post that another took over. It goes, unless it is the one on record."""

    channel_id: int
    message: str


def begin_delivery(tx: Tx, entry: Entry, job: Post) -> list[Posted] | None:
    """The parts that were tried before, or None if a later job for the same post makes this one needless."""
    if (job.partial or job.update) and any(
        other.id > entry.id for other in tx.outbox.unfinished(lane=entry.lane, subject=job.key)
    ):
        if job.update:
            # It may have made its edit before a crash, so what the post shows is no longer known.
            tx.posts.update_where({"key": job.key}, checksum="")
        return None
    tried = sorted(tx.posts.where(key=job.key), key=lambda posted: posted.part)
    if not tried:
        if job.update or job.reply is None:
            return None
        tx.posts.add(Posted(job.key, 0, job.channel_id, tx.now))
    return tried


def begin_early(tx: Tx, turn: Turn, channel_id: int) -> bool:
    """Record an answer's first part in the transaction that queues it, if it is new and will be sent at once."""
    waiting = tx.outbox.front(PlaceJob(turn.installation, turn.place).lane)
    if [entry.subject for entry in waiting] != [turn.key] or tx.posts.find(key=turn.key):
        return False
    tx.posts.add(Posted(turn.key, 0, channel_id, tx.now))
    return True


def begin_part(tx: Tx, job: Post, part: int) -> None:
    """Written before the part is sent. Found later without an id, it means that its fate is unknown."""
    tx.posts.delete(key=job.key, part=part)
    tx.posts.add(Posted(job.key, part, job.channel_id, tx.now))


def record_part(tx: Tx, job: Post, part: int, external_id: str, checksum: str) -> None:
    which = {"key": job.key, "part": part}
    if tx.posts.update_where(which | {"external_id": None}, external_id=external_id, checksum=checksum):
        return
    if not tx.posts.update_where(which | {"external_id": external_id}, checksum=checksum) and tx.posts.find(**which):
        drop_twin(tx, job, external_id)


def drop_twin(tx: Tx, job: Post, message: str) -> None:
    queue(tx, DropTwin(job.installation, job.place, job.channel_id, message))


def give_up(tx: Tx, job: Post) -> None:
    """Take back whatever stands of a post that cannot be made, such as its sign of work, and say so."""
    if job.partial or job.update or job.reply in (None, outages.not_delivered()):
        return
    channel = tx.channels.get(job.channel_id)
    post(tx, channel, job.place.thread, None, key=job.key)
    if job.unasked:
        post_otherwise(tx, job.otherwise, job.key)
    else:
        post(tx, channel, job.place.thread, outages.not_delivered())


def hold_back(tx: Tx, entry: Entry, job: Post) -> None:
    """Keep a stale answer for `more`. One notice in its channel stands for all of them."""
    tx.posts.delete(key=job.key)
    if job.reply:
        keep_rest(tx, entry, job, job.reply.text)
    if not has_notice(tx, job):
        tx.marks.set("", notice_mark(job), key := new_key())
        # It is as late as they are, and so gives way to new answers: by its rank in its lane, by its age in others.
        notice = replace(job, place=Place(job.place.channel), key=key, reply=held_up(), answers=None)
        queue(tx, notice, rank=1, subject=key)


def drop_part(tx: Tx, job: Post, part: int) -> None:
    tx.posts.delete(key=job.key, part=part)


def try_again(tx: Tx, entry: Entry, job: PlaceJob, seconds: float | None) -> None:
    """Reopen a private notice that certainly did not arrive, while it is still worth having."""
    if entry.attempts < _MOST_TRIES:
        due_at = tx.now + timedelta(seconds=seconds or 2**entry.attempts)
        tx.outbox.update(entry, payload=job.dump(), due_at=due_at, attempts=entry.attempts + 1)
