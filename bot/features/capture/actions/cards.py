"""A capture's one post: its cost, its progress, and then its checklist."""

from minutebook.bot.actions.direct import WriteTo, write_to
from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.features.capture.jobs import lane_of
from minutebook.bot.features.capture.reads import is_in_doubt, listed, may_show
from minutebook.bot.features.capture.rules.checklist import fingerprint
from minutebook.bot.features.capture.wording import cards as wording
from minutebook.bot.features.capture.wording import replies
from minutebook.bot.jobs import Job
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reply import Reply
from minutebook.bot.wording.drafts import Readers
from minutebook.storage.records.captures import Capture, Phase
from minutebook.storage.tx import Tx


def readers_of(tx: Tx, capture: Capture) -> Readers | None:
    assert capture.channel_id is not None
    return wider_readers(tx, tx.projects.get(capture.project_id), tx.channels.get(capture.channel_id))


def seal_of(readers: Readers | None) -> str:
    return fingerprint(readers.sides, readers.boundaries) if readers else ""


def show(tx: Tx, capture: Capture, *, anew: bool = False) -> None:
    """Bring its post up to date, or with `anew`, replace it by one that is noticed and has no reactions yet."""
    if capture.channel_id is None:
        return
    if not may_show(tx, capture):
        if capture.phase is not Phase.READING or not is_in_doubt(tx, capture):
            end(tx, capture, None)
        return
    if anew:
        put(tx, capture, None)
        capture = tx.captures.update(capture, key=new_key())
    if capture.phase is not Phase.READY:
        put(tx, capture, wording.held(capture) if capture.phase is Phase.HELD else wording.progress(capture))
        return
    readers = readers_of(tx, capture)
    if seal_of(readers) != capture.readers:
        capture = tx.captures.update(capture, readers=seal_of(readers), edition=capture.edition + 1)
    pack = tx.revisions.pack(tx.projects.get(capture.project_id))
    put(tx, capture, wording.checklist(capture, listed(tx, capture), pack, readers))


def move(tx: Tx, capture: Capture, thread: str | None) -> None:
    put(tx, capture, None)
    show(tx, tx.captures.update(capture, thread=thread, key=new_key()))


def put(tx: Tx, capture: Capture, reply: Reply | None) -> None:
    if capture.channel_id is None or capture.account_id is None:
        return
    channel = tx.channels.get(capture.channel_id)
    if capture.pinned and not capture.direct:
        # A private notice could be neither edited nor taken back.
        account = tx.accounts.get(capture.account_id)
        first = reply is not None and tx.posts.find(key=capture.key) is None
        otherwise = (capture.thread, replies.cannot_write_to(account)) if first else None
        write_to(tx, account, reply, beside=channel, key=capture.key, update=not first, otherwise=otherwise)
    else:
        post(tx, channel, capture.thread, reply, key=capture.key)


def drop_unsent(tx: Tx, capture: Capture) -> None:
    """What waits to be posted may quote what has just been erased."""
    for entry in tx.outbox.unfinished(subject=capture.key) if capture.key else ():
        tx.outbox.cancel(entry)
    for entry in tx.outbox.unfinished(kind=WriteTo.__name__) if capture.pinned else ():
        if isinstance(job := Job.load(entry.kind, entry.payload or ""), WriteTo) and job.key == capture.key:
            tx.outbox.cancel(entry)


def end(tx: Tx, capture: Capture, last_word: Reply | None) -> None:
    """Delete all that is stored of it. With no last word, its post is taken back."""
    for entry in tx.inbox.unfinished(lane=lane_of(capture.id)):
        tx.inbox.cancel(entry)
    tx.timers.delete(key=lane_of(capture.id))
    drop_unsent(tx, capture)
    put(tx, capture, last_word)
    tx.captures.delete(id=capture.id)
    tx.scrub = True
