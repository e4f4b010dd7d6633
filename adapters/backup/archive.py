"""The archive: a gzipped tar of `backup.json`, a SQLite file, and a Git bundle for each project."""

import json
import os
import re
import shutil
import tarfile
import zlib
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from minutebook.adapters.cli.problem import Problem
from minutebook.storage import copying, sqlite
from minutebook.storage.git.bundle import write_bundle
from minutebook.storage.git.clone import LOCAL, GitClone
from minutebook.storage.git.damage import is_damaged, set_aside
from minutebook.storage.git.process import GitError
from minutebook.storage.migrations import safety_copies
from minutebook.storage.store import Store

FORMAT = 1
ABOUT, DATABASE = "backup.json", "minutebook.db"
_GZIP = b"\x1f\x8b"
_BUNDLE = re.compile(r"[a-z0-9][a-z0-9-]*\.bundle")


async def write_backup(
    store: Store, repos: Path, file: Path, *, before_upgrade: bool = False, warn: Callable[[str], None] | None = None
) -> int:
    """Returns how many repositories it holds. The file appears whole or not at all. A damaged clone is left out."""
    _check_target(file)
    with TemporaryDirectory(dir=file.parent, prefix=".minutebook-backup-") as name:
        folder = Path(name)
        taken_at = _write_database(store, folder / DATABASE, before_upgrade)
        # SQLite copies damaged pages as they are, and the archive may be about to replace the last good one.
        if not sqlite.is_sound(folder / DATABASE):
            raise Problem(
                "The database is damaged, so no backup was written, and any earlier one is kept. "
                "Move the database away, and run `minutebook restore` with your last backup."
            )
        (folder / ABOUT).write_text(json.dumps({"format": FORMAT, "taken_at": taken_at.isoformat()}))
        bundles = []
        for project in store.read_now(lambda tx: tx.projects.where()):
            clone = GitClone(repos, project.slug)
            try:
                if clone.exists and LOCAL in await clone.tips():
                    bundle = folder / f"{project.slug}.bundle"
                    await write_bundle(clone, bundle)
                    bundles.append(bundle.name)
            except GitError:
                if not await is_damaged(clone):
                    raise
                if warn:
                    warn(f"The clone of {project.slug} is damaged, so it is left out. The database has every revision.")
        _pack(folder, [ABOUT, DATABASE, *bundles], file)
    return len(bundles)


def _check_target(file: Path) -> None:
    """`backup minutebook.db` reads like "back this file up", and must not put the archive in its place."""
    if file.is_dir():
        raise Problem(f"{file} is a folder. Name the archive to write, such as {file / 'team.tar.gz'}.")
    if file.is_file():
        with file.open("rb") as stream:
            start = stream.read(len(_GZIP))
        # `mktemp` leaves an empty file. /dev/stdout can be a link to one.
        if start == _GZIP or not (start or file.is_symlink()):
            return
    if file.exists():
        raise Problem(f"{file} exists and is not a backup, so it is left as it is. Name a new file for the archive.")


def _write_database(store: Store, file: Path, before_upgrade: bool) -> datetime:
    """Returns the time from which a restore must repeat erasures."""
    if not before_upgrade:
        taken_at = store.now()
        copying.snapshot(store, file)
        return taken_at
    if not (copy := store.read_now(lambda tx: safety_copies.latest(tx.connection))):
        raise Problem("There is no safety copy: the database has not been upgraded, or its copy was deleted.")
    copying.snapshot_of_copy(store, copy, file)
    return copy.taken_at


def _pack(folder: Path, names: list[str], file: Path) -> None:
    unfinished = folder / "archive"
    unfinished.touch(0o600)
    with unfinished.open("wb") as stream:
        with tarfile.open(fileobj=stream, mode="w:gz", compresslevel=6) as archive:
            for name in names:
                archive.add(folder / name, name, filter=_without_owner)
        stream.flush()
        os.fsync(stream.fileno())
    unfinished.replace(file)


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.mode, member.uid, member.gid, member.uname, member.gname = 0o600, 0, 0, "", ""
    return member


def unpack(file: Path, folder: Path) -> datetime:
    """Returns when it was taken. Only the names that a backup has are written, so none can lead elsewhere."""
    try:
        with tarfile.open(file, "r:gz") as archive:
            for member in archive:
                known = member.name in (ABOUT, DATABASE) or _BUNDLE.fullmatch(member.name)
                if known and member.isfile() and (content := archive.extractfile(member)):
                    with (folder / member.name).open("wb") as target:
                        shutil.copyfileobj(content, target)
            # The checksum is at the very end, and is compared only once that has been read.
            while archive.fileobj and archive.fileobj.read(1 << 20):
                pass
        about = json.loads((folder / ABOUT).read_text())
        (folder / DATABASE).chmod(0o600)
        if about["format"] > FORMAT:
            raise Problem(f"{file} is from a newer minutebook. Upgrade, and restore it again.")
        return datetime.fromisoformat(about["taken_at"])
    except (tarfile.TarError, zlib.error, EOFError, ValueError, KeyError, TypeError, OSError) as error:
        if isinstance(error, OSError) and error.strerror and error.filename in (None, str(file)):
            remedy = "Check the path of the archive" if error.filename else f"Check the room in {folder.parent}"
            raise Problem(f"{file} cannot be unpacked: {error.strerror}. {remedy}.") from None
        raise Problem(f"{file} is not a whole backup. Use a file that `minutebook backup` wrote.") from None


def bundles_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.bundle"))


async def restore_clone(repos: Path, bundle: Path) -> bool:
    """False if there is a sound clone already. That one may be newer, and the bot catches up with it."""
    clone = GitClone(repos, bundle.stem)
    async with clone.held():
        if await is_damaged(clone):
            set_aside(clone)
        await clone.create()
        if LOCAL in await clone.tips():
            return False
        await clone.move("", (await clone.run("bundle", "unbundle", str(bundle), seconds=3600)).split()[0].decode())
    return True
