"""One pass over a repository's pull requests. It may be stopped anywhere, and run again."""

from collections.abc import Sequence
from dataclasses import dataclass

import structlog

from minutebook.bot import hooks
from minutebook.bot.features.pulls import actions, reads, rules, wording
from minutebook.bot.features.pulls.jobs import PollPulls, checking_for
from minutebook.bot.features.pulls.workers.inspecting import Inspector
from minutebook.bot.hooks import handles
from minutebook.bot.ports.git_host import Audience, HostError, PullRequest, RateLimited, Watched
from minutebook.bot.reads.digest import Edition
from minutebook.bot.reads.failures import recorded_failures
from minutebook.bot.workers.attempts import Attempt, Later
from minutebook.storage.records.pack import Kind, Pack
from minutebook.storage.records.projects import Project
from minutebook.storage.records.pulls import Pull
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
# About a minute in all.
_WAITS_FOR_THE_PACK = 5


@handles(PollPulls, persists=True)
async def poll(work: Attempt, job: PollPulls) -> None:
    ours = (each for each in work.services.watched if (each.project, each.host.url) == (job.project, job.repository))
    if (watched := next(ours, None)) is None:
        await work.finish(actions.leave_to_others, job)
        return
    project = await work.services.store.read(lambda tx: tx.projects.find(slug=job.project))
    # A pack that is behind its files could pass what the team has ruled out. But a dead remote must not stop checks.
    if project and project.holding and work.entry.attempts < _WAITS_FOR_THE_PACK:
        raise Later
    until = None
    try:
        if project is None:
            cause = wording.no_such_project(job.project)
        elif not (cause := await watched.too_public(project.repository)):
            more = await _Pass(work, job, watched, project).run()
            pause = min(watched.every, rules.SHORTEST_PAUSE) if more else watched.every
            await work.finish(actions.end_poll, job, pause)
            return
    except HostError as error:
        cause, until = str(error), error.until if isinstance(error, RateLimited) else None
    logger.warning("cannot check pull requests; will retry", cause=cause)
    await work.finish(actions.back_off, job, cause, watched.every, until)


@dataclass(slots=True)
class _Pass:
    work: Attempt
    job: PollPulls
    watched: Watched
    project: Project
    public: bool | None = None

    async def run(self) -> bool:
        """True if it has left some for the next."""
        work, host = self.work, self.watched.host
        listing = {each.number: each for each in await host.pull_requests()}
        pulls = await work.write(actions.take_listing, self.project.id, host.url, list(listing.values()))
        pack = await work.services.store.read(lambda tx: tx.revisions.pack(tx.projects.get(self.project.id)))
        inspector, now = Inspector(work, self.job, self.watched, pack), work.services.clock.now()
        terms = self._terms(pack)
        bases = {pull.number: _basis(pull, listing.get(pull.number), pulls, terms) for pull in pulls}
        due = [pull for pull in pulls if rules.is_due(pull, bases[pull.number], now)]
        due.sort(key=lambda pull: rules.urgency(pull, listing.get(pull.number)))
        batch = due[: rules.MOST_IN_A_POLL]
        diffs = {pull.number: await inspector.fetch(listing[pull.number]) for pull in batch if not pull.closed_at}
        # A host gives the diff of the present head, which must not be taken for that of the one listed.
        since = {each.number: (each.head, each.base) for each in await host.pull_requests()} if diffs else {}
        for pull in batch:
            listed = listing.get(pull.number)
            if listed is None:
                await inspector.close(pull, bases[pull.number])
            elif since.get(pull.number) == (listed.head, listed.base):
                pull = await inspector.inspect(pull, listed, diffs.pop(pull.number), bases[pull.number])
                if rules.conflicts(pull) or pull.key:
                    await self._tell(list(listing.values()))
        if any(pull.key or rules.conflicts(pull) for pull in pulls):
            await self._tell(list(listing.values()))
        return len(due) > len(batch)

    def _terms(self, pack: Pack) -> str:
        """A seal of all that every inspection goes by."""
        services = self.work.services
        decisions = [rules.seal_of(each) for each in rules.in_force(pack, services.clock.now().date())]
        boundaries = [each.text for each in pack.section(Kind.BOUNDARY)]
        return rules.seal(decisions, boundaries, self.watched.strict, bool(services.model or services.small_model))

    async def _tell(self, listing: Sequence[PullRequest]) -> None:
        host = self.watched.host
        if self.public is None:
            self.public = await host.audience() is Audience.PUBLIC
        drafts = {each.number for each in listing if each.draft}
        await self.work.write(actions.tell_team, self.project.id, host.url, drafts, public=self.public)


def _basis(pull: Pull, listed: PullRequest | None, pulls: Sequence[Pull], terms: str) -> str:
    if listed is None:
        return "closed"
    # Those of the same commit share its status.
    twins = [each.number for each in pulls if each.head == listed.head and each is not pull and not each.closed_at]
    return rules.seal(listed.head, listed.base, terms, twins)


@hooks.digest_section
def pull_requests(tx: Tx, edition: Edition) -> str:
    project = edition.project
    if not reads.hears_of_code(tx, project.id, edition.channel):
        return ""
    ours = checking_for(project.slug)
    faults = {each.subject: each.cause for each in recorded_failures(tx) if each.subject.startswith(ours)}
    unchecked = sum(map(rules.has_lasted, tx.pulls.where(project_id=project.id, closed_at=None)))
    # Each has been told of once, so only a full digest lists them.
    return wording.in_digest([] if edition.since else reads.conflicting(tx, project.id), faults, unchecked)
