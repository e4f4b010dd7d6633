"""Answering an editor's hook. The answer is only ever context: it neither allows nor denies anything."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from platformdirs import user_cache_path

from minutebook.bot.formats import layout
from minutebook.bot.formats.decoding import decode
from minutebook.bot.formats.text import one_line

# Cursor also runs Claude Code's hooks, under its own name for the event, and would drop what they say.
_CLAUDE, _CURSOR = "PreToolUse", "postToolUse"
# Claude Code does not show more than 10,000.
_MOST_CHARACTERS = 6000
_SESSION_SECONDS = 7 * 24 * 3600


def answer(data: bytes) -> str:
    """JSON, or nothing."""
    event = json.loads(decode(data))
    kind, given = event.get("hook_event_name"), event.get("tool_input") or {}
    name = given.get("file_path") or given.get("notebook_path") or given.get("path")
    if kind not in (_CLAUDE, _CURSOR) or not name:
        return ""
    path = Path(os.path.realpath(Path(event.get("cwd") or Path.cwd(), name)))
    root = next((each for each in path.parents if (each / ".git").exists()), None)
    if root is None or not (root / layout.ROOT).is_dir():
        return ""
    session = event.get("session_id") or event.get("conversation_id")
    # A subagent has its parent's session, and none of its context.
    told = _folder_of(f"{session} {event.get('agent_id')} {root}") if session else None
    if not (context := _context(root, path.relative_to(root).as_posix(), told)):
        return ""
    if kind == _CURSOR:
        return json.dumps({"additional_context": context})
    return json.dumps({"hookSpecificOutput": {"hookEventName": _CLAUDE, "additionalContext": context}})


def _context(root: Path, name: str, told: Path | None) -> str:
    lines: list[str] = []
    more: list[str] = []
    for label, line in _decisions(root, name):
        if _is_new(told, line):
            if sum(map(len, lines)) + len(line) <= _MOST_CHARACTERS:
                lines.append(line)
            else:
                more.append(label)
    if not lines:
        return ""
    rest = [one_line(f"More that hold for it, to read in {layout.ROOT}/: {', '.join(more)}", 1000)] if more else []
    step = "The team expects a change that goes against one to be raised with your person first."
    return "\n".join([f"These decisions of the team hold for {one_line(name, 300)}:", *lines, *rest, step])


def _decisions(root: Path, name: str) -> Iterator[tuple[str, str]]:
    """By approved paths alone: a guess from a file's name would be noise at every edit."""
    from minutebook.adapters.cli.inspect_packs import packs_for
    from minutebook.bot.features.inspection.formats.diffs import as_diff
    from minutebook.bot.features.inspection.rules.findings import files_under
    from minutebook.storage.records.pack import Kind

    packs, diff, today = packs_for(root), as_diff(paths=[name]), datetime.now().astimezone().date()
    for found in packs:
        for item in found.pack.section(Kind.DECISION):
            if files_under(item, diff) and not item.has_ended(today):
                label = f"{found.slug} {item.id}" if len(packs) > 1 else item.id
                parts = {label: item.text, "Why": item.record.why, "Rejected": "; ".join(item.record.instead_of)}
                yield label, "- " + "\n  ".join(f"{k}: {one_line(text, 800)}" for k, text in parts.items() if text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def _folder_of(session: str) -> Path:
    return user_cache_path("minutebook") / "told" / _digest(session)


def _is_new(told: Path | None, line: str) -> bool:
    """Notes it as told, in one step, since an editor runs hooks side by side. Where no note can be kept, all is new."""
    if told is None:
        return True
    with suppress(OSError):
        told.mkdir(parents=True)
        for old in told.parent.iterdir():
            if time.time() - old.stat().st_mtime > _SESSION_SECONDS:
                shutil.rmtree(old, ignore_errors=True)
    try:
        (told / _digest(line)).touch(exist_ok=False)
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True
