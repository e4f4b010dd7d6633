"""Finding the project that a command is about."""

from contextlib import AbstractContextManager

from minutebook.adapters.cli.build import open_store, sqlite_file
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings
from minutebook.storage.records.projects import Project
from minutebook.storage.store import Store
from minutebook.storage.tx import Tx

NO_PROJECT = (
    "There is no project yet. One begins when the bot joins a channel (`minutebook run`), "
    "or with what you already have (`minutebook import team PATH`)."
)


def open_projects(settings: Settings) -> AbstractContextManager[Store]:
    """For a command that needs a project to exist. A mistyped home is named, and gets no database."""
    if (file := sqlite_file(settings)) and not file.exists():
        raise Problem(f"{NO_PROJECT} If the bot runs with another MINUTEBOOK_HOME than {settings.home}, set it.")
    return open_store(settings)


def choose_project(tx: Tx, name: str | None) -> Project:
    projects = tx.projects.where()
    if not projects:
        raise Problem(NO_PROJECT)
    fitting = projects
    if name:
        wanted = name.removeprefix("#").casefold()
        fitting = [p for p in projects if p.slug == wanted] or [p for p in projects if p.title.casefold() == wanted]
    if len(fitting) != 1:
        cause = "There are several projects." if fitting else f"There is no project {name!r}."
        raise Problem(f"{cause} Name one of: {', '.join(project.slug for project in projects)}")
    return fitting[0]
