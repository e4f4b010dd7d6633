"""The decisions' files in the repository: what they should be, and what people have done to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from minutebook.bot.formats import layout
from minutebook.bot.formats.decision_file import write_decision
from minutebook.bot.formats.decision_folder import advance
from minutebook.bot.formats.revision import write_revision
from minutebook.bot.formats.survey import Edit, edit_of_decision
from minutebook.bot.workers.repository_parts import EDITS, Repository
from minutebook.storage.git.clone import Tree, blob_id
from minutebook.storage.git.memory import DecisionFolder
from minutebook.storage.records.pack import Pack, Revision

# The clone's line, the team's and the bot's own may each be at another revision.
_FOLDERS_KEPT = 4
_FILE_BYTES = 1_000_000


@dataclass(frozen=True, slots=True)
class DecisionSurvey:
    # At the last revision that has a file.
    folder: DecisionFolder = field(default_factory=DecisionFolder)
    # By path: the text to put back, or None for a file that does not belong.
    repairs: dict[str, str | None] = field(default_factory=dict)
    edits: Sequence[Edit] = ()


def moved_on(slug: str, folder: DecisionFolder, revisions: Iterable[Revision]) -> tuple[DecisionFolder, dict[str, str]]:
    """The folder after these revisions, and the files that they change."""
    decisions, kept, changed = dict(folder.decisions), folder.kept, set[int]()
    for revision in revisions:
        changed |= advance(decisions, revision)
        kept = kept or revision.format > 1
    due = changed if folder.kept else decisions if kept else ()
    files = {layout.decision_path(slug, number): write_decision(decisions[number]) for number in due}
    return DecisionFolder(decisions, kept, folder.ids | {path: blob_id(text) for path, text in files.items()}), files


async def _folder_at(
    repository: Repository, number: int, known: Sequence[tuple[str, str]], fresh: Sequence[Revision]
) -> DecisionFolder:
    """`known` has each stored revision's path and blob id. Only what has changed since the last pass is written out."""
    project, remembered = repository.project, repository.clone.memory.decisions
    stored = number - len(fresh)
    usable = [key for key in remembered if key[0] <= min(stored, len(known)) and known[key[0] - 1][1] == key[1]]
    start, folder = (max(usable)[0], remembered[max(usable)]) if usable else (0, DecisionFolder())
    if start < stored:
        revisions = (await repository.store.read(lambda tx: tx.revisions.after(project.id, start)))[: stored - start]
        folder = moved_on(project.slug, folder, revisions)[0]
        for last in revisions[-1:]:
            remembered[last.number, blob_id(write_revision(last))] = folder
        for key in list(remembered)[:-_FOLDERS_KEPT]:
            del remembered[key]
    return moved_on(project.slug, folder, fresh)[0] if fresh else folder


async def survey_decisions(
    repository: Repository,
    tree: Tree,
    pack: Pack,
    known: Sequence[tuple[str, str]],
    fresh: Sequence[Revision],
    unwritten: Sequence[Revision],
) -> DecisionSurvey:
    slug, files = repository.project.slug, tree.files
    found = DecisionSurvey(folder := await _folder_at(repository, pack.revision, known, fresh))
    if not (folder.kept or any(revision.format > 1 for revision in unwritten)):
        return found
    place = f"{layout.decisions_folder(slug)}/"
    odd = {path for path, name in folder.ids.items() if path not in files or files[path].id != name}
    odd |= {
        path for path in files.keys() - folder.ids.keys() if path.startswith(place) and layout.may_be_decision(path)
    }
    # If the newest revisions' files were deleted, these are ahead of the rest, and that is no edit.
    later = folder
    for revision in unwritten if odd else ():
        later, written = moved_on(slug, later, [revision])
        odd -= {path for path in odd & written.keys() if tree.holds(path, written[path])}
    contents, edits = await tree.read(odd, _FILE_BYTES), []
    with repository.part(EDITS):
        for path in sorted(odd):
            number = layout.decision_number(path)
            decision = folder.decisions[number] if path in folder.ids else None
            edit = edit_of_decision(pack, decision, contents.get(path), named=bool(number)) if path in files else Edit()
            if edit is not None:
                found.repairs[path] = write_decision(decision) if decision else None
                edits += [replace(edit, path=path)] if edit.changes or edit.problem else []
    return replace(found, edits=edits)
