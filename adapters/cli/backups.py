"""`minutebook backup`, `restore` and `audit`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from minutebook.adapters.cli import flags
from minutebook.adapters.cli.problem import Problem

_EVENTS_AT_ONCE = 5000


def backup(
    file: Annotated[Path, typer.Argument(help="The archive to write.")],
    before_upgrade: Annotated[
        bool, typer.Option("--before-upgrade", help="Save the copy made before the last upgrade, not today's data.")
    ] = False,
    home: flags.Home = None,
) -> None:
    """Save the database and repositories, even while the bot runs."""
    import asyncio

    from minutebook.adapters.backup.archive import write_backup
    from minutebook.adapters.cli.build import open_existing_store, open_settings, repos_of

    if str(file) == "-":
        raise Problem("A backup cannot go to standard output. Name the archive to write, such as team.tar.gz.")
    flags.take(home)
    settings = open_settings()
    with _plainly("The backup was not written"), open_existing_store(settings) as store:
        count = asyncio.run(
            write_backup(store, repos_of(settings), file.absolute(), before_upgrade=before_upgrade, warn=typer.echo)
        )
    typer.echo(
        f"Wrote {file}: the database and {count} of its Git repositories. It holds people's messages: keep it private."
    )


def restore(
    file: Annotated[Path, typer.Argument(help="An archive from `minutebook backup`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a database that already holds data.")] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on where the backup stopped. Only if the bot has not run since.")
    ] = False,
    home: flags.Home = None,
) -> None:
    """Bring a backup back, into SQLite or PostgreSQL."""
    import asyncio

    from minutebook.adapters.backup.restoring import restore_backup
    from minutebook.adapters.cli.build import open_settings
    from minutebook.adapters.scheduler.clock import SystemClock

    flags.take(home)
    with _plainly("The database is as it was"):
        asyncio.run(restore_backup(open_settings(), file, replace=replace, resume=resume, clock=SystemClock()))


def audit(home: flags.Home = None) -> None:
    """Print the event log as JSON Lines."""
    import json

    from minutebook.adapters.cli.build import open_existing_store, open_settings

    flags.take(home)
    with open_existing_store(open_settings()) as store:
        slugs = store.read_now(lambda tx: {project.id: project.slug for project in tx.projects.where()})
        handles = store.read_now(lambda tx: {str(account.id): account.handle for account in tx.accounts.where()})
        last = 0
        while events := store.read_now(lambda tx, after: tx.events.after(after, _EVENTS_AT_ONCE), last):
            for event in events:
                actor, _, account = event.actor.partition(":")
                line = {
                    "id": event.id,
                    "at": event.at.isoformat(),
                    "event": event.name,
                    "project": slugs.get(event.project_id or 0),
                    "actor": "person" if actor == "account" else actor,
                    "account": handles.get(account),
                    "details": event.details,
                }
                typer.echo(json.dumps(line))
            last = events[-1].id


@contextmanager
def _plainly(outcome: str) -> Iterator[None]:
    import sqlite3

    from minutebook.storage.git.process import GitError
    from minutebook.storage.store import StoreUnavailable

    try:
        yield
    except (OSError, sqlite3.Error, GitError, StoreUnavailable) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        if isinstance(error, PermissionError):
            where = f"{error.filename}: " if error.filename else ""
            raise Problem(f"{where}{cause}. {outcome}. Check that this user may read and write there.") from None
        raise Problem(f"{cause}. {outcome}. Check the path, and the room on its disk.") from None
