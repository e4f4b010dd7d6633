"""Keeping what the listeners notice, until it expires."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date

from minutebook.bot import hooks
from minutebook.bot.actions.queues import log, set_timer
from minutebook.bot.features.blackboard.actions.offers import take_back_orphans
from minutebook.bot.features.blackboard.reads import (
    still_heard,
)
from minutebook.bot.features.blackboard.rules import (
    LIFETIMES,
    TEXT_CHARACTERS,
    noticed_at,
    plainly_an_opinion,
    repeats,
    summarise,
)
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.jobs import Job
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.rules.actors import System
from minutebook.bot.rules.topics import closeness, item_terms
from minutebook.storage.queries.blackboard import Moved
from minutebook.storage.queries.upstream import upstream_of
from minutebook.storage.records.blackboard import Finding, Source, Type
from minutebook.storage.records.git import Commit
from minutebook.storage.records.pack import Item
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx

_MOST_COMMITS = 20


@dataclass(frozen=True)
class ExpireFindings(Job):
    """It has a lane of its own, so that it never waits for a model."""


def note_heard(
    tx: Tx, noticed: Sequence[tuple[Type, str, float]], withdrawn: Sequence[Finding], messages: Sequence[Message]
) -> None:
    """All that one stretch of a channel's talk held. Raises `Moved` as `note_talk` does."""
    _require_unchanged(tx, messages)
    # What takes a finding's place may draw on its words.
    behind = {message_id for each in withdrawn for message_id in tx.citations.of(each)}
    for finding in withdrawn:
        drop(tx, finding)
    cited = behind | {message.id for message in messages}
    findings = [_finding(tx, Source.CHANNEL, *each, messages) for each in noticed]
    for finding in findings:
        _give_way(tx, finding, cited)
    for finding in findings:
        if not _merged(tx, finding, cited):
            _add(tx, finding, cited)


def note_talk(tx: Tx, source: Source, kind: Type, text: str, confidence: float, messages: Sequence[Message]) -> None:
    """Raises `Moved` if the messages no longer read as they did when the model was shown them."""
    if source is not Source.SESSION:
        note_heard(tx, [(kind, text, confidence)], (), messages)
        return
    _require_unchanged(tx, messages)
    finding = _finding(tx, source, kind, text, confidence, messages)
    _add(tx, replace(finding, consolidated=True), {message.id for message in messages})


def _require_unchanged(tx: Tx, messages: Sequence[Message]) -> None:
    now = still_heard(tx, [message.id for message in messages])
    if [message.text for message in now] != [message.text for message in messages]:
        raise Moved


def _finding(tx: Tx, source: Source, kind: Type, text: str, confidence: float, messages: Sequence[Message]) -> Finding:
    last = messages[-1]
    project_id = project_id_of(tx, tx.channels.get(last.channel_id))
    if source is Source.SESSION and (session_id := tx.threads.get(last.thread_id).session_id):
        project_id = tx.sessions.get(session_id).project_id
    finding = Finding(source, kind, text, confidence, project_id, messages[0].at, tx.now + LIFETIMES[kind])
    return replace(finding, channel_id=last.channel_id, thread_id=last.thread_id)


def _neighbours(tx: Tx, new: Finding) -> list[Finding]:
    """Only within a channel, so that a finding never has two audiences."""
    found = tx.findings.where(channel_id=new.channel_id, project_id=new.project_id, source=Source.CHANNEL)
    return [each for each in found if each.type is not Type.SUMMARY]


def _is_repeat(new: Finding, old: Finding) -> bool:
    return repeats(old.text, new.text) and (new.type is Type.OBSERVATION or old.type is not Type.OBSERVATION)


def _give_way(tx: Tx, new: Finding, cited: set[int]) -> None:
    """The conversation has moved on, and its last word stands. Mere news does not undo a decision."""
    for old in _neighbours(tx, new):
        if old.offered or _is_repeat(new, old) or (new.type is Type.OBSERVATION and old.type is not Type.OBSERVATION):
            continue
        same_talk = old.thread_id == new.thread_id or cited & tx.citations.of(old)
        if same_talk and closeness(item_terms(new.text), old.text) >= 0.5:
            tx.findings.delete(id=old.id)


def _merged(tx: Tx, new: Finding, cited: set[int]) -> bool:
    old = next((each for each in _neighbours(tx, new) if _is_repeat(new, each)), None)
    # Talk about a candidate does not make it surer, or last longer. Settling it again does.
    if old and (new.type is Type.OBSERVATION) == (old.type is Type.OBSERVATION):
        tx.citations.cite(old, cited)
        tx.findings.revise(old, confidence=max(old.confidence, new.confidence), expires_at=new.expires_at)
    return old is not None


