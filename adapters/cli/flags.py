"""Settings given on the command line, before the command's name or, where it takes them, after."""

from pathlib import Path
from typing import Annotated

import typer

Home = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Where the data is kept (MINUTEBOOK_HOME).")]
Model = Annotated[str | None, typer.Option(metavar="NAME", help="The model that answers (MINUTEBOOK_MODEL).")]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any other setting, such as idle=1h. Repeatable."),
]
Practice = Annotated[
    bool, typer.Option("--practice", help="Chat here with a made-up team that has a month of decisions.")
]

given: dict[str, object] = {}


def take(home: Path | None = None, model: str | None = None, pairs: list[str] | None = None) -> None:
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals:
            raise typer.BadParameter("write NAME=VALUE, such as idle=1h", param_hint="--set")
        given[name] = value
    given.update({name: value for name, value in (("home", home), ("model", model)) if value})
