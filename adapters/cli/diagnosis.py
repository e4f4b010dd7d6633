"""Trying everything that the bot depends on. One failure does not hide the next."""

import re
import shutil
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.exc import DBAPIError
from typer import echo

from minutebook.adapters.cli.build import build_embedder, open_store, repos_of, sqlite_file
from minutebook.adapters.cli.guide import STEPS, as_typed, check_model
from minutebook.adapters.cli.model_checks import Shortcomings, abilities
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.repository_health import damage, signing, stuck
from minutebook.adapters.cli.settings import Settings, configured, variable
from minutebook.bot.ports.model import ModelFailed
from minutebook.bot.reads.failures import Fault, recorded_failures
from minutebook.bot.reads.repository import notes
from minutebook.storage.git.clone import GitClone
from minutebook.storage.git.process import GitError, git
from minutebook.storage.git.remote import Remote
from minutebook.storage.records.projects import Project
from minutebook.storage.store import StoreUnavailable
from minutebook.storage.tx import Tx

# What was tried, and each problem with its remedy.
Result = tuple[str, list[str]]
_LEAST_GIT = (2, 36)
_LEAST_FREE_BYTES = 100_000_000


@dataclass(frozen=True, slots=True)
class _Records:
    """What the database says of the bot's work."""

    # Each with what holds up its commits.
    projects: Sequence[tuple[Project, list[str]]] = ()
    faults: Sequence[Fault] = ()
    # By project: what its host has declined, though nothing fails.
    notes: Sequence[tuple[str, str]] = ()


async def diagnose(settings: Settings) -> bool:
    echo(f"Settings are read in {Path.cwd()}. {variable('home')} is {settings.home}.")
    failures = warnings = 0
    async for name, problems in _results(settings):
        verdict = "warning" if isinstance(problems, Shortcomings) else "FAILED" if problems else "ok"
        failures, warnings = failures + (verdict == "FAILED"), warnings + (verdict == "warning")
        _say(verdict, name, problems)
    passed = "Nothing failed, but see the warnings." if warnings else "Everything that is set up works."
    echo(f"{failures} failed." if failures else passed)
    if not configured(settings):
        echo(f"No platform is set up. Run `{as_typed('init')}`, or go to the folder where you ran it.")
    return not failures


async def _results(settings: Settings) -> AsyncIterator[Result]:
    for step in STEPS:
        if getattr(settings, step.switch):
            yield step.name, (problems := await step.check(settings))
            if step.advise and not problems and (advice := await step.advise(settings)):
                _say("note", step.name, advice)
            if step.switch == "model" and not problems:
                async for result in abilities(settings, "model", step.name):
                    yield result
        else:
            _say("off", f"{step.name} ({variable(step.switch)} is not set)")
    if settings.small_model:
        yield "Small model", (problems := await check_model(settings, "small_model"))
        if not problems:
            async for result in abilities(settings, "small_model", "Small model"):
                yield result
    if settings.embedding_model:
        yield "Embedding model", await _embeddings(settings)
    records, problems = _database(settings)
    yield "Database", problems
    if records.faults or not problems:
        yield "Background work", [_fault(each) for each in records.faults]
    yield "Git", (no_git := await _git())
    if settings.git_signing_key and not no_git:
        yield "Signing key", await signing(settings)
    for project, troubles in records.projects:
        damaged = [] if no_git else await damage(repos_of(settings), project)
        yield f"Commits of {project.slug}", [*damaged, *troubles]
        if project.repository and not no_git:
            yield f"Push rights of {project.slug}", await _push_rights(project)
    if settings.watch:
        from minutebook.adapters.cli.watching import try_watched

        async for result in try_watched(settings, [project for project, _ in records.projects]):
            yield result
    for slug, note in records.notes:
        _say("note", f"Branch of {slug}", note.splitlines())


def _say(verdict: str, name: str, details: Sequence[str] = ()) -> None:
    echo("\n        ".join([f"{verdict:8}{name}", *details]))


def _fault(fault: Fault) -> str:
    when = f"{fault.last_at:%Y-%m-%d %H:%M} UTC"
    if fault.since != fault.last_at:
        when += f", and first on {fault.since:%Y-%m-%d %H:%M} UTC"
    return f"{fault.subject[:1].upper()}{fault.subject[1:]} failed on {when}: {fault.cause}"


async def _embeddings(settings: Settings) -> list[str]:
    if embedder := build_embedder(settings):
        try:
            await embedder.embed(["test"])
        except ModelFailed as error:
            return [str(error)]
        finally:
            await embedder.close()
    return []


def _database(settings: Settings) -> tuple[_Records, list[str]]:
    def write(tx: Tx) -> _Records:
        tx.marks.set("", "doctor", tx.now.isoformat())
        projects = tx.projects.where()
        noted = [(project.slug, note) for project in projects for note in notes(tx, project.id)]
        return _Records([(project, stuck(tx, project)) for project in projects], recorded_failures(tx), noted)

    try:
        with open_store(settings) as store:
            records = store.write_now(write)
            verdict = "ok" if store.shared else store.read_now(_quick_check)
    except Problem as problem:
        return _Records(), [str(problem)]
    except (StoreUnavailable, DBAPIError) as error:
        setting = variable("database_url" if settings.database_url else "home")
        return _Records(), [f"It cannot be used: {getattr(error, 'orig', error)}. Check {setting}, and its disk."]
    if verdict != "ok":
        return records, ["The file is damaged. Move it away, and run `minutebook restore` with your last backup."]
    file = sqlite_file(settings)
    if (free := shutil.disk_usage(file.parent if file else settings.home).free) < _LEAST_FREE_BYTES:
        return records, [f"Only {free // 1_000_000} MB are free. Make room on the disk of {variable('home')}."]
    return records, []


def _quick_check(tx: Tx) -> str:
    return str(tx.connection.exec_driver_sql("PRAGMA quick_check(1)").scalar())


async def _git() -> list[str]:
    remedy = "Install Git {}.{} or later, and put it on the PATH.".format(*_LEAST_GIT)
    try:
        found = re.search(r"(\d+)\.(\d+)", (await git("version")).decode())
    except (GitError, OSError):
        return [f"Git cannot be run. {remedy}"]
    return [f"Git {found[0]} is too old. {remedy}"] if found and tuple(map(int, found.groups())) < _LEAST_GIT else []


async def _push_rights(project: Project) -> list[str]:
    # From a scratch clone, so that the running bot's is left alone.
    with TemporaryDirectory() as folder:
        clone = GitClone(Path(folder), project.slug)
        try:
            await clone.create()
            await Remote(clone, project.repository).try_push()
        except GitError as error:
            remedy = f"Give the bot's user write access, or run `minutebook project repo {project.slug} URL`."
            return [f"{error} {remedy}"]
    return []
