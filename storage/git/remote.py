"""Fetching from and pushing to the team's repository. Nothing here can force a push."""

import re
import shlex
from collections.abc import Collection
from enum import Enum, auto
from pathlib import PurePath
from tempfile import TemporaryDirectory

from minutebook.storage.git.address import is_local, redacted
from minutebook.storage.git.clone import PARTIAL, REMOTE, GitClone
from minutebook.storage.git.process import TIMEOUT_SECONDS, GitError, RemoteError, Settings, access_settings, git

# A first fetch brings the whole history, and one that is stopped starts over.
_FETCH_SECONDS = 900.0
_STALLED = (("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", "30"))
# Only against a server that floods: a real refusal is far shorter.
_MESSAGE_CHARACTERS = 20_000
# Git marks a server's lines with "remote:", but over SSH those that refuse access come as the server wrote them.
_HOST_LINE = re.compile(r"^(?:remote:|(?=ERROR:|Gitea:|Forgejo:|GitLab:))(.*)", re.MULTILINE)
_REJECTED = re.compile(r"\[remote rejected\] \((.*)\)")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# A server words a lost race as a refusal of its own.
_RACE = re.compile(r"cannot lock ref|failed to (update ref|lock)|incorrect old value|already exists")


class Push(Enum):
    DONE = auto()
    # Someone else pushed first.
    BEHIND = auto()
    # The branch is protected, or checked out.
    DECLINED = auto()


class Remote:
    def __init__(self, clone: GitClone, address: str) -> None:
        self._clone = clone
        self._address = address
        self._access: Settings | None = None
        # The reason that the server gave when it last declined a push.
        self.said = ""
        clone.fetch_blobs = self._fetch_blobs

    async def default_branch(self) -> str:
        listing = await self._run("ls-remote", "--symref", *await self._server("upload"), "origin")
        if named := re.search(r"^ref: refs/heads/(.+)\tHEAD$", listing, re.MULTILINE):
            return named[1]
        if usual := re.search(r"\trefs/heads/(main|master)$", listing, re.MULTILINE):
            return usual[1]
        # Only a clone learns which branch an empty repository expects.
        with TemporaryDirectory() as folder:
            options = ["--bare", "--template=", "--single-branch", "--no-local", "--origin=empty"]
            await self._run("clone", *options, *await self._server("upload"), "--", self._address, folder)
            head = await git(f"--git-dir={folder}", "branch", "--show-current")
        return head.decode().strip() or "main"

    async def fetch(self, seconds: float | None = None) -> None:
        """Copies every branch, and forgets those that are gone. Files' contents stay behind, if the host allows."""
        options = ["--quiet", "--prune", "--no-tags", "--no-write-fetch-head", *await self._server("upload")]
        await self._run("fetch", *options, "origin", seconds=seconds or _FETCH_SECONDS)

    async def _fetch_blobs(self, blobs: Collection[str]) -> None:
        options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--stdin", *await self._server("upload")]
        # A server that was told of the clone's commits would take it to have their files.
        command = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--no-auto-gc", *options, "origin"]
        await self._run(*command, feed="".join(f"{name}\n" for name in blobs).encode(), seconds=_FETCH_SECONDS)

    async def push(self, commit: str, branch: str) -> Push:
        options = ["--porcelain", *await self._server("receive")]
        try:
            await self._run("push", *options, "origin", f"{commit}:refs/heads/{branch}")
        except RemoteError as error:
            if "[rejected]" in error.output or _RACE.search(error.output):
                return Push.BEHIND
            if "[remote rejected]" in error.output:
                self.said = error.refusal
                return Push.DECLINED
            raise
        return Push.DONE

    async def try_push(self) -> None:
        """Raises unless the server would take a push. Nothing is sent."""
        await self._run("push", "--dry-run", *await self._server("receive"), "origin", ":refs/heads/minutebook/trial")

    async def _settings(self) -> Settings:
        if self._access is None:
            self._access = await access_settings()
        origin = [("remote.origin.url", self._address), ("remote.origin.fetch", f"+refs/heads/*:{REMOTE}*")]
        # As with `git clone`, a plain path is copied whole.
        partial = not PurePath(self._address).is_absolute() or self._clone.is_partial
        return [*_STALLED, *self._access, *origin, *(PARTIAL if partial else ())]

    async def _server(self, service: str) -> list[str]:
        """For a local path, Git's other half runs here too, and inherits no settings."""
        if not is_local(self._address):
            return []
        trusted = [f"{key}={value}" for key, value in await self._settings() if key == "safe.directory"]
        # Whatever that repository allows: moving its checked-out branch would undo someone's work tree.
        settings = [*trusted, "receive.denyCurrentBranch=refuse"]
        command = ["git", *(word for setting in settings for word in ("-c", setting)), f"{service}-pack"]
        return [f"--{service}-pack={shlex.join(command)}"]

    async def _run(self, *arguments: str, feed: bytes = b"", seconds: float = TIMEOUT_SECONDS) -> str:
        try:
            output = await self._clone.run(*arguments, feed=feed, settings=await self._settings(), seconds=seconds)
        except GitError as error:
            message, refusal = (
                redacted(_readable(text), self._address)[:_MESSAGE_CHARACTERS] for text in (str(error), _refusal(error))
            )
            raise RemoteError(message, redacted(error.output, self._address), refusal=refusal) from None
        return output.decode(errors="replace")


def _refusal(error: GitError) -> str:
    """The host's lines, without Git's own, which name paths and addresses."""
    lines = [*_HOST_LINE.findall(error.errors), *_REJECTED.findall(error.output)]
    return "\n".join(filter(None, (_readable(line).strip() for line in lines)))


def _readable(text: str) -> str:
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in _COLOUR.sub("", text))
