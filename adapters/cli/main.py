"""The `minutebook` command. A command's module imports heavy things inside the command, so help is fast."""

import io
import sys
from typing import Annotated

import typer

from minutebook.adapters.cli import (
    backups,
    chat,
    check,
    daemon,
    doctor,
    flags,
    hook,
    importing,
    init,
    inspecting,
    mcp,
    pack,
    project,
    report,
    run,
)
from minutebook.adapters.cli.problem import Problem
from minutebook.bot.features import BadFeature

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    # Rich's help takes longer to load than everything else, and its tracebacks can print secrets.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"minutebook {version('minutebook')}")
        raise typer.Exit


@app.callback()
def _root(
    home: flags.Home = None,
    model: flags.Model = None,
    pairs: flags.Set = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A chat teammate that keeps a team's decisions straight. Start with `minutebook run`."""
    flags.given.clear()
    flags.take(home, model, pairs)


app.command()(run.run)
app.command()(chat.chat)
app.command()(init.init)
app.command()(pack.pack)
app.command("import")(importing.import_)
app.command()(inspecting.inspect)
app.command()(report.report)
app.command()(check.check)
app.command()(doctor.doctor)
app.command()(backups.backup)
app.command()(backups.restore)
app.command()(backups.audit)
app.command()(daemon.daemon)
app.command()(mcp.mcp)
app.command()(hook.hook)
app.add_typer(project.app, name="project")


def main() -> None:
    # A character that the locale lacks is no reason to stop.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="minutebook")
    except (Problem, BadFeature) as problem:
        sys.exit(str(problem))
    except PermissionError as error:
        # Even asking whether a file exists raises this, inside a folder that is another user's, as the home is.
        if not error.filename:
            raise
        sys.exit(f"{error.filename}: {error.strerror}. Run this as a user who may open it, or name another path.")
