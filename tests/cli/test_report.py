from datetime import UTC, datetime

import pytest

from minutebook.storage.records.pack import Item, ItemChange, Kind, Policy, Revision, Who
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal
from minutebook.storage.store import Store

AT = datetime(2026, 1, 1, tzinfo=UTC)


def seed(tx):
    project = tx.projects.add(Project("acme", "Acme", 1, repository="https://example.com/private.git"))
    agreed = (ItemChange(None, Item(Kind.DECISION, 1, "Ship on Tuesdays.")),)
    tx.revisions.append(Revision(project.id, 1, agreed, "Acme", "", "", Policy(), "a1", 1, Who("Kim"), (), AT))
    waiting = (ItemChange(None, Item(Kind.DECISION, 0, "Ship daily.")),)
    tx.proposals.add(Proposal(project.id, 2, waiting, None, "Lee", AT, AT))


@pytest.fixture(autouse=True)
def acme(home):
    home.mkdir()
    store = Store(f"sqlite:///{home / 'minutebook.db'}")
    store.write_now(seed)
    store.close()


def test_writes_the_only_projects_report(minutebook, tmp_path):
    assert "acme-report.html" in minutebook("report").out
    page = (tmp_path / "acme-report.html").read_text("utf-8")
    assert "Ship on Tuesdays." in page
    assert "Ship daily." in page
    assert "private.git" not in page


def test_proposals_can_be_left_out(minutebook):
    page = minutebook("report", "acme", "--output", "-", "--no-proposed").out
    assert "Ship on Tuesdays." in page
    assert "Ship daily." not in page


@pytest.mark.parametrize(
    ("arguments", "remedy"), [(["other"], "Name one of: acme"), (["-o", "no/such.html"], "--output")]
)
def test_a_mistake_gets_its_remedy(minutebook, arguments, remedy):
    result = minutebook("report", *arguments)
    assert result.code == 1
    assert remedy in result.err


@pytest.mark.parametrize("command", ["pack", "report", "check", "project reset-policy acme"])
def test_a_mistyped_home_is_named_and_gets_no_database(minutebook, tmp_path, command):
    result = minutebook("--home", "hmoe", *command.split())
    assert (result.code, (tmp_path / "hmoe").exists()) == (1, False)
    assert "another MINUTEBOOK_HOME" in result.err
