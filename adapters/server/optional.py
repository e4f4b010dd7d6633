from contextlib import AbstractAsyncContextManager, nullcontext

from minutebook.adapters.cli.settings import Settings
from minutebook.bot.app import App


def server_of(app: App, settings: Settings) -> AbstractAsyncContextManager[object]:
    """The HTTP server, if it is on. Otherwise none of its libraries is loaded."""
    if not settings.listen:
        return nullcontext()
    from minutebook.adapters.server.http import listening

    return listening(app, settings)
