"""Whether the database, the event log and Git tell one story. It only reads."""

from pathlib import Path

from minutebook.adapters.check.finding import Finding
from minutebook.bot.formats import layout
from minutebook.bot.formats.pack import pack_hash, write_pack
from minutebook.bot.formats.revision import rebuild
from minutebook.bot.formats.survey import Unusable, follow
from minutebook.bot.wording.text import counted
from minutebook.storage.git.clone import GitClone
from minutebook.storage.git.process import GitError
from minutebook.storage.records.pack import Pack, Revision
from minutebook.storage.records.projects import Project
from minutebook.storage.store import Store
from minutebook.storage.tx import Tx

_RESTORE = "Restore a backup, or point a new database at the repository."


async def check_records(store: Store, repos: Path, project_id: int) -> list[Finding]:
    project, pack, revisions, logged = await store.read(_read, project_id)
    return [_database(project, pack, revisions), _event_log(revisions, logged), await _git(repos, project, revisions)]


def _read(tx: Tx, project_id: int) -> tuple[Project, Pack | None, list[Revision], dict[object, object]]:
    project, revisions = tx.projects.get(project_id), tx.revisions.after(project_id, 0)
    logged: dict[object, object] = {}
    for event in tx.events.where(project_id=project_id):
        if event.name in ("RevisionPublished", "RevisionRecovered"):
            logged[event.details["revision"]] = event.details["hash"]
        elif event.name == "RevisionDropped":
            logged.pop(event.details["revision"], None)
    whole = [revision.number for revision in revisions] == list(range(1, project.revision + 1))
    return project, tx.revisions.pack(project) if whole else None, revisions, logged


def _database(project: Project, stored: Pack | None, revisions: list[Revision]) -> Finding:
    if stored is None:
        return Finding("Database", False, f"The revisions do not run from r1 to r{project.revision}. {_RESTORE}")
    pack = Pack(project.title)
    for revision in revisions:
        pack = rebuild(pack, [revision])
        if pack_hash(pack) != revision.hash or not revision.approvers:
            return Finding("Database", False, f"r{revision.number} is not what was approved. {_RESTORE}")
    if pack != stored:
        return Finding("Database", False, f"The items are not those that the revisions made. {_RESTORE}")
    return Finding("Database", True, f"{counted(len(revisions), 'revision')}, without a gap, matching their hashes")


def _event_log(revisions: list[Revision], logged: dict[object, object]) -> Finding:
    stored: dict[object, object] = {revision.number: revision.hash for revision in revisions}
    if differing := sorted(f"r{n}" for n in stored.keys() | logged.keys() if stored.get(n) != logged.get(n)):
        return Finding("Event log", False, f"It disagrees with the database on {', '.join(differing[:5])}. {_RESTORE}")
    return Finding("Event log", True, "records each revision, with its hash")


async def _git(repos: Path, project: Project, revisions: list[Revision]) -> Finding:
    slug = project.slug
    try:
        tree = await GitClone(repos, slug).branch("", layout.folder(slug))
        paths = {n: layout.revision_path(slug, n) for n in layout.revision_numbers(slug, tree.files)}
        files = await tree.read(paths.values())
        unknown, damaged = follow(project.id, revisions, {n: files[path] for n, path in paths.items() if path in files})
    except Unusable as error:
        return Finding("Git", False, f"{error} See `minutebook project list`.")
    except GitError as error:
        return Finding("Git", False, f"The clone cannot be read: {error} Delete it, and the bot makes it again.")
    if missing := [revision.number for revision in revisions if revision.number not in paths] or damaged:
        return Finding("Git", False, f"r{missing[0]} is missing or altered there. Run the bot, which commits it.")
    if unknown:
        return Finding(
            "Git", False, f"It has r{unknown[0].number}, and the database does not. Run the bot to catch up."
        )
    if revisions and not tree.holds(layout.pack_path(slug), write_pack(rebuild(Pack(""), revisions))):
        return Finding("Git", False, "PACK.md matches no revision. Run the bot, which makes a proposal of the edit.")
    return Finding(
        "Git", True, f"has each revision, and PACK.md is r{project.revision}" if revisions else "is empty too"
    )
