"""The pack's part in the repository: what its files tell the database, and the commits that they lack."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from minutebook.bot.actions import repository as actions
from minutebook.bot.formats import layout
from minutebook.bot.formats.knowledge import RECEIPTS, receipt_path
from minutebook.bot.formats.pack import write_pack
from minutebook.bot.formats.record_edits import together
from minutebook.bot.formats.revision import rebuild, write_revision
from minutebook.bot.formats.survey import Edit, edit_of, follow, version_of
from minutebook.bot.wording import repository as wording
from minutebook.bot.workers.repository_decisions import DecisionSurvey, moved_on, survey_decisions
from minutebook.bot.workers.repository_parts import EDITS, Repository
from minutebook.storage.git.clone import Tree, blob_id
from minutebook.storage.git.origins import origins
from minutebook.storage.records.git import NewCommit
from minutebook.storage.records.pack import Pack, Revision
from minutebook.storage.tx import Tx

# They go on Git's command line, which has a limit.
_PATHS_ASKED = 200
# A formatter may spoil every file at once, and the channel must not be flooded.
_PROBLEMS_TOLD = 5
_Expected = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Survey:
    tree: Tree
    # The pack at the last revision that has a file.
    pack: Pack
    # Revisions that only the files have, and those that only the database has.
    fresh: Sequence[Revision]
    unwritten: Sequence[Revision]
    damaged: Sequence[Revision]
    edit: Edit | None
    decisions: DecisionSurvey = field(default_factory=DecisionSurvey)


async def survey(repository: Repository, commit: str, upto: int | None = None) -> Survey:
    """Raises `Unusable` if the files go further than the database and cannot be followed.

    With `upto`, the database's later revisions are left out of account.
    """
    tree = await repository.clone.tree(commit, *paths_of(repository.project.slug))
    return await survey_of(repository, tree, upto)


def paths_of(slug: str) -> tuple[str, ...]:
    return layout.folder(slug), layout.README


async def survey_of(repository: Repository, tree: Tree, upto: int | None = None) -> Survey:
    expected = await _expected(repository)
    found = await _survey_of_pack(repository, tree, expected, upto)
    decisions = await survey_decisions(repository, tree, found.pack, expected, found.fresh, found.unwritten)
    return replace(found, decisions=decisions)


async def _survey_of_pack(repository: Repository, tree: Tree, expected: _Expected, upto: int | None) -> Survey:
    project, slug = repository.project, repository.project.slug
    if upto is None and (found := await _survey_of_untouched(repository, tree, expected)):
        return found
    known = await repository.store.read(lambda tx: tx.revisions.after(project.id, 0)[:upto])
    paths = {number: layout.revision_path(slug, number) for number in layout.revision_numbers(slug, tree.files)}
    unknown = {
        path
        for number, path in paths.items()
        if number > len(known) or not tree.holds(path, write_revision(known[number - 1]))
    }
    contents = await tree.read(unknown)
    files = {number: contents.get(path, b"") if path in unknown else None for number, path in paths.items()}
    fresh, damaged = follow(project.id, known, files)
    last = max(paths, default=0)
    pack = rebuild(Pack(project.title), [*known, *fresh][:last])
    edit, path = None, layout.pack_path(slug)
    if (last or path in tree.files) and not tree.holds(path, write_pack(pack)):
        data = (await tree.read([path])).get(path)
        with repository.part(EDITS):
            # If the newest revisions' files were deleted, PACK.md is ahead of the rest, and that is no edit.
            version = version_of(data) if data and last < len(known) else 0
            base = rebuild(pack, known[last:version]) if version <= len(known) else pack
            edit = Edit(problem=wording.PACK_GONE) if data is None else edit_of(base, data)
    return Survey(tree, pack, fresh, known[last:], [known[number - 1] for number in damaged], edit)


async def _survey_of_untouched(repository: Repository, tree: Tree, expected: _Expected) -> Survey | None:
    """The usual case, told by ids alone: the files are exactly as the bot wrote them, up to some revision."""
    project, folder = repository.project, f"{layout.revisions_folder(repository.project.slug)}/"
    files = tree.files
    last = next((at for at, (path, name) in enumerate(expected) if path not in files or files[path].id != name), None)
    last = len(expected) if last is None else last
    if not last:
        return None
    # Any other file there is either a stray or a revision that is altered, beyond a gap, or new.
    there = [path for path in files if path.startswith(folder)]
    if len(there) > last and len(layout.revision_numbers(project.slug, there)) > last:
        return None

    def read(tx: Tx) -> tuple[Pack | None, list[Revision]]:
        kept = tx.projects.get(project.id).revision >= last
        return tx.revisions.pack(project, last) if kept else None, tx.revisions.after(project.id, last)

    pack, unwritten = await repository.store.read(read)
    if pack and tree.holds(layout.pack_path(project.slug), write_pack(pack)):
        return Survey(tree, pack, (), unwritten, (), None)
    return None


async def _expected(repository: Repository) -> _Expected:
    """Each revision's path and blob id. A revision never changes, so only new ones are written out."""
    project, memory = repository.project, repository.clone.memory

    async def after(number: int) -> _Expected:
        later = await repository.store.read(lambda tx: tx.revisions.after(project.id, number))
        return tuple((layout.revision_path(project.slug, each.number), blob_id(write_revision(each))) for each in later)

    known = memory.revisions
    newest = await after(max(len(known) - 1, 0))
    # Adopting another history replaces the newest revisions, and so always the last one.
    memory.revisions = known[:-1] + newest if not known or known[-1:] == newest[:1] else await after(0)
    return memory.revisions


