"""`minutebook init`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from minutebook.adapters.cli.problem import Problem


class Editor(StrEnum):
    CLAUDE = "claude"
    CURSOR = "cursor"


def init(
    agents: Annotated[
        bool, typer.Option("--agents", help="Only set up Claude Code and Cursor in this clone. It needs no bot.")
    ] = False,
    editor: Annotated[
        Editor | None, typer.Option(case_sensitive=False, help="Like --agents, for only Claude Code or only Cursor.")
    ] = None,
) -> None:
    """Connect Slack, Discord, Matrix and a model, step by step.

    Each answer is tried, then saved in this folder's .env. With a model, it asks whether to switch the listener on.
    Run in your team's checkout, it also offers to give coding agents the pack.
    """
    if agents or editor:
        _set_up_editors([editor] if editor else [*Editor])
        return
    from minutebook.adapters.cli.guide import guide

    guide()


def _set_up_editors(wanted: list[Editor]) -> None:
    from minutebook.adapters.cli import editors, signposts

    if not (root := signposts.checkout_root(Path.cwd())):
        raise Problem("This folder is not in a Git clone. Run it again in a clone of the team's repository.")
    if not editors.set_up(root, wanted, typer.echo):
        raise Problem("Not every file is set up. Mend what is named above, and run this again.")
