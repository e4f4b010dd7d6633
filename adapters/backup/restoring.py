"""Restoring. The backup is made ready on a copy, and replaces the database in one transaction."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.exc import DBAPIError
from typer import echo

from minutebook.adapters.backup import archive
from minutebook.adapters.cli import home
from minutebook.adapters.cli.build import open_store, repos_of, sqlite_file
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings
from minutebook.bot import hooks
from minutebook.bot.actions import restoring
from minutebook.bot.ports import Clock
from minutebook.bot.wording.text import counted
from minutebook.storage import copying, sqlite
from minutebook.storage.migrations import NewerSchema
from minutebook.storage.store import Store


async def restore_backup(settings: Settings, file: Path, *, replace: bool, resume: bool, clock: Clock) -> None:
    home.make_private(settings.home)
    hooks.load()
    with TemporaryDirectory(dir=settings.home, prefix=".restore-") as name:
        folder = Path(name)
        taken_at = archive.unpack(file, folder)
        database = folder / archive.DATABASE
        with _naming_damage(database, file), closing(_open(database)) as backup, _alone(settings) as store:
            backup.now = clock.now
            if store.read_now(lambda tx: tx.projects.count()) and not replace:
                raise Problem("The database is not empty. Back it up if you need it, then restore with --replace.")
            later = restoring.Outlived()
            if (first := store.read_now(restoring.first_event)) and first == backup.read_now(restoring.first_event):
                later = store.read_now(restoring.outlived)
                erasures = store.read_now(restoring.erasures_since, taken_at)
                backup.write_now(restoring.repeat_erasures, erasures)
                echo(f"Repeated {counted(len(erasures), 'erasure')} made since the backup.")
            else:
                echo("Anything that people erased after the backup is back: this database has no record of it.")
            if not resume:
                backup.write_now(restoring.skip_to_now)
                backup.write_now(restoring.reopen_review, later)
            backup.write_now(restoring.await_repositories)
            for bundle in archive.bundles_in(folder):
                if not await archive.restore_clone(repos_of(settings), bundle):
                    echo(f"Kept the clone of {bundle.stem}, which may be newer.")
            copying.overwrite(store, backup)
            if not resume:
                store.write_now(restoring.skip_numbers)
    echo(f"Restored the backup of {taken_at:%Y-%m-%d %H:%M} UTC. The bot reads each repository before it publishes.")


@contextmanager
def _naming_damage(database: Path, file: Path) -> Iterator[None]:
    """Only once it has failed: damage in a part that a restore does not read is no reason to refuse."""
    try:
        yield
    except DBAPIError as error:
        if sqlite.means_damage(error) and not sqlite.is_sound(database):
            raise Problem(f"The database in {file} is damaged, so it is not restored. Use an earlier backup.") from None
        raise


def _open(database: Path) -> Store:
    try:
        return Store(f"sqlite:///{database}")
    except NewerSchema as error:
        raise Problem(str(error)) from None


@contextmanager
def _alone(settings: Settings) -> Iterator[Store]:
    file = sqlite_file(settings)
    # Or the first real start would take what is restored for a trial, and move it aside.
    if home.claim_for_platforms(settings.home):
        echo(f"The practice chat's data has moved to {settings.home / home.TRIAL}.")
    with home.alone_on(file) if file else nullcontext(), open_store(settings) as store:
        if store.shared and store.read_now(copying.others_connected):
            raise Problem("A replica is running on this database. Stop them all, wait half a minute, and try again.")
        yield store
