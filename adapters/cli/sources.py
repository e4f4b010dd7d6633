"""Where settings come from, strongest first: flags, the environment, `.env` and `minutebook.toml`."""

import io
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import structlog
from dotenv.parser import parse_stream
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from minutebook.adapters import mcp
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import PREFIX, Settings, variable
from minutebook.bot.formats.decoding import NotText, decode

DOTENV, TOML = Path(".env"), Path("minutebook.toml")
_ENVIRONMENT = "the environment"
_FIELDS = {variable(name): field for name, field in Settings.model_fields.items()}
# What a word processor or a chat program makes of quotes and spaces.
_CURLY_VALUE = re.compile(r"(?m)^([^=#\n]{1,80}=[ \t]{0,20})[“”‘’„]([^\n]*)[“”‘’][ \t]*$")
_ODD_SPACE = re.compile(r"(?m)^[^=#\n]{1,80}[=＝][ \t\xa0\u3000]*")


@dataclass(frozen=True, slots=True)
class Given:
    """A value, and how and where its name was written."""

    name: str
    value: object
    source: str


def load_settings(flags: Mapping[str, object] | None = None) -> Settings:
    """Raises `Problem`, with a line for everything that is wrong."""
    return validated(gather(flags or {}))


def validated(given: Mapping[str, Given]) -> Settings:
    try:
        return Settings.model_validate({name: entry.value for name, entry in given.items()})
    except ValidationError as error:
        raise Problem("\n".join(_explain(detail, given) for detail in error.errors())) from None


def gather(flags: Mapping[str, object], *, files: bool = True) -> dict[str, Given]:
    """What has been set, by variable. An empty value counts as not set."""
    shared = [*(_dotenv() if files else ())]
    shared += [Given(name, value, _ENVIRONMENT) for name, value in os.environ.items()]
    named = [(_variable_for(entry.name), entry) for entry in (_toml() if files else ())]
    # The environment and `.env` are shared with other programs, whose names are none of our business.
    named += [(entry.name.upper(), entry) for entry in shared if entry.name.upper() in _FIELDS]
    named += [(_variable_for(name), Given(name, value, "a flag")) for name, value in flags.items()]
    given = {name: entry for name, entry in named if name in _FIELDS and str(entry.value).strip()}

    problems = [_unknown(entry, name) for name, entry in named if name not in _FIELDS]
    for entry in shared:
        name = entry.name.upper()
        if name in _FIELDS or name in (mcp.URL, mcp.TOKEN) or not entry.value:
            continue
        meant = _meant(name)
        ours = name.startswith(PREFIX)
        if (meant and (ours or meant not in given)) or (ours and entry.source != _ENVIRONMENT):
            problems.append(_unknown(entry, name))
        elif ours:
            # Kubernetes, for one, makes up variables from a service's name.
            structlog.get_logger().warning("This is not a setting, and is ignored", name=entry.name)
    if problems:
        raise Problem("\n".join(problems))
    return given


def _explain(error: ErrorDetails, given: Mapping[str, Given]) -> str:
    cause = error["msg"].removeprefix("Value error, ").rstrip(".")
    if not error["loc"]:
        return f"{cause}."
    name = _variable_for(str(error["loc"][0]))
    cause = re.sub(r"^(Input|String) should", "it should", cause).partition(", unable to")[0]
    if name not in given:
        return f"{name} cannot be used: {cause}."
    entry = given[name]
    written = name if entry.name.upper() == name else f"{entry.name} ({name})"
    value = f" ({str(entry.value)[:60]!r})" if _FIELDS[name].repr else ""
    return f"{written} in {entry.source}{value} cannot be used: {cause}."


def read_text(path: Path) -> str:
    """Empty if there is no such file. A virtual environment may be called `.env` too."""
    try:
        return "" if path.is_dir() else decode(path.read_bytes())
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}. Check its owner and permissions.") from None
    except NotText as error:
        raise Problem(f"{path} cannot be read: {error}.") from None


def tidy(text: str) -> str:
    text = _ODD_SPACE.sub(lambda match: re.sub("[\xa0\u3000]", " ", match[0]).replace("＝", "="), text)
    return _CURLY_VALUE.sub(r'\1"\2"', text)


def _dotenv() -> Iterator[Given]:
    for binding in parse_stream(io.StringIO(tidy(read_text(DOTENV)))):
        raw = binding.original.string
        # A binding starts at the blank lines before it.
        line = binding.original.line + raw[: len(raw) - len(raw.lstrip())].count("\n")
        if binding.error or (binding.key and binding.value is None and _meant(binding.key.upper())):
            raise Problem(f"Line {line} of {DOTENV} cannot be read. Write NAME=value, and close any quotes.")
        if binding.key and binding.value is not None:
            yield Given(binding.key, binding.value, f"{DOTENV} line {line}")


def _toml() -> Iterator[Given]:
    try:
        table = tomllib.loads(tidy(read_text(TOML)))
    except tomllib.TOMLDecodeError as error:
        raise Problem(
            f'{TOML} cannot be read: {error}. Write each setting once, as name = "value", '
            "and a Windows path in 'single quotes'."
        ) from None
    for name, value in table.items():
        # `bot_token` under [slack] is `slack_bot_token`.
        entries = {f"{name}.{key}": v for key, v in value.items()} if isinstance(value, dict) else {name: value}
        for key, entry in entries.items():
            yield Given(key, entry, str(TOML))


def _variable_for(name: str) -> str:
    return variable(re.sub(r"[-. ]", "_", name.strip().lower()).removeprefix(PREFIX.lower()))


def _meant(name: str) -> str | None:
    """The setting that this name is one slip away from."""
    # Slack's own tools read this one.
    if name == "SLACK_API_TOKEN":
        return None
    alike = [known for known in _FIELDS if abs(len(known) - len(name)) <= 2]
    return next(iter(get_close_matches(name, alike, 1, 0.9)), None)


def _unknown(entry: Given, name: str) -> str:
    short = {known.removeprefix(PREFIX): known for known in _FIELDS}
    close = get_close_matches(name.removeprefix(PREFIX), short, 1, 0.55)
    if meant := _meant(name) or (short[close[0]] if close else None):
        plain = entry.source == str(TOML) and entry.name.islower()
        remedy = f"Did you mean {meant.removeprefix(PREFIX).lower() if plain else meant}?"
    else:
        remedy = "Remove it; docs/settings.md lists them all."
    return f"{entry.name} in {entry.source} is not a setting. {remedy}"
