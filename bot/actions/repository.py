"""Recording how a project stands with its repository, and taking in what its files hold."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from minutebook.bot.actions.cards import refresh_cards, refresh_revision_cards
from minutebook.bot.actions.posting import post
from minutebook.bot.actions.proposals import propose, stop_timers
from minutebook.bot.actions.queues import log, queue, set_timer
from minutebook.bot.formats.survey import Edit, unnumbered
from minutebook.bot.jobs import Job, SyncRepository
from minutebook.bot.options import Options
from minutebook.bot.reads.changes import check_changes
from minutebook.bot.reads.projects import homes
from minutebook.bot.reads.repository import is_behind
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.repository_jobs import Exchange, ResumeReview
from minutebook.bot.rules.actors import System
from minutebook.bot.rules.rebase import rebase
from minutebook.bot.wording import repository as wording
from minutebook.bot.wording.text import plain
from minutebook.storage.queries.upstream import commits_recorded, drop_revisions, save_upstream, upstream_of
from minutebook.storage.records.git import Commit
from minutebook.storage.records.pack import Change, ItemChange, Record, Revision
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import State
from minutebook.storage.records.upstream import Upstream
from minutebook.storage.tx import Tx

POLL = timedelta(minutes=5)
FIRST_RETRY = timedelta(seconds=10)
LASTING = timedelta(hours=1)
_UNDOINGS_KEPT = 20


def start_syncing(tx: Tx) -> None:
    """At a start: the database may be an old one, so nothing is published until the files are read."""
    for project in tx.projects.where():
        hold(tx, project)


def hold(tx: Tx, project: Project) -> None:
    tx.projects.update(project, holding=True)
    queue(tx, SyncRepository(project.id))


def release(tx: Tx, project_id: int) -> None:
    if tx.projects.update_where({"id": project_id, "holding": True}, holding=False):
        queue(tx, ResumeReview(project_id))


def set_repository(
    tx: Tx, slug: str, address: str, branch: str, *, follows_default: bool = False, tip: str | None = None
) -> Project:
    """`tip` is the branch's commit, if it has been looked up: empty for a branch that is yet to be made."""
    project = tx.projects.find(slug=slug) or tx.projects.add(Project(slug, slug))
    old = upstream_of(tx, project.id)
    if (project.repository, old.branch) != (address, branch) or tip == "":
        new = Upstream(project.id, branch, edits=old.edits, unread=old.unread, channels=old.channels, vetted=old.vetted)
        save_upstream(tx, new)
        tx.revisions.update_where({"project_id": project.id}, pushed=False)
        log(tx, System(), "RepositorySet", project.id)
    _note(tx, project.id, follows_default=follows_default, tip=tip or "")
    hold(tx, project)
    return tx.projects.update(project, repository=address, holding=True)


def follow_branch(tx: Tx, project: Project, branch: str) -> Upstream:
    return _note(tx, project.id, branch=branch, follows_default=True)


def follow_rename(tx: Tx, project: Project, branch: str) -> Upstream:
    old = upstream_of(tx, project.id)
    log(tx, System(), "BranchFollowed", project.id)
    tell_sides(tx, project.id, wording.renamed(old.branch, branch))
    # The next pass must not take the branch for one that it has dealt with.
    heard = {name: tip for name, tip in old.heard.items() if name != branch}
    return _note(tx, project.id, branch=branch, heard=heard, detour=False, behind=0)


def recover_revisions(tx: Tx, project_id: int, revisions: Sequence[Revision]) -> None:
    project = tx.projects.get(project_id)
    # If the database has published since the files were read, the next pass sees how the two now stand.
    if revisions[0].number != project.revision + 1:
        return
    counters = dict(project.counters)
    for revision in revisions:
        tx.revisions.append(revision)
        log(tx, System(), "RevisionRecovered", project_id, revision=revision.number, hash=revision.hash)
        counters |= {key: max(last, counters.get(key, 0)) for key, last in revision.counters.items()}
    last = revisions[-1]
    tx.projects.update(project, revision=last.number, title=last.title, counters=counters)
    # A backup may hold, as still waiting, a proposal that has been published since.
    published = {(each.proposal, each.proposer.name): each for each in revisions}
    for proposal in tx.proposals.waiting(project_id):
        found = published.get((proposal.number, proposal.proposer_name))
        if found and _wordings(found.changes) == _wordings(proposal.changes):
            stop_timers(tx, tx.proposals.update(proposal, state=State.PUBLISHED, revision=found.number))
    queue(tx, ResumeReview(project_id))
    tell_sides(tx, project_id, wording.recovered(revisions))


def _wordings(changes: Sequence[Change]) -> list[object]:
    return [c.item.text if isinstance(c, ItemChange) else c.after for c in changes]


