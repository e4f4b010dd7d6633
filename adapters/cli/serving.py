"""One process for any mix of platforms. One that fails does not stop the others."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack, nullcontext

import structlog

from minutebook.adapters.cli import home
from minutebook.adapters.cli.build import build_model, open_app, open_store, sqlite_file
from minutebook.adapters.cli.loading import loading
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Builder, Settings
from minutebook.adapters.cli.signals import until_signal
from minutebook.adapters.model.client import ChatModel
from minutebook.adapters.scheduler.ticker import ticking
from minutebook.adapters.server.optional import server_of
from minutebook.bot import hooks
from minutebook.bot.app import App
from minutebook.bot.ports.platform import Platform, PlatformError
from minutebook.storage.store import StoreUnavailable

log = structlog.get_logger()
_AGAIN_SECONDS = 10
_WATCH_SECONDS = 30


def serve(settings: Settings, builders: Mapping[str, Builder]) -> None:
    with loading():
        hooks.load()
    asyncio.run(until_signal(_serve(settings, builders)))


async def _serve(settings: Settings, builders: Mapping[str, Builder]) -> None:
    home.make_private(settings.home)
    if home.claim_for_platforms(settings.home):
        log.info("Starting clean; the terminal chat's data has moved", to=str(settings.home / home.TRIAL))
    if not settings.model:
        log.warning("No model is set, so only commands work. `minutebook init` connects one.")
    file, model = sqlite_file(settings), build_model(settings)
    with home.alone_on(file) if file else nullcontext(), open_store(settings) as store:
        # The platforms close last, since the app still posts while it stops.
        async with AsyncExitStack() as closing, open_app(settings, store, model=model) as app:

            async def serve_one(name: str, build: Builder) -> str:
                remedy = ""
                try:
                    with loading():
                        platform = build()
                    app.watch.expect(name, platform)
                    closing.push_async_callback(platform.close)
                    await _keep_serving(app, name, platform, model)
                except PlatformError as error:
                    if len(builders) > 1:
                        log.error(f"{name} is not being served", remedy=str(error))
                    remedy = str(error)
                except Exception:
                    log.exception(f"{name} could not be set up")
                app.watch.give_up(name, remedy)
                return f"{name}: {remedy}" if remedy else f"{name} has stopped."

            for name in builders:
                app.watch.expect(name)
            try:
                await app.start()
            except StoreUnavailable as error:
                raise Problem(f"The database cannot be used: {error}. Check its disk or its server.") from None
            async with (
                server_of(app, settings),
                ticking(app.tick),
                ticking(app.watch.check, _WATCH_SECONDS),
                asyncio.TaskGroup() as group,
            ):
                if settings.watch:
                    from minutebook.adapters.cli.watching import announce

                    closing.callback(asyncio.create_task(announce(app)).cancel)
                tasks = [group.create_task(serve_one(name, build)) for name, build in builders.items()]
    raise Problem("\n".join(task.result() for task in tasks))


async def _keep_serving(app: App, name: str, platform: Platform, model: ChatModel | None) -> None:
    """Only a `PlatformError` gets out: the core has already retried whatever is worth retrying."""
    greeting = asyncio.create_task(_once_connected(name, platform, model, app.store.shared))
    try:
        while True:
            try:
                return await app.serve(platform)
            except PlatformError:
                raise
            except StoreUnavailable as error:
                log.error(f"{name} waits for the database", cause=str(error))
                await asyncio.sleep(1)
            except Exception:
                log.exception(f"{name} failed, and will be started again")
                await asyncio.sleep(_AGAIN_SECONDS)
    finally:
        greeting.cancel()


async def _once_connected(name: str, platform: Platform, model: ChatModel | None, replica: bool) -> None:
    # A replica answers questions even if it never comes to listen.
    if model and replica:
        await _load(model)
    while not platform.healthy:  # noqa: ASYNC110 (the port has no event for this)
        await asyncio.sleep(0.1)
    log.info(f"Connected to {name}")
    # Loaded now, the model's SDK delays neither the connection nor the first answer.
    if model:
        await _load(model)


async def _load(model: ChatModel) -> None:
    with loading():
        await model.open()
