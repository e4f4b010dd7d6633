"""The restart drill: would a fresh clone and an empty database know what is to be done next?"""

from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from minutebook.adapters.check.finding import Finding
from minutebook.adapters.check.rehearsal import rehearse
from minutebook.bot.actions.sides import DEFAULT_TITLE
from minutebook.bot.features.work import workers
from minutebook.bot.features.work.formats.board import Board
from minutebook.bot.features.work.reads import board_of
from minutebook.bot.formats import layout
from minutebook.bot.formats.layout import Line
from minutebook.bot.formats.text import slug
from minutebook.bot.options import Options
from minutebook.bot.wording.text import counted, listed
from minutebook.bot.workers.repository_parts import Repository
from minutebook.storage.git.clone import REMOTE, GitClone
from minutebook.storage.git.process import GitError
from minutebook.storage.git.remote import Remote
from minutebook.storage.queries.upstream import upstream_of
from minutebook.storage.records.projects import Project
from minutebook.storage.store import Store

_STORY = (
    "work new Move the shop; next: export the orders; deadline: tomorrow",
    "work new Renew the lease; waiting on: the landlord",
    "work W1 log: exported the orders; next: import the orders",
)
_OWN = "Work in the repository"


async def restart_drill(store: Store, repos: Path, project_id: int, options: Options) -> AsyncIterator[Finding]:
    """On scratch work, and then on the project's own, if it has any. It changes nothing of the project's."""
    yield await _rehearsed(options)
    project, upstream, board = await store.read(
        lambda tx: (tx.projects.get(project_id), upstream_of(tx, project_id), board_of(tx, project_id))
    )
    if board.files:
        address = project.repository or str(GitClone(repos, project.slug).path)
        try:
            yield _compared(board, await _rebuilt(project.slug, address, upstream.branch, options))
        except GitError:
            # Git's words may name the remote, which `project list` knows how to show.
            yield Finding(_OWN, False, "The repository cannot be cloned. See `minutebook project list`.")


async def _rehearsed(options: Options) -> Finding:
    async with rehearse(None, options, None) as first:
        talk = first.conversation("alice")
        for line in _STORY:
            await talk.ask(line)
        before = await talk.ask("today")
        await first.app.stop(grace_seconds=0)
        async with rehearse(None, options, None) as second:
            services, name = second.app.services, slug(DEFAULT_TITLE)
            talk = second.conversation("bob")
            await talk.ask("today")
            (project,) = await services.store.read(lambda tx: tx.projects.where(slug=name))
            repository = Repository(project, services.store, options, GitClone(services.repos, name))
            try:
                await _take_in(repository, str(GitClone(first.app.services.repos, name).path), "")
            except GitError as error:
                return Finding("Restart drill", False, f"The scratch repository cannot be cloned: {error}")
            after = await talk.ask("today")
    if after == before and "next: import the orders" in after:
        return Finding("Restart drill", True, "a fresh clone and an empty database give the same next step and list")
    return Finding("Restart drill", False, "A fresh clone and an empty database give another list. Report this fault.")


async def _take_in(repository: Repository, address: str, branch: str) -> None:
    clone = repository.clone
    async with clone.held():
        await clone.create()
    remote = Remote(clone, address)
    await remote.fetch()
    branch, tips = branch or await remote.default_branch(), await clone.tips()
    theirs, own = (tips.get(REMOTE + name, "") for name in (branch, layout.bot_branch(branch)))
    for line, tip in ((Line.TEAM, theirs), (Line.BOT, own)):
        await workers.catch_up(repository, line, await clone.tree(tip, layout.ROOT), theirs)


async def _rebuilt(name: str, address: str, branch: str, options: Options) -> Board:
    with (
        TemporaryDirectory(prefix="minutebook-check-") as folder,
        closing(Store(f"sqlite:///{folder}/minutebook.db")) as store,
    ):
        project = await store.write(lambda tx: tx.projects.add(Project(name, name)))
        await _take_in(Repository(project, store, options, GitClone(Path(folder), name)), address, branch)
        return await store.read(board_of, project.id)


def _compared(known: Board, found: Board) -> Finding:
    if found.problems:
        path, problem = min(found.problems.items())
        return Finding(_OWN, False, f"{path} cannot be used. {problem}")

    def facts(board: Board) -> dict[str, object]:
        return {item.id: item.values for item in board.open_items} | {c.id: c for c in board.cards.values() if c.live}

    mine, theirs = facts(known), facts(found)
    if differing := sorted(name for name in mine.keys() | theirs.keys() if mine.get(name) != theirs.get(name)):
        return Finding(
            _OWN,
            False,
            f"A fresh clone differs on {listed(differing)}. Run the bot, which brings Git and the database into step.",
        )
    return Finding(_OWN, True, f"a fresh clone has the same status for {counted(len(known.open_items), 'open item')}")
