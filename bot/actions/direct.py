"""Writing to someone who has not asked, in their direct channel."""

from dataclasses import dataclass, replace
from typing import ClassVar

from minutebook.bot import hooks
from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.actions.queues import queue
from minutebook.bot.jobs import Job, Otherwise, Post
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Reply
from minutebook.storage.records.places import Account, Channel
from minutebook.storage.tx import Tx


@dataclass(frozen=True)
class WriteTo(Job):
    """Find or open the account's direct channel, and queue the post there."""

    outbound: ClassVar[bool] = True
    installation: str
    account: str
    # The platform's id of the channel that the matter comes from.
    beside: str
    key: str
    reply: Reply | None
    update: bool = False
    otherwise: Otherwise | None = None

    @property
    def lane(self) -> str:
        return f"direct/{self.installation}/{self.account}"


def write_to(
    tx: Tx,
    account: Account,
    reply: Reply | None,
    *,
    beside: Channel,
    key: str | None = None,
    once: str | None = None,
    update: bool = False,
    otherwise: tuple[str | None, Reply] | None = None,
) -> None:
    """`key`, `once` and `update` are as for `post`. `beside` is where the matter comes from, on the same platform.

    If the direct channel is closed, `otherwise` is posted in `beside`: a thread, and a reply that all there may read.
    """
    reply = reply and replace(reply, mentions=(account.external_id,))
    instead = otherwise and Otherwise(beside.id, *otherwise)
    key = key or new_key()
    job = WriteTo(account.installation, account.external_id, beside.external_id, key, reply, update, instead)
    queue(tx, job, once=once)


def channel_of_post(tx: Tx, key: str) -> Channel | None:
    """Where the post with this key is, or is about to be."""
    if posted := tx.posts.find(key=key):
        return tx.channels.get(posted.channel_id)
    queued = (Job.load(entry.kind, entry.payload or "") for entry in tx.outbox.unfinished(subject=key))
    return next((tx.channels.get(job.channel_id) for job in queued if isinstance(job, Post)), None)


def send(tx: Tx, job: WriteTo, channel: Channel | None) -> None:
    # A room that someone else has joined is no longer theirs alone.
    if channel and channel.present and channel.direct:
        place = Place(channel.external_id)
        outgoing = Post(channel.installation, place, channel.id, job.key, job.reply, True, update=job.update)
        queue(tx, replace(outgoing, otherwise=job.otherwise, unasked=True), subject=job.key)
        for follow in () if job.update else hooks.reached:
            follow(tx, job.key, channel)
    elif not job.update:
        post_otherwise(tx, job.otherwise, job.key)


def post_otherwise(tx: Tx, otherwise: Otherwise | None, key: str) -> None:
    if otherwise:
        post(tx, tx.channels.get(otherwise.channel_id), otherwise.thread, otherwise.reply, once=f"otherwise:{key}")
