import asyncio
import gc
import signal
import subprocess
import sys

import pytest

from minutebook.adapters.terminal.platform import TerminalPlatform
from minutebook.adapters.terminal.workspace import Workspace
from minutebook.bot.ports.platform import Rejected

MAIN = "from minutebook.adapters.cli.main import main; main()"
SLACK = ("--set", "slack_bot_token=xoxb-1", "--set", "slack_app_token=xapp-1")


class Stopping(TerminalPlatform):
    """Connects, and then has the operator stop the process."""

    heard = False

    async def listen(self, inbox):
        self.heard = True
        signal.raise_signal(signal.SIGTERM)
        await super().listen(inbox)


class Revoked(TerminalPlatform):
    async def open(self):
        raise Rejected("The token was rejected. Update SLACK_BOT_TOKEN.")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path / "stand-in.db")
    monkeypatch.setattr("minutebook.adapters.slack.platform.SlackPlatform", lambda *_, **__: Revoked(workspace, "Alex"))
    yield workspace
    workspace.close()


def test_with_no_platform_that_works_the_remedy_is_the_exit(minutebook, workspace):
    result = minutebook("run", *SLACK)
    assert result.code == 1
    assert result.err.endswith("Slack: The token was rejected. Update SLACK_BOT_TOKEN.")
    assert gc.isenabled()


def test_one_platform_failing_leaves_the_other_serving_on_clean_data(minutebook, workspace, monkeypatch):
    minutebook("run", lines=["/propose Only a trial."])
    assert "Only a trial" in minutebook("pack").out
    other = Stopping(workspace, "Alex")
    monkeypatch.setattr("minutebook.adapters.discord.platform.DiscordPlatform", lambda token: other)
    result = minutebook("run", *SLACK, "--set", "discord_token=abc")
    assert (result.code, other.heard) == (0, True)
    assert "Update SLACK_BOT_TOKEN" in result.err
    assert "Only a trial" not in minutebook("pack").out


@pytest.mark.slow
async def test_a_signal_ends_a_chat_that_waits_on_a_pipe():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", MAIN, "chat", **pipes)
    process.stdin.write(b"/as bob\n")
    await process.stdout.readuntil(b"You are bob")
    process.send_signal(signal.SIGINT)
    assert (await process.wait(), await process.stderr.read()) == (0, b"")
    process.stdin.close()


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-c", MAIN, "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"pydantic", "sqlalchemy", "openai", "rich", "aiohttp", "structlog"}
    assert not [name for name in loaded if name.endswith((".declaration", ".platforms"))]


@pytest.mark.slow
def test_serving_slack_loads_no_library_before_it_is_needed():
    imports = "import sys, minutebook.adapters.cli.serving, minutebook.adapters.slack.platform"
    code = f"{imports}; minutebook.bot.hooks.load(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "minutebook.bot.features.pulls.workers" in loaded
    assert not loaded & {"alembic", "chardet", "dateparser", "docx", "emoji", "openai", "pypdf", "yaml"}
    assert not loaded & {"discord", "mcp", "nio", "prompt_toolkit", "psycopg", "sqlalchemy.dialects.postgresql"}


def test_help_cuts_no_summary_short(minutebook):
    assert [line for line in minutebook("--help").out.splitlines()[1:] if line.endswith("...")] == []
