"""The project that an import goes into, which on a team's first day does not exist yet."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from minutebook.adapters.cli import home
from minutebook.adapters.cli.build import open_store, sqlite_file
from minutebook.adapters.cli.choosing import choose_project
from minutebook.adapters.cli.settings import Settings, configured
from minutebook.bot.actions.sides import DEFAULT_TITLE
from minutebook.bot.features.importing.actions import prepare_project
from minutebook.bot.formats.text import slug
from minutebook.storage.copying import snapshot
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal
from minutebook.storage.store import Store
from minutebook.storage.tx import Tx


@contextmanager
def open_for_import(settings: Settings) -> Iterator[Store]:
    """With a platform set up, the first `run` would set the practice chat's data aside, and the import with it."""
    home.make_private(settings.home)
    if configured(settings) and home.claim_for_platforms(settings.home):
        print(f"A platform is set up, so the practice chat's data has moved to {settings.home / home.TRIAL}.")
    with open_store(settings) as store:
        yield store


@contextmanager
def open_for_dry_run(settings: Settings) -> Iterator[tuple[Store, Store]]:
    """A copy to work on, and the store that counts the tokens, which are spent all the same."""
    with TemporaryDirectory(prefix="minutebook-") as folder:
        copy, file = Path(folder) / home.DATABASE, sqlite_file(settings)
        if (file and not file.exists()) or (configured(settings) and home.holds_trial(settings.home)):
            with closing(Store(f"sqlite:///{copy}")) as scratch:
                yield scratch, scratch
            return
        with open_store(settings) as store:
            snapshot(store, copy)
            with closing(Store(f"sqlite:///{copy}")) as scratch:
                yield scratch, store


def project_for(tx: Tx, name: str) -> Project:
    """An import can come before the bot has ever run."""
    if not slug(name) or tx.projects.count():
        return choose_project(tx, name)
    return prepare_project(tx, DEFAULT_TITLE if slug(name) == slug(DEFAULT_TITLE) else name)


def how_to_join(project: Project) -> str:
    if project.slug == slug(DEFAULT_TITLE):
        return "No channel is in the project yet. The first public one that the bot joins will be."
    return f"No channel is in the project yet. To add one, say there: `project join {project.slug}`."


def proposed(settings: Settings, project: Project, proposal: Proposal) -> str:
    name = f"P{proposal.number}"
    lines = [
        f"Proposed as {name} in {project.slug}. Nothing is agreed until it is approved.",
        "The bot posts its card in the home channel, now or when it next runs.",
    ]
    if not project.claimed:
        lines.append(how_to_join(project))
    practice = home.holds_trial(settings.home) or not (project.claimed or settings.database_url)
    if practice and not configured(settings):
        lines.append(
            f"No platform is set up, so `minutebook run` opens the practice chat: `/approve {name}` there. "
            "Practice data is set aside once a platform is connected."
        )
    return "\n".join(lines)
