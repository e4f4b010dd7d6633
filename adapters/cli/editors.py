"""The MCP entry and the hook, in the settings that Claude Code and Cursor keep in a checkout."""

import json
import re
import shutil
from collections.abc import Callable, Iterable
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

from minutebook.adapters.cli.init import Editor
from minutebook.adapters.mcp import NOT_INSTALLED, installed
from minutebook.bot.formats import layout
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.storage.git.checkout import write_files

T = TypeVar("T", dict[str, Any], list[Any])
Settings = dict[str, Any]

_HOOK = "minutebook hook"
# However a person has since changed its path or its flags.
_OUR_HOOK, _OUR_SERVER = (re.compile(rf"minutebook(?:\.exe)?\W+(?:args\W+)?{word}\b") for word in ("hook", "mcp"))
_HOOK_SECONDS = 10


class _Broken(Exception):
    """What is wrong with a file."""


def _part(settings: Settings, key: str, empty: T) -> T:
    if settings.get(key) is None:
        settings[key] = empty
    if not isinstance(part := settings[key], type(empty)):
        raise _Broken(f'"{key}" should be {"an object" if isinstance(empty, dict) else "a list"}')
    return part


def _add_servers(settings: Settings, root: Path, *flags: str) -> None:
    servers = _part(settings, "mcpServers", {})
    if "minutebook" in servers or _OUR_SERVER.search(json.dumps(servers)):
        return
    slugs = layout.slugs(path.relative_to(root).as_posix() for path in root.glob(layout.pack_path("*")))
    # A server works on one project.
    projects = {f"minutebook-{slug}": [slug] for slug in slugs} if len(slugs) > 1 else {"minutebook": []}
    for name, project in projects.items():
        servers.setdefault(name, {"type": "stdio", "command": "minutebook", "args": ["mcp", *project, *flags]})


def _add_hook(settings: Settings, event: str, entry: Settings) -> None:
    entries = _part(_part(settings, "hooks", {}), event, [])
    if not _OUR_HOOK.search(json.dumps(entries)):
        entries.append(entry)


def _claude_hook(settings: Settings, _: Path) -> None:
    # Exit status 2 would block the edit, and a teammate's older minutebook ends so at a command that it lacks.
    hook = {"type": "command", "command": f"{_HOOK} || true", "timeout": _HOOK_SECONDS}
    _add_hook(settings, "PreToolUse", {"matcher": "Read|Edit|MultiEdit|Write|NotebookEdit", "hooks": [hook]})


def _cursor_hook(settings: Settings, _: Path) -> None:
    # Cursor's hook before a tool can only allow or deny, so this one runs after.
    settings.setdefault("version", 1)
    _add_hook(settings, "postToolUse", {"command": _HOOK, "matcher": "Read|Write", "timeout": _HOOK_SECONDS})


def _cursor_servers(settings: Settings, root: Path) -> None:
    # Cursor need not start a server in the checkout.
    _add_servers(settings, root, "--folder", "${workspaceFolder}")


FILES: dict[str, tuple[Editor, Callable[[Settings, Path], None]]] = {
    ".mcp.json": (Editor.CLAUDE, _add_servers),
    ".claude/settings.json": (Editor.CLAUDE, _claude_hook),
    ".cursor/mcp.json": (Editor.CURSOR, _cursor_servers),
    ".cursor/hooks.json": (Editor.CURSOR, _cursor_hook),
}


def _merged(root: Path, name: str) -> str | None:
    """The file's new text, in its own indent and line ends. None if it has our entry."""
    path = (root / name).resolve()
    if not path.is_relative_to(root):
        raise _Broken("it is a link out of the checkout")
    data = path.read_bytes() if path.exists() else b""
    text = decode(data) if data else ""
    try:
        before = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise _Broken(f"line {error.lineno} is not JSON, which allows no comment or trailing comma") from None
    if not isinstance(before, dict):
        raise _Broken("it should hold one JSON object")
    FILES[name][1](after := deepcopy(before), root)
    if after == before:
        return None
    indent = re.search(r"^[ \t]+(?=\S)", text, re.MULTILINE)
    merged = json.dumps(after, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return merged.replace("\n", "\r\n") if b"\r" in data else merged


def lacking(root: Path) -> list[str]:
    def lacks(name: str) -> bool:
        try:
            return _merged(root, name) is not None
        except (_Broken, NotText, OSError):
            return True

    return [*filter(lacks, FILES)]


def set_up(root: Path, editors: Iterable[Editor], say: Callable[[str], None]) -> bool:
    """Whether every file now has its entry. One that cannot be read is left as it is."""
    done, wanted = True, set(editors)
    for name in (name for name, (editor, _) in FILES.items() if editor in wanted):
        try:
            if merged := _merged(root, name):
                write_files(root, {(root / name).resolve().relative_to(root).as_posix(): merged})
            say(f"{name}: {'added' if merged else 'set up already'}.")
        except (_Broken, NotText, OSError) as error:
            say(f"{name} is unchanged: {getattr(error, 'strerror', None) or error}. Mend it, or move it away.")
            done = False
    if not shutil.which("minutebook"):
        say("The editors will not find `minutebook`, since it is not on the PATH. Add its folder there.")
    if not installed():
        say(NOT_INSTALLED)
    if not any(root.glob(layout.pack_path("*"))):
        say(f"There is no {layout.pack_path('<project>')} here yet. The editors need it: pull the team's pack.")
    if done:
        say("Restart the editor, and let it use the server when it asks. Commit these files to share them.")
    return done
