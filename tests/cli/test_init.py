import asyncio
import sys
from pathlib import Path

import pytest

from minutebook.adapters.cli import dotenv_file
from minutebook.adapters.cli.guide import as_typed
from minutebook.adapters.cli.sources import load_settings
from tests.kit.model_server import ModelServer
from tests.kit.slack.server import Slack

NO_PLATFORMS = ["", "", ""]


@pytest.fixture
def server():
    with ModelServer().in_thread() as server:
        yield server


def test_a_model_is_tried_and_saved_beside_what_the_file_held(minutebook, server):
    Path(".env").write_text("# Mine\nOTHER='a b'\nexport MINUTEBOOK_MODEL=old # cheap\nMINUTEBOOK_IDLE=1h")
    result = minutebook("init", lines=[*NO_PLATFORMS, server.model, server.url, server.key])
    assert (result.code, server.count) == (0, 1)
    assert "https://api.slack.com/apps?new_app=1&manifest_json=" in result.out
    assert server.key not in result.out
    assert Path(".env").read_text() == (
        "# Mine\nOTHER='a b'\nexport MINUTEBOOK_MODEL=test-model # cheap\nMINUTEBOOK_IDLE=1h\n"
        f"OPENAI_BASE_URL={server.url}\nOPENAI_API_KEY={server.key}\n"
    )
    assert Path(".env").stat().st_mode & 0o777 == 0o600


def test_the_listener_is_offered_with_its_cost_and_only_a_yes_switches_it_on(minutebook, server):
    assert "Listener" not in minutebook("init").out
    steps = [*NO_PLATFORMS, server.model, server.url, server.key]
    assert "tokens a month" in minutebook("init", lines=steps).out
    for answer, setting in (("", None), ("y", True), ("", True), ("no", False)):
        minutebook("init", lines=[*steps, answer])
        assert load_settings().listener is setting


def test_answers_that_do_not_work_are_named_and_not_saved(minutebook, server):
    result = minutebook("init", lines=["xapp-1", "xoxb-1", "", "", server.model, server.url, "sk-wrong"])
    assert (result.code, Path(".env").exists()) == (1, False)
    assert "starts with xoxb-" in result.out
    assert "Update OPENAI_API_KEY" in result.out


def test_any_value_is_read_back_as_it_was_saved():
    manner = 'It\'s "dry" # C:\\new ${HOME}'
    dotenv_file.save({"MINUTEBOOK_MANNER": manner})
    assert load_settings().manner == manner


async def test_slack_tokens_are_tried_before_they_are_saved(minutebook, monkeypatch):
    async with Slack() as slack:
        bot_token, app_token, url = slack.settings
        monkeypatch.setenv("SLACK_API_URL", url)
        wrong = await asyncio.to_thread(minutebook, "init", lines=["xoxb-wrong", app_token])
        assert (wrong.code, load_settings().slack_bot_token) == (1, "")
        assert "SLACK_BOT_TOKEN" in wrong.out
        right = await asyncio.to_thread(minutebook, "init", lines=[bot_token, app_token])
    assert (right.code, load_settings().slack_bot_token) == (0, bot_token)
    assert "`/invite @Alex`" in right.out


def test_the_next_step_can_be_typed_as_it_is_shown(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "argv", [".venv/bin/minutebook", "init"])
    assert as_typed("run") == ".venv/bin/minutebook run"
    (tmp_path / "minutebook").touch(0o700)
    assert as_typed("run") == "minutebook run"


def test_with_every_step_skipped_it_points_to_the_practice_chat(minutebook):
    assert "No platform is set up, so `minutebook run` opens the practice chat." in minutebook("init").out


def test_an_embedding_model_does_not_fail_a_platforms_step(minutebook, server):
    Path(".env").write_text(f"MINUTEBOOK_EMBEDDING_MODEL=vectors\nOPENAI_BASE_URL={server.url}\n")
    result = minutebook("init", lines=["", "", f"{server.url}/no-homeserver", "token"])
    assert "MINUTEBOOK_EMBEDDING_MODEL" not in result.out
    assert "MATRIX_" in result.out
