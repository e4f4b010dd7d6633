"""Keeping the record of each pull request, and telling the team of conflicts."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal

from minutebook.bot import hooks
from minutebook.bot.actions import drafts
from minutebook.bot.actions.failures import clear_failure, note_failure
from minutebook.bot.actions.posting import new_key, post, whisper
from minutebook.bot.actions.queues import log, queue, set_timer
from minutebook.bot.features.pulls import reads, rules, wording
from minutebook.bot.features.pulls.jobs import DraftForPull, PollPulls
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.origin import Origin
from minutebook.bot.ports.git_host import PullRequest
from minutebook.bot.reads.audience import all_may_read_code
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.projects import person_in, reads_project
from minutebook.bot.reply import Reply
from minutebook.bot.rules.actors import System
from minutebook.bot.wording import drafts as draft_wording
from minutebook.storage.records.pack import Change, Revision
from minutebook.storage.records.places import Channel
from minutebook.storage.records.pulls import Pull
from minutebook.storage.records.review import Proposal
from minutebook.storage.tx import Tx

# In place of an installation, among the marks. By a poll's lane: when a process that watches it last ran it.
_POLLED = "pulls:polled"
# By a seal of a decision and the privacy boundaries: whether it may be quoted at a host.
QUOTABLE = "pulls:quotable"
# Until then another replica, or the bot at its next start, may still be watching.
_ABANDONED = timedelta(days=1)
_LONGEST_TITLE = 200


@hooks.watching
def watch(tx: Tx, project: str, repository: str) -> None:
    _again(tx, PollPulls(project, repository), tx.now)


def _again(tx: Tx, job: PollPulls, at: datetime) -> None:
    tx.marks.set(_POLLED, job.lane, tx.now.isoformat())
    set_timer(tx, job.lane, at, job)


@hooks.published
def poll_at_once(tx: Tx, proposal: Proposal, revision: Revision) -> None:
    for repository in {pull.repository for pull in tx.pulls.where(project_id=proposal.project_id, closed_at=None)}:
        queue(tx, PollPulls(tx.projects.get(proposal.project_id).slug, repository))


@hooks.restored
def look_again(tx: Tx) -> None:
    """The hosts show what the bot sent after the backup was made."""
    for pull in tx.pulls.where():
        tx.pulls.update(pull, seal="", comment="", status="")


def end_poll(tx: Tx, job: PollPulls, pause: timedelta) -> None:
    project = tx.projects.find(slug=job.project)
    pulls = tx.pulls.where(project_id=project.id, repository=job.repository, closed_at=None) if project else []
    if not any(pull.failures for pull in pulls):
        clear_failure(tx, job.subject)
    _again(tx, job, tx.now + pause)


def back_off(tx: Tx, job: PollPulls, cause: str, every: timedelta, until: datetime | None = None) -> None:
    lasted = tx.now - note_failure(tx, job.subject, cause).since
    _again(tx, job, max(until or tx.now + min(lasted, rules.LONGEST_PAUSE), tx.now + every))


def leave_to_others(tx: Tx, job: PollPulls) -> None:
    """For a process that does not watch the repository. If none does, what was kept of it goes."""
    polled = tx.marks.value(_POLLED, job.lane)
    if polled and tx.now - datetime.fromisoformat(polled) < _ABANDONED:
        set_timer(tx, job.lane, tx.now + rules.SHORTEST_PAUSE, job)
        return
    tx.marks.set(_POLLED, job.lane, None)
    clear_failure(tx, job.subject)
    project = tx.projects.find(slug=job.project)
    for pull in tx.pulls.where(project_id=project.id, repository=job.repository) if project else ():
        if rules.conflicts(pull) and not pull.closed_at:
            _show(tx, pull, wording.no_longer_watched(pull))
        tx.pulls.delete(id=pull.id)


def take_listing(tx: Tx, project_id: int, repository: str, listing: Sequence[PullRequest]) -> list[Pull]:
    """Returns every pull request that is on record there, closed ones too."""
    known = {pull.number: pull for pull in tx.pulls.where(project_id=project_id, repository=repository)}
    for listed in listing:
        pull = known.pop(listed.number, None) or tx.pulls.add(Pull(project_id, repository, listed.number))
        title = one_line(redact(clean(listed.title)), _LONGEST_TITLE)
        if (pull.title, pull.url, pull.closed_at) != (title, listed.link, None):
            tx.pulls.update(pull, title=title, url=listed.link, closed_at=None)
    for pull in known.values():
        if pull.closed_at is None:
            tx.pulls.update(pull, closed_at=tx.now, seal="", status="", failures=0, retry_at=None)
        elif tx.now - pull.closed_at > rules.CLOSED_KEPT:
            tx.pulls.delete(id=pull.id)
    return tx.pulls.where(project_id=project_id, repository=repository)


def save_verdicts(tx: Tx, pull: Pull) -> list[Pull]:
    """Returns the other open pull requests of the same commit."""
    tx.pulls.update(pull, head=pull.head, base=pull.base, verdicts=pull.verdicts, trouble=pull.trouble, seal="")
    same = tx.pulls.where(project_id=pull.project_id, repository=pull.repository, head=pull.head, closed_at=None)
    return [each for each in same if each.id != pull.id]


def doubt(tx: Tx, pull: Pull, what: Literal["comment", "status"]) -> None:
    """Before a write to the host, whose fate a crash would leave unknown."""
    tx.pulls.update(pull, **{what: ""})


def conclude(tx: Tx, job: PollPulls, pull: Pull, cause: str) -> None:
    """An inspection is over. With a cause, it fell short and will be tried again."""
    retry_at = tx.now + rules.pause_after(pull.failures) if cause else None
    shown = {"comment": pull.comment, "status": pull.status}
    tx.pulls.update(pull, seal=pull.seal, failures=pull.failures, retry_at=retry_at, **shown)
    if cause:
        note_failure(tx, job.subject, f"pull request {pull.number}: {cause}")


def note_quotable(tx: Tx, seal: str, quotable: bool) -> None:
    tx.marks.set(QUOTABLE, seal, "yes" if quotable else "no")


def tell_team(tx: Tx, project_id: int, repository: str, drafts: Collection[int], *, public: bool) -> None:
    """Post each new conflict, and put earlier posts right. `drafts` are not ready for anyone's attention."""
    side = reads.own_side(tx, project_id)
    home = tx.channels.get(side.home_id) if side and side.home_id else None
    for pull in reversed(tx.pulls.where(project_id=project_id, repository=repository)):
        if not (pull.key or rules.conflicts(pull)):
            continue
        found = [] if pull.closed_at else reads.conflicts_of(tx, pull)
        new = [item.number for item, _ in found if item.number not in pull.told]
        if new and pull.number not in drafts and home and home.present and home.checked_at:
            pull = _begin_notice(tx, pull, home, new)
        if not (pull.key and pull.channel_id and (channel := tx.channels.get(pull.channel_id)).checked_at):
            continue
        if found:
            quoting = public or all_may_read_code(tx, channel)
            _show(tx, pull, wording.notice(pull, found, quoting=quoting), first=not pull.notice)
        elif pull.closed_at and rules.conflicts(pull):
            _show(tx, pull, wording.closed(pull))
        elif not (pull.trouble or rules.conflicts(pull)):
            _show(tx, pull, wording.settled(pull))


