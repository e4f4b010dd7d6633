"""When digests are due, and sending them."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import ClassVar
from zoneinfo import ZoneInfo

from minutebook.bot.actions.failures import clear_failure, note_failure, skipped_if_faulty
from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.actions.queues import log, queue, set_timer
from minutebook.bot.actions.upkeep import note_told
from minutebook.bot.events import Mention, Said
from minutebook.bot.jobs import Job, SendDigest
from minutebook.bot.reads.digest import Edition, asked_mark, compose, digest_key, zone_of
from minutebook.bot.reads.upkeep import upkeep_to_tell
from minutebook.bot.rules.actors import Person, System
from minutebook.bot.rules.digest import DEFAULT_CRON, is_weekly
from minutebook.bot.rules.schedule import next_slot
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Digest
from minutebook.storage.tx import Tx


@dataclass(frozen=True)
class ReadReply(Job):
    """Have a model read a reply under a digest. The words stay on the stored message, and go with it."""

    purpose: ClassVar[str] = "replies to digests"
    project_id: int
    person_id: int
    message_id: int
    thread: str | None
    mentions: tuple[Mention, ...]
    # Whether a card that only its author sees can be pressed here.
    private: bool

    @property
    def lane(self) -> str:
        return f"turns/replies/{self.project_id}"


def set_digest(tx: Tx, channel: Channel, cron: str, zone: str = "") -> datetime | None:
    """Returns when the next is due. An empty `cron` switches it off."""
    old = tx.digests.find(channel_id=channel.id)
    digest = tx.digests.update(old, cron=cron, zone=zone) if old else tx.digests.add(Digest(channel.id, cron, zone))
    return _schedule(tx, digest)


def follow_home(tx: Tx, old_id: int | None, home: Channel | None) -> None:
    """A side's digest moves with its home, unless the new home has its own."""
    old = tx.digests.find(channel_id=old_id) if old_id else None
    if old and (home is None or home.id != old_id):
        tx.digests.delete(id=old.id)
        tx.timers.delete(key=f"digest:{old_id}")
    if home and not tx.digests.find(channel_id=home.id):
        set_digest(tx, home, old.cron if old else DEFAULT_CRON, old.zone if old else "")
        if old:
            tx.digests.update_where({"channel_id": home.id}, sent_at=old.sent_at, full_at=old.full_at)


def follow_owners_zone(tx: Tx) -> None:
    """For when an owner, or an owner's time zone, may have changed."""
    for digest in tx.digests.where(zone=""):
        timer = tx.timers.find(key=f"digest:{digest.channel_id}")
        # One that is due, or on its way, is left to go out.
        if timer and timer.due_at > tx.now:
            _schedule(tx, digest)


def mend_schedules(tx: Tx) -> None:
    """Give its next time to each digest that has none, or one that was set by a clock that ran ahead."""
    for digest in tx.digests.where():
        with skipped_if_faulty(tx, f"the schedule of digest {digest.channel_id}"):
            timer = tx.timers.find(key=f"digest:{digest.channel_id}")
            if digest.cron and (timer is None or timer.due_at > _next(tx, digest)):
                _schedule(tx, digest)


def send_digest(tx: Tx, job: SendDigest) -> None:
    channel, digest = tx.channels.get(job.channel_id), tx.digests.find(channel_id=job.channel_id)
    if not (digest and digest.cron and channel.side_id):
        return
    # From now, not from the slot: after downtime there is one late digest, not one for each day.
    _schedule(tx, digest)
    if not channel.present:
        return
    weekly = is_weekly(digest, tx.now)
    project = tx.projects.get(tx.sides.get(channel.side_id).project_id)
    now = tx.now.astimezone(ZoneInfo(zone_of(tx, channel, digest)))
    edition = Edition(project, channel, now, None if weekly else digest.sent_at)
    upkeep = upkeep_to_tell(tx, project, now.date(), channel, weekly=weekly)
    if reply := compose(tx, edition, notify=True, report=partial(_note_section, tx, channel), upkeep=upkeep):
        note_told(tx, project, channel, upkeep)
        post(tx, channel, None, reply, key=digest_key(new_key()), once=f"digest:{channel.id}:{job.slot.isoformat()}")
        tx.digests.update(digest, sent_at=tx.now, full_at=tx.now if weekly else digest.full_at)
        log(tx, System(), "DigestSent", channel=channel.id)


def note_asked(tx: Tx, channel: Channel, thread: str) -> None:
    tx.marks.set(*asked_mark(channel, thread), "yes")


def read_reply_soon(tx: Tx, person: Person, channel: Channel, said: Said, *, private: bool) -> None:
    """After `listen off`, talk is not for a model to read."""
    message = tx.messages.find(channel_id=channel.id, external_id=said.id)
    if message and channel.listening and channel.side_id:
        project_id = tx.sides.get(channel.side_id).project_id
        queue(tx, ReadReply(project_id, person.id, message.id, said.thread, said.mentions, private))


def _note_section(tx: Tx, channel: Channel, name: str, error: Exception | None) -> None:
    subject = f"the section {name} of digest {channel.id}"
    if error:
        note_failure(tx, subject, error)
    else:
        clear_failure(tx, subject)


def _next(tx: Tx, digest: Digest) -> datetime:
    return next_slot(digest.cron, zone_of(tx, tx.channels.get(digest.channel_id), digest), tx.now)


def _schedule(tx: Tx, digest: Digest) -> datetime | None:
    key, channel = f"digest:{digest.channel_id}", tx.channels.get(digest.channel_id)
    if not digest.cron:
        tx.timers.delete(key=key)
        return None
    slot = _next(tx, digest)
    set_timer(tx, key, slot, SendDigest(channel.installation, channel.external_id, channel.id, slot))
    return slot
