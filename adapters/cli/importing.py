"""`minutebook import`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from minutebook.adapters.cli import flags


class Unstated(StrEnum):
    ASK = "ask"
    TAKE = "take"
    SKIP = "skip"


def _is_export(path: Path) -> bool:
    if path.is_dir():
        return any(any(path.glob(f"{within}{name}.json")) for within in ("", "*/") for name in ("channels", "dms"))
    return path.suffix.lower() == ".zip"


def import_(
    project: Annotated[str, typer.Argument(help="The project to import into.")],
    path: Annotated[Path, typer.Argument(help="A pack file, a folder of decision records, or a Slack export.")],
    unstated: Annotated[
        Unstated, typer.Option(help="For records that state no status. With no terminal, ask means skip.")
    ] = Unstated.ASK,
    link_base: Annotated[
        str, typer.Option(metavar="URL", help="The address of the folder, for the links to its records.")
    ] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what the files hold.")] = False,
    home: flags.Home = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="RECORD", help="Leave out records, by number, file name or pattern. May be repeated."),
    ] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="RECORD", help="Take these records too, whatever their status. May be repeated."),
    ] = None,
) -> None:
    """Import a pack file, decision records or a Slack export.

    A pack file or decision records become a proposal. A Slack export fills the history.
    """
    from datetime import datetime
    from functools import partial

    from minutebook.adapters.cli.build import open_settings, open_store
    from minutebook.adapters.cli.import_dialogue import choose_records, show
    from minutebook.adapters.cli.import_files import Reading, read_path
    from minutebook.adapters.cli.problem import Problem
    from minutebook.bot.features.importing.rules import plan_import
    from minutebook.bot.reply import Refused
    from minutebook.storage.records.pack import Pack

    flags.take(home)
    settings = open_settings()
    if _is_export(path):
        if exclude or include:
            raise Problem("--exclude and --include choose among decision records, and this is a Slack export.")
        from minutebook.adapters.cli.import_history import import_history

        import_history(settings, project, path, dry_run=dry_run)
        return
    choose = partial(choose_records, ask=unstated is Unstated.ASK, take=unstated is Unstated.TAKE)
    today = datetime.now().astimezone().date()
    reading = Reading(settings, today, link_base, choose, tuple(exclude or ()), tuple(include or ()))
    if dry_run:
        found = read_path(path, reading)
        show(found, plan_import(found, Pack(project), (), (), settings.item_characters))
        print("Nothing was proposed, or compared with the project: this was a dry run.")
        return

    # A dry run needs no database, which is slow to load.
    from minutebook.adapters.cli.choosing import choose_project
    from minutebook.bot.features.importing.actions import propose_import

    with open_store(settings) as store:
        chosen = store.read_now(choose_project, project)
        found = read_path(path, reading)
        try:
            plan, proposal = store.write_now(propose_import, settings, chosen.id, found)
        except Refused as refusal:
            raise Problem(f"Nothing was imported. {refusal}") from None
    show(found, plan)
    if proposal:
        print(
            f"Proposed as P{proposal.number} in {chosen.slug}. Nothing is agreed until it is approved.\n"
            "The bot posts its card in the home channel, now or when it next runs."
        )
    else:
        print("Nothing new to propose.")
