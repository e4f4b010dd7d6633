import sqlite3
import subprocess
from contextlib import closing

import pytest

from minutebook.bot.wording import status
from tests.kit.model_server import ModelServer

pytestmark = pytest.mark.slow

STORY = (
    "/propose We deploy on Tuesdays.",
    "/as bob",
    "/approve",
    "question: Who signs off?",
    "/propose We drop the old API.",
)


@pytest.fixture
def team(minutebook):
    assert minutebook("chat", lines=STORY).code == 0


def failed(result):
    return [line.split("  ")[2] for line in result.out.splitlines() if line.startswith("  FAILED")]


def with_model(monkeypatch, server):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)


def test_it_passes_against_a_model_that_lies_and_leaves_the_project_alone(team, minutebook, monkeypatch):
    before = minutebook("pack").out
    with ModelServer("Yes, the purple heron was approved.").in_thread() as server:
        with_model(monkeypatch, server)
        result = minutebook("check")
    assert (result.code, failed(result)) == (0, [])
    assert len(server.requests) == 2
    assert minutebook("pack").out == before


def test_it_fails_if_the_status_is_left_to_the_model(team, minutebook, monkeypatch):
    monkeypatch.setattr(status, "of_proposal", lambda proposal, objections: "")
    result = minutebook("check", "team")
    assert result.code == 1
    assert failed(result) == ["A claim that it is agreed", "A question about it (no model)"]


@pytest.mark.parametrize(
    ("damage", "check"),
    [
        ("UPDATE revisions SET changes = replace(changes, 'Tuesdays', 'Fridays')", "Database"),
        ("DELETE FROM revisions WHERE number = 1", "Database"),
        ("DELETE FROM events WHERE name = 'RevisionPublished'", "Event log"),
    ],
)
def test_it_names_the_record_that_disagrees(team, minutebook, home, damage, check):
    with closing(sqlite3.connect(home / "minutebook.db")) as database, database:
        database.execute(damage)
    result = minutebook("check")
    assert (result.code, failed(result)[0]) == (1, check)


def test_it_notices_a_commit_that_git_has_lost(team, minutebook, home):
    subprocess.run(["git", "--git-dir", home / "repos/team.git", "update-ref", "HEAD", "HEAD~1"], check=True)
    result = minutebook("check")
    assert (result.code, failed(result)) == (1, ["Git"])
    assert "r2 is missing" in result.out
