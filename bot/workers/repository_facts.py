"""The part of facts, skills and rules in the repository.

A commit has had a change exactly if it has the change's receipt. So nothing is applied twice, what people
edit afterwards stands, and a branch that has lost the bot's commit gets it again.
"""

import os
from collections.abc import Collection, Mapping, Sequence

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions import shelves
from minutebook.bot.actions.repository import note_unread
from minutebook.bot.formats import knowledge as files
from minutebook.bot.formats.knowledge import RECEIPTS, WAITING
from minutebook.bot.formats.layout import Line
from minutebook.bot.rules.facts import is_branch_name, shelf_name
from minutebook.bot.wording import facts as wording
from minutebook.bot.workers.repository_parts import FACTS, Repository
from minutebook.storage.git.clone import Tree
from minutebook.storage.git.remote import Push, Remote
from minutebook.storage.git.stamps import stamps
from minutebook.storage.records.facts import Approved, Knowledge, Shelf
from minutebook.storage.records.git import Blob, NewCommit

log = structlog.get_logger()


@hooks.takes_in
async def take_in(repository: Repository, line: Line, tree: Tree, other: str) -> None:
    if line is Line.BOT or (line is Line.CLONE and repository.project.holding):
        with repository.part(FACTS):
            await recover(repository, tree)


@hooks.sees_branches
async def see_branches(repository: Repository, heads: Mapping[str, str], teams: str, remote: Remote | None) -> None:
    with repository.part(FACTS):
        await (exchange(repository, remote, heads, teams) if remote else catch_up(repository, heads))


async def catch_up(repository: Repository, tips: Mapping[str, str]) -> None:
    """Reads those branches whose files have changed. `tips` are all that there are; the team's has no name."""
    project, store = repository.project, repository.store
    paths = [*files.own_paths(project.slug), *files.RULES_FILES]
    now = await stamps(repository.clone, tips.values(), paths)
    before, waiting, known = await store.read(
        lambda tx: (
            tx.shelves.stamps(project.id),
            tx.receipts.count(project_id=project.id, waiting=True),
            {receipt.key for receipt in tx.receipts.where(project_id=project.id)},
        )
    )
    if not (before or any(now.values())):
        return
    read: dict[str, tuple[Tree, Knowledge, list[str]]] = {}
    changed: list[Shelf] = []
    found: list[Approved] = []
    for branch, tip in tips.items():
        if (stamp := now[tip]) == before.get(branch):
            continue
        if stamp not in read:
            tree = await repository.clone.tree(tip if stamp else "", *paths)
            contents = await tree.read(files.knowledge_paths(project.slug, tree.files), files.FILE_BYTES)
            knowledge = _knowledge(project.slug, contents)
            read[stamp] = tree, knowledge, files.left_out(project.slug, tree.files, contents, knowledge)
        tree, knowledge, unread = read[stamp]
        if not branch:
            await store.write(note_unread, project.id, [os.fsencode(path).decode(errors="replace") for path in unread])
        keys = files.keys_in(project.slug, RECEIPTS, tree.files)
        changed.append(Shelf(project.id, branch, stamp, knowledge, tuple(keys)))
        # Whoever may push to one branch must not thereby write to another.
        new = [each for each in await _unknown(repository, tree, known) if branch in ("", each.change.branch)]
        found += new
        known |= {each.key for each in new}
    if changed or waiting or before.keys() - tips.keys():
        await store.write(shelves.take_in, project.id, changed, found, tips.keys())


def _knowledge(slug: str, contents: dict[str, bytes]) -> Knowledge:
    """A file that trips its reader is taken out of `contents`, and the others count."""
    try:
        return files.read_knowledge(slug, contents)
    except Exception:
        for path, data in list(contents.items()):
            try:
                files.read_knowledge(slug, {path: data})
            except Exception:
                log.exception("a file cannot be read, and is left out", project=slug, path=path)
                del contents[path]
        return files.read_knowledge(slug, contents)


async def recover(repository: Repository, tree: Tree) -> None:
    """From a line of the bot's own, which may have what no branch of the team has yet."""
    project = repository.project
    if any(files.keys_in(project.slug, kind, tree.files) for kind in (RECEIPTS, WAITING)):
        known = await repository.store.read(lambda tx: {each.key for each in tx.receipts.where(project_id=project.id)})
        if found := await _unknown(repository, tree, known):
            await repository.store.write(shelves.recover, project.id, found)


