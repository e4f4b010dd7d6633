"""Pointing a project at a repository, and saying how the two stand."""

from dataclasses import replace
from pathlib import Path

from minutebook.adapters.cli.choosing import choose_project
from minutebook.adapters.cli.problem import Problem
from minutebook.bot.actions import repository as actions
from minutebook.bot.actions.policy_reset import reset_policy
from minutebook.bot.formats import layout
from minutebook.bot.formats.survey import Diverged, Unusable
from minutebook.bot.formats.text import slug
from minutebook.bot.options import Options
from minutebook.bot.reads.projects import named_project
from minutebook.bot.reads.repository import unpushed
from minutebook.bot.repository_jobs import Exchange
from minutebook.bot.wording import repository as wording
from minutebook.bot.wording.text import counted
from minutebook.bot.workers import repository_sync as sync
from minutebook.bot.workers.repository_pack import survey
from minutebook.bot.workers.repository_parts import Repository
from minutebook.storage.git.address import pull_request_link, read_address, shown
from minutebook.storage.git.clone import LOCAL, REMOTE, Clone
from minutebook.storage.git.process import GitError
from minutebook.storage.git.remote import Remote
from minutebook.storage.queries.upstream import upstream_of
from minutebook.storage.records.pack import Policy
from minutebook.storage.records.projects import Project
from minutebook.storage.store import Store
from minutebook.storage.tx import Tx


async def connect(
    store: Store, options: Options, repos: Path, name: str, url: str, branch: str = "", adopt: bool = False
) -> str:
    try:
        address = read_address(url)
    except ValueError as error:
        raise Problem(f"The repository cannot be used: {error}.") from None
    project = await store.read(named_project, name) or Project(slug(name), name)
    if not project.slug:
        raise Problem("There is no such project. `minutebook project list` shows their names.")
    repository = Repository(project, store, options, Clone(repos, project.slug))
    try:
        async with repository.clone.held("exchange"):
            others = await _take_on(repository, address, branch, adopt)
    except GitError as error:
        raise Problem(f"{shown(address)} cannot be read, so nothing has changed. Git said: {error}") from None
    except Unusable as error:
        raise Problem(f"Nothing has changed: {wording.unusable(project.slug, error)}") from None
    (saved,) = await store.read(lambda tx: tx.projects.where(slug=project.slug))
    worked = await sync.attempt(replace(repository, project=saved), Exchange(saved.id))
    report = await store.read(described, saved.id)
    if not worked:
        raise Problem(f"{report}\nThe repository is set, and the bot will keep trying.")
    if not project.id:
        report += f"\nThe project is new here. A channel can take it with `project join {project.slug}`."
    return report + (f"\nThe repository also holds: {', '.join(others)}." if others else "")


async def _take_on(repository: Repository, address: str, branch: str, adopt: bool) -> list[str]:
    """Sets the repository once it has been read whole. Returns the other projects there."""
    project, clone, store = repository.project, repository.clone, repository.store
    async with clone.held():
        await clone.create()
    remote = Remote(clone, address)
    await remote.fetch()
    tips = await clone.tips()
    if branch and REMOTE + branch not in tips:
        raise Problem(f"The repository has no branch {branch}. Push one first, or leave out --branch.")
    branch = branch or await remote.default_branch()
    differing = []
    for name in (branch, layout.bot_branch(branch)):
        try:
            await survey(repository, tips.get(REMOTE + name, ""))
        except Diverged as error:
            if not adopt:
                raise
            differing.append((error.number, tips[REMOTE + name]))
    async with clone.held():
        if differing:
            first, tip = min(differing)
            theirs = (await survey(repository, tip, upto=first - 1)).fresh
            await clone.move((await clone.tips()).get(LOCAL, ""), tip)
            await store.write(actions.give_way, project.id, theirs)
        await store.write(actions.set_repository, project.slug, address, branch)
    there = layout.slugs((await clone.branch(branch, layout.ROOT)).files)
    return [each for each in there if each != project.slug]


def reset(tx: Tx, name: str) -> str:
    project = choose_project(tx, name)
    if project.holding:
        raise Problem("The bot has yet to catch up with the repository. See `minutebook project list`.")
    if tx.revisions.pack(project).policy == Policy():
        return f"{project.slug} has the default change rule already."
    number = reset_policy(tx, project)
    return f"{project.slug} is now r{number}, with the default change rule. The bot will announce it."


def described(tx: Tx, project_id: int) -> str:
    project, upstream = tx.projects.get(project_id), upstream_of(tx, project_id)
    where = f"{shown(project.repository)} {upstream.branch}" if project.repository else "no repository set"
    lines = [f"{project.slug}  r{project.revision}  {where}"]
    if project.repository and (count := unpushed(tx, project_id)):
        lines.append(f"{counted(count, 'revision')} not pushed")
    if upstream.behind:
        own = layout.bot_branch(upstream.branch)
        link = pull_request_link(project.repository, own, upstream.branch)
        lines.append(f"{counted(upstream.behind, 'revision')} to merge from {own} {link}".strip())
    if upstream.problem:
        lines.append(f"Failing since {upstream.failing_since:%Y-%m-%d %H:%M} UTC: {upstream.problem}")
    return "\n  ".join(lines)
