"""`minutebook import`."""

from datetime import UTC, date, datetime, time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from minutebook.adapters.cli import flags
from minutebook.adapters.cli.problem import Problem

if TYPE_CHECKING:
    from minutebook.adapters.cli.settings import Settings
    from minutebook.bot.features.importing.formats.found import Found


class Unstated(StrEnum):
    ASK = "ask"
    TAKE = "take"
    SKIP = "skip"


def _is_export(path: Path) -> bool:
    if path.is_dir():
        return any(any(path.glob(f"{within}{name}.json")) for within in ("", "*/") for name in ("channels", "dms"))
    return path.suffix.lower() == ".zip"


def import_(
    project: Annotated[str, typer.Argument(help="The project to import into. Public channels share `team`.")],
    path: Annotated[
        Path, typer.Argument(help="Notes, minutes, a transcript, a folder, a pack file, or a Slack export.")
    ],
    unstated: Annotated[
        Unstated,
        typer.Option(
            help="What to do with records that state no status. Without a terminal, none is asked about or taken."
        ),
    ] = Unstated.ASK,
    link_base: Annotated[
        str, typer.Option(metavar="URL", help="The folder's web address, so that decisions can link to their records.")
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
    capture: Annotated[
        bool, typer.Option("--capture", help="Search the files, or a Slack export's talk, for decisions to tick.")
    ] = False,
    take: Annotated[
        str,
        typer.Option(metavar="NUMBERS", help="Propose these items of the checklist, without asking: `1,3-5` or `all`."),
    ] = "",
    quotes: Annotated[bool, typer.Option("--quotes", help="Keep each item's quotation with its decision.")] = False,
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Use no model: list only lines marked as in `Decision:`.")
    ] = False,
    channel: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Capture only this channel of the export, even if private. May be repeated."),
    ] = None,
    since: Annotated[str, typer.Option(metavar="DATE", help="Capture the export's talk from this day on.")] = "",
) -> None:
    """Import notes, a pack file, decision records or a Slack export.

    Notes, minutes and transcripts give a checklist to choose from. A pack file or decision records become a proposal.
    A Slack export fills the history, and with --capture gives a checklist too.
    """
    from functools import partial

    from minutebook.adapters.cli.build import open_settings
    from minutebook.adapters.cli.import_dialogue import choose_records, wants_checklist
    from minutebook.adapters.cli.import_files import Reading, is_talk, read_path

    flags.take(home)
    settings, export = open_settings(), _is_export(path)
    capture = capture or bool(take or quotes or channel or since)
    if (exclude or include) and (export or capture):
        other = "this is a Slack export" if export else "a checklist has its own numbers"
        raise Problem(f"--exclude and --include choose among decision records, and {other}.")
    if (channel or since) and not export:
        raise Problem("--channel and --since choose from a Slack export, and this is not one.")
    if export and not capture:
        from minutebook.adapters.cli.import_history import import_history

        import_history(settings, project, path, dry_run=dry_run)
        return
    choose = partial(choose_records, ask=unstated is Unstated.ASK, take=unstated is Unstated.TAKE)
    today = datetime.now().astimezone().date()
    reading = Reading(settings, today, link_base, choose, tuple(exclude or ()), tuple(include or ()))
    if not capture and (exclude or include or link_base or not is_talk(path, reading)):
        found = read_path(path, reading)
        if not wants_checklist(found):
            _import_found(settings, project, found, dry_run=dry_run)
            return
    from minutebook.adapters.cli.import_capture import Wishes, import_talk

    wishes = Wishes(dry_run, not no_model, take.lower(), quotes, tuple(channel or ()), _start_of(since, today))
    import_talk(settings, project, path, wishes, export=export)


def _start_of(since: str, today: date) -> datetime | None:
    from minutebook.bot.formats.dates import read_past_date

    try:
        return datetime.combine(read_past_date(since, today, since=True), time()).astimezone(UTC) if since else None
    except (ValueError, OverflowError) as error:
        raise Problem(f"--since {since}: {error}.") from None


def _import_found(settings: "Settings", project: str, found: "Found", *, dry_run: bool) -> None:
    from minutebook.adapters.cli.import_dialogue import show
    from minutebook.bot.features.importing.rules import plan_import
    from minutebook.bot.reply import Refused
    from minutebook.storage.records.pack import Pack

    if dry_run or not (found.taken or found.purpose or found.retired):
        # With nothing found this raises, so no project is begun for it.
        show(found, plan_import(found, Pack(project), (), (), settings.item_characters))
        print("Nothing was proposed, or compared with the project: this was a dry run.")
        return

    # A dry run needs no database, which is slow to load.
    from minutebook.adapters.cli.import_project import open_for_import, project_for, proposed
    from minutebook.bot.features.importing.actions import propose_import

    with open_for_import(settings) as store:
        chosen = store.write_now(project_for, project)
        try:
            plan, proposal = store.write_now(propose_import, settings, chosen.id, found)
        except Refused as refusal:
            raise Problem(f"Nothing was imported. {refusal}") from None
    show(found, plan)
    print(proposed(settings, chosen, proposal) if proposal else "Nothing new to propose.")
