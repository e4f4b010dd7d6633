"""Logs go to standard error, one entry each, and never hold a token or anyone's words."""

import logging
import re
import sys
import traceback
from collections.abc import Sequence

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

# Where a library's line may begin to quote a value.
_QUOTING = re.compile(r"""[\n({\[<"']""")


class _StandardError:
    """Looks the stream up for each line, since the terminal chat swaps it to keep its prompt whole."""

    def write(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    debug = info = warning = error = critical = write


class _Libraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # The template without its values, which may be payloads. The source's line says the rest.
        template = record.msg if isinstance(record.msg, str) else type(record.msg).__name__
        structlog.get_logger().log(
            logging.ERROR if record.levelno >= logging.ERROR else logging.WARNING,
            _QUOTING.split(template, maxsplit=1)[0].strip(),
            library=record.name,
            source=f"{record.filename}:{record.lineno}",
            exc_info=record.exc_info,
        )


def _trace(logger: WrappedLogger, method: str, event: EventDict) -> EventDict:
    given = event.pop("exc_info", None)
    error = given[1] if isinstance(given, tuple) else sys.exception() if given is True else given
    if isinstance(error, BaseException):
        event["exception"] = "\n".join(_chain(error, set()))
    return event


def _chain(error: BaseException, seen: set[int]) -> list[str]:
    """Tracebacks, the cause first."""
    if id(error) in seen:
        return []
    seen.add(id(error))
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    causes = [*([cause] if cause else []), *(error.exceptions if isinstance(error, BaseExceptionGroup) else [])]
    frames = "".join(traceback.format_tb(error.__traceback__))
    own = f"Traceback (most recent call last):\n{frames}{type(error).__qualname__}: {_safe_text(error)}"
    return [*(block for each in causes for block in _chain(each, seen)), own]


def _safe_text(error: BaseException) -> str:
    """Most errors quote the value at fault, and a database's its parameters. Either may be someone's message."""
    from minutebook.bot.ports.git_host import HostError
    from minutebook.bot.ports.model import ModelFailed
    from minutebook.bot.ports.platform import PlatformError

    if isinstance(error, PlatformError | HostError | ModelFailed | ImportError | NameError):
        return str(error)
    if isinstance(error, OSError) and isinstance(error.strerror, str):
        return error.strerror
    return "[text left out]"


def set_up_logs(level: str = "warning", form: str = "text", secrets: Sequence[str] = ()) -> None:
    render: Processor = (
        structlog.processors.JSONRenderer()
        if form == "json"
        # Naming a formatter keeps Rich from being chosen.
        else structlog.dev.ConsoleRenderer(colors=False, exception_formatter=structlog.dev.plain_traceback)
    )
    # Hiding a placeholder key such as "x" would shred every line.
    hidden = [secret for secret in secrets if len(secret) >= 8]

    def hide(logger: WrappedLogger, method: str, event: EventDict) -> EventDict:
        # Before rendering, whose escapes would change a secret's spelling.
        for name, value in event.items():
            text = value if isinstance(value, str) else str(value)
            for secret in hidden:
                if secret in text:
                    event[name] = text = text.replace(secret, "[hidden]")
        return event

    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            _trace,
            hide,
            render,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _StandardError(),
    )
    # Below warnings, the SDKs log whole payloads.
    logging.basicConfig(level=logging.WARNING, handlers=[_Libraries()], force=True)
    # It warns of every tick that is skipped because the last one is still running.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
