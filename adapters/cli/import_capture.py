"""Capture on the command line: from notes or stored talk, through a checklist, to a proposal."""

import asyncio
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from minutebook.adapters.cli.build import build_model
from minutebook.adapters.cli.import_checklist import Checklist
from minutebook.adapters.cli.import_dialogue import has_terminal
from minutebook.adapters.cli.import_history import fill_history
from minutebook.adapters.cli.import_notes import read_notes
from minutebook.adapters.cli.import_project import open_for_dry_run, open_for_import, project_for
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings
from minutebook.bot.features.capture.actions import offline
from minutebook.bot.features.capture.actions.beginning import begin_offline
from minutebook.bot.features.capture.rules.checklist import LONG_RUN
from minutebook.bot.features.capture.rules.excerpts import name_of
from minutebook.bot.features.capture.workers.stepping import step
from minutebook.bot.formats.documents.passages import Document
from minutebook.bot.metering import Metered
from minutebook.bot.ports.model import ModelFailed
from minutebook.bot.wording.text import counted
from minutebook.storage.records.captures import Capture, Phase
from minutebook.storage.records.places import Channel, Visibility
from minutebook.storage.store import Store

_INTERRUPTED = 130
_MOST_NAMED = 8


@dataclass(frozen=True, slots=True)
class Wishes:
    dry_run: bool = False
    use_model: bool = True
    # "all" or numbers: what to propose with no questions.
    take: str = ""
    quoting: bool = False
    # For an export.
    channels: tuple[str, ...] = ()
    since: datetime | None = None


def import_talk(settings: Settings, name: str, path: Path, wishes: Wishes, *, export: bool) -> None:
    try:
        documents = [] if export else read_notes(path, settings)
        with ExitStack() as stack:
            if wishes.dry_run:
                print("This is a dry run, on a copy of the database.")
                store, meter = stack.enter_context(open_for_dry_run(settings))
            else:
                store = meter = stack.enter_context(open_for_import(settings))
            run = _Run(settings, store, meter, name, wishes)
            if export:
                channels, damaged = fill_history(settings, store, name, path, quiet=wishes.dry_run)
                run.capture([run.begin((), each) for each in _chosen(channels, wishes) if run.has_talk(each)])
                if damaged:
                    raise damaged
            else:
                source = counted(len(documents), "file") if len(documents) > 1 else name_of(documents[0].name)
                run.capture([run.begin(documents, None)], source)
    except (KeyboardInterrupt, typer.Abort):
        print("\nStopped." + ("" if wishes.dry_run else " Run the same command to go on from here."))
        raise typer.Exit(_INTERRUPTED) from None


def _chosen(channels: Sequence[Channel], wishes: Wishes) -> list[Channel]:
    """A private conversation is read only if it is named, since a proposal has other readers than it had."""
    named = {name.removeprefix("#").casefold() for name in wishes.channels}
    if unknown := named - {each.name.casefold() for each in channels}:
        raise Problem(f"Nothing was captured. The export has no channel #{min(unknown)} that is in this project.")
    closed = [each for each in channels if each.visibility is not Visibility.PUBLIC]
    if named:
        chosen = [each for each in channels if each.name.casefold() in named]
    else:
        chosen = [each for each in channels if each not in closed]
        if closed:
            names = ", ".join(f"#{each.name}" for each in closed[:_MOST_NAMED]) + ", …" * (len(closed) > _MOST_NAMED)
            print(f"Private channels were left out: {names}. To capture one, add `--channel NAME`.")
    if len(chosen) > 1 and wishes.take not in ("", "all"):
        raise Problem(
            "Each channel's checklist is numbered separately. Give `--channel NAME` with them, or `--take all`."
        )
    return chosen