async def catch_up(repository: Repository, commit: str, found: Survey | None = None) -> Survey:
    """Gives the database the revisions that only the files have. `found` is the commit's survey, if one is at hand."""
    found = found or await survey(repository, commit)
    if found.fresh:
        await repository.store.write(actions.recover_revisions, repository.project.id, found.fresh)
    return found


async def propose_edits(repository: Repository, surveys: Sequence[Survey]) -> None:
    """It must come before any commit that puts the file back."""
    edits, pack_path = [], layout.pack_path(repository.project.slug)
    for found in surveys:
        each_file = [*filter(None, [found.edit]), *found.decisions.edits]
        # What can be proposed makes one proposal, since two files may speak of one decision.
        sound = [edit for edit in each_file if not edit.problem]
        groups = [(edit, [edit]) for edit in each_file if edit.problem][:_PROBLEMS_TOLD]
        if sound:
            groups.append(
                (Edit(together(found.pack, (c for edit in sound for c in edit.changes)), path=sound[0].path), sound)
            )
        for edit, parts in groups:
            paths = [part.path or pack_path for part in parts[:_PATHS_ASKED]]
            if touched := await repository.clone.log(found.tree.commit, *paths, limit=1):
                edits.append((edit, touched[0]))
    await repository.store.write(actions.propose_edits, repository.project.id, edits, repository.options)


async def tell_of_undoing(repository: Repository, surveys: Sequence[Survey]) -> None:
    """Whoever removes an approved change in Git will see it come back, and is told the way to undo one."""
    project, store = repository.project, repository.store
    receipts = await store.read(lambda tx: tx.receipts.where(project_id=project.id))
    kept = [receipt_path(project.slug, RECEIPTS, each.key) for each in receipts if not each.approved.change.branch]
    commits = []
    for found in surveys:
        lacking = (*found.damaged, *found.unwritten)
        written = [each for each in lacking if (each.pushed if project.repository else each.commit)]
        paths = [*(layout.revision_path(project.slug, each.number) for each in written), *kept]
        paths += found.decisions.repairs
        if found.tree.commit and (gone := [path for path in paths if path not in found.tree.files]):
            commits += await repository.clone.log(found.tree.commit, *gone[:_PATHS_ASKED], limit=1)
    if commits:
        await store.write(actions.note_undoing, project.id, commits)


def drafts(repository: Repository, found: Survey) -> list[NewCommit]:
    """One commit for each revision, after one that undoes any damage."""
    slug, pack, folder = repository.project.slug, found.pack, found.decisions.folder
    repairs = {} if EDITS in repository.skipped else dict(found.decisions.repairs)
    repairs |= {layout.revision_path(slug, each.number): write_revision(each) for each in found.damaged}
    # A file written before there is any revision stays until the first.
    if found.edit and pack.revision and not found.unwritten and EDITS not in repository.skipped:
        repairs[layout.pack_path(slug)] = write_pack(pack)
    result = [NewCommit(wording.repair_subject(slug, pack), repository.store.now(), repairs)] if repairs else []
    for revision in found.unwritten:
        pack = rebuild(pack, [revision])
        folder, files = moved_on(slug, folder, [revision])
        files |= {
            layout.pack_path(slug): write_pack(pack),
            layout.revision_path(slug, revision.number): write_revision(revision),
        }
        result.append(NewCommit(wording.subject(slug, revision), revision.at, files, wording.trailers(revision)))
    return result


async def commits_of(repository: Repository, tip: str) -> dict[int, str]:
    """For each revision, the commit that brought its file: after a squash merge, that one."""
    folder = layout.revisions_folder(repository.project.slug)
    added = await origins(repository.clone, tip, folder) if tip else {}
    expected = await _expected(repository)
    return {number: added[path] for number, (path, _) in enumerate(expected, 1) if path in added}
