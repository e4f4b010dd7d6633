"""The bot's own bare clone. It has no index and no work tree, and may be deleted at any time."""

import hashlib
import os
import shutil
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from minutebook.storage.git.process import TIMEOUT_SECONDS, GitError, Settings, git
from minutebook.storage.git.turns import turn
from minutebook.storage.records.git import Blob, Commit, Draft

# The clone's own line of commits, whatever the remote calls its branch.
LOCAL = "refs/heads/main"
REMOTE = "refs/remotes/origin/"
FILE_BYTES = 32_000_000
_DRAFTS = "refs/minutebook/drafts"
_ADDRESS = "minutebook@minutebook.invalid"
# A live Git holds a lock for moments, and its file names no process, so only age can tell.
_STALE_LOCK_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Tree:
    """The files of one commit, or of none."""

    clone: "Clone"
    commit: str
    files: dict[str, Blob]

    def holds(self, path: str, text: str) -> bool:
        """Whether the file has exactly this text. It costs no call to Git."""
        data, blob = text.encode(), self.files.get(path)
        name = hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False)
        return blob is not None and blob.id == name.hexdigest()

    async def read(self, paths: Iterable[str], limit: int = FILE_BYTES) -> dict[str, bytes]:
        """Those of the paths that are ordinary files of at most `limit` bytes. No link is followed."""
        blobs = {
            path: blob
            for path in paths
            if (blob := self.files.get(path)) and blob.mode.startswith("100") and blob.size <= limit
        }
        if not blobs:
            return {}
        names = "".join(f"{blob.id}\n" for blob in blobs.values())
        output = await self.clone.run("cat-file", "--batch", feed=names.encode())
        contents, position = {}, 0
        for path, blob in blobs.items():
            start = output.index(b"\n", position) + 1
            contents[path], position = output[start : start + blob.size], start + blob.size + 1
        return contents