class _Run:
    def __init__(self, settings: Settings, store: Store, meter: Store, project: str, wishes: Wishes) -> None:
        self._settings, self._store, self._meter, self._wishes = settings, store, meter, wishes
        self._project = store.write_now(project_for, project)
        self._with_model = bool(settings.model) and wishes.use_model

    def has_talk(self, channel: Channel) -> bool:
        return bool(self._store.read_now(lambda tx: tx.captures.talk(channel.id, self._wishes.since)))

    def begin(self, documents: Sequence[Document], channel: Channel | None) -> Capture:
        begin = partial(begin_offline, channel=channel, since=self._wishes.since, options=self._settings)
        capture = self._store.write_now(begin, self._project, documents, with_model=self._with_model)
        self._store.write_now(offline.close_older, capture, {name_of(each.name) for each in documents})
        if capture.with_model and not self._with_model and capture.phase is not Phase.READY:
            self._store.write_now(offline.without_model, capture)
            return self._store.read_now(lambda tx: tx.captures.get(capture.id))
        return capture

    def capture(self, captures: Sequence[Capture], source: str = "") -> None:
        if unread := [each for each in captures if each.phase is not Phase.READY]:
            self._announce(unread, source or counted(len(unread), "channel"))
            asyncio.run(self._read(unread))
        quoting = self._wishes.quoting
        lists = [Checklist(self._settings, self._store, each.id, source, quoting=quoting) for each in captures]
        waiting = [each for each in lists if each.rows]
        for note in dict.fromkeys(filter(None, (each.capture.notices for each in lists))):
            print(note)
        if tasks := sum(each.tasks for each in lists):
            print(f"Left out {counted(tasks, 'task')}: only `capture` in chat opens work items.")
        if known := any(each.capture.known for each in lists):
            print("What was proposed or dropped before, or is on another checklist, is left out.")
        if not captures:
            raise Problem("Found nothing to import: the channels that were chosen have no talk in that time.")
        if not (waiting or known or tasks or any(each.capture.submitted for each in lists)):
            raise Problem(
                "Found nothing to import: "
                + ("no decision or open question." if self._with_model else "nothing is marked as decided.")
            )
        if not waiting:
            print("Nothing new to propose.")
        self._settle(waiting)

    def _settle(self, lists: Sequence[Checklist]) -> None:
        wishes = self._wishes
        for each in lists:
            if wishes.dry_run:
                each.show_all()
            elif wishes.take:
                each.take(wishes.take)
            elif has_terminal():
                if not each.ask():
                    return
            else:
                each.show_all()
        if wishes.dry_run:
            print("Nothing was proposed or stored: this was a dry run.")
        elif lists and not (wishes.take or has_terminal()):
            print("Nothing is proposed yet. Run this in a terminal to choose, or add `--take all` or `--take 1,3-5`.")

    def _announce(self, captures: Sequence[Capture], source: str) -> None:
        if not self._with_model:
            connect = "" if self._settings.model else " `minutebook init` connects a model, which reads the rest."
            print(f"Reading {source} for what is marked, as by `Decision:` or `RESOLVED:`.{connect}")
            return
        tokens = sum(each.tokens * (each.total - each.done) // max(each.total, 1) for each in captures)
        if not tokens:
            return
        rest = "the rest of " if any(each.done for each in captures) else ""
        about = int(float(f"{tokens:.2g}"))
        print(f"Reading {rest}{source} with {self._settings.model} takes about {about:,} tokens.", flush=True)
        asks = tokens >= LONG_RUN and has_terminal() and not self._wishes.take
        if asks and not typer.confirm("Go on?", default=True):
            print("Nothing was read. `--no-model` takes only what is marked as decided, and costs nothing.")
            raise typer.Exit

    async def _read(self, captures: Sequence[Capture]) -> None:
        client = build_model(self._settings) if self._with_model else None
        model = Metered(client, self._meter, self._settings) if client else None
        console = Console(stderr=True)
        columns = ("Reading", BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
        try:
            with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
                task = bar.add_task("", total=sum(each.total for each in captures))
                bar.advance(task, sum(each.done for each in captures))
                for capture in captures:
                    while capture.phase is not Phase.READY:
                        done, capture = capture.done, await step(self._store, model, self._settings, capture.id)
                        bar.advance(task, capture.done - done)
        except ModelFailed as error:
            kept = "" if self._wishes.dry_run else "What was read is kept, and the same command goes on from there. "
            raise Problem(f"{error}\n{kept}`--no-model` goes on with only what is marked as decided.") from None
        finally:
            if client:
                await client.close()
