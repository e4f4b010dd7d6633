import json
import os
import subprocess
from pathlib import Path

import pytest

from minutebook.adapters.cli.home import DATABASE, alone_on, claim_for_platforms
from minutebook.adapters.terminal.workspace import Workspace

FIRST_REVISION = ["/propose We deploy on Tuesdays.", "/as bob", "/approve"]


def test_pack_prints_the_trial_as_text_and_as_json(minutebook, home):
    assert "no project yet" in minutebook("pack").err
    minutebook("chat", lines=[*FIRST_REVISION, "/propose We rest on Fridays."])
    text, document = minutebook("pack").out, json.loads(minutebook("pack", "--json").out)
    assert text.index("Tuesdays") < text.index("## Proposed") < text.index("Fridays")
    assert (document["revision"], document["proposed"][0]["id"]) == (1, "P2")
    assert [(each["id"], each["text"]) for each in document["agreed"]] == [("D1", "We deploy on Tuesdays.")]
    assert f"Name one of: {document['project']}" in minutebook("pack", "nonesuch").err
    assert [path for path in (home, *home.glob("*.db")) if path.stat().st_mode & 0o077] == []


def test_a_second_bot_is_refused_while_pack_works(minutebook, home):
    minutebook("chat")
    with alone_on(home / DATABASE):
        refused = minutebook("chat")
        assert (refused.code, minutebook("pack").code) == (1, 0)
    assert "already running" in refused.err


@pytest.mark.parametrize("moves_before_crash", [0, 1, 4])
def test_a_trial_is_moved_aside_whole_even_through_a_crash(minutebook, home, monkeypatch, moves_before_crash):
    minutebook("chat", lines=FIRST_REVISION)
    rename, left = Path.rename, iter(range(moves_before_crash))

    def crashing(path, target):
        if next(left, None) is None:
            raise InterruptedError
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", crashing)
        with pytest.raises(InterruptedError):
            claim_for_platforms(home)
    assert "Tuesdays" in minutebook("chat", lines=["/pack"]).out.rpartition("/pack")[2]
    assert {path.name for path in home.iterdir()} <= {"trial", f"{DATABASE}.lock", ".gitignore"}
    assert list(home.glob("trial/repos/*.git"))


def test_the_chat_never_uses_the_database_url(minutebook, home, tmp_path):
    result = minutebook("chat", "--set", f"database_url=sqlite:///{tmp_path}/real.db", lines=["/wait 1h"])
    assert (result.code, (tmp_path / "real.db").exists()) == (0, False)
    workspace = Workspace(home / "trial/terminal.db")
    assert workspace.waited.total_seconds() == 3600
    workspace.close()


@pytest.mark.parametrize("size", [0, 50, 20_000])
def test_a_truncated_database_is_restored_from_a_backup(minutebook, home, size):
    minutebook("chat", lines=FIRST_REVISION)
    assert minutebook("backup", "saved.tar").code == 0
    os.truncate(home / DATABASE, size)
    assert "restore from a backup" in minutebook("pack").err

    (home / DATABASE).rename(home.parent / "damaged.db")
    assert minutebook("restore", "saved.tar").code == 0
    assert "Tuesdays" in minutebook("pack").out


@pytest.mark.parametrize("where", ["data", "."])
def test_a_home_inside_a_checkout_stays_out_of_git(minutebook, tmp_path, monkeypatch, where):
    checkout = tmp_path / "checkout"
    subprocess.run(["git", "init", "-q", checkout], check=True)
    (checkout / "notes.md").touch()
    monkeypatch.setenv("MINUTEBOOK_HOME", str(checkout / where))
    minutebook("chat", lines=FIRST_REVISION)

    status = subprocess.run(["git", "-C", checkout, "status", "--porcelain"], check=True, capture_output=True)
    assert status.stdout == b"?? notes.md\n"
