"""One job being run: what its handler is given, and what becomes of its failures."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions.failures import clear_failure, note_failure, skipped_if_faulty
from minutebook.bot.actions.queues import BY_TIMER, box
from minutebook.bot.actions.remainders import follow_erasure
from minutebook.bot.actions.troubles import come_round_again
from minutebook.bot.jobs import Job
from minutebook.bot.metering import spender
from minutebook.bot.ports.platform import Rejected, Unavailable
from minutebook.bot.reads.failures import failure_of
from minutebook.storage.records.queues import Entry
from minutebook.storage.store import StoreUnavailable
from minutebook.storage.tx import Tx

if TYPE_CHECKING:
    from minutebook.bot.services import Services
    from minutebook.bot.workers.status_line import StatusLine
    from minutebook.storage.replica import Claim

P = ParamSpec("P")
T = TypeVar("T")
logger = structlog.get_logger()
_LONGEST_PAUSE_SECONDS = 60


class Superseded(Exception):
    """The job has been cancelled, or taken over by another replica. Its result is dropped."""


class Later(Exception):
    """Run the job again after a pause. Its lane waits with it."""

    def __init__(self, seconds: float | None = None) -> None:
        super().__init__()
        self.seconds = seconds


@dataclass(slots=True)
class Attempt:
    services: "Services"
    entry: Entry
    outbound: bool
    # Among replicas, this one's hold on the job's lane.
    claim: "Claim | None" = None
    finishing: bool = False
    finished: bool = False
    # Set if the job was put off. A handler that has moved its own row sets it, and returns.
    pause_seconds: float | None = None
    # A slow turn's. It is cleared when the turn ends, however that is.
    status_line: "StatusLine | None" = None

    def fence(self) -> None:
        """Call just before an effect that no transaction guards: the process may have stalled since its last write."""
        if self.claim and not self.claim.safe:
            raise StoreUnavailable("This replica has been out of touch, and another may have taken over.")

    async def write(self, action: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run an action, but only while the job is still to be done."""

        def guarded(tx: Tx) -> T:
            if not (self._ours(tx) and box(tx, self.outbound).is_open(self.entry)):
                raise Superseded
            return _run(tx, action, *args, **kwargs)

        return await self.services.store.write(guarded)

    async def finish(self, action: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run an action and finish the job in one transaction, which makes it happen exactly once."""

        def last(tx: Tx) -> T:
            if not (self._ours(tx) and box(tx, self.outbound).finish(self.entry)):
                raise Superseded
            return _run(tx, action, *args, **kwargs)

        self.finishing = True
        result = await self.services.store.write(last)
        self.finished = True
        return result

    def _ours(self, tx: Tx) -> bool:
        return self.claim is None or self.claim.held(tx)


def _run(tx: Tx, action: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    result = action(tx, *args, **kwargs)
    # Merging the search index only finishes an earlier erasure.
    if tx.scrub and not tx.index.merged:
        follow_erasure(tx)
    return result


def nothing(tx: Tx) -> None:
    """The action of a job that leaves no trace."""


def run_start_actions(tx: Tx) -> None:
    for action in hooks.at_start:
        with skipped_if_faulty(tx, f"the start of {action.__module__.removeprefix('minutebook.bot.')}"):
            action(tx)


async def run_job(work: Attempt) -> None:
    """Finish or postpone the job, whatever its handler does. Only `StoreUnavailable` gets out."""
    entry = work.entry
    with structlog.contextvars.bound_contextvars(job=f"{entry.kind}:{entry.id}"):
        try:
            await _attempt(work)
        except Superseded:
            logger.debug("job superseded")


async def _attempt(work: Attempt) -> None:
    job, apologise = None, None
    try:
        job = Job.load(work.entry.kind, work.entry.payload or "")
        handler, apologise, _ = hooks.HANDLERS[type(job)]
        spender.set(job)
        await handler(work, job)
    except (Superseded, StoreUnavailable):
        raise
    except Later as later:
        await _postpone(work, later.seconds)
        return
    except Unavailable as error:
        logger.warning("platform unavailable; will retry", cause=str(error), attempts=work.entry.attempts + 1)
        await _postpone(work, error.retry_seconds)
        return
    except Rejected as error:
        logger.warning("platform refused; job dropped", cause=str(error))
        if job and not apologise and (key := _timer_for(work.entry, job)):
            await _conclude(work, come_round_again, job, key, _subject(work.entry), error)
    except Exception as error:
        await _fail(work, job, apologise, error)
    else:
        await _note_success(work, job)
    if not (work.finished or work.pause_seconds):
        await work.finish(nothing)


async def _fail(work: Attempt, job: Job | None, apologise: Callable[[Tx, Any], None] | None, error: Exception) -> None:
    """A fault in one job must not hold up its lane, so even one that is tried again leaves it."""
    key = _timer_for(work.entry, job) if job else None
    if job and key and not apologise:
        logger.exception("job failed and will be tried again")
        await _conclude(work, come_round_again, job, key, _subject(work.entry), error)
        return
    logger.exception("job failed and is dropped")
    if apologise and not work.finished:
        try:
            await work.finish(apologise, job)
        except (Superseded, StoreUnavailable):
            raise
        except Exception:
            logger.exception("could not say that the job failed")
    await _conclude(work, note_failure, _subject(work.entry), error)


async def _conclude(
    work: Attempt, action: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
) -> None:
    await (work.services.store.write if work.finished else work.finish)(action, *args, **kwargs)


async def _note_success(work: Attempt, job: Job) -> None:
    """Only a job that comes round again makes up for an earlier failure."""
    if not _timer_for(work.entry, job):
        return
    subject = _subject(work.entry)
    if await work.services.store.glance(failure_of, subject):
        await _conclude(work, clear_failure, subject)


def _timer_for(entry: Entry, job: Job) -> str | None:
    """The key of the timer that brings the job round again, if it is one that must not be given up."""
    if entry.subject and entry.subject.startswith(BY_TIMER):
        return entry.subject.removeprefix(BY_TIMER)
    *_, persists = hooks.HANDLERS.get(type(job), (False,))
    return f"again:{entry.kind}:{entry.id}" if persists else None


def _subject(entry: Entry) -> str:
    return f"the job {entry.kind}" + ("" if entry.lane == entry.kind else f" in {entry.lane}")


async def _postpone(work: Attempt, seconds: float | None) -> None:
    entry = work.entry
    pause = timedelta(seconds=seconds or min(2 ** min(entry.attempts + 1, 10), _LONGEST_PAUSE_SECONDS))
    if not work.finished:
        await work.write(
            lambda tx: box(tx, work.outbound).update(entry, due_at=tx.now + pause, attempts=entry.attempts + 1)
        )
        work.pause_seconds = pause.total_seconds()
