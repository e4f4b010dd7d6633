import json
from pathlib import Path

STORY = ("/propose We deploy on Tuesdays.", "/as bob", "/approve", "/dm", "remember I like okapis")


def test_backup_and_restore_from_the_command_line(minutebook, tmp_path):
    minutebook("chat", lines=STORY)
    assert minutebook("backup", "team.tar.gz").code == 0
    elsewhere = ("--home", str(tmp_path / "elsewhere"))
    assert minutebook("restore", "team.tar.gz", *elsewhere).code == 0
    assert minutebook("pack", *elsewhere).out == minutebook("pack").out
    assert "Everything agrees." in minutebook("check", *elsewhere).out


def test_a_wrong_path_or_home_is_named(minutebook):
    assert "MINUTEBOOK_HOME" in minutebook("backup", "team.tar.gz").err
    assert "No such file" in minutebook("restore", "missing.tar.gz").err
    minutebook("chat")
    assert "The backup was not written" in minutebook("backup", "missing/team.tar.gz").err
    assert "no safety copy" in minutebook("backup", "--before-upgrade", "team.tar.gz").err


def test_a_backup_replaces_only_a_backup(minutebook, tmp_path):
    minutebook("chat", lines=STORY)
    pack = minutebook("pack").out
    (database,) = tmp_path.rglob("minutebook.db")
    assert "is not a backup" in minutebook("backup", str(database)).err
    assert minutebook("pack").out == pack
    assert "is a folder" in minutebook("backup", ".").err
    assert "standard output" in minutebook("backup", "-").err
    Path("team.tar.gz").touch()
    assert minutebook("backup", "team.tar.gz").code == 0
    assert minutebook("backup", "team.tar.gz").code == 0
    assert "The practice chat's data has moved to" in minutebook("restore", "team.tar.gz").out


def test_the_audit_says_who_did_what_and_holds_no_words(minutebook):
    minutebook("chat", lines=STORY)
    printed = minutebook("audit").out
    events = [json.loads(line) for line in printed.splitlines()]
    (vote,) = [event for event in events if event["event"] == "ProposalApproved"]
    assert (vote["actor"], vote["account"], vote["project"]) == ("person", "terminal/bob", "team")
    assert {"ProposalMade", "RevisionPublished", "NoteSaved"} <= {event["event"] for event in events}
    assert "Tuesdays" not in printed
    assert "okapis" not in printed
