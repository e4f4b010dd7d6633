"""`minutebook hook`."""

import sys

import typer


def hook() -> None:
    """Give Claude Code or Cursor the decisions for a file.

    The editor runs this, with its event on standard input. `minutebook init --agents` sets that up.
    """
    if sys.stdin.isatty():
        typer.echo("An editor runs this command. `minutebook init --agents` sets that up.", err=True)
        return
    try:
        from minutebook.adapters.cli.editor_events import answer

        if said := answer(sys.stdin.buffer.read()):
            typer.echo(said)
    # Whatever goes wrong, the edit must go on. Editors keep this line in their log.
    except Exception as error:
        typer.echo(f"minutebook could not look up this file's decisions: {error}", err=True)