def give_way(tx: Tx, project_id: int, theirs: Sequence[Revision]) -> None:
    """The repository's revisions take the place of the database's, which go back for review."""
    last = theirs[0].number - 1
    dropped = tx.revisions.after(project_id, last)
    drop_revisions(tx, project_id, last)
    project = tx.projects.update(tx.projects.get(project_id), revision=last, holding=True)
    for revision in dropped:
        log(tx, System(), "RevisionDropped", project_id, revision=revision.number)
        for proposal in tx.proposals.where(project_id=project_id, revision=revision.number):
            refresh_cards(tx, tx.proposals.update(proposal, state=State.WITHDRAWN, revision=None))
    recover_revisions(tx, project_id, theirs)
    for revision in dropped:
        propose(tx, System(revision.proposer.name), project, [unnumbered(each) for each in revision.changes])


def propose_edits(tx: Tx, project_id: int, edits: Sequence[tuple[Edit, Commit]], options: Options) -> None:
    """Each edit is dealt with once, however long it stands and on however many branches."""
    project, before = tx.projects.get(project_id), upstream_of(tx, project_id).edits
    standing: list[str] = []
    for edit, commit in edits:
        parts = edit.changes or (commit.id + edit.path,)
        marks = [_mark(part) for part in parts]
        new = set(marks) - {*before, *standing}
        standing += marks
        if new and edit.problem:
            tell_sides(tx, project_id, wording.edit_not_proposed(commit, plain(edit.problem), edit.path))
        elif new:
            changes = [change for change, mark in zip(edit.changes, marks, strict=True) if mark in new]
            _propose_edit(tx, project, changes, commit, options, edit.path)
    if tuple(standing) != before:
        _note(tx, project_id, edits=tuple(standing))


def _mark(part: object) -> str:
    # Marks are stored, so an item without a record must give the one that it gave before there were records.
    described = re.sub(r", added=(?:None|datetime\.date\([\d, ]+\))", "", repr(part))
    return hashlib.sha256(described.replace(f", record={Record()!r}", "").encode()).hexdigest()[:16]


def _propose_edit(
    tx: Tx, project: Project, edit: Sequence[Change], commit: Commit, options: Options, path: str
) -> None:
    # One at a time, so that a change to an item that has gone does not take the others with it.
    pack = tx.revisions.pack(project)
    changes = tuple(rebased for change in edit for rebased in rebase(pack, [change]))
    try:
        check_changes(tx, project, changes, options)
    except Refused as refusal:
        tell_sides(tx, project.id, wording.edit_not_proposed(commit, refusal.reply.text, path))
    else:
        propose(tx, System(wording.git_author(commit)), project, changes)


def note_undoing(tx: Tx, project_id: int, commits: Sequence[Commit]) -> None:
    """Each is spoken of once, however long it stands and on however many branches."""
    told = upstream_of(tx, project_id).undoing
    if new := [commit for commit in commits if commit.id not in told]:
        tell_sides(tx, project_id, wording.put_back(new[0]))
        _note(tx, project_id, undoing=(*told, *(commit.id for commit in new))[-_UNDOINGS_KEPT:])


def note_unread(tx: Tx, project_id: int, paths: Sequence[str]) -> None:
    if new := sorted({*paths} - {*upstream_of(tx, project_id).unread}):
        tell_sides(tx, project_id, wording.files_unread(new))
    _note(tx, project_id, unread=tuple(paths))


def _note_skipped(tx: Tx, job: SyncRepository | Exchange, skipped: Mapping[str, str]) -> None:
    project, before = tx.projects.get(job.project_id), upstream_of(tx, job.project_id).skipped
    if new := sorted(skipped.keys() - before.keys()):
        log(tx, System(), "RepositoryPartSkipped", project.id)
        tell_sides(tx, project.id, wording.parts_skipped(new))
    # With a remote, only an exchange tries every part.
    partial = project.repository and isinstance(job, SyncRepository)
    _note(tx, project.id, skipped={**before, **skipped} if partial else dict(skipped))
    if skipped and not project.repository:
        _later(tx, job, POLL)


def note_rebuilt(tx: Tx, project_id: int | None) -> None:
    log(tx, System(), "CloneRebuilt", project_id)


def record_tip(tx: Tx, project: Project, tip: str) -> None:
    if tx.projects.get(project.id).repository == project.repository:
        _note(tx, project.id, tip=tip)


def record_heard(tx: Tx, project: Project, heads: dict[str, str]) -> None:
    _note(tx, project.id, heard=heads)


def record_commits(tx: Tx, project_id: int, commits: Mapping[int, str]) -> None:
    """The clone has these. What has been pushed keeps the id that it has in the remote."""
    _record(tx, project_id, commits, pushed=False)
    project = tx.projects.get(project_id)
    if not project.repository and project.revision:
        _note(tx, project_id, edits=())


