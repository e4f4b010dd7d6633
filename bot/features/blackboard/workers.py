"""The listeners, consolidation and the judge, and the blackboard's part in a turn's prompt and in the digest."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions.failures import clear_failure, note_failure
from minutebook.bot.actions.queues import queue
from minutebook.bot.features.blackboard import persona as asking
from minutebook.bot.features.blackboard import wording
from minutebook.bot.features.blackboard.actions import rounds
from minutebook.bot.features.blackboard.actions.findings import (
    ExpireFindings,
    drop,
    mark_consolidated,
    note_commits,
    note_heard,
    note_talk,
    pass_judgement,
)
from minutebook.bot.features.blackboard.actions.findings import expire as expire_findings
from minutebook.bot.features.blackboard.actions.rounds import Consolidate, Hear, Judge, Listen
from minutebook.bot.features.blackboard.persona import Verdict
from minutebook.bot.features.blackboard.reads import (
    is_suggestion,
    nearest_decision,
    settled_so_far,
    still_heard,
    visible,
)
from minutebook.bot.features.blackboard.rules import noticed_at, worth_hearing
from minutebook.bot.formats.text import one_line, terms
from minutebook.bot.hooks import handles
from minutebook.bot.persona.context import Context
from minutebook.bot.persona.layers import Section
from minutebook.bot.ports.model import Failure, Model, ModelFailed
from minutebook.bot.reads.digest import Edition
from minutebook.bot.reads.failures import failure_of
from minutebook.bot.rules.topics import closeness
from minutebook.bot.workers.attempts import Attempt, Later
from minutebook.bot.workers.repository_parts import Repository
from minutebook.storage.queries.blackboard import Moved
from minutebook.storage.records.blackboard import Finding, Source, Type
from minutebook.storage.records.git import Commit
from minutebook.storage.records.pack import Pack
from minutebook.storage.tx import Tx

T = TypeVar("T")
logger = structlog.get_logger()
_TRIES = 3
_JUDGED_AT_ONCE = 10
_HEADING = (
    "Notes on recent talk and commits. They may be wrong, and none of it is agreed: call it talk, not a decision."
)
_CONSIDERED, _MOST_SHARED, _MOST_OWN = 200, 4, 6
_CLOSE_ENOUGH = 0.3


@hooks.at_start
def _start(tx: Tx) -> None:
    queue(tx, Listen())


@handles(Listen)
async def listen(work: Attempt, job: Listen) -> None:
    pause = work.services.options.listen_every
    if work.services.listening_model is None:
        await work.finish(rounds.stop_listening)
        return
    try:
        await work.finish(rounds.begin_round, pause)
    except Exception:
        # A round that fails must not be the last.
        await work.write(rounds.listen_after, pause)
        raise


async def _with_the_model(work: Attempt, step: Callable[[Model], Awaitable[None]]) -> bool:
    """Read, ask and write, and start over if what was read has moved meanwhile. False if it was given up."""
    for _ in range(_TRIES):
        if (model := work.services.listening_model) is None:
            break
        try:
            await step(model)
        except Moved:
            continue
        except ModelFailed as error:
            if error.failure is Failure.UNAVAILABLE and work.entry.attempts < _TRIES - 1:
                raise Later(60) from None
            logger.warning("the listener's model failed; this step is skipped", cause=str(error))
            break
        return True
    return False


async def _on_record(work: Attempt, subject: str, call: Awaitable[T]) -> T:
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
async def hear(work: Attempt, job: Hear) -> None:
    async def step(model: Model) -> None:
        messages = await work.services.store.read(still_heard, job.message_ids)
        if not worth_hearing(messages):
            return
        if job.source is Source.CHANNEL:
            earlier = await work.services.store.read(settled_so_far, messages)
            heard = await _on_record(work, "the listener", asking.hear(model, messages, earlier))
            noticed = [(each.type, each.text, each.confidence) for each in heard.noticed]
            await work.finish(note_heard, noticed, heard.withdrawn, messages)
        elif found := await _on_record(work, "the listener", asking.jot(model, messages)):
            await work.finish(note_talk, job.source, found.type, found.text, found.confidence, messages)

    await _with_the_model(work, step)


@handles(Consolidate)
async def consolidate(work: Attempt, job: Consolidate) -> None:
    for finding in await work.services.store.read(lambda tx: tx.findings.where(consolidated=False)):
        if not await _with_the_model(work, partial(_hold_against_pack, work, finding.id)):
            break
    await work.finish(rounds.end_round)


async def _hold_against_pack(work: Attempt, finding_id: int, model: Model) -> None:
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
                logger.warning("the listener's model failed; the next round asks again", cause=str(error))
                return
            # One text that the model will never take must not hold up all those after it.
            if error.failure not in (Failure.REFUSED, Failure.TOO_LONG):
                raise
    if verdict is Verdict.REPEATS and finding.source is Source.CHANNEL:
        await work.write(drop, finding)
    else:
        against = decision if verdict is Verdict.CONTRADICTS else None
        await work.write(mark_consolidated, finding, against, pack.revision)


@handles(Judge)
async def judge(work: Attempt, job: Judge) -> None:
    async def step(ids: Sequence[int], model: Model) -> None:
        findings = await work.services.store.read(lambda tx: tx.findings.among(ids))
        if findings:
            opinions = await _on_record(work, "the judge", asking.opinions(model, [each.text for each in findings]))
            await work.write(pass_judgement, findings, opinions)

    # A call holds the findings of one place, so that no audience's words can sway another's.
    places: dict[tuple[int | None, int | None], list[int]] = {}
    for finding in await work.services.store.read(lambda tx: tx.findings.where(judged=False)):
        places.setdefault((finding.project_id, finding.channel_id), []).append(finding.id)
    for ids in places.values():
        for start in range(0, len(ids), _JUDGED_AT_ONCE):
            await _with_the_model(work, partial(step, ids[start : start + _JUDGED_AT_ONCE]))


@handles(ExpireFindings)
async def expire(work: Attempt, job: ExpireFindings) -> None:
    await work.finish(expire_findings)


@hooks.hears_commits
async def hear_commits(repository: Repository, branch: str, commits: Sequence[Commit]) -> None:
    await repository.store.write(note_commits, repository.project, branch, commits)


@hooks.contributes
def noticed(tx: Tx, context: Context) -> Section | None:
    session, channel = context.session, context.channel
    findings = tx.findings.newest(session.project_id, session.thread_id, _CONSIDERED) if session.project_id else []
    if not findings:
        return None
    words = terms(context.message.text[:2000])
    own, scored = [], []
    for each in findings:
        # After `new`, nothing said before it comes back, even as a note.
        cleared = session.floor and each.channel_id == channel.id and each.since <= session.floor
        if cleared or each.branch not in ("", session.branch):
            continue
        if each.source is Source.SESSION:
            own.append(each)
        elif each.thread_id != session.thread_id:
            asked_about = f"{each.text} commit" if each.commits else each.text
            if (score := closeness(words, asked_about)) >= _CLOSE_ENOUGH:
                scored.append((score * each.confidence, each))
    ranked = [each for _, each in sorted(scored, key=lambda pair: -pair[0])]
    chosen = visible(tx, ranked, channel, context.speaker)[:_MOST_SHARED] + own[:_MOST_OWN]
    sources = {message_id for each in chosen for message_id in tx.citations.of(each)}
    return Section(_HEADING, [_line(tx, each) for each in chosen], share=0.08, sources=tuple(sorted(sources)))


def _line(tx: Tx, finding: Finding) -> str:
    where = "earlier in this conversation" if finding.source is Source.SESSION else _channel_name(tx, finding)
    where = f"#{where}" if finding.source is Source.CHANNEL else where or "Git"
    against = f", goes against D{finding.against}" if finding.against else ""
    return f"- ({where}, {finding.since:%Y-%m-%d}{against}) {one_line(finding.text)}"


def _channel_name(tx: Tx, finding: Finding) -> str:
    return tx.channels.get(finding.channel_id).name if finding.channel_id else ""


@hooks.digest_section
def suggestions(tx: Tx, edition: Edition) -> str:
    project = edition.project
    fresh = [
        finding
        for kind in (Type.CONFLICT, Type.CANDIDATE)
        for finding in tx.findings.where(project_id=project.id, type=kind, offered=False, branch="")
        if edition.since is None or noticed_at(finding) > edition.since
    ]
    shown = [each for each in visible(tx, fresh, edition.channel) if is_suggestion(tx, each, project)]
    shown.sort(key=lambda each: (each.type is Type.CANDIDATE, -each.confidence))
    return wording.in_digest([(each, _channel_name(tx, each)) for each in shown])
