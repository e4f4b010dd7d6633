from datetime import timedelta
from pathlib import Path

import pytest
import structlog

from minutebook.adapters.cli.logs import set_up_logs
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings_page import page
from minutebook.adapters.cli.sources import load_settings


def test_flags_beat_the_environment_which_beats_dotenv_which_beats_toml(monkeypatch):
    Path("minutebook.toml").write_text('name = "T"\nmanner = "T"\nidle = "1h"\nfollow-up = "90s"\n')
    Path(".env").write_text("MINUTEBOOK_NAME=D\nMINUTEBOOK_MANNER=D\nexport MINUTEBOOK_IDLE=2h # why\nOTHER=1\n")
    for name, value in {"NAME": "E", "MANNER": "E", "IDLE": ""}.items():
        monkeypatch.setenv(f"MINUTEBOOK_{name}", value)
    settings = load_settings({"name": "F"})
    assert (settings.name, settings.manner) == ("F", "E")
    assert (settings.idle, settings.follow_up) == (timedelta(hours=2), timedelta(seconds=90))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".env", "MINUTEBOOK_NAME = “Zoë”\r\nDISCORD_TOKEN=abc \r\n"),
        ("minutebook.toml", 'name\xa0= “Zoë”\r\n[discord]\r\ntoken = "abc"'),
    ],
)
def test_a_settings_file_is_read_however_it_was_saved(file, text, encoding, request):
    if (file, encoding) == (".env", "cp1252"):
        request.applymarker(pytest.mark.xfail(strict=True, reason="chardet takes these three letters for Shift JIS"))
    Path(file).write_bytes(text.encode(encoding))
    settings = load_settings()
    assert (settings.name, settings.discord_token) == ("Zoë", "abc")


@pytest.mark.parametrize(
    ("file", "text", "remedy"),
    [
        (".env", "\nMINUTEBOOK_IDLE=soon", r"MINUTEBOOK_IDLE in .env line 2 .*such as 90s"),
        (".env", "MINUTEBOOK_IDEL=1h", "Did you mean MINUTEBOOK_IDLE"),
        (".env", "DISCORD_TOKN=s3cret", "Did you mean DISCORD_TOKEN"),
        (".env", "SLACK_BOT_TOKEN=xapp-s3cret", "SLACK_BOT_TOKEN .*starts with xoxb-"),
        (".env", "SLACK_BOT_TOKEN=xoxb-s3cret", "SLACK_APP_TOKEN is not"),
        (".env", 'OPENAI_API_KEY="s3cret', "Line 1 of .env"),
        (".env", "OPENAI_BASE_URL=localhost:11434", "OPENAI_BASE_URL .*http://"),
        (".env", "MINUTEBOOK_MODEL=small", "Set OPENAI_API_KEY"),
        (".env", "MINUTEBOOK_DATABASE_URL=mysql://me:s3cret@db/x", "postgresql://"),
        ("minutebook.toml", "prompt_tokens = 5", "MINUTEBOOK_PROMPT_TOKENS.*1000"),
        ("minutebook.toml", 'folow_up = "1h"', "Did you mean follow_up"),
        ("minutebook.toml", "idle = 1h", "minutebook.toml .*line 1"),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy_and_no_secret(file, text, remedy):
    Path(file).write_text(text + "\n")
    with pytest.raises(Problem, match=remedy) as caught:
        load_settings()
    assert "s3cret" not in str(caught.value)


def test_a_misspelt_variable_stops_the_start_and_an_unrelated_one_does_not(minutebook, monkeypatch, home):
    monkeypatch.setenv("MINUTEBOOK_SERVICE_HOST", "made by Kubernetes")
    assert load_settings().model == ""
    monkeypatch.setenv("MINUTEBOOK_MODLE", "small")
    result = minutebook("run")
    assert (result.code, home.exists()) == (1, False)
    assert "Did you mean MINUTEBOOK_MODEL?" in result.err


def test_logs_hide_tokens_even_in_a_traceback(capsys):
    set_up_logs(secrets=["xoxb-12345678"])
    structlog.get_logger().error("Failed", exc_info=OSError(5, "bad xoxb-12345678"))
    assert "bad [hidden]" in capsys.readouterr().err


def test_the_settings_page_is_current():
    written = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    assert written == page(), "Run: python -m minutebook.adapters.cli.settings_page > docs/settings.md"