def _begin_notice(tx: Tx, pull: Pull, home: Channel, new: Sequence[int]) -> Pull:
    """Past a few in an hour, as at the first poll, one post stands for all the rest."""
    log(tx, System(), "ConflictTold", pull.project_id, pull=pull.id)
    others = tx.pulls.where(project_id=pull.project_id)
    lately = [each for each in others if each.told_at and tx.now - each.told_at < rules.NOTICES_WITHIN]
    told = (*pull.told, *new)
    if len(lately) >= rules.MOST_NOTICES:
        if all(each.key for each in lately):
            post(tx, home, None, wording.there_are_more())
        return tx.pulls.update(pull, told=told, told_at=tx.now)
    _show(tx, pull, wording.told_anew(pull))
    return tx.pulls.update(pull, told=told, told_at=tx.now, channel_id=home.id, key=new_key(), notice="")


def _show(tx: Tx, pull: Pull, reply: Reply, *, first: bool = False) -> None:
    if not (pull.key and pull.channel_id) or (seal := rules.seal(reply.text)) == pull.notice:
        return
    if reads_project(tx, channel := tx.channels.get(pull.channel_id), pull.project_id):
        post(tx, channel, None, reply, key=pull.key, update=not first)
        tx.pulls.update(pull, notice=seal)


def _origin(tx: Tx, job: DraftForPull) -> Origin:
    return Origin(tx.channels.get(job.channel_id), tx.now, job.thread, token=job.token)


def answer(tx: Tx, job: DraftForPull, reply: Reply) -> None:
    if account := tx.accounts.find(id=job.account_id):
        whisper(tx, _origin(tx, job), account, reply)


def offer_draft(tx: Tx, job: DraftForPull, project_id: int, changes: Sequence[Change]) -> None:
    """Only the asker sees it, and only they can submit it, since its words come from the code."""
    if (account := tx.accounts.find(id=job.account_id)) is None:
        return
    origin, project = _origin(tx, job), tx.projects.get(project_id)
    person = person_in(tx, origin.channel, account)
    draft = drafts.add_draft(tx, person.id, project, changes, origin)
    if readers := wider_readers(tx, project, origin.channel):
        drafts.ask_first(tx, person, draft, origin, readers)
    else:
        whisper(tx, origin, account, draft_wording.shown(replace(draft, by_model=True), None))
