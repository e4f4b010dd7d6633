"""Starts the terminal chat, on data that never mixes with a real installation's."""

import asyncio
import io
import sqlite3
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager

from rich.console import Console

from minutebook.adapters.cli import home
from minutebook.adapters.cli.build import open_app, open_store, repos_of
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings, configured
from minutebook.adapters.cli.signals import until_signal
from minutebook.adapters.scheduler.ticker import ticking
from minutebook.adapters.server.optional import server_of
from minutebook.adapters.terminal import lines
from minutebook.adapters.terminal import practice as made_up
from minutebook.adapters.terminal.behind import Behind
from minutebook.adapters.terminal.chat import Chat, Welcome
from minutebook.adapters.terminal.platform import TerminalPlatform
from minutebook.adapters.terminal.workspace import Workspace
from minutebook.bot.app import App
from minutebook.bot.formats.decoding import NotText
from minutebook.storage.store import Store, StoreUnavailable

_MADE = "made-up.txt"
_NO_MODEL = {"model": "", "small_model": "", "embedding_model": "", "listener": None}


def open_chat(settings: Settings, *, practice: bool = False) -> None:
    if practice:
        home.make_private(settings.home)
        apart = {"home": settings.home / home.PRACTICE, "database_url": "", "watch": "", "listen": ""}
        settings = settings.model_copy(update=apart)
    with _claim(settings) as own:
        if practice and not (own.home / _MADE).exists() and not _make_practice_team(own):
            return
        with _opened(own) as (store, workspace):
            welcome = Welcome(made_up.HEADING, made_up.FIRST_STEPS) if practice else None
            asyncio.run(until_signal(_chat(own, store, workspace, welcome)))


def _make_practice_team(settings: Settings) -> bool:
    """False if it was interrupted. The mark goes last, so the next start then begins again."""
    print(f"Making up a month of decisions, in {settings.home}", file=sys.stderr)
    home.clear_trial(settings.home)
    settings = settings.model_copy(update=_NO_MODEL)

    async def play(store: Store, workspace: Workspace) -> None:
        workspace.wait(-made_up.LENGTH)
        async with _started(settings, store, workspace, Console(file=io.StringIO())) as (_, chat):
            await chat.run(made_up.month())
        (settings.home / _MADE).write_text("This team is made up. Delete the folder to start it afresh.\n")

    with _opened(settings) as (store, workspace):
        asyncio.run(until_signal(play(store, workspace)))
    return (settings.home / _MADE).exists()


@contextmanager
def _opened(settings: Settings) -> Iterator[tuple[Store, Workspace]]:
    with open_store(settings) as store:
        file = settings.home / home.WORKSPACE
        try:
            with closing(Workspace(file)) as workspace:
                yield store, workspace
        except NotText as error:
            raise Problem(f"The input cannot be read: {error}.") from None
        except (sqlite3.Error, StoreUnavailable) as error:
            raise Problem(f"The chat cannot use {file}: {error}. Check the disk, or move it away.") from None


@contextmanager
def _claim(settings: Settings) -> Iterator[Settings]:
    """Settings that point at the chat's own folder, which is locked.

    Beside a real installation it watches no repository, where a trial's decisions would overwrite the team's.
    """
    home.make_private(settings.home)
    home.finish_move(settings.home)
    if not settings.database_url and not (settings.home / home.TRIAL).exists() and not _installed(settings):
        with home.alone_on(settings.home / home.DATABASE):
            # A `run` may have started between the look and the lock.
            if not (settings.home / home.TRIAL).exists():
                home.mark_trial(settings.home)
                yield settings.model_copy(update={"watch": ""}) if configured(settings) else settings
                return
    home.claim_for_platforms(settings.home)
    own = settings.model_copy(update={"home": settings.home / home.TRIAL, "database_url": "", "watch": ""})
    with home.alone_on(own.home / home.DATABASE):
        yield own


def _installed(settings: Settings) -> bool:
    """A database that was restored or copied here has no folder beside it to say that it is real."""
    if home.holds_trial(settings.home) or not (settings.home / home.DATABASE).exists():
        return False
    with open_store(settings) as store:
        channels = store.read_now(lambda tx: tx.channels.where())
    return any(channel.installation != TerminalPlatform.installation for channel in channels)


async def _chat(settings: Settings, store: Store, workspace: Workspace, welcome: Welcome | None) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    interactive = console.is_terminal and sys.stdin is not None and sys.stdin.isatty()
    async with (
        _started(settings, store, workspace, console, streams=interactive) as (app, chat),
        server_of(app, settings),
        ticking(chat.tick),
    ):
        await chat.run(lines.typed(lambda: chat.seat.prompt, chat.words) if interactive else lines.piped(), welcome)


@asynccontextmanager
async def _started(
    settings: Settings, store: Store, workspace: Workspace, console: Console, *, streams: bool = False
) -> AsyncIterator[tuple[App, Chat]]:
    platform = TerminalPlatform(workspace, settings.name, streams=streams)
    async with open_app(settings, store, workspace) as app:
        behind = Behind(store, repos_of(settings))
        chat = Chat(app, platform, behind, console, has_model=bool(settings.model))
        await app.start()
        if settings.watch:
            from minutebook.adapters.cli.watching import announce

            await announce(app)
        listening = asyncio.create_task(platform.listen(await app.connect(platform)))
        try:
            yield app, chat
        finally:
            listening.cancel()
