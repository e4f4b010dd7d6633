"""Work's part in the digest, in a turn's prompt and in the repository."""

import re
from collections.abc import Iterable, Mapping, Sequence

from minutebook.bot import hooks
from minutebook.bot.features.work.actions import DropWorkDraft, Seen, drop_draft, log_work_commits, take_in
from minutebook.bot.features.work.formats.board import (
    FILE_BYTES,
    FOLDER,
    STATUS_FILE,
    Board,
    Kind,
    kind_of,
    number_of,
    write_status,
)
from minutebook.bot.features.work.formats.handoffs import State, read_handoff
from minutebook.bot.features.work.formats.items import STATUS, last_stretch
from minutebook.bot.features.work.reads import board_from, stale_items, tied_number, today
from minutebook.bot.features.work.rules.hands import Hand
from minutebook.bot.features.work.rules.today import news_in
from minutebook.bot.features.work.wording import items as wording
from minutebook.bot.features.work.wording.items import WORK_SIGNPOST
from minutebook.bot.formats import layout
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.layout import Line
from minutebook.bot.formats.text import one_line
from minutebook.bot.hooks import handles
from minutebook.bot.persona.context import Context
from minutebook.bot.persona.layers import Section
from minutebook.bot.reads.digest import Edition
from minutebook.bot.reply import Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.repository_parts import WORK, Repository
from minutebook.storage.git.clone import Tree
from minutebook.storage.records.git import Commit, NewCommit
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

_DIGEST_LINES = 5
_NAMED = re.compile(r"\bW([0-9]{1,9})\b", re.IGNORECASE)
_HEADING = (
    "The work that this thread is about, from the team's files. Start from these fields. They are working state, not "
    "decisions, and only a person's command, such as `work W1 next: TEXT`, changes them:"
)
_NAMED_IN_COMMIT = re.compile(r"\bW([1-9][0-9]{0,8})\b")


@handles(DropWorkDraft)
async def drop_work_draft(work: Attempt, job: DropWorkDraft) -> None:
    await work.finish(drop_draft, job.draft_id)


@hooks.digest_section
def morning_list(tx: Tx, edition: Edition) -> str:
    found = today(tx, edition.project.id, edition.now.date())
    return wording.morning_list(found, _DIGEST_LINES) if news_in(found, edition.since) else ""


@hooks.waits_for
def own_work(tx: Tx, person: Person, project: Project | None) -> Reply | None:
    if project is None:
        return None
    found = today(tx, project.id, person.local(tx.now).date())
    hand = Hand(person.who, handles=frozenset(each.handle for each in tx.accounts.where(person_id=person.id)))
    items = [each for each in found.items if each.owner and hand.answers_to(each.owner)]
    cards = [each for each in found.cards if each.state is State.OFFERED and hand.answers_to(each.terms.receiver)]
    return wording.ones_own(found, items, cards, project.slug, _DIGEST_LINES) if items or cards else None


@hooks.contributes
def tied_work(tx: Tx, context: Context) -> Section | None:
    """The item that the thread is tied to, after any that the message names."""
    if context.memory is None:
        return None
    project_id = context.memory.project.id
    tied = tied_number(tx, project_id, context.channel, context.thread.external_id)
    numbers = [*map(int, _NAMED.findall(context.message.text)[:3]), *([tied] if tied else [])]
    if not numbers:
        return None
    files = tx.work_files.current(project_id)
    board = board_from(files)
    stale, lines = stale_items(tx, project_id, files, board), []
    for item in (board.items[number] for number in dict.fromkeys(numbers) if number in board.items):
        owner = item.owner.name if item.owner else "nobody"
        facts = [f"({'done' if item.done else 'open'}, owned by {owner}): {item.title}"]
        if item.number in stale:
            facts.append("has a status older than what has happened since. Say so and ask; do not guess the next step.")
        facts += [f"{name}: {item[name] or 'none'}" for name in STATUS]
        facts += [f"{name}, by another hand and in dispute: {value}" for name, value in item.disputes.items()]
        if last := last_stretch(board.log(item.number)):
            facts += [f"last logged: {last.done}", f"unresolved: {last.unresolved or 'nothing'}"]
        # Nothing has screened what was typed in Git.
        lines += [one_line(redact(f"{item.id} {fact}"), 500) for fact in facts]
    return Section(_HEADING, lines, share=0.15)


async def _read(tree: Tree, folder: str, paths: Iterable[str]) -> Board:
    """Those of the paths that the tree has."""
    there = {path: f"{folder}/{path}" for path in paths if f"{folder}/{path}" in tree.files}
    contents = await tree.read(there.values(), FILE_BYTES)
    return Board.of({path: contents.get(whole) for path, whole in there.items()})


