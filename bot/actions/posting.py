"""Queueing what the bot says."""

from uuid import uuid4

from minutebook.bot.actions.queues import queue
from minutebook.bot.jobs import Post, Whisper
from minutebook.bot.origin import Origin
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Reply
from minutebook.storage.records.places import Account, Channel
from minutebook.storage.tx import Tx


def new_key() -> str:
    # Random, because keys outlive the database: a restored one must not find an old post under a new key.
    return uuid4().hex


def post(
    tx: Tx,
    channel: Channel,
    thread: str | None,
    reply: Reply | None,
    *,
    key: str | None = None,
    once: str | None = None,
    partial: bool = False,
    update: bool = False,
    answers: int | None = None,
) -> None:
    """Posting again under a key edits that post, and posting None takes it back. `answers` is a message's id."""
    if not channel.present:
        return
    key = key or new_key()
    place = Place(channel.external_id, thread)
    queued_at = tx.now if answers else None
    job = Post(channel.installation, place, channel.id, key, reply, channel.direct, partial, update, answers, queued_at)
    queue(tx, job, once=once, subject=key)


def say(tx: Tx, origin: Origin, reply: Reply) -> None:
    post(tx, origin.channel, origin.reply_thread, reply)


def whisper(tx: Tx, origin: Origin, account: Account, reply: Reply) -> None:
    channel = origin.channel
    if channel.direct and not origin.token:
        say(tx, origin, reply)
    else:
        # Not under their message: a private notice in a thread that has no replies may never be seen.
        place = Place(channel.external_id, origin.thread)
        queue(tx, Whisper(channel.installation, place, account.external_id, reply, origin.token))