async def _unknown(repository: Repository, tree: Tree, known: Collection[str]) -> list[Approved]:
    slug = repository.project.slug
    keys = {
        files.receipt_path(slug, kind, key): key
        for kind in (RECEIPTS, WAITING)
        for key in files.keys_in(slug, kind, tree.files)
        if key not in known
    }
    texts = files.readable(await tree.read(keys, files.FILE_BYTES))
    return [approved for path, text in texts.items() if (approved := files.read_receipt(keys[path], text))]


async def exchange(repository: Repository, remote: Remote, heads: Mapping[str, str], teams: str) -> None:
    """Reads every branch, and gives each but the team's what waits for it: one more commit, never forced."""
    project, clone = repository.project, repository.clone
    tips = {name: tip for name, tip in heads.items() if is_branch_name(name) and shelf_name(name, teams)}
    tips[""] = heads.get(teams, "")
    await catch_up(repository, tips)
    receipts = await repository.store.read(lambda tx: tx.receipts.in_order(project.id, waiting=True))
    moved = {}
    for branch in sorted({each.approved.change.branch for each in receipts} & tips.keys() - {""}):
        tree = await clone.tree(tips[branch], *files.own_paths(project.slug))
        due = [each.approved for each in receipts if each.approved.change.branch == branch]
        if drafts := await _lacking(repository, tree, due):
            async with clone.held():
                tip = await repository.commit(tree.commit, drafts)
            # If it is declined, or someone else was first, the change goes on waiting on the team's branch.
            if await remote.push(tip, branch) is Push.DONE:
                moved[branch] = tip
    if moved:
        await catch_up(repository, tips | moved)


@hooks.contributor
async def knowledge_files(repository: Repository, tree: Tree) -> Sequence[NewCommit]:
    """The team's own changes, and the safe keeping of those that wait for another branch."""
    project = repository.project
    receipts = await repository.store.read(lambda tx: tx.receipts.in_order(project.id))
    drafts = await _lacking(repository, tree, [each.approved for each in receipts if not each.approved.change.branch])
    kept: dict[str, str | None] = {}
    for receipt in receipts:
        path = files.receipt_path(project.slug, WAITING, receipt.key)
        wanted = receipt.waiting and bool(receipt.approved.change.branch)
        if wanted != (path in tree.files):
            kept[path] = files.write_receipt(receipt.approved) if wanted else None
    if kept:
        drafts.append(NewCommit(wording.waiting_subject(project.slug), receipts[-1].approved.at, kept))
    return drafts


async def _lacking(repository: Repository, tree: Tree, changes: Sequence[Approved]) -> list[NewCommit]:
    """A commit for each change whose receipt the tree lacks."""
    slug = repository.project.slug
    due = [each for each in changes if files.receipt_path(slug, RECEIPTS, each.key) not in tree.files]
    texts = files.readable(await tree.read({files.path_of(slug, each.change) for each in due}, files.FILE_BYTES))
    drafts = []
    for approved in due:
        path = files.path_of(slug, approved.change)
        if path in tree.files and path not in texts:
            # It holds something of somebody's, so it stays as it is, and the change waits until they mend it.
            log.warning("not a text file, so it is not written to", project=slug, path=path)
            continue
        text = files.changed_file(texts.get(path, ""), approved.change)
        texts[path] = text or ""
        written = {path: text, files.receipt_path(slug, RECEIPTS, approved.key): files.write_receipt(approved)}
        drafts.append(NewCommit(wording.subject(slug, approved), approved.at, written, wording.trailers(approved)))
    return drafts


@hooks.merges
def start_over(
    slug: str, changed: Collection[str], ours: Collection[str], theirs: Mapping[str, Blob]
) -> dict[str, Blob | None]:
    """For a merge into the bot's own branch. If the team has changed any of these files, all of theirs are taken.

    The receipts go with the bot's versions, so its changes are then made again on top.
    """
    folders = tuple(f"{each}/" for each in files.own_paths(slug))
    own = {path for path in {*ours, *theirs, *changed} if f"{path}/".startswith(folders)}
    return {} if own.isdisjoint(changed) else {path: theirs.get(path) for path in own}