class Clone:
    def __init__(self, repos: Path, slug: str) -> None:
        self.path = repos.absolute() / f"{slug}.git"

    @property
    def exists(self) -> bool:
        return (self.path / "HEAD").is_file() and (self.path / "objects").is_dir()

    @asynccontextmanager
    async def held(self, purpose: str = "write") -> AsyncIterator[None]:
        """Keeps out any other task or process that has this purpose. The system frees it after a crash."""
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        async with turn(self.path.with_name(f".{self.path.stem}.{purpose}")):
            yield

    async def create(self) -> None:
        """Makes the clone if it is not there. The caller holds it."""
        if not self.exists:
            # What a crash or a half-done deletion left may name objects that are gone.
            shutil.rmtree(self.path, ignore_errors=True)
            await git("init", "--quiet", "--bare", "--template=", "--object-format=sha1", str(self.path))

    async def run(
        self,
        *arguments: str,
        feed: bytes = b"",
        settings: Settings = (),
        seconds: float = TIMEOUT_SECONDS,
        allow: int = 0,
    ) -> bytes:
        place = f"--git-dir={self.path}"
        while True:
            try:
                return await git(place, *arguments, feed=feed, settings=settings, seconds=seconds, allow=allow)
            except GitError as error:
                if ".lock" not in str(error) or not self._remove_stale_locks():
                    raise

    def _remove_stale_locks(self) -> bool:
        removed = False
        for lock in [*self.path.glob("*.lock"), *self.path.glob("refs/**/*.lock")]:
            with suppress(FileNotFoundError):
                if time.time() - lock.stat().st_mtime > _STALE_LOCK_SECONDS:
                    lock.unlink()
                    removed = True
        return removed

    async def tips(self) -> dict[str, str]:
        """The commit of each ref: `LOCAL`, and the remote's branches under `REMOTE` as last fetched."""
        output = await self.run("for-each-ref", "--format=%(refname) %(objectname)", LOCAL, REMOTE)
        return dict(line.split(" ") for line in os.fsdecode(output).split("\n") if line)

    async def tree(self, commit: str, *paths: str) -> Tree:
        """A commit's files at or under these paths; all of them if none is given."""
        files = {}
        if commit:
            for entry in (await self.run("ls-tree", "-rlz", commit, "--", *paths)).split(b"\0")[:-1]:
                about, _, path = os.fsdecode(entry).partition("\t")
                mode, kind, name, size = about.split()
                # Git lists a file whose content it has lost, and that must not pass for an empty one.
                if kind == "blob" and not size.isdigit():
                    raise GitError(f"The clone has lost the object {name}.")
                files[path] = Blob(name, mode, int(size) if size.isdigit() else 0)
        return Tree(self, commit, files)

    async def branch(self, name: str, *paths: str) -> Tree:
        """The files of any of the remote's branches, as last fetched. With no name, the bot's own."""
        tips = await self.tips() if self.exists else {}
        return await self.tree(tips.get(REMOTE + name if name else LOCAL, ""), *paths)

    async def log(
        self, tip: str, *paths: str, since: Iterable[str] = (), limit: int = -1, added: bool = False
    ) -> list[Commit]:
        """Commits that touch (or that `added`) the paths, newest first, and that no `since` leads to."""
        output = await self.run(
            *("log", "--ignore-missing", "--no-renames", "--name-only", "-z", f"--max-count={limit}"),
            "--format=%x00%x00%H%n%ce%n%ct%n%an%n%s",
            *(["--diff-filter=A"] if added else []),
            *("--stdin", "--", *paths),
            feed="".join([f"{tip}\n", *(f"^{commit}\n" for commit in since if commit)]).encode(),
        )
        commits = []
        for entry in filter(None, output.decode(errors="replace").split("\0\0")):
            head, _, names = entry.strip("\0").partition("\0")
            name, address, seconds, author, subject = head.split("\n", 4)
            at = datetime.fromtimestamp(min(int(seconds or 0), 2**33), UTC)
            touched = tuple(filter(None, names.removeprefix("\n").split("\0")))
            commits.append(Commit(name, author, at, subject, touched, address == _ADDRESS))
        return commits

    async def merge_base(self, one: str, other: str) -> str:
        """The last commit that both have; empty if their histories are unrelated."""
        return (await self.run("merge-base", one, other, allow=1)).decode().strip()

    async def leads_to(self, tip: str, commit: str) -> bool:
        """Whether the commit is in the tip's history."""
        there = await self.run("rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}", allow=1)
        return bool(there) and await self.merge_base(tip, commit) == commit

    async def commit(self, parent: str, drafts: Sequence[Draft], *, local: bool = False) -> str:
        """Makes the commits, in one process, and returns the last. The caller holds the clone.

        With `local`, the clone's own line moves to it, unless someone else has moved that since.
        """
        if not drafts:
            return parent
        ref = LOCAL if local else _DRAFTS
        stream = [f"reset {ref}\nfrom {parent}\n".encode()] if parent else []
        stream += [part for draft in drafts for part in _import(ref, draft)]
        options = ["--quiet", "--done", *([] if local else ["--force"])]
        output = await self.run("fast-import", *options, feed=b"".join([*stream, b"get-mark :1\ndone\n"]))
        return output.decode().strip()

    async def move(self, old: str, new: str) -> None:
        """Moves the clone's own line, if it still stands at `old`."""
        if new != old:
            await self.run("update-ref", LOCAL, new, old)


def _import(ref: str, draft: Draft) -> Iterable[bytes]:
    """A draft in the language of fast-import. Text goes by length, so none of it is read as a command."""
    trailers = "".join(f"{key}: {_one_line(value)}\n" for key, value in draft.trailers)
    committer = f"minutebook <{_ADDRESS}> {int(draft.at.timestamp())} +0000"
    yield f"commit {ref}\nmark :1\ncommitter {committer}\n".encode()
    yield _data(f"{_one_line(draft.subject)}\n\n{trailers}".rstrip() + "\n")
    if draft.merges:
        yield f"merge {draft.merges}\n".encode()
    # Removals go first, since a folder may be taking a file's place.
    for path, content in sorted(draft.files.items(), key=lambda file: file[1] is not None):
        quoted = '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'
        if content is None:
            yield f"D {quoted}\n".encode()
        elif isinstance(content, Blob):
            yield f"M {content.mode} {content.id} {quoted}\n".encode()
        else:
            yield f"M 100644 inline {quoted}\n".encode() + _data(content)
    yield b"\n"


def _data(text: str) -> bytes:
    data = text.encode(errors="replace")
    return b"data %d\n%s\n" % (len(data), data)


def _one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
