"""The bot's own bare clone. It has no index and no work tree, and may be deleted at any time."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from minutebook.storage.git.memory import Memory, Step, memory_of
from minutebook.storage.git.process import TIMEOUT_SECONDS, GitError, Settings, SigningError, git
from minutebook.storage.git.turns import turn
from minutebook.storage.records.git import Blob, Commit, Committer, NewCommit

# The clone's own line of commits, whatever the remote calls its branch.
LOCAL = "refs/heads/main"
REMOTE = "refs/remotes/origin/"
FILE_BYTES = 32_000_000
_DRAFTS = "refs/minutebook/drafts"
# Given to a command and never stored, so that no other command goes to the network for a file that the clone lacks.
PARTIAL = (("remote.origin.promisor", "true"), ("remote.origin.partialCloneFilter", "blob:none"))
_BOT = Committer()
# Up to this many files, one listing of them all costs less than asking what has changed.
_FEW_FILES = 64
_SUBMODULE = "160000"
# A live Git holds a lock for moments, and its file names no process, so only age can tell.
_STALE_LOCK_SECONDS = 60


def blob_id(text: str) -> str:
    data = text.encode()
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


@dataclass(frozen=True, slots=True)
class Tree:
    """The files of one commit, or of none."""

    clone: "GitClone"
    commit: str
    files: dict[str, Blob]

    def holds(self, path: str, text: str) -> bool:
        """Whether the file has exactly this text. It costs no call to Git."""
        blob = self.files.get(path)
        return blob is not None and blob.id == blob_id(text)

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
            if output.endswith(b" missing\n", position, start):
                raise GitError(f"The clone has lost the object {blob.id}.")
            contents[path], position = output[start : start + blob.size], start + blob.size + 1
        return contents


class GitClone:
    def __init__(self, repos: Path, slug: str) -> None:
        self.path = repos.absolute() / f"{slug}.git"
        # Brings files' contents by their ids. A `Remote` sets it.
        self.fetch_blobs: Callable[[Collection[str]], Awaitable[None]] | None = None
        # Kept for one pass only, since listing the files again is how a lost object is noticed.
        self._listings: dict[tuple[str, ...], dict[str, Blob]] = {}

    @property
    def memory(self) -> Memory:
        return memory_of(self.path)

    def forget(self) -> None:
        self._listings.clear()
        self.memory.forget()

    @property
    def is_partial(self) -> bool:
        """Whether it may have been fetched without the files' contents."""
        return any(self.path.glob("objects/pack/*.promisor"))

    @property
    def exists(self) -> bool:
        return (self.path / "HEAD").is_file() and (self.path / "objects").is_dir()

    @asynccontextmanager
    async def held(self, purpose: str = "write") -> AsyncIterator[None]:
        """Keeps out any other task or process that has this purpose. The system frees it after a crash."""
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        async with turn(self.path.with_name(f".{self.path.stem}.{purpose}")):
            yield

    async def create(self) -> bool:
        """Makes the clone if it is not there, and says whether it did. The caller holds it."""
        if self.exists:
            return False
        # What a crash or a half-done deletion left may name objects that are gone.
        shutil.rmtree(self.path, ignore_errors=True)
        self.forget()
        await git("init", "--quiet", "--bare", "--template=", "--object-format=sha1", str(self.path))
        return True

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

    async def tip(self) -> str:
        """The commit of the clone's own line, or empty. A ref's own file outranks `packed-refs`."""
        with suppress(OSError):
            try:
                if re.fullmatch(rb"[0-9a-f]{40}\n", loose := (self.path / LOCAL).read_bytes()):
                    return loose.decode().strip()
            except FileNotFoundError:
                # Git packs a ref before it removes its file, so in this order neither is missed.
                if (self.path / "refs/heads").is_dir() and not (self.path / "packed-refs").exists():
                    return ""
        return (await self.tips()).get(LOCAL, "")

    async def tree(self, commit: str, *paths: str) -> Tree:
        """A commit's files at or under these paths; all of them if none is given."""
        if not commit:
            return Tree(self, commit, {})
        files = self._listings.get((commit, *paths))
        if files is None:
            files = await self._listed_since_last(commit, paths)
        if files is None:
            files = await self._listed(commit, paths)
        if len(files) > _FEW_FILES:
            self.memory.listings[paths] = commit, files
        else:
            self._listings[commit, *paths] = files
        return Tree(self, commit, files)

    async def entries(self, commit: str) -> dict[str, Blob]:
        """All of a commit's files, with 0 for their sizes, so that none has to be fetched."""
        return {path: Blob(name, mode, 0) for path, (mode, _, name) in await self._ls_tree(commit, "-rz", ())}

    async def _ls_tree(self, commit: str, flags: str, paths: Sequence[str]) -> list[tuple[str, list[str]]]:
        output = await self.run("ls-tree", flags, commit, "--", *paths) if commit else b""
        entries = (entry.partition("\t") for entry in os.fsdecode(output).split("\0")[:-1])
        return [(path, about.split()) for about, _, path in entries]

    async def _listed(self, commit: str, paths: Sequence[str]) -> dict[str, Blob]:
        entries = await self._ls_tree(commit, "-rlz", paths)
        # Git lists a file whose content it lacks, and that must not pass for an empty one.
        sizes = await self.obtain(
            {name for _, (_, kind, name, size) in entries if kind == "blob" and not size.isdigit()}
        )
        return {
            path: Blob(name, mode, int(size) if size.isdigit() else sizes.get(name, 0))
            for path, (mode, _, name, size) in entries
        }

    async def _listed_since_last(self, commit: str, paths: tuple[str, ...]) -> dict[str, Blob] | None:
        last, files = self.memory.listings.get(paths, ("", None))
        if files is None or last == commit:
            return files
        try:
            output = await self.run("diff-tree", "-r", "-z", "--no-renames", last, commit, "--", *paths)
        except GitError:
            # Git may have cleared the earlier commit away.
            return None
        fields, files, new = os.fsdecode(output).split("\0")[:-1], dict(files), {}
        for about, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, _, name, status = about.split()
            if status == "D":
                del files[path]
            else:
                new[path] = Blob(name, mode, 0)
        sizes = await self.obtain(ids_of(new.values()))
        return files | {path: Blob(blob.id, blob.mode, sizes.get(blob.id, 0)) for path, blob in new.items()}

    async def obtain(self, blobs: Collection[str]) -> dict[str, int]:
        """Their sizes, by id. Those that were left on the remote are fetched, all in one call."""
        sizes = await self._sizes(blobs)
        if (lacking := {*blobs} - sizes.keys()) and self.fetch_blobs and self.is_partial:
            try:
                await self.fetch_blobs(lacking)
            except GitError as error:
                raise GitError(f"The clone lacks the object {min(lacking)}, and cannot fetch it: {error}") from None
            sizes |= await self._sizes(lacking)
        if lost := lacking - sizes.keys():
            raise GitError(f"The clone has lost the object {min(lost)}.")
        return sizes

    async def _sizes(self, blobs: Collection[str]) -> dict[str, int]:
        feed = "".join(f"{name}\n" for name in blobs).encode()
        output = await self.run("cat-file", "--batch-check=%(objectname) %(objectsize)", feed=feed) if blobs else b""
        return {name: int(size) for name, size in map(str.split, output.decode().splitlines()) if size.isdigit()}

    async def branch(self, name: str, *paths: str) -> Tree:
        """The files of any of the remote's branches, as last fetched. With no name, the bot's own."""
        if not self.exists:
            return Tree(self, "", {})
        return await self.tree((await self.tips()).get(REMOTE + name, "") if name else await self.tip(), *paths)

    async def log(
        self,
        tip: str,
        *paths: str,
        since: Iterable[str] = (),
        limit: int = -1,
        added: bool = False,
        bot: Committer = _BOT,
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
            commits.append(Commit(name, author, at, subject, touched, address in (_BOT.email, bot.email)))
        return commits

    async def merge_base(self, one: str, other: str) -> str:
        """The last commit that both have; empty if their histories are unrelated."""
        return (await self.run("merge-base", one, other, allow=1)).decode().strip()

    async def leads_to(self, tip: str, commit: str) -> bool:
        """Whether the commit is in the tip's history."""
        there = await self.run("rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}", allow=1)
        return bool(there) and await self.merge_base(tip, commit) == commit

    async def commit(
        self, parent: str, drafts: Sequence[NewCommit], *, local: bool = False, by: Committer = _BOT
    ) -> str:
        """Makes the commits, and returns the last. The caller holds the clone.

        With `local`, the clone's own line moves to it, unless someone else has moved that since.
        """
        if not drafts:
            return parent
        if by.signing_key:
            made = await self._signed(parent, drafts, by)
            if local:
                await self.move(parent, made[-1])
        else:
            made = await self._imported(LOCAL if local else _DRAFTS, parent, drafts, by)
        if not any(draft.merges or draft.tree for draft in drafts):
            self.memory.made = tuple(map(_step, made, [parent, *made], drafts))
        return made[-1]

    async def _imported(self, ref: str, parent: str, drafts: Sequence[NewCommit], by: Committer) -> list[str]:
        """All in one process."""
        stream = [f"reset {ref}\nfrom {parent}\n".encode()] if parent else []
        stream += [part for draft in drafts for part in (*_import(ref, draft, by), b"get-mark :1\n")]
        options = ["--quiet", "--done", *([] if ref == LOCAL else ["--force"])]
        return (await self.run("fast-import", *options, feed=b"".join([*stream, b"done\n"]))).decode().split()

    async def _signed(self, parent: str, drafts: Sequence[NewCommit], by: Committer) -> list[str]:
        """fast-import cannot sign, so each commit is made again from the tree that it built."""
        settings = [("gpg.format", "ssh"), ("user.signingKey", by.signing_key)]
        made = []
        for draft, unsigned in zip(drafts, await self._imported(_DRAFTS, parent, drafts, by), strict=True):
            parents = [word for each in (parent, draft.merges) if each for word in ("-p", each)]
            command = [f"--git-dir={self.path}", "commit-tree", "-S", *parents, f"{unsigned}^{{tree}}"]
            message = _message(draft, by).encode(errors="replace")
            try:
                output = await git(*command, feed=message, settings=settings, variables=_identity(draft, by))
            except GitError as error:
                raise SigningError(str(error)) from None
            made.append(parent := output.decode().strip())
        return made

    async def move(self, old: str, new: str) -> None:
        """Moves the clone's own line, if it still stands at `old`."""
        if new != old:
            await self.run("update-ref", LOCAL, new, old)


def ids_of(files: Iterable[Blob | None]) -> set[str]:
    """A submodule's id is of a commit in another repository, so it is left out."""
    return {blob.id for blob in files if blob and blob.mode != _SUBMODULE}


def _step(commit: str, parent: str, draft: NewCommit) -> Step:
    removed = frozenset(path for path, content in draft.files.items() if content is None)
    return Step(commit, parent, frozenset(draft.files) - removed, removed)


def _message(draft: NewCommit, by: Committer) -> str:
    trailers = "".join(f"{key}: {_one_line(value)}\n" for key, value in draft.trailers)
    return f"{_one_line(f'{draft.subject} {by.suffix}')}\n\n{trailers}".rstrip() + "\n"


def _identity(draft: NewCommit, by: Committer) -> Mapping[str, str]:
    fields = {"NAME": by.name, "EMAIL": by.email, "DATE": f"@{int(draft.at.timestamp())} +0000"}
    return {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in fields.items()}


def _import(ref: str, draft: NewCommit, by: Committer) -> Iterable[bytes]:
    """A draft in the language of fast-import. Text goes by length, so none of it is read as a command."""
    committer = f"{by.name} <{by.email}> {int(draft.at.timestamp())} +0000"
    yield f"commit {ref}\nmark :1\ncommitter {committer}\n".encode()
    yield _data(_message(draft, by))
    if draft.merges:
        yield f"merge {draft.merges}\n".encode()
    if draft.tree:
        yield f'M 040000 {draft.tree} ""\n'.encode()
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
