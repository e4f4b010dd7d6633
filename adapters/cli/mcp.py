"""`minutebook mcp`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from minutebook.adapters.cli.problem import Problem


def mcp(
    project: Annotated[str | None, typer.Argument(help="The project, if the clone has more than one.")] = None,
    folder: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="The clone. Default: the one you are in.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Whose agent this is. Default: Git's user.name.")] = None,
) -> None:
    """Serve decisions and work to a coding agent (MCP, stdio).

    It works on the files of this clone. With MINUTEBOOK_MCP_URL and MINUTEBOOK_MCP_TOKEN set, it works through the
    running bot instead.
    """
    import asyncio

    from minutebook.adapters.mcp import NOT_INSTALLED, TOKEN, installed
    from minutebook.adapters.mcp.start import bridge_from, clone_around

    if not installed():
        raise Problem(NOT_INSTALLED)
    bridge = bridge_from(os.environ)
    if bridge and (project or folder or name):
        raise Problem(f"{TOKEN} already says which project and whose agent. Unset it, or drop the arguments.")
    place = bridge or clone_around(folder or Path.cwd(), project, name)
    from minutebook.adapters.mcp.server import serve_stdio

    asyncio.run(serve_stdio(place.run))
