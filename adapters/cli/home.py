"""The data folder, which only its owner can read, and the trial that the terminal chat keeps in it."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from minutebook.adapters.cli.problem import Problem

DATABASE, REPOS, WORKSPACE = "minutebook.db", "repos", "terminal.db"
TRIAL, PRACTICE = "trial", "practice-team"
_MARK = "trial.txt"
_OWN_NAMES = ("minutebook*.db*", f"{WORKSPACE}*", f"{REPOS}/", f"{TRIAL}/", f"{PRACTICE}/", _MARK, "matrix/", "daemon/")
_DATA = (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", REPOS, WORKSPACE, f"{WORKSPACE}-journal")
_MARK_TEXT = (
    "The data in this folder comes from the terminal chat. The first `minutebook run` that serves\n"
    f"a real platform moves it into {TRIAL}/ and starts clean.\n"
)


def make_private(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        mode = folder.stat().st_mode
    except OSError as error:
        raise Problem(
            f"{folder} cannot be used as a folder: {error.strerror}. Set MINUTEBOOK_HOME to one that can."
        ) from None
    # A sticky folder is everybody's, and a mounted volume may be someone else's.
    if mode & 0o077 and not mode & stat.S_ISVTX:
        with suppress(PermissionError):
            folder.chmod(0o700)
    if not mode & stat.S_ISVTX:
        _keep_out_of_git(folder)


def _keep_out_of_git(folder: Path) -> None:
    """Inside a checkout, `git add -A` would take people's messages along."""
    # A checkout's own top folder holds other files too, and its .gitignore is the team's.
    if (folder / ".git").exists():
        file, names = folder / ".git/info/exclude", "".join(f"/{name}\n" for name in _OWN_NAMES)
        with suppress(OSError):
            file.parent.mkdir(exist_ok=True)
            if not file.exists() or names.encode() not in file.read_bytes():
                with file.open("ab") as exclude:
                    exclude.write(f"\n{names}".encode())
    else:
        with suppress(OSError), (folder / ".gitignore").open("x", encoding="utf-8") as ignore:
            ignore.write("# minutebook's data, which holds people's messages.\n*\n")


def damaged(database: Path, cause: str) -> Problem:
    return Problem(
        f"{database} is damaged: {cause}. Move it aside, with any -wal and -shm file beside it, "
        "then restore from a backup: minutebook restore FILE"
    )


@contextmanager
def alone_on(database: Path) -> Iterator[None]:
    """Be the only bot on a SQLite file. The system drops the lock however the process ends."""
    lock = FileLock(f"{database.resolve()}.lock", mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise Problem(
            f"Another minutebook is already running on {database}. "
            "Stop it first, or give this one its own MINUTEBOOK_HOME."
        ) from None
    except OSError as error:
        raise Problem(f"{database.parent} cannot be written: {error.strerror}. Check MINUTEBOOK_HOME.") from None
    try:
        yield
    finally:
        lock.release()


def holds_trial(home: Path) -> bool:
    return (home / _MARK).exists()


def mark_trial(home: Path) -> None:
    (home / _MARK).write_text(_MARK_TEXT, encoding="utf-8")
    _sync(home)


def claim_for_platforms(home: Path) -> bool:
    """From now on the chat has a folder of its own. Whether a trial had to be moved there."""
    if not holds_trial(home):
        (home / TRIAL).mkdir(mode=0o700, exist_ok=True)
        return False
    with alone_on(home / DATABASE):
        if holds_trial(home):
            _set_trial_aside(home)
    return True


def _set_trial_aside(home: Path) -> None:
    """The mark goes last, so that `finish_move` can take over after a crash."""
    (home / TRIAL).mkdir(mode=0o700, exist_ok=True)
    _sync(home)
    for name in _DATA:
        with suppress(FileNotFoundError):
            (home / name).rename(home / TRIAL / name)
    _sync(home / TRIAL)
    _sync(home)
    (home / _MARK).unlink(missing_ok=True)
    _sync(home)


def clear_trial(home: Path) -> None:
    """Only for a folder whose lock is held, and that holds nobody's own words."""
    shutil.rmtree(home / REPOS, ignore_errors=True)
    for name in _DATA:
        (home / name).unlink(missing_ok=True)


def finish_move(home: Path) -> None:
    """A database must never be opened while its write-ahead log is in another folder."""
    if (home / TRIAL).is_dir():
        claim_for_platforms(home)


def _sync(folder: Path) -> None:
    # Windows cannot open a folder, and some file systems cannot sync one.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
