"""What `init` sets up for Claude Code and Cursor, and the hook that they then run."""

import json
import subprocess
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from minutebook.adapters.cli.editors import FILES
from minutebook.bot.formats.pack import write_pack
from minutebook.bot.formats.revision import rebuild, write_revision
from minutebook.storage.records.pack import Item, ItemChange, Kind, Pack, Record
from tests.mcp.test_clone import R1

QUEUE = Record(why="one less system", instead_of=("Redis streams",), paths=("src/queue/**",))
DECISIONS = (
    Item(Kind.DECISION, 1, "We use Postgres for the job queue.", record=QUEUE),
    Item(Kind.DECISION, 2, "The queue is frozen.", record=Record(paths=("src/",), until=date(2020, 1, 1))),
)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    subprocess.run(["git", "init", "-q"], check=True)
    revision = replace(R1, changes=tuple(ItemChange(None, item) for item in DECISIONS), format=2)
    Path(".minutebook/team/revisions").mkdir(parents=True)
    Path(".minutebook/team/PACK.md").write_text(write_pack(rebuild(Pack("Team"), [revision])))
    Path(".minutebook/team/revisions/r1.md").write_text(write_revision(revision))
    return tmp_path


def contents():
    return {name: Path(name).read_bytes() for name in FILES if Path(name).exists()}


def test_settings_are_merged_and_twice_is_the_same_as_once(minutebook, clone):
    mine = {"permissions": {"deny": ["Read(café)"]}, "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": []}]}}
    Path(".claude").mkdir()
    Path(".claude/settings.json").write_text(json.dumps(mine, indent=4), "utf-8-sig", newline="\r\n")
    Path(".mcp.json").write_text('{"mcpServers": {"team": {"command": "/opt/minutebook", "args": ["mcp", "team"]}}}')
    before = contents()
    assert minutebook("init", "--agents").code == 0
    after = contents()
    assert (after.keys(), after[".mcp.json"]) == (FILES.keys(), before[".mcp.json"])
    merged = json.loads(after[".claude/settings.json"])
    assert merged["hooks"]["PreToolUse"].pop()["hooks"][0]["command"] == "minutebook hook || true"
    assert merged == mine
    assert after[".claude/settings.json"].startswith(b'{\r\n    "permissions"')
    assert minutebook("init", "--agents").code == 0
    assert contents() == after


@pytest.mark.parametrize("broken", ['{"hooks": {} // mine\n}', "[]", '{"hooks": {"postToolUse": {}}}'])
def test_a_broken_file_is_left_as_it_is(minutebook, clone, broken):
    Path(".cursor").mkdir()
    Path(".cursor/hooks.json").write_text(broken)
    result = minutebook("init", "--editor", "cursor")
    assert (result.code, Path(".cursor/hooks.json").read_text()) == (1, broken)
    assert ".cursor/hooks.json is unchanged" in result.out
    assert contents().keys() == {".cursor/hooks.json", ".cursor/mcp.json"}


def test_the_guide_offers_it_and_needs_a_yes(minutebook, clone):
    steps = ["", "", "", "", ""]
    assert "init --agents" in minutebook("init", lines=steps).out
    assert contents() == {}
    minutebook("init", lines=[*steps, "claude"])
    assert contents().keys() == {".mcp.json", ".claude/settings.json"}


def test_the_hook_gives_context_once_a_session_and_never_a_permission(minutebook, clone):
    def hook(path, kind="PreToolUse", **event):
        event |= {"hook_event_name": kind, "cwd": str(clone), "tool_input": {"file_path": str(path)}}
        result = minutebook("hook", lines=[json.dumps(event)])
        assert (result.code, result.err) == (0, "")
        return json.loads(result.out) if result.out else None

    file = clone / "src/queue/new.py"
    said = hook(file, session_id="one")
    context = said["hookSpecificOutput"]["additionalContext"]
    assert said == {"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": context}}
    assert "D1: We use Postgres for the job queue.\n  Why: one less system\n  Rejected: Redis streams" in context
    assert "D2" not in context
    assert hook("src/queue/other.py", session_id="one") is None
    assert hook(file, session_id="one", agent_id="sub") == hook(file) == hook(file) == said
    assert hook(file, "preToolUse", conversation_id="two") is None
    assert hook(file, "postToolUse", conversation_id="two") == {"additional_context": context}
    assert hook(clone / "src/web.py") is hook(clone.parent / "src/queue/new.py") is None


@pytest.mark.parametrize("event", ["", "{", "[]", '{"hook_event_name": "PreToolUse", "tool_input": {"file_path": 1}}'])
def test_a_bad_event_blocks_nothing(minutebook, event):
    result = minutebook("hook", lines=[event])
    assert (result.code, result.out) == (0, "")
