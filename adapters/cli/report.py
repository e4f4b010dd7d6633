"""`minutebook report`."""

from pathlib import Path
from typing import Annotated

import typer

from minutebook.adapters.cli import flags


def report(
    project: Annotated[str | None, typer.Argument(help="The project, if there is more than one.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The file to write, or - for standard output. Default: PROJECT-report.html.",
        ),
    ] = None,
    proposed: Annotated[bool, typer.Option(help="Include the proposals that wait.")] = True,
    home: flags.Home = None,
) -> None:
    """Write the decisions and their history as one HTML file."""
    from minutebook.adapters.cli.build import open_settings
    from minutebook.adapters.cli.choosing import choose_project, open_projects
    from minutebook.adapters.cli.problem import Problem
    from minutebook.bot.features.report.reads import report_of
    from minutebook.storage.tx import Tx

    def written(tx: Tx) -> tuple[str, bytes]:
        chosen = choose_project(tx, project)
        return chosen.slug, report_of(tx, chosen, proposed=proposed)().encode()

    flags.take(home)
    with open_projects(open_settings()) as store:
        slug, page = store.read_now(written)
    if str(output) == "-":
        typer.echo(page, nl=False)
        return
    file = output or Path()
    file = file / f"{slug}-report.html" if file.is_dir() else file
    try:
        file.write_bytes(page)
    except OSError as error:
        raise Problem(f"{file} cannot be written: {error.strerror}. Give another with --output.") from None
    typer.echo(f"Wrote {file}. It includes wordings that were later changed or removed.")
