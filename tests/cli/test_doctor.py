"""Each thing that `doctor` checks is broken in turn, and must get its own remedy."""

import asyncio
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from minutebook.bot.actions.failures import clear_failure, note_failure
from minutebook.bot.actions.policy_reset import reset_policy
from minutebook.storage.records.projects import Project
from minutebook.storage.store import Store
from tests.discord.conftest import server, world  # noqa: F401 (fixtures)
from tests.kit.discord.rules import MEMBERS
from tests.kit.model_server import ModelServer
from tests.kit.slack.server import Slack
from tests.kit.slack.workspace import RELEASED_MANIFEST


@pytest.fixture
def doctor(minutebook, monkeypatch):
    def run(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        result = minutebook("doctor")
        result.failed = [line[8:] for line in result.out.splitlines() if line.startswith("FAILED")]
        assert result.code == bool(result.failed), result.err
        return result

    return run


def test_what_is_not_set_up_is_no_failure(doctor):
    result = doctor()
    assert result.failed == []
    assert "off     Slack (SLACK_BOT_TOKEN is not set)" in result.out
    assert "No platform is set up. Run `minutebook init`" in result.out


async def test_slacks_tokens_and_scopes(doctor):
    async with Slack() as slack:
        for wrong, value in (("SLACK_BOT_TOKEN", "xoxb-wrong"), ("SLACK_APP_TOKEN", "xapp-wrong")):
            result = await asyncio.to_thread(doctor, **slack.environment | {wrong: value})
            assert (result.failed, wrong in result.out, value in result.out) == (["Slack"], True, False)
        result = await asyncio.to_thread(doctor, **slack.environment)
        assert (result.failed, "earlier manifest" in result.out) == ([], False)
        slack.install(RELEASED_MANIFEST)
        result = await asyncio.to_thread(doctor)
        assert (result.failed, "With files:write, `report` attaches" in result.out) == ([], True)
        slack.scopes = set(slack.scopes) - {"reactions:read"}
        result = await asyncio.to_thread(doctor)
    assert (result.failed, "reactions:read" in result.out) == (["Slack"], True)


async def test_discords_token_and_intents(doctor, server):  # noqa: F811
    result = await asyncio.to_thread(doctor, DISCORD_TOKEN="wrong")
    assert (result.failed, "DISCORD_TOKEN" in result.out) == (["Discord"], True)
    server.rules.flags = MEMBERS
    result = await asyncio.to_thread(doctor, DISCORD_TOKEN=server.token)
    assert (result.failed, "Message Content Intent" in result.out) == (["Discord"], True)


async def test_matrixs_token(doctor):
    async def refuse(request):
        return web.json_response({"errcode": "M_UNKNOWN_TOKEN", "error": "Invalid access token"}, status=401)

    site = web.Application()
    site.router.add_route("*", "/{path:.*}", refuse)
    async with TestServer(site) as homeserver:
        url = f"http://127.0.0.1:{homeserver.port}"
        result = await asyncio.to_thread(doctor, MATRIX_HOMESERVER=url, MATRIX_ACCESS_TOKEN="syt_wrong")
    assert (result.failed, "MATRIX_ACCESS_TOKEN" in result.out) == (["Matrix"], True)


@pytest.mark.parametrize(
    ("setting", "check"),
    [
        ("OPENAI_API_KEY", "Model"),
        ("MINUTEBOOK_MODEL", "Model"),
        ("MINUTEBOOK_SMALL_MODEL", "Small model"),
        ("MINUTEBOOK_EMBEDDING_MODEL", "Embedding model"),
    ],
)
def test_each_model(doctor, setting, check):
    with ModelServer().in_thread() as models:
        result = doctor(**models.environment | {setting: "wrong"})
    assert (result.failed, setting in result.out) == ([check], True)


def test_a_database_that_is_no_database_or_is_newer(doctor, home):
    doctor()
    with closing(sqlite3.connect(home / "minutebook.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    result = doctor()
    assert (result.failed, "Upgrade minutebook" in result.out) == (["Database"], True)
    (home / "minutebook.db").write_text("not a database, but long enough to be read as one" * 9)
    result = doctor()
    assert (result.failed, "MINUTEBOOK_HOME" in result.out) == (["Database"], True)


def test_a_disk_that_is_nearly_full(doctor, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=5_000_000))
    result = doctor()
    assert (result.failed, "Only 5 MB are free" in result.out) == (["Database"], True)


def test_git_missing_or_too_old(doctor, tmp_path):
    result = doctor(PATH=str(tmp_path))
    assert (result.failed, "Install Git" in result.out) == (["Git"], True)
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.20.1\n")
    (tmp_path / "git").chmod(0o755)
    assert "Git 2.20 is too old" in doctor().out


def test_push_rights(doctor, minutebook, tmp_path):
    remote = tmp_path / "remote.git"
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    assert minutebook("project", "repo", "team", str(remote)).code == 0
    assert "ok      Push rights of team" in doctor().out
    shutil.rmtree(remote)
    result = doctor()
    assert (result.failed, "minutebook project repo team URL" in result.out) == (["Push rights of team"], True)


def test_recorded_failures_are_reported_until_they_are_over(doctor, home):
    doctor()
    with closing(Store(f"sqlite:///{home}/minutebook.db")) as store:
        store.write_now(note_failure, "the job Tidy", KeyError("private words"))
        result = doctor()
        assert (result.failed, "The job Tidy failed on" in result.out) == (["Background work"], True)
        assert "private words" not in result.out
        store.write_now(clear_failure, "the job Tidy")
    assert doctor().failed == []


def test_a_revision_that_is_never_committed_or_a_damaged_clone(doctor, home):
    doctor()
    with closing(Store(f"sqlite:///{home}/minutebook.db")) as store:
        store.now = lambda: datetime(2020, 1, 1, tzinfo=UTC)
        store.write_now(lambda tx: reset_policy(tx, tx.projects.add(Project("team", "Team"))))
    result = doctor()
    assert (result.failed, "1 revision not committed" in result.out) == (["Commits of team"], True)
    subprocess.run(["git", "init", "--quiet", "--bare", home / "repos/team.git"], check=True)
    (home / "repos/team.git/HEAD").write_text("")
    assert "team.git is damaged" in doctor().out
