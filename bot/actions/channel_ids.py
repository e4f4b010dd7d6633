"""A channel that its platform has given a new id stays the same channel, in the same project."""

from dataclasses import replace

from minutebook.bot.actions.queues import queue
from minutebook.bot.jobs import CatchUp, ChannelJob, Job, Received
from minutebook.storage.tx import Tx


def follow_new_id(tx: Tx, installation: str, old_id: str, new_id: str) -> None:
    channel = tx.channels.find(installation=installation, external_id=old_id)
    if channel is None or old_id == new_id:
        return
    if double := tx.channels.find(installation=installation, external_id=new_id):
        # An event under the new id came first, and was taken for another channel's.
        tx.channels.update(double, external_id=f"{new_id}:{double.id}", present=False)
    # Its readers are about to change, so nothing travels until they have been read.
    tx.channels.update(channel, external_id=new_id, present=True, checked_at=None)
    for entry in tx.inbox.unfinished(lane=ChannelJob(installation, old_id).lane):
        job = Job.load(entry.kind, entry.payload or "")
        if isinstance(job, Received):
            job = Received.of(installation, replace(job.event, channel=new_id))
        elif isinstance(job, CatchUp):
            job = replace(job, channel=new_id)
        else:
            continue
        tx.inbox.cancel(entry)
        queue(tx, job, rank=entry.rank)
