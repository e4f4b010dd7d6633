"""Telling cheaply whether some files have changed, on any number of branches."""

import os
import posixpath
import re
from collections.abc import Collection, Sequence

from minutebook.storage.git.clone import GitClone
from minutebook.storage.git.process import GitError

# In a tree as Git stores it: a mode, a name and an id.
_ENTRY = re.compile(rb"(\d+) ([^\0]+)\0(.{20})", re.DOTALL)
_FOLDER = b"40000"


async def stamps(clone: GitClone, commits: Collection[str], paths: Sequence[str]) -> dict[str, str]:
    """For each commit, a text that differs if one of the files or folders does. Empty if it has none of them."""
    known, made = {"": "", **clone.memory.stamps.get(tuple(paths), {})}, clone.memory.made
    if made and made[0].parent in known and not any(step.touches(path) for step in made for path in paths):
        known[made[-1].id] = known[made[0].parent]
    known |= await _read(clone, {*commits} - known.keys(), paths)
    found = clone.memory.stamps[tuple(paths)] = {commit: known[commit] for commit in commits}
    return found


async def _read(clone: GitClone, commits: Collection[str], paths: Sequence[str]) -> dict[str, str]:
    # The folders above them are read, since Git does not tell a file that was never fetched from one that is not there.
    places = [os.fsencode(path).rpartition(b"/") for path in paths]
    entries = await _folders(clone, commits, {folder for folder, _, _ in places})
    found = dict.fromkeys(commits, "")
    for commit in found:
        for place, (folder, _, name) in enumerate(places):
            if entry := entries.get((commit, folder), {}).get(name):
                found[commit] += f"{place}:{entry.hex()[:16]} "
    return found


async def _folders(
    clone: GitClone, commits: Collection[str], folders: Collection[bytes]
) -> dict[tuple[str, bytes], dict[bytes, bytes]]:
    """By commit and folder, the id of each entry. Git calls a lost folder missing too, so those above it are read."""
    ways = [folder.split(b"/") for folder in folders]
    from_the_top = sorted({b"/".join(way[:depth]) for way in ways for depth in range(len(way) + 1)})
    asked = [(commit, folder) for commit in commits for folder in from_the_top]
    feed = b"".join(b"%s:%s\n" % (commit.encode(), folder) for commit, folder in asked)
    output = await clone.run("cat-file", "--batch", feed=feed) if asked else b""
    entries: dict[tuple[str, bytes], dict[bytes, bytes]] = {}
    position, listed = 0, {(commit, b"") for commit in commits}
    for commit, folder in asked:
        start = output.index(b"\n", position) + 1
        *about, size = output[position:start].split()
        position = start + int(size) + 1 if size.isdigit() else start
        if about[-1] == b"tree":
            inside = _ENTRY.findall(output, start, position - 1)
            entries[commit, folder] = {name: entry for _, name, entry in inside}
            listed |= {(commit, posixpath.join(folder, name)) for mode, name, _ in inside if mode == _FOLDER}
        elif (commit, folder) in listed:
            raise GitError(f"The clone has lost the object {commit}:{os.fsdecode(folder)}.")
    return entries
