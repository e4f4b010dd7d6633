"""`minutebook inspect`."""

from enum import StrEnum
from typing import Annotated

import typer

from minutebook.adapters.cli import flags


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    GITHUB = "github"


def inspect(
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Inspect everything that differs from this branch.")
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Inspect only the staged changes.")] = False,
    diff: Annotated[str | None, typer.Option(metavar="FILE", help="A diff to read instead; - for stdin.")] = None,
    pack: Annotated[
        str | None, typer.Option(metavar="PATH_OR_URL", help="The pack's repository, if it is not this one.")
    ] = None,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Only this project's decisions.")] = None,
    form: Annotated[Format, typer.Option("--format", help="How to write the result.")] = Format.TEXT,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 if the change conflicts with a decision.")
    ] = False,
    model: flags.Model = None,
    pairs: flags.Set = None,
) -> None:
    """Say which decisions bear on a change, and which it may break.

    It needs only a clone, and by default compares the working tree with HEAD. Finding conflicts takes a model, set by
    flags or the environment. Exits 0; 1 with --strict and a conflict; 2 if it could not look.
    """
    from minutebook.adapters.cli.inspect_change import Asked, run

    flags.take(None, model, pairs)
    # A CI variable that is not set must not turn into a check of nothing, which passes.
    for name, value in (("--base", base), ("--diff", diff), ("--pack", pack)):
        if value == "":
            raise typer.BadParameter("it is empty", param_hint=name)
    if staged and diff:
        raise typer.BadParameter("give --staged or --diff, not both", param_hint="--staged")
    raise typer.Exit(run(Asked(base or "", staged, diff or "", pack or "", project or "", form, strict)))
