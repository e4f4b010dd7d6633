"""Starts the terminal chat, on data that never mixes with a real installation's."""

import asyncio
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from rich.console import Console

from minutebook.adapters.cli import home
from minutebook.adapters.cli.build import open_app, open_store, repos_of
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings, configured
from minutebook.adapters.cli.signals import until_signal
from minutebook.adapters.scheduler.ticker import ticking
from minutebook.adapters.server.optional import server_of
from minutebook.adapters.terminal import lines
from minutebook.adapters.terminal.behind import Behind
from minutebook.adapters.terminal.chat import Chat
from minutebook.adapters.terminal.platform import TerminalPlatform
from minutebook.adapters.terminal.workspace import Workspace
from minutebook.bot.formats.decoding import NotText
from minutebook.storage.store import Store, StoreUnavailable


def open_chat(settings: Settings) -> None:
    with _claim(settings) as own, open_store(own) as store:
        file = own.home / home.WORKSPACE
        try:
            with closing(Workspace(file)) as workspace:
                asyncio.run(until_signal(_chat(own, store, workspace)))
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


async def _chat(settings: Settings, store: Store, workspace: Workspace) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    interactive = console.is_terminal and sys.stdin is not None and sys.stdin.isatty()
    platform = TerminalPlatform(workspace, settings.name, streams=interactive)
    async with open_app(settings, store, workspace) as app:
        behind = Behind(store, repos_of(settings))
        chat = Chat(app, platform, behind, console, has_model=bool(settings.model))
        await app.start()
        if settings.watch:
            from minutebook.adapters.cli.watching import announce

            await announce(app)
        listening = asyncio.create_task(platform.listen(await app.connect(platform)))
        try:
            async with server_of(app, settings), ticking(chat.tick):
                await chat.run(lines.typed(lambda: chat.seat.prompt, chat.words) if interactive else lines.piped())
        finally:
            listening.cancel()
