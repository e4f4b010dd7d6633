"""Telling a damaged clone from other trouble, and putting it out of the way."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from minutebook.storage.git.clone import PARTIAL, GitClone
from minutebook.storage.git.process import GitError, RemoteError, SigningError

_SECONDS = 900.0
# Git's own words, in the C locale.
_SIGNS = re.compile(r"object|corrupt|broken|packfile|packed-refs|inflate|bad config|not a git repository|sha1", re.I)


def may_be_damage(error: Exception) -> bool:
    """A remote that is down must not have the whole clone read at every retry."""
    return not isinstance(error, RemoteError | SigningError) or bool(_SIGNS.search(str(error)))


async def is_damaged(clone: GitClone) -> bool:
    """It reads every object. `fsck` would also object to old commits that are merely ill-formed."""
    if not clone.exists:
        return False
    if _has_empty_object(clone.path):
        return True
    options = ["--all", "--objects", "--verify-objects", "--quiet", "--missing=allow-promisor"]
    try:
        await clone.run("rev-list", *options, settings=PARTIAL if clone.is_partial else (), seconds=_SECONDS)
    except GitError as error:
        # A Git that is missing, slow or killed has said nothing of the clone.
        return error.code > 0
    return False


def _has_empty_object(path: Path) -> bool:
    """Git writes no object again while it has a file, even one that a power cut has emptied."""
    for file in path.glob("objects/??/[0-9a-f]*"):
        with suppress(FileNotFoundError):
            if not file.stat().st_size:
                return True
    return False


def set_aside(clone: GitClone) -> Path:
    """People may have pushed to it, so the first and the latest are kept. The caller holds the clone."""
    place = clone.path.with_suffix(".damaged")
    if place.exists():
        place = clone.path.with_suffix(".damaged-again")
        shutil.rmtree(place, ignore_errors=True)
    clone.forget()
    return clone.path.rename(place)