def record_push(
    tx: Tx, project: Project, commits: Mapping[int, str], detour: bool, behind: int, declined: str = ""
) -> None:
    if tx.projects.get(project.id).repository != project.repository:
        return
    _record(tx, project.id, commits, pushed=True)
    old = upstream_of(tx, project.id)
    # Once the file is put back, the same edit made again is a new one.
    edits = old.edits if detour or not commits else ()
    upstream = _note(tx, project.id, detour=detour, behind=behind, edits=edits, declined=declined)
    if is_behind(tx, upstream) and not is_behind(tx, old):
        tell_sides(tx, project.id, wording.detoured(project, upstream))


def _record(tx: Tx, project_id: int, commits: Mapping[int, str], *, pushed: bool) -> None:
    for number, old, was_pushed in commits_recorded(tx, project_id, only_unpushed=not pushed):
        if (commit := commits.get(number)) and (commit != old or pushed != was_pushed):
            tx.revisions.update_where({"project_id": project_id, "number": number}, commit=commit, pushed=pushed)
            refresh_revision_cards(tx, project_id, number)


def passed(tx: Tx, job: SyncRepository | Exchange, skipped: Mapping[str, str]) -> None:
    """The pass has come to its end, without the parts that it `skipped`."""
    _note_skipped(tx, job, skipped)
    if isinstance(job, Exchange):
        succeeded(tx, job)
    else:
        committed(tx, job.project_id)


def committed(tx: Tx, project_id: int) -> None:
    """After a local pass. With a remote, the exchange decides what happens next."""
    if not tx.projects.get(project_id).repository:
        succeeded(tx, SyncRepository(project_id))
    # One that is running may have missed the new commit. One that waits behind it will not.
    elif len(tx.outbox.unfinished(lane=Exchange(project_id).lane)) < 2:
        queue(tx, Exchange(project_id))


def succeeded(tx: Tx, job: SyncRepository | Exchange) -> None:
    _note(tx, job.project_id, problem="", failing_since=None, told=False, said="", stopped=False, refusal="")
    release(tx, job.project_id)
    if isinstance(job, Exchange):
        _later(tx, job, POLL)


def failed(
    tx: Tx, job: SyncRepository | Exchange, problem: str, *, stop: bool = False, urgent: bool = False, refusal: str = ""
) -> None:
    """With `stop`, the files are ahead of the database, so publishing would reuse a number.

    Waiting will not mend what is `urgent`, so the team is told at once. `refusal` is in the host's words.
    """
    project, old = tx.projects.get(job.project_id), upstream_of(tx, job.project_id)
    since = old.failing_since or tx.now
    was_stopped = old.stopped and project.holding
    tell = not was_stopped if stop else not old.told and tx.now - since >= LASTING
    if urgent and not stop:
        if tell := problem != old.said:
            tell_sides(tx, project.id, wording.not_pushing(problem))
            _note(tx, project.id, said=problem)
    elif tell:
        tell_sides(tx, project.id, wording.stopped(problem) if stop else wording.unreachable())
    _note(
        tx,
        project.id,
        problem=problem,
        failing_since=since,
        told=old.told or tell,
        stopped=stop or was_stopped,
    )
    if isinstance(job, Exchange):
        _note_refusal(tx, old, refusal)
    if stop:
        tx.projects.update(project, holding=True)
    if project.repository and isinstance(job, SyncRepository):
        committed(tx, project.id)
    elif not (stop or was_stopped):
        release(tx, project.id)
    # Waiting as long as the trouble has lasted doubles the interval.
    _later(tx, job, min(max(tx.now - since, FIRST_RETRY), POLL))


def _note_refusal(tx: Tx, old: Upstream, refusal: str) -> None:
    if refusal != old.refusal:
        _note(tx, old.project_id, refusal=refusal)
        waiting = commits_recorded(tx, old.project_id, only_unpushed=True)
        # A host may word it differently at each try, and that is not worth an edit to every card.
        for number, _, _ in waiting[-1:] if refusal and old.refusal else waiting:
            refresh_revision_cards(tx, old.project_id, number)


def _later(tx: Tx, job: Job, wait: timedelta) -> None:
    set_timer(tx, job.lane, tx.now + wait, job)


def _note(tx: Tx, project_id: int, **changes: Any) -> Upstream:
    old = upstream_of(tx, project_id)
    if (upstream := replace(old, **changes)) != old:
        save_upstream(tx, upstream)
    return upstream


def tell_sides(tx: Tx, project_id: int, reply: Reply) -> None:
    for home in homes(tx, project_id):
        post(tx, home, None, reply)
