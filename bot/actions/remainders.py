"""Keeping what would flood a channel until someone asks for it, and no longer than its sources."""

from minutebook.bot.actions.posting import post, whisper
from minutebook.bot.jobs import Post, Whisper
from minutebook.bot.origin import Origin
from minutebook.bot.reads.remainders import has_expired, readers_of
from minutebook.bot.reply import Reply
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.queues import Entry
from minutebook.storage.records.remainders import Remainder
from minutebook.storage.tx import Tx

# A mark: the last row that waited in the outbox when something was erased.
_OUTDATED = "remainders:outdated"


def keep_rest(tx: Tx, entry: Entry, job: Post | Whisper, text: str) -> bool:
    """False if it may not be kept. An answer that is not stored has been erased, or belongs on someone's machine."""
    channel = tx.channels.find(installation=job.installation, external_id=job.place.channel)
    if isinstance(job, Post):
        key, message_id, account = job.key, job.answers, None
    else:
        key, message_id = f"private:{entry.id}", None
        if not (account := tx.accounts.find(installation=job.installation, external_id=job.account)):
            return False
    tx.remainders.delete(key=key)
    if message_id:
        stands = bool((message := tx.messages.find(id=message_id)) and message.answer)
    else:
        stands = entry.id > int(tx.marks.value("", _OUTDATED) or 0)
    if not (channel and stands):
        return False
    account_id = account.id if account else None
    readers = readers_of(tx, channel, account_id)
    tx.remainders.add(Remainder(key, channel.id, job.place.thread, text, readers, tx.now, message_id, account_id))
    return True


def post_rest(tx: Tx, person: Person, origin: Origin, rest: Remainder) -> None:
    """What is still too long is cut again as it is posted."""
    drop_rest(tx, rest)
    if rest.account_id:
        whisper(tx, origin, person.account, Reply(rest.text))
    else:
        post(tx, origin.channel, origin.reply_thread or rest.thread, Reply(rest.text), answers=rest.message_id)


def drop_rest(tx: Tx, rest: Remainder) -> None:
    tx.remainders.delete(id=rest.id)


def follow_erasure(tx: Tx) -> None:
    """Nothing records what a command's reply quotes, so any erasure takes the rest of them all."""
    tx.remainders.delete(message_id=None)
    if waiting := tx.outbox.unfinished():
        tx.marks.set("", _OUTDATED, str(max(entry.id for entry in waiting)))


def drop_old_remainders(tx: Tx) -> None:
    for rest in tx.remainders.where():
        if has_expired(tx, rest):
            drop_rest(tx, rest)
