"""`minutebook pack`."""

from typing import Annotated

import typer

from minutebook.adapters.cli import flags


def pack(
    project: Annotated[str | None, typer.Argument(help="The project, if there is more than one.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
    home: flags.Home = None,
) -> None:
    """Print a project's whole pack, to paste into any assistant."""
    from minutebook.adapters.cli.build import open_settings
    from minutebook.adapters.cli.choosing import open_projects
    from minutebook.adapters.cli.pack_output import printed

    flags.take(home)
    with open_projects(open_settings()) as store:
        # As bytes, so that a file made from it is UTF-8 whatever the locale.
        typer.echo(store.read_now(printed, project, as_json).encode(), nl=False)
