"""A platform is one folder."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from minutebook.adapters.cli.settings import Settings

ARCHITECTURE = Path(__file__).parents[2] / "docs/architecture.md"
TOY = """
import signal

from minutebook.adapters.terminal.platform import TerminalPlatform
from minutebook.adapters.terminal.workspace import Workspace


async def check(token):
    return [] if token == "toy-s3cret" else ["The token was rejected. Update TOY_TOKEN."]


class ToyPlatform(TerminalPlatform):
    def __init__(self, token, folder):
        folder.mkdir()
        super().__init__(Workspace(folder / "toy.db"), "Alex")
        self.token = token

    async def listen(self, inbox):
        import structlog

        structlog.get_logger().warning(f"Toy listens with {self.token}")
        signal.raise_signal(signal.SIGTERM)
        await super().listen(inbox)
"""
# Settings are put together once in a process, so the toy needs a new one.
SCRIPT = """
import sys
from minutebook import adapters

adapters.__path__.append("scratch")
from minutebook.adapters.cli.main import app
from minutebook.adapters.cli.settings_page import page

print(page())
assert not {"slack_sdk", "discord", "nio", "aiohttp", "minutebook.adapters.toy.platform"} & set(sys.modules)
for command in ("init", "doctor", "run"):
    assert not app([command], standalone_mode=False)
"""


@pytest.mark.slow
def test_the_manuals_toy_platform_is_documented_set_up_checked_and_served(home):
    section = ARCHITECTURE.read_text().partition("## Adding a platform")[2]
    folder = Path("scratch/toy")
    folder.mkdir(parents=True)
    (folder / "declaration.py").write_text(re.search(r"(?s)```python\n(.*?)```", section)[1])
    (folder / "platform.py").write_text(TOY)

    result = subprocess.run([sys.executable, "-c", SCRIPT], input="\n\n\ntoy-s3cret\n", capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "| `TOY_TOKEN` |  | The Toy bot's token. |" in result.stdout
    assert Path(".env").read_text() == "TOY_TOKEN=toy-s3cret\n"
    assert "ok      Toy" in result.stdout
    assert "Toy listens with [hidden]" in result.stderr
    assert (home / "toy/toy.db").exists()


def test_every_token_is_a_secret_and_no_address_is_shown():
    tokens = {
        "slack_bot_token": "xoxb-1",
        "slack_app_token": "xapp-2",
        "slack_signing_secret": "s3cret-3",
        "discord_token": "s3cret-4",
        "matrix_access_token": "s3cret-5",
        "openai_api_key": "s3cret-6",
    }
    settings = Settings(**tokens, matrix_homeserver="https://seven.example")
    assert sorted(settings.secrets) == sorted(tokens.values())
    assert not [value for value in (*tokens.values(), "seven") if value in repr(settings)]
