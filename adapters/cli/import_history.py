"""Importing a Slack export."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from minutebook.adapters.cli.import_project import how_to_join, open_for_import, project_for
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings
from minutebook.adapters.slack.export import Export, Unreadable, open_export
from minutebook.bot.features.importing import actions
from minutebook.bot.features.importing.formats.history import PastChannel, PastMessage
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.reads.audience import is_archive
from minutebook.bot.wording.text import counted
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.store import Store

# A transaction holds about this many messages, so that a running bot never waits long for its turn to write.
_BATCH = 500


def import_history(settings: Settings, project: str, path: Path, *, dry_run: bool) -> None:
    if dry_run:
        run = _read(path, _Run.count)
    else:

        def fill(run: _Run) -> None:
            with open_for_import(settings) as store:
                run.store(store, store.write_now(project_for, project), settings)
            run.report.append("To find the decisions in it, run this again with `--capture`.")

        run = _read(path, fill)
    if problem := run.problem():
        raise problem


def fill_history(
    settings: Settings, store: Store, project: str, path: Path, *, quiet: bool
) -> tuple[list[Channel], Problem | None]:
    """The export's channels that are in the project, and what to say at the end if a part was damaged."""
    run = _read(path, lambda run: run.store(store, store.write_now(project_for, project), settings), quiet=quiet)
    return run.channels, run.problem()


def _read(path: Path, act: Callable[["_Run"], None], *, quiet: bool = False) -> "_Run":
    console = Console(stderr=True)
    columns = ("Importing", BarColumn(), MofNCompleteColumn(), "days", TimeRemainingColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    try:
        with open_export(path) as export, bar:
            act(run := _Run(export, bar))
    except Unreadable as error:
        raise Problem(f"Nothing was imported. {error}") from None
    if not quiet:
        print("\n".join(one_line(clean(line)) for line in run.report))
    return run


class _Run:
    def __init__(self, export: Export, bar: Progress) -> None:
        self._export, self._bar = export, bar
        self._task = bar.add_task("", total=sum(len(export.days(channel)) for channel in export.channels))
        self.report: list[str] = []
        self.damaged: list[str] = []
        self.channels: list[Channel] = []

    def problem(self) -> Problem | None:
        remedy = "The other files were read. Repair or download those above, and import again."
        return Problem("\n".join([*self.damaged, remedy])) if self.damaged else None

    def count(self) -> None:
        channels = self._export.channels
        count = sum(len(day) for channel in channels for days in self._batches(channel) for day in days.values())
        self.report += [
            f"The export has {counted(count, 'message')} in {counted(len(channels), 'conversation')}.",
            *self._unread(),
            "Nothing was imported: this was a dry run.",
        ]

    def store(self, store: Store, project: Project, settings: Settings) -> None:
        export, totals = self._export, Counter[str]()
        authors = store.write_now(actions.save_authors, export.installation, export.people.values())
        for past in export.channels:
            channel, project_id = store.write_now(
                actions.open_channel, project.id, export.installation, export.workspace, past, export.people
            )
            if cause := _why_not(channel):
                self._bar.advance(self._task, len(export.days(past)))
                self.report.append(f"Left out {'' if channel.direct else '#'}{channel.name}: {cause}.")
                continue
            for days in self._batches(past):
                totals["read"] += sum(map(len, days.values()))
                totals["new"] += store.write_now(actions.save_days, channel, days, authors, settings.message_characters)
            totals["public" if past.public else "closed"] += 1
            if project_id != project.id:
                self.report.append(f"#{channel.name} is in another project, so its history went there.")
            else:
                self.channels.append(channel)
        self.report.append(
            f"Imported {counted(totals['new'], 'message')} into {project.slug}, from "
            f"{counted(totals['public'], 'public channel')} and {counted(totals['closed'], 'private conversation')}."
        )
        if left := totals["read"] - totals["new"]:
            self.report.append(f"Left out {counted(left, 'message')}: stored before, erased since, or empty.")
        self.report += self._unread()
        self.report.append(
            "The project's full members can search the public channels. A private conversation stays with those who "
            "were in it."
        )
        if not project.claimed:
            self.report.append(how_to_join(project))
        if settings.retention:
            self.report.append("What is older than MINUTEBOOK_RETENTION will be erased again when the bot runs.")

    def _unread(self) -> list[str]:
        kinds = [f"{kind}: {count:,}" for kind, count in sorted(self._export.left_out.items()) if count]
        return [f"Not read ({'; '.join(kinds)})."] if kinds else []

    def _batches(self, channel: PastChannel) -> Iterator[dict[str, list[PastMessage]]]:
        days: dict[str, list[PastMessage]] = {}
        for day in self._export.days(channel):
            try:
                days[day.stem] = self._export.messages(day)
            except Unreadable as error:
                self.damaged.append(one_line(clean(str(error))))
            self._bar.advance(self._task)
            if sum(map(len, days.values())) >= _BATCH:
                yield days
                days = {}
        yield days


def _why_not(channel: Channel) -> str | None:
    if channel.direct:
        return "it is a direct message with the bot, which keeps those itself"
    if not channel.listening:
        return "listening is switched off there"
    return None if channel.present or is_archive(channel) else "the bot has been removed from it"
