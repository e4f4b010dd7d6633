"""`minutebook run`."""

import gc
import sys
from importlib import import_module

from minutebook.adapters.cli import flags
from minutebook.adapters.cli.loading import loading


def run(
    home: flags.Home = None, model: flags.Model = None, pairs: flags.Set = None, practice: flags.Practice = False
) -> None:
    """Serve Slack, Discord and Matrix; with no tokens, chat here."""
    # A turn's garbage dies young.
    gc.set_threshold(5_000)
    with loading():
        _import_structlog_alone()
        from minutebook.adapters.cli.build import open_settings, start_logs
        from minutebook.adapters.cli.settings import configured

    flags.take(home, model, pairs)
    settings = open_settings()
    if not practice and (builders := configured(settings)):
        with loading():
            from minutebook.adapters.cli.serving import serve

        start_logs(settings, service=True)
        serve(settings, builders)
    else:
        with loading():
            from minutebook.adapters.cli.trial import open_chat

        open_chat(settings, practice=practice)


def _import_structlog_alone() -> None:
    """If it finds Rich it loads 5 MB of it, for tracebacks that these logs never draw."""
    if "rich" not in sys.modules:
        sys.modules["rich"] = None  # type: ignore[assignment]
        try:
            import_module("structlog")
        finally:
            del sys.modules["rich"]