@hooks.takes_in
async def take_in_edits(repository: Repository, line: Line, tree: Tree, other: str) -> None:
    with repository.part(WORK):
        await catch_up(repository, line, tree, other)


@hooks.signposts
def signpost(slug: str, commits: Sequence[NewCommit]) -> str:
    status = f"{layout.folder(slug)}/{STATUS_FILE}"
    return WORK_SIGNPOST if any(status in each.files for each in commits) else ""


async def catch_up(repository: Repository, line: Line, tree: Tree, other: str = "") -> None:
    """It must come before any commit on that tree. `other` is a commit of the line that this one parted from."""
    project, clone = repository.project, repository.clone
    folder = layout.folder(project.slug)
    files = {f.path: f for f in await repository.store.read(lambda tx: tx.work_files.where(project_id=project.id))}
    bases = {path: file.trails[line][0] for path, file in files.items() if line in file.trails}
    troubled = {path: file.problems[line] for path, file in files.items() if line in file.problems}
    settled = f"{layout.revisions_folder(project.slug)}/", f"{layout.decisions_folder(project.slug)}/"
    others = [whole.removeprefix(f"{folder}/") for whole in tree.files if not whole.startswith(settled)]
    there = set(filter(kind_of, others))
    unsure = [path for path in there if path in troubled or not tree.holds(f"{folder}/{path}", bases.get(path, ""))]
    found = await _read(tree, folder, unsure)
    changed = [
        path
        for path in unsure
        if path in troubled or path in found.problems or found.files[path] != bases.get(path, "")
    ]
    unmet = [path for path in changed if path in files and path not in bases]
    parting = await clone.merge_base(tree.commit, other) if unmet and other else ""
    common = await _read(await clone.tree(parting, folder), folder, unmet)
    seen = {
        path: Seen(found.files[path], found.problems.get(path, ""), common=common.files.get(path, ""))
        for path in changed
    }
    if gone := [path for path in files.keys() - there if bases.get(path) or path in troubled]:
        history = await clone.log(tree.commit, f"{folder}/{FOLDER}") if tree.commit else []
        once = {path for commit in history for path in commit.paths}
        seen |= {path: Seen(deleted=f"{folder}/{path}" in once) for path in gone}
    if seen:
        await repository.store.write(take_in, project.id, line, seen)


@hooks.wrote
async def record(repository: Repository, line: Line, commit: str, other: str = "") -> None:
    """The bot has moved the line to a commit of its own. Later edits there start from that."""
    project = repository.project
    if await repository.store.read(lambda tx: tx.work_files.count(project_id=project.id)):
        await take_in_edits(repository, line, await repository.clone.tree(commit, layout.folder(project.slug)), other)


@hooks.contributor
async def work_files(repository: Repository, tree: Tree) -> Sequence[NewCommit]:
    project = repository.project
    files = await repository.store.read(lambda tx: tx.work_files.current(project.id))
    # Edits that could not be taken in must not be written over.
    if not files or WORK in repository.skipped:
        return []
    folder, board = layout.folder(project.slug), board_from(files)
    unsure = {path: text for path, text in board.files.items() if not tree.holds(f"{folder}/{path}", text)}
    found = await _read(tree, folder, unsure)
    # A file that cannot be used holds somebody's words, so it stays as it is until they mend it.
    changes: dict[str, str | None] = {
        path: text or None
        for path, text in unsure.items()
        if text != found.files.get(path, "") and path not in found.problems and (text or path not in board.problems)
    }
    subject = wording.subject(project.slug, _names(changes))
    if not tree.holds(f"{folder}/{STATUS_FILE}", status := write_status(board)):
        changes[STATUS_FILE] = status
    at = max(file.changed_at for file in files)
    return [NewCommit(subject, at, {f"{folder}/{path}": text for path, text in changes.items()})] if changes else []


def _names(changes: Mapping[str, str | None]) -> list[str]:
    names = []
    for path, text in changes.items():
        if kind_of(path) is Kind.CLAIMS:
            names.append("the claims")
        elif kind_of(path) is not Kind.CARD:
            names.append(f"W{number_of(path)}")
        else:
            # An id that somebody made up could be one of the words that hosts act on.
            card = read_handoff(text).id if text else ""
            names.append(card if re.fullmatch("H[0-9]+", card) else "a card")
    return list(dict.fromkeys(names))


@hooks.hears_commits
async def hear_of_work(repository: Repository, branch: str, commits: Sequence[Commit]) -> None:
    """A commit that names an item, and leaves its file alone, may have overtaken its status."""
    if named := [
        (commit, numbers) for commit in commits if (numbers := set(map(int, _NAMED_IN_COMMIT.findall(commit.subject))))
    ]:
        await repository.store.write(log_work_commits, repository.project, named)
