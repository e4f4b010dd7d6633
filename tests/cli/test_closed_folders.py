"""Folders that are another user's. Root may open any, so the refusal is staged."""

import errno
import os
from pathlib import Path

import pytest


def refuse(monkeypatch, owner, name):
    real = getattr(owner, name)

    def refusing(path, *rest, **more):
        if not isinstance(path, int) and "closed" in Path(path).parts:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return real(path, *rest, **more)

    monkeypatch.setattr(owner, name, refusing)


@pytest.mark.parametrize(
    "command", ["pack --home closed", "audit --home closed", "backup b.tar.gz --home closed", "import team closed/a.md"]
)
def test_a_path_that_may_not_be_opened_is_named(minutebook, monkeypatch, command):
    for name in ("exists", "is_dir"):
        refuse(monkeypatch, Path, name)
    result = minutebook(*command.split())
    assert result.code == 1
    assert all(part in result.err for part in ("closed", "Permission denied", "user"))


def test_notes_that_may_not_be_listed_are_not_passed_over_in_silence(minutebook, monkeypatch):
    Path("notes/closed").mkdir(parents=True)
    Path("notes/monday.txt").write_text("Decision: We deploy on Tuesdays.")
    refuse(monkeypatch, os, "scandir")
    result = minutebook("import", "team", "notes", "--capture", "--dry-run")
    assert "closed: It cannot be read: Permission denied." in result.out
    assert "We deploy on Tuesdays." in result.out
