"""The channel listener, the commit listener, consolidation and the judge."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions import blackboard, listening
from minutebook.bot.actions.blackboard import ExpireFindings
from minutebook.bot.actions.failures import clear_failure, note_failure
from minutebook.bot.actions.listening import Consolidate, Hear, Judge, Listen
from minutebook.bot.actions.queues import queue
from minutebook.bot.hooks import handles
from minutebook.bot.persona import listening as asking
from minutebook.bot.persona.listening import Verdict
from minutebook.bot.ports.model import Failure, Model, ModelFailed
from minutebook.bot.reads.blackboard import nearest_decision, still_heard
from minutebook.bot.reads.failures import failure_of
from minutebook.bot.rules.blackboard import worth_hearing
from minutebook.bot.workers.repository_parts import Repository
from minutebook.bot.workers.work import Later, Work
from minutebook.storage.queries.blackboard import Moved
from minutebook.storage.records.blackboard import Finding, Source
from minutebook.storage.records.git import Commit
from minutebook.storage.records.pack import Pack
from minutebook.storage.tx import Tx

T = TypeVar("T")
logger = structlog.get_logger()
_TRIES = 3
_JUDGED_AT_ONCE = 10


@hooks.at_start
def _start(tx: Tx) -> None:
    queue(tx, Listen())


@handles(Listen)
async def listen(work: Work, job: Listen) -> None:
    pause = work.services.options.listen_every
    if work.services.small_model is None:
        await work.finish(listening.stop_listening)
        return
    try:
        await work.finish(listening.begin_round, pause)
    except Exception:
        # A round that fails must not be the last.
        await work.write(listening.listen_after, pause)
        raise


async def _with_the_model(work: Work, step: Callable[[Model], Awaitable[None]]) -> bool:
    """Read, ask and write, and start over if what was read has moved meanwhile. False if it was given up."""
    for _ in range(_TRIES):
        if (model := work.services.small_model) is None:
            break
        try:
            await step(model)
        except Moved:
            continue
        except ModelFailed as error:
            if error.failure is Failure.UNAVAILABLE and work.entry.attempts < _TRIES - 1:
                raise Later(60) from None
            logger.warning("the small model failed; this step is skipped", cause=str(error))
            break
        return True
    return False


async def _on_record(work: Work, subject: str, call: Awaitable[T]) -> T:
    """Nobody waits for these answers, so one that cannot be used is kept for `doctor` until the next is good."""
    store = work.services.store
    try:
        answer = await call
    except ModelFailed as error:
        if error.failure is Failure.UNUSABLE:
            await store.write(note_failure, subject, str(error))
        raise
    if await store.glance(failure_of, subject):
        await store.write(clear_failure, subject)
    return answer


@handles(Hear)
async def hear(work: Work, job: Hear) -> None:
    async def step(model: Model) -> None:
        messages = await work.services.store.read(still_heard, job.message_ids)
        ask = asking.jot if job.source is Source.SESSION else asking.notice
        if worth_hearing(messages) and (found := await _on_record(work, "the listener", ask(model, messages))):
            await work.finish(blackboard.note_talk, job.source, found.type, found.text, found.confidence, messages)

    await _with_the_model(work, step)


@handles(Consolidate)
async def consolidate(work: Work, job: Consolidate) -> None:
    for finding in await work.services.store.read(lambda tx: tx.findings.where(consolidated=False)):
        if not await _with_the_model(work, partial(_hold_against_pack, work, finding.id)):
            break
    await work.finish(listening.end_round)


async def _hold_against_pack(work: Work, finding_id: int, model: Model) -> None:
    def read(tx: Tx) -> tuple[Finding | None, Pack]:
        finding = tx.findings.find(id=finding_id)
        project_id = finding.project_id if finding else None
        return finding, tx.revisions.pack(tx.projects.get(project_id)) if project_id else Pack("")

    finding, pack = await work.services.store.read(read)
    if finding is None:
        return
    verdict = Verdict.UNRELATED
    if decision := nearest_decision(pack, finding.text):
        try:
            verdict = await _on_record(
                work, "comparing with the pack", asking.compare(model, finding.text, decision.text)
            )
        except ModelFailed as error:
            if error.failure is Failure.UNUSABLE:
                logger.warning("the small model failed; the next round asks again", cause=str(error))
                return
            # One text that the model will never take must not hold up all those after it.
            if error.failure not in (Failure.REFUSED, Failure.TOO_LONG):
                raise
    if verdict is Verdict.REPEATS and finding.source is Source.CHANNEL:
        await work.write(blackboard.drop, finding)
    else:
        against = decision if verdict is Verdict.CONTRADICTS else None
        await work.write(blackboard.mark_consolidated, finding, against, pack.revision)


@handles(Judge)
async def judge(work: Work, job: Judge) -> None:
    async def step(ids: Sequence[int], model: Model) -> None:
        findings = await work.services.store.read(lambda tx: tx.findings.among(ids))
        if findings:
            opinions = await _on_record(work, "the judge", asking.opinions(model, [each.text for each in findings]))
            await work.write(blackboard.pass_judgement, findings, opinions)

    # A call holds the findings of one place, so that no audience's words can sway another's.
    places: dict[tuple[int | None, int | None], list[int]] = {}
    for finding in await work.services.store.read(lambda tx: tx.findings.where(judged=False)):
        places.setdefault((finding.project_id, finding.channel_id), []).append(finding.id)
    for ids in places.values():
        for start in range(0, len(ids), _JUDGED_AT_ONCE):
            await _with_the_model(work, partial(step, ids[start : start + _JUDGED_AT_ONCE]))


@handles(ExpireFindings)
async def expire(work: Work, job: ExpireFindings) -> None:
    await work.finish(blackboard.expire)


@hooks.hears_commits
async def hear_commits(repository: Repository, branch: str, commits: Sequence[Commit]) -> None:
    await repository.store.write(blackboard.note_commits, repository.project, branch, commits)
