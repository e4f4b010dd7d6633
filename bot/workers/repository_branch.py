"""Which of the remote's branches is the team's, through renames and deletions."""

from collections.abc import Mapping

from minutebook.bot.actions import repository as actions
from minutebook.bot.formats import layout
from minutebook.bot.reads.repository import last_tip
from minutebook.bot.wording import repository as wording
from minutebook.bot.workers.repository_parts import NeedsOperator, Repository
from minutebook.storage.git.remote import Remote
from minutebook.storage.records.upstream import Upstream


async def follow(repository: Repository, remote: Remote, upstream: Upstream, heads: Mapping[str, str]) -> Upstream:
    """The default branch takes the place of the team's only if it carries that one's history on."""
    project, store, branch = repository.project, repository.store, upstream.branch
    others = heads.keys() - {branch, layout.bot_branch(branch)}
    if branch in heads and not (others and upstream.follows_default):
        return upstream
    last = await store.read(last_tip, project.id)
    default, known = await remote.default_branch() if others else "", heads.get(branch, last)
    if default in others and (not known or await repository.clone.leads_to(heads[default], known)):
        return await store.write(actions.follow_rename, project, default)
    if last and branch not in heads:
        raise NeedsOperator(wording.branch_gone(project.slug, branch))
    return upstream
