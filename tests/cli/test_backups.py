import json
import sqlite3
import tarfile
from contextlib import closing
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


def damage(database):
    """In a table that opening the database does not read."""
    with closing(sqlite3.connect(database)) as connection:
        (size,) = connection.execute("PRAGMA page_size").fetchone()
        pages = connection.execute("SELECT rootpage FROM sqlite_master WHERE tbl_name = 'revisions'").fetchall()
    with database.open("r+b") as stream:
        for (page,) in pages:
            stream.seek((page - 1) * size)
            stream.write(b"x" * size)


def test_a_damaged_database_is_named_and_does_not_replace_the_last_good_backup(minutebook, tmp_path):
    minutebook("chat", lines=STORY)
    minutebook("backup", "team.tar.gz")
    good = Path("team.tar.gz").read_bytes()
    (database,) = tmp_path.rglob("minutebook.db")
    damage(database)
    assert "damaged" in minutebook("backup", "team.tar.gz").err
    assert Path("team.tar.gz").read_bytes() == good
    for command in ("pack", "report", "check"):
        assert f"{database} is damaged" in minutebook(command).err

    Path("backup.json").write_text('{"format": 1, "taken_at": "2027-03-01T10:00:00+00:00"}')
    with tarfile.open("bad.tar.gz", "w:gz") as archive:
        archive.add("backup.json")
        archive.add(database, database.name)
    assert "in bad.tar.gz is damaged" in minutebook("restore", "bad.tar.gz", "--home", "elsewhere").err


def test_the_audit_says_who_did_what_and_holds_no_words(minutebook):
    minutebook("chat", lines=STORY)
    printed = minutebook("audit").out
    events = [json.loads(line) for line in printed.splitlines()]
    (vote,) = [event for event in events if event["event"] == "ProposalApproved"]
    assert (vote["actor"], vote["account"], vote["project"]) == ("person", "terminal/bob", "team")
    assert {"ProposalMade", "RevisionPublished", "NoteSaved"} <= {event["event"] for event in events}
    assert "Tuesdays" not in printed
    assert "okapis" not in printed
