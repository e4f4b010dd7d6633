"""Pointing a project at a repository, and saying how the two stand."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from minutebook.adapters.cli.choosing import choose_project
from minutebook.adapters.cli.problem import Problem
from minutebook.bot.actions import keeping, sides
from minutebook.bot.actions import repository as actions
from minutebook.bot.actions.policy_reset import reset_policy
from minutebook.bot.actions.posting import post
from minutebook.bot.formats import layout
from minutebook.bot.formats.keeper import Keeper
from minutebook.bot.formats.survey import Diverged, Unusable
from minutebook.bot.formats.text import slug
from minutebook.bot.options import Options
from minutebook.bot.reads.keeping import (
    channels_of,
    is_from_elsewhere,
    is_namesake,
    is_ours,
    is_public,
    keeper_of,
    needs_confirming,
)
from minutebook.bot.reads.projects import named_project
from minutebook.bot.reads.repository import failures, notes, unpushed
from minutebook.bot.repository_jobs import Exchange
from minutebook.bot.rules.actors import System
from minutebook.bot.wording import repository as wording
from minutebook.bot.wording.projects import moved
from minutebook.bot.wording.text import counted
from minutebook.bot.workers import repository_sync as sync
from minutebook.bot.workers.repository_keeper import keeper_in
from minutebook.bot.workers.repository_pack import survey
from minutebook.bot.workers.repository_parts import Repository
from minutebook.storage.git.address import read_address, shown
from minutebook.storage.git.clone import LOCAL, REMOTE, GitClone, Tree
from minutebook.storage.git.process import GitError
from minutebook.storage.git.remote import Remote
from minutebook.storage.queries.upstream import upstream_of
from minutebook.storage.records.pack import Policy
from minutebook.storage.records.places import Visibility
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
    repository = Repository(project, store, options, GitClone(repos, project.slug))

    async def take_on(repository: Repository) -> list[str]:
        async with repository.clone.held("exchange"):
            return await _take_on(repository, address, branch, adopt)

    try:
        others = await sync.on_sound_clone(repository, take_on)
    except GitError as error:
        raise Problem(f"{shown(address)} cannot be read, so nothing has changed. Git said: {error}") from None
    except Unusable as error:
        raise Problem(f"Nothing has changed: {wording.unusable(project.slug, error)}") from None
    (saved,) = await store.read(lambda tx: tx.projects.where(slug=project.slug))
    worked = await sync.attempt(replace(repository, project=saved), Exchange(saved.id))
    report = await store.read(described, saved.id)
    if not worked:
        raise Problem(f"{report}\nThe repository is set, and the bot will keep trying.")
    if await store.read(_awaits_confirming, saved.id):
        report += (
            "\nThe pack may be private, so no channel can read it yet. Invite the bot to its channel, then run "
            f"`minutebook project give {project.slug} CHANNEL`, or have one of the pack's approvers say "
            f"`project join {project.slug}` there."
        )
    elif not project.id:
        report += f"\nThe project is new here. To use it in a channel, say there: `project join {project.slug}`."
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
    follows_default, branch = not branch, branch or await remote.default_branch()
    trees = [await clone.branch(name, layout.folder(project.slug)) for name in (layout.bot_branch(branch), branch)]
    keepers = [keeper for tree in trees if (keeper := await keeper_in(repository, tree))]
    tree = next((tree for tree in trees if tree.files), None)
    if tree and not adopt:
        await _require_own(repository, tree, keepers)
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

        def save(tx: Tx) -> None:
            tip = tips.get(REMOTE + branch, "")
            saved = actions.set_repository(tx, project.slug, address, branch, follows_default=follows_default, tip=tip)
            if tree:
                # Of two branches, the one that names other channels is what there is to confirm.
                strangers = [keeper for keeper in keepers if not is_ours(tx, saved.id, keeper)]
                keeping.note_recovered(tx, saved.id, next(iter([*strangers, *keepers]), None))
                if adopt:
                    keeping.confirm(tx, System(), saved)

        await store.write(save)
    there = layout.slugs((await clone.branch(branch, layout.ROOT)).files)
    return [each for each in there if each != project.slug]


async def _require_own(repository: Repository, tree: Tree, keepers: Sequence[Keeper]) -> None:
    """Refuses files that this project's channels would get only because the names are the same."""
    project, store = repository.project, repository.store
    fresh = () if project.revision else (await survey(repository, tree.commit)).fresh

    def check(tx: Tx) -> None:
        stranger = any(is_namesake(tx, project.id, keeper) for keeper in keepers)
        if stranger or (not keepers and is_from_elsewhere(tx, project.id, fresh)):
            raise Problem(f"Nothing has changed: {wording.namesake(project.slug)}")
        public = keeper_of(tx, project.id).public and is_public(project.slug, next(iter(keepers), None))
        if fresh and not public and (channels := channels_of(tx, project.id)):
            names = [channel.name for channel in channels]
            raise Problem(f"Nothing has changed: {wording.unconfirmed(project.slug, names)}")

    await store.read(check)


def _awaits_confirming(tx: Tx, project_id: int) -> bool:
    project = tx.projects.get(project_id)
    return needs_confirming(tx, project, None) and not upstream_of(tx, project_id).public


def give(tx: Tx, name: str, channel_name: str) -> str:
    project, wanted = choose_project(tx, name), channel_name.removeprefix("#")
    channels = [each for each in tx.channels.where(present=True) if each.side_id]
    fitting = [each for each in channels if wanted in (each.name, f"{each.installation}/{each.external_id}")]
    if not fitting:
        raise Problem(f"The bot is in no channel {channel_name!r}. Invite it there while it runs, and try again.")
    if len(fitting) > 1:
        ids = ", ".join(f"{each.installation}/{each.external_id}" for each in fitting)
        raise Problem(f"Several channels have that name. Name one of: {ids}")
    (channel,) = fitting
    side = tx.sides.get(channel.side_id or 0)
    if side.project_id != project.id:
        if tx.sides.count(project_id=project.id):
            raise Problem(
                f"{project.slug} has a channel already. "
                f"To share it, say in the other channel: `project join {project.slug}`."
            )
        if tx.sides.count(project_id=side.project_id) > 1:
            raise Problem(f"#{channel.name} shares another project. Say `project leave` there first.")
    keeping.confirm(tx, System(), project)
    if side.project_id != project.id:
        sides.give(tx, channel, project)
        post(tx, channel, None, moved(project))
    who = "every full member of its workspace" if channel.visibility is Visibility.PUBLIC else "everyone in it"
    return f"#{channel.name} has {project.slug}, and {who} can read the pack."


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
        link = wording.pull_request(project, upstream)
        lines.append(f"{counted(upstream.behind, 'revision')} to merge from {own} {link}".strip())
    lines += notes(tx, project_id)
    return "\n  ".join([*lines, *failures(tx, project_id)])
