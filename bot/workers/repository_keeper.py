"""Keeping a project from files that only share its name."""

from collections.abc import Iterable
from dataclasses import replace

from minutebook.bot.actions import keeping
from minutebook.bot.formats import layout
from minutebook.bot.formats.keeper import Keeper, keeper_path, read_keeper, write_keeper
from minutebook.bot.reads.keeping import is_namesake, is_public, keeper_of
from minutebook.bot.wording import repository as wording
from minutebook.bot.workers.repository_parts import NeedsOperator, Repository
from minutebook.storage.git.clone import Tree
from minutebook.storage.queries.upstream import upstream_of
from minutebook.storage.records.git import NewCommit


async def keeper_in(repository: Repository, tree: Tree) -> Keeper | None:
    path = keeper_path(repository.project.slug)
    ours = await repository.store.read(keeper_of, repository.project.id)
    if ours.channels and tree.holds(path, write_keeper(ours)):
        return ours
    return read_keeper((await tree.read([path])).get(path, b""))


async def require_own(repository: Repository, trees: Iterable[Tree]) -> None:
    """Before anything is taken from the remote's files, or pushed onto them."""
    project, store = repository.project, repository.store
    await vet_clone(repository)
    keepers = [keeper for tree in trees if (keeper := await keeper_in(repository, tree))]
    for keeper in keepers:
        if await store.read(is_namesake, project.id, keeper):
            raise NeedsOperator(wording.namesake(project.slug))
    await store.write(keeping.note_own, project.id, keepers)


async def vet_clone(repository: Repository, tip: str | None = None) -> None:
    """A clone may have outlived its database, and a channel's name gives it no right to what that holds."""
    project, store = repository.project, repository.store
    if project.revision or (await store.read(upstream_of, project.id)).vetted:
        return
    clone, folder = repository.clone, layout.folder(project.slug)
    tree = await (clone.branch("", folder) if tip is None else clone.tree(tip, folder))
    if layout.revision_numbers(project.slug, tree.files) or keeper_path(project.slug) in tree.files:
        keeper = await keeper_in(repository, tree)
        ours = await store.read(keeper_of, project.id)
        if ours.channels and not (is_public(project.slug, keeper) and ours.public):
            await store.write(keeping.note_recovered, project.id, keeper)
            raise NeedsOperator(wording.unconfirmed_clone(project.slug), stop=True)
    await store.write(keeping.note_own, project.id, [])


async def with_keeper(repository: Repository, tree: Tree, drafts: list[NewCommit]) -> list[NewCommit]:
    """The file goes with some other change, and never makes a commit of its own."""
    if drafts and (keeper := await repository.store.read(keeper_of, repository.project.id)).channels:
        path, text = keeper_path(repository.project.slug), write_keeper(keeper)
        if not tree.holds(path, text):
            drafts[0] = replace(drafts[0], files={**drafts[0].files, path: text})
    return drafts