def note_commits(tx: Tx, project: Project, branch: str, commits: Sequence[Commit]) -> None:
    branch = "" if branch == upstream_of(tx, project.id).branch else branch
    known = tx.findings.where(project_id=project.id, source=Source.COMMIT, branch=branch)
    heard = {commit for finding in known for commit in finding.commits}
    for commit in commits[-_MOST_COMMITS:]:
        text = one_line(redact(clean(f"{commit.author} committed: {commit.subject}")), TEXT_CHARACTERS)
        # A merge has no paths of its own.
        if commit.id not in heard and commit.paths and not plainly_an_opinion(text):
            expires_at = tx.now + LIFETIMES[Type.OBSERVATION]
            finding = Finding(Source.COMMIT, Type.OBSERVATION, text, 1.0, project.id, commit.at, expires_at)
            _add(tx, replace(finding, branch=branch, commits=(commit.id,)), ())


def _add(tx: Tx, finding: Finding, cited: Collection[int]) -> None:
    finding = tx.findings.add(finding)
    tx.citations.cite(finding, cited)
    log(tx, System(), "FindingAdded", finding.project_id, finding=finding.id, source=finding.source, type=finding.type)
    _schedule_expiry(tx)


def mark_consolidated(tx: Tx, finding: Finding, against: Item | None = None, revision: int | None = None) -> None:
    if against is None:
        tx.findings.revise(finding, consolidated=True)
        return
    conflict = {"type": Type.CONFLICT, "against": against.number, "revision": revision}
    tx.findings.revise(finding, consolidated=True, expires_at=tx.now + LIFETIMES[Type.CONFLICT], **conflict)
    log(tx, System(), "ConflictNoticed", finding.project_id, finding=finding.id, decision=against.number)


def drop(tx: Tx, finding: Finding) -> None:
    if not tx.findings.delete(id=finding.id, version=finding.version):
        raise Moved
    take_back_orphans(tx)


def pass_judgement(tx: Tx, findings: Sequence[Finding], opinions: Collection[int]) -> None:
    """`opinions` are positions in `findings`."""
    for at, finding in enumerate(findings):
        if at in opinions:
            drop(tx, finding)
            log(tx, System(), "OpinionRemoved", finding.project_id, finding=finding.id)
            tx.scrub = True
        else:
            tx.findings.revise(finding, judged=True)
    log(tx, System(), "BlackboardJudged", read=len(findings), removed=len(opinions))


def expire(tx: Tx) -> None:
    """What has run out leaves one summary for each place and day. A summary that runs out leaves nothing."""
    groups: dict[tuple[object, ...], list[Finding]] = defaultdict(list)
    for finding in (expired := tx.findings.expired(tx.now)):
        if finding.type is not Type.SUMMARY:
            groups[_place(finding), noticed_at(finding).date()].append(finding)
    for findings in groups.values():
        _summarise(tx, findings, noticed_at(findings[0]).date())
    for finding in expired:
        # An offer that merely grew old stays in its thread.
        tx.offers.update_where({"finding_id": finding.id}, key="")
        tx.findings.delete(id=finding.id)
    if expired:
        log(tx, System(), "FindingsExpired", count=len(expired))
    _schedule_expiry(tx)


def _place(finding: Finding) -> tuple[object, ...]:
    thread_id = finding.thread_id if finding.source is Source.SESSION else None
    return finding.source, finding.project_id, finding.channel_id, thread_id, finding.branch


def _summarise(tx: Tx, findings: Sequence[Finding], day: date) -> None:
    first = findings[0]
    summaries = tx.findings.where(type=Type.SUMMARY, project_id=first.project_id, channel_id=first.channel_id)
    old = next((s for s in summaries if _place(s) == _place(first) and noticed_at(s).date() == day), None)
    text, taken = summarise(old.text if old else "", findings)
    if not taken:
        return
    parts = [*taken, old] if old else taken
    summary = tx.findings.add(
        Finding(
            source=first.source,
            type=Type.SUMMARY,
            text=text,
            confidence=min(each.confidence for each in parts),
            project_id=first.project_id,
            since=min(each.since for each in parts),
            expires_at=noticed_at(first) + LIFETIMES[Type.SUMMARY],
            channel_id=first.channel_id,
            thread_id=first.thread_id if first.source is Source.SESSION else None,
            branch=first.branch,
            commits=tuple(commit for each in parts for commit in each.commits),
            consolidated=True,
            judged=all(each.judged for each in parts),
        )
    )
    tx.citations.cite(summary, (message_id for each in parts for message_id in tx.citations.of(each)))
    if old:
        tx.findings.delete(id=old.id)


def _schedule_expiry(tx: Tx) -> None:
    if due_at := tx.findings.next_expiry():
        set_timer(tx, "expire-findings", due_at, ExpireFindings())


@hooks.stopped_listening
def erase_findings(tx: Tx, channel: Channel) -> None:
    if tx.findings.delete(channel_id=channel.id):
        take_back_orphans(tx)
        tx.scrub = True
