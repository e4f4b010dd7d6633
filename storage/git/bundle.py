"""The clone's own line as one file, for a backup."""

import asyncio
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from minutebook.storage.git.clone import LOCAL, PARTIAL, GitClone

_SECONDS = 3600.0


async def write_bundle(clone: GitClone, file: Path) -> None:
    """It has every file that the clone has, and needs no network."""
    if not clone.is_partial:
        await clone.run("bundle", "create", "--quiet", str(file), LOCAL, seconds=_SECONDS)
        return
    # `git bundle` would either fetch all the team's files or leave out the bot's too. A bundle is a header and a pack.
    tip = (await clone.tips())[LOCAL]
    # Git writes a pack in the clone and then renames it, so both must be on one disk.
    with TemporaryDirectory(dir=clone.path) as folder:
        options = ["--quiet", "--revs", "--delta-base-offset", "--missing=allow-promisor", f"{folder}/all"]
        await clone.run("pack-objects", *options, feed=f"{tip}\n".encode(), settings=PARTIAL, seconds=_SECONDS)
        await asyncio.to_thread(_join, tip, Path(folder), file)


def _join(tip: str, folder: Path, file: Path) -> None:
    (pack,) = folder.glob("*.pack")
    with file.open("wb") as target, pack.open("rb") as source:
        target.write(f"# v3 git bundle\n@object-format=sha1\n@filter=blob:none\n{tip} {LOCAL}\n\n".encode())
        shutil.copyfileobj(source, target)
