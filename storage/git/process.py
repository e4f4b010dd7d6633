"""Runs Git so that no setting, hook or prompt of the user's can change or stall it."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress

from minutebook.storage.git.address import PROTOCOLS

Settings = Sequence[tuple[str, str]]

TIMEOUT_SECONDS = 60.0
_GRACE_SECONDS = 2.0
_SETTINGS = (
    ("core.hooksPath", os.devnull),
    # By default Git syncs neither loose objects nor refs.
    ("core.fsync", "committed,reference"),
    ("init.defaultBranch", "main"),
    # A detached collection would outlive the bot's lock.
    ("gc.autoDetach", "false"),
    ("maintenance.autoDetach", "false"),
)
# Git's other variables point at some repository, index or identity of the user's.
_INHERITED = ("GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_EXEC_PATH")


class GitError(Exception):
    """Git failed. The message is fit for a log."""

    def __init__(self, message: str, output: str = "", code: int = 0, errors: str = "") -> None:
        super().__init__(message)
        self.output = output
        # Git's exit code, if it got as far as one.
        self.code = code
        # What Git wrote to its standard error, line by line. It may hold a credential.
        self.errors = errors


class RemoteError(GitError):
    """An exchange with the remote failed. `refusal` is the reason in the host's own words, if it gave one."""

    def __init__(self, message: str, output: str = "", code: int = 0, refusal: str = "") -> None:
        super().__init__(message, output, code)
        self.refusal = refusal


class SigningError(GitError):
    """The key could not sign a commit."""


async def git(
    *arguments: str,
    feed: bytes = b"",
    settings: Settings = (),
    seconds: float = TIMEOUT_SECONDS,
    allow: int = 0,
    variables: Mapping[str, str] | None = None,
) -> bytes:
    """Git's output. `allow` is an exit code that is an answer, not a failure."""
    environment = {
        name: value for name, value in os.environ.items() if name.startswith(_INHERITED) or not name.startswith("GIT_")
    }
    environment |= {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS),
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "SSH_ASKPASS_REQUIRE": "never",
        "GCM_INTERACTIVE": "never",
        "LC_ALL": "C",
        **(variables or {}),
    }
    # Settings go by the environment: a URL among them may hold a token, and anyone can list arguments.
    for index, (key, value) in enumerate([*_SETTINGS, *settings]):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        environment["GIT_CONFIG_COUNT"] = str(index + 1)
    return await _run(arguments, environment, feed, seconds, allow)


async def access_settings() -> Settings:
    """The only part of the user's configuration that is used: how to reach and sign in to a remote."""
    keys = r"^(credential\.|http\.|core\.sshcommand$|safe\.directory$)"
    # With no repository, so that the working folder's own settings are not among them.
    environment = {**os.environ, "GIT_DIR": os.devnull}
    try:
        output = await _run(("config", "-z", "--get-regexp", keys), environment, b"", TIMEOUT_SECONDS, 1)
    except GitError:
        return ()
    entries = (entry.partition("\n") for entry in os.fsdecode(output).split("\0") if entry)
    return [(key, value if valued else "true") for key, valued, value in entries]


async def _run(arguments: Sequence[str], environment: dict[str, str], feed: bytes, seconds: float, allow: int) -> bytes:
    pipe = asyncio.subprocess.PIPE
    try:
        # In a session of its own, SSH has no terminal to ask on, and one signal stops all that Git started.
        process = await asyncio.create_subprocess_exec(
            "git", *arguments, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
        )
    except FileNotFoundError:
        raise GitError("Git is not installed. Install Git 2.36 or later.") from None
    try:
        async with asyncio.timeout(seconds):
            output, errors = await process.communicate(feed)
    except TimeoutError:
        await _stop(process)
        raise GitError(f"Git did not finish within {seconds:g} seconds.") from None
    except asyncio.CancelledError:
        await _stop(process)
        raise
    if process.returncode not in (0, allow):
        said, code = errors.decode(errors="replace"), process.returncode or 0
        raise GitError(" ".join(said.split()) or f"Git ended with code {code}.", os.fsdecode(output), code, said)
    return output


async def _stop(process: asyncio.subprocess.Process) -> None:
    # Asked first, Git removes its lock files.
    for sign in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, TimeoutError):
            os.killpg(process.pid, sign)
            await asyncio.wait_for(process.communicate(), _GRACE_SECONDS)
            return
