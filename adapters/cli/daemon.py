"""`minutebook daemon`. It reads no `.env` or `minutebook.toml`: here, those would be the checkout's to write."""

import os
from pathlib import Path
from typing import Annotated

import typer

from minutebook.adapters.cli import flags
from minutebook.adapters.cli.problem import Problem


def daemon(
    server: Annotated[str | None, typer.Option(metavar="URL", help="The bot's URL. Needed only to pair.")] = None,
    code: Annotated[
        str | None, typer.Option("--code", metavar="CODE", help="The code that `daemon pair` gives you in chat.")
    ] = None,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="COMMAND", help="Run this command without asking, until the daemon stops. Repeatable."),
    ] = None,
    timeout: Annotated[str, typer.Option(metavar="TIME", help="The longest that a command may run.")] = "10m",
    output_bytes: Annotated[
        int,
        typer.Option(min=100, max=28_000, metavar="N", help="The most bytes of a command's output to send to the bot."),
    ] = 6000,
    keep_notes: Annotated[
        bool | None, typer.Option(help="Keep your notes on this machine, or with the bot. The choice is saved.")
    ] = None,
    home: flags.Home = None,
) -> None:
    """Let the bot follow your branch, and run what you confirm."""
    if os.name != "posix":
        raise Problem("The daemon needs Linux or macOS. On Windows, run it inside WSL.")
    from platformdirs import user_data_path

    from minutebook.adapters.daemon.process import Limits
    from minutebook.adapters.daemon.start import start
    from minutebook.bot.formats.durations import read_duration

    try:
        limits = Limits(read_duration(timeout).total_seconds(), output_bytes)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--timeout") from None
    if not limits.seconds:
        raise typer.BadParameter("it must be longer than 0", param_hint="--timeout")
    given = home or flags.given.get("home") or os.environ.get("MINUTEBOOK_HOME")
    folder = Path(str(given)).expanduser().absolute() if given else user_data_path("minutebook", appauthor=False)
    start(folder, server, code, allow or [], limits, keep_notes)
