"""How any command opens the settings, the store and the app. Import it inside the command: it is heavy.

settings = open_settings()
with open_store(settings) as store:
    store.read_now(...)

Raise `Problem` to stop with a message and no traceback.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from minutebook.adapters.cli import flags
from minutebook.adapters.cli.extras import needs_extra
from minutebook.adapters.cli.home import DATABASE, REPOS, damaged, finish_move, make_private
from minutebook.adapters.cli.logs import set_up_logs
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings, variable
from minutebook.adapters.cli.sources import load_settings
from minutebook.adapters.model.client import ChatModel, Server
from minutebook.adapters.model.embeddings import RemoteEmbedder
from minutebook.adapters.model.local_embeddings import PREFIX, LocalEmbedder
from minutebook.adapters.scheduler.clock import SystemClock
from minutebook.bot.ports import Clock

if TYPE_CHECKING:
    from minutebook.bot.app import App
    from minutebook.bot.ports.git_host import Watched
    from minutebook.storage.store import Store


def open_settings(*, service: bool = False) -> Settings:
    """The settings, with logs set up. Only a service logs routine events unasked."""
    set_up_logs()
    settings = load_settings(flags.given)
    start_logs(settings, service=service)
    return settings


def start_logs(settings: Settings, *, service: bool) -> None:
    level = settings.log_level if service or "log_level" in settings.model_fields_set else "warning"
    set_up_logs(level, settings.log_format, settings.secrets)


def repos_of(settings: Settings) -> Path:
    return settings.home / REPOS


def sqlite_file(settings: Settings) -> Path | None:
    """None on PostgreSQL."""
    if not settings.database_url:
        return settings.home / DATABASE
    path = settings.database_url.removeprefix("sqlite:///")
    return Path(path).absolute() if path != settings.database_url else None


@contextmanager
def open_store(settings: Settings) -> Iterator["Store"]:
    """It takes no lock, so it works beside a running bot."""
    from sqlalchemy.exc import DBAPIError

    from minutebook.storage.migrations import NewerSchema
    from minutebook.storage.sqlite import is_sound, means_damage
    from minutebook.storage.store import Store

    make_private(settings.home)
    finish_move(settings.home)
    file = sqlite_file(settings)
    try:
        if file:
            # SQLite gives its log files the mode of the database.
            if not file.exists():
                file.touch(0o600)
            elif not file.stat().st_size and any(repos_of(settings).glob("*.git")):
                # SQLite would take it for a new database.
                raise damaged(file, "it is empty, though this home has projects")
            elif file.stat().st_mode & 0o077:
                file.chmod(0o600)
        store = Store(f"sqlite:///{file}" if file else settings.database_url)
    except NewerSchema as error:
        raise Problem(str(error)) from None
    except ModuleNotFoundError:
        raise Problem(needs_extra(variable("database_url"), "postgres")) from None
    except (OSError, DBAPIError) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error.orig).partition("\n")[0]
        if file and means_damage(error):
            raise damaged(file, str(cause)) from None
        setting = variable("database_url" if settings.database_url else "home")
        raise Problem(f"{file or 'The database'} cannot be opened: {cause}. Check {setting}.") from None
    try:
        yield store
    except DBAPIError as error:
        # Opening reads only a few pages. And the command may have had another database open.
        if file and means_damage(error) and not is_sound(file):
            raise damaged(file, str(error.orig)) from None
        raise
    finally:
        store.close()


def open_existing_store(settings: Settings) -> AbstractContextManager["Store"]:
    """For a command that would only mislead if a mistyped home gave it an empty database."""
    if (file := sqlite_file(settings)) and not file.exists():
        raise Problem(f"There is no database at {file}. If the bot runs with another MINUTEBOOK_HOME, set it.")
    return open_store(settings)


def build_model(settings: Settings, field: str = "model") -> ChatModel | None:
    """The model that `field` names: "model" or "small_model"."""
    server = Server(
        url=settings.openai_base_url,
        key=settings.openai_api_key,
        silence_seconds=settings.model_timeout.total_seconds(),
        deadline_seconds=settings.model_deadline.total_seconds(),
        temperature=settings.temperature,
        max_tokens_field=settings.max_tokens_field,
        reasoning_effort=settings.reasoning_effort,
        thinking_tokens=settings.thinking_tokens,
        api=settings.model_api,
    )
    name = getattr(settings, field)
    return ChatModel(server, name, setting=variable(field)) if name else None


def build_embedder(settings: Settings) -> LocalEmbedder | RemoteEmbedder | None:
    name = settings.embedding_model
    if name.startswith(PREFIX):
        return LocalEmbedder(name)
    server = Server(settings.openai_base_url, settings.openai_api_key, settings.model_timeout.total_seconds())
    return RemoteEmbedder(server, name) if name else None


@asynccontextmanager
async def open_watched(settings: Settings) -> AsyncIterator[list["Watched"]]:
    if not settings.watch:
        yield []
        return
    from minutebook.adapters.git_hosts.naming import choose_tokens, read_tokens, read_watched
    from minutebook.adapters.git_hosts.opening import open_hosts
    from minutebook.bot.ports.git_host import Watched

    projects = read_watched(settings.watch)
    # A host's limits run in real time, even when the terminal chat skips ahead.
    hosts = open_hosts(choose_tokens(list(projects), read_tokens(settings.watch_token)), SystemClock())
    try:
        yield [
            Watched(
                host,
                projects[host.repository],
                strict=settings.watch_strict,
                every=settings.watch_every,
                disclose=host.repository.key in settings.disclosed,
            )
            for host in hosts
        ]
    finally:
        for host in hosts:
            await host.close()


@asynccontextmanager
async def open_app(
    settings: Settings, store: "Store", clock: Clock | None = None, model: ChatModel | None = None
) -> AsyncIterator["App"]:
    """The app, not yet started: only the process that serves the platforms should take up their jobs."""
    from minutebook.bot.app import App

    model, small_model = model or build_model(settings), build_model(settings, "small_model")
    embedder = build_embedder(settings)
    async with open_watched(settings) as watched:
        app = App(
            store=store,
            options=settings,
            clock=clock or SystemClock(),
            repos=repos_of(settings),
            model=model,
            small_model=small_model,
            embedder=embedder,
            watched=watched,
        )
        try:
            yield app
        finally:
            await app.stop()
            for each in (model, small_model, embedder):
                if each:
                    await each.close()
