"""What timers set off."""

from contextlib import suppress
from datetime import datetime, timedelta

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions import digests, intake, proposals, publishing
from minutebook.bot.actions.queues import MendTimers, queue, rank_at, set_timer, start_tidying
from minutebook.bot.hooks import handles
from minutebook.bot.jobs import Behind, EndWait, Expire, Job, SendDigest, Tidy
from minutebook.bot.ports.platform import Rejected, Unavailable
from minutebook.bot.reads.connection import all_heard, heard_at, lane_behind
from minutebook.bot.rules.review import LIFETIME, WARNING
from minutebook.bot.workers.attempts import Attempt, Later, run_start_actions
from minutebook.bot.workers.catching_up import read_missed
from minutebook.storage.records.review import State
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
_AGAIN = timedelta(seconds=5)
# The longest that an event may take to come, where a platform sends it again.
_REDELIVERY = timedelta(minutes=6)
# A little more than the time between two notes of how far a platform has been heard.
_LAG = timedelta(seconds=20)

hooks.at_start(start_tidying)
hooks.at_start(digests.mend_schedules)


@handles(SendDigest)
async def send_digest(work: Attempt, job: SendDigest) -> None:
    # A late digest waits for the platform, and so for its lane to have caught up.
    work.services.platform(job.installation)
    if not await work.services.store.read(_heard_since, job):
        raise Later(5)
    await work.finish(digests.send_digest, job)


def _heard_since(tx: Tx, job: SendDigest) -> bool:
    heard = heard_at(tx, job.installation)
    return heard is None or tx.now - heard < timedelta(minutes=2)


@handles(Behind, persists=True)
async def go_on(work: Attempt, job: Behind) -> None:
    await work.finish(lambda tx: queue(tx, Job.load(job.kind, job.payload), rank=rank_at(tx.now)))


def _put_off(tx: Tx, job: EndWait | Expire, until: datetime, lag: timedelta = timedelta(0)) -> bool:
    """False once all that any side did before a moment has been handled. Until then the job is queued again."""
    if behind := lane_behind(tx, job.project_id, rank_at(until)):
        place = Behind(behind.installation, behind.channel, type(job).__name__, job.dump())
        queue(tx, place, rank=rank_at(until) + 1)
    elif all_heard(tx, job.project_id, until - lag):
        return False
    else:
        _again(tx, job, tx.now + _AGAIN)
    return True


def _again(tx: Tx, job: EndWait | Expire, at: datetime) -> None:
    set_timer(tx, f"{'wait' if isinstance(job, EndWait) else 'expire'}:{job.proposal_id}", at, job)


@handles(EndWait, persists=True)
async def end_wait(work: Attempt, job: EndWait) -> None:
    services = work.services
    if not (end := await work.write(_ended, job)):
        return
    # A socket can be deaf and look well, or be another replica's. So the last minutes are read, not trusted.
    for channel in await services.store.read(lambda tx: tx.channels.of_project(job.project_id)):
        try:
            with suppress(Rejected):
                platform = services.platform(channel.installation)
                await read_missed(work, platform, channel, end - _REDELIVERY, f"wait{rank_at(end)}")
        except Unavailable as error:
            logger.warning("cannot look for late objections; will retry", cause=str(error))
            await work.finish(_again, job, services.clock.now() + _AGAIN * 6)
            return
    await work.finish(_publish, job)


def _ended(tx: Tx, job: EndWait) -> datetime | None:
    """When the wait ended, if it has and every side has caught up with that."""
    proposal = tx.proposals.get(job.proposal_id)
    if proposal.state is not State.WAITING or proposal.passed_at is None:
        return None
    wait = tx.revisions.pack(tx.projects.get(job.project_id)).policy.wait_seconds
    end = proposal.passed_at + timedelta(seconds=wait)
    if end > tx.now:
        _again(tx, job, end)
        return None
    return None if _put_off(tx, job, end) else end


def _publish(tx: Tx, job: EndWait) -> None:
    if _ended(tx, job):
        publishing.settle(tx, tx.proposals.get(job.proposal_id), waited=True)


@handles(Expire, persists=True)
async def expire(work: Attempt, job: Expire) -> None:
    await work.finish(_expire, job)


def _expire(tx: Tx, job: Expire) -> None:
    # An approval given during downtime was in time.
    if tx.proposals.get(job.proposal_id).state is State.WAITING and not _put_off(tx, job, tx.now, _LAG):
        proposals.expire(tx, job)


@handles(Tidy)
async def tidy(work: Attempt, job: Tidy) -> None:
    await work.finish(intake.tidy)


@handles(MendTimers, persists=True)
async def mend_timers(work: Attempt, job: MendTimers) -> None:
    await work.finish(_mend, job.lost)


def _mend(tx: Tx, lost: str) -> None:
    run_start_actions(tx)
    for proposal in tx.proposals.where(state=State.WAITING):
        if lost == f"wait:{proposal.id}":
            _again(tx, EndWait(proposal.project_id, proposal.id), tx.now)
        elif lost == f"expire:{proposal.id}":
            warn_at = proposal.amended_at + LIFETIME - WARNING
            _again(tx, Expire(proposal.project_id, proposal.id), warn_at)
