"""The handlers of the repository's jobs."""

from minutebook.bot import hooks
from minutebook.bot.actions.publishing import resume_project
from minutebook.bot.actions.repository import start_syncing
from minutebook.bot.hooks import handles
from minutebook.bot.jobs import SyncRepository
from minutebook.bot.repository_jobs import Exchange, ResumeReview
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.repository_parts import Repository
from minutebook.bot.workers.repository_sync import attempt
from minutebook.storage.git.clone import GitClone

hooks.at_start(start_syncing)


async def sync_repository(work: Attempt, job: SyncRepository | Exchange) -> None:
    """When Git fails, the job still ends: a timer retries it, so nothing waits behind it in the lane."""
    services = work.services
    project = await services.store.read(lambda tx: tx.projects.get(job.project_id))
    clone = GitClone(services.repos, project.slug)
    await attempt(Repository(project, services.store, services.options, clone), job)


handles(SyncRepository, persists=True)(sync_repository)
handles(Exchange, persists=True)(sync_repository)


@handles(ResumeReview, persists=True)
async def resume_review(work: Attempt, job: ResumeReview) -> None:
    await work.finish(resume_project, job.project_id)
