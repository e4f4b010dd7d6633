import gc
import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from logging import root

import pytest
import structlog

from minutebook.adapters.cli.main import main

SETTINGS = ("MINUTEBOOK_", "SLACK_", "DISCORD_", "MATRIX_", "OPENAI_")


@dataclass
class Result:
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty working folder and no settings, other than a home that does not exist yet."""
    for name in list(os.environ):
        if name.startswith((*SETTINGS, "FORCE_COLOR")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MINUTEBOOK_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(root, "handlers", [])
    logs, thresholds = structlog.get_config(), gc.get_threshold()
    yield tmp_path / "home"
    structlog.configure(**logs)
    gc.set_threshold(*thresholds)


@pytest.fixture
def minutebook(tmp_path, monkeypatch, migrated_already):
    """Runs a command in this process, with lines on its standard input."""

    def run(*arguments, lines=()):
        (tmp_path / "input").write_text("".join(f"{line}\n" for line in lines))
        out, err = io.TextIOWrapper(io.BytesIO(), write_through=True), io.StringIO()
        monkeypatch.setattr(sys, "argv", ["minutebook", *arguments])
        with (tmp_path / "input").open() as stdin, redirect_stdout(out), redirect_stderr(err):
            monkeypatch.setattr(sys, "stdin", stdin)
            with pytest.raises(SystemExit) as stop:
                main()
        code = stop.value.code
        said = code if isinstance(code, str) else ""
        return Result(1 if said else code or 0, out.buffer.getvalue().decode(), err.getvalue() + said)

    return run
