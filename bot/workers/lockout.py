"""Making sure of a lock-out before anyone is told of it, or anything is published because of it."""

from contextlib import suppress

from minutebook.bot.actions import lockout
from minutebook.bot.actions.members import save_unless_newer
from minutebook.bot.actions.publishing import settle
from minutebook.bot.hooks import handles
from minutebook.bot.ports.platform import Rejected, Unavailable
from minutebook.bot.rules.lockout import only_policy
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.review import State
from minutebook.storage.tx import Tx


@handles(lockout.ConfirmLockout, persists=True)
async def confirm(work: Attempt, job: lockout.ConfirmLockout) -> None:
    services = work.services
    for channel in await services.store.read(lambda tx: tx.channels.of_project(job.project_id)):
        try:
            with suppress(Rejected):
                info = await services.platform(channel.installation).channel(channel.external_id)
                await work.write(save_unless_newer, channel, info)
        except Unavailable:
            await work.finish(lockout.confirm_later, job.project_id)
            return
    await work.finish(_confirm, job.project_id)


@handles(lockout.RemindOwner, persists=True)
async def remind(work: Attempt, job: lockout.RemindOwner) -> None:
    await work.finish(lockout.remind_owner, job)


def _confirm(tx: Tx, project_id: int) -> None:
    lockout.confirm(tx, project_id)
    for each in tx.proposals.waiting(project_id):
        proposal = tx.proposals.get(each.id)
        if proposal.state is State.WAITING and proposal.passed_at and only_policy(proposal):
            settle(tx, proposal)
    # Last, since a mending that was only waiting for this leaves nothing to tell.
    lockout.tell_owners(tx, tx.projects.get(project_id))
