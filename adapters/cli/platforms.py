"""How a platform is declared, and found: it is the `PLATFORM` of `declaration.py` in a folder of `adapters/`.

Every command that reads settings loads every declaration, so one imports its adapter only inside its functions.
"""

from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from minutebook import adapters
from minutebook.bot.ports.platform import Platform

S = TypeVar("S")


class PlatformSettings(BaseModel):
    """Becomes a part of `Settings`. A field begins with its folder's name: `slack_api_url` is SLACK_API_URL."""

    # Only the whole is ever validated, and building a validator for each part would slow the start.
    model_config = ConfigDict(frozen=True, defer_build=True)


@dataclass(frozen=True, kw_only=True)
class Step(Generic[S]):
    """What `init` asks for and `doctor` tries."""

    name: str
    # Where to get the answers, given the persona's name.
    introduce: Callable[[str], str]
    # Each setting's field, with the words that ask for it. The first switches the whole on.
    questions: Mapping[str, str]
    # What is wrong, if anything, each with its remedy.
    check: Callable[[S], Coroutine[Any, Any, list[str]]]
    # What works as it is but could do more, for `doctor` to note once the check has passed.
    advise: Callable[[S], Coroutine[Any, Any, list[str]]] | None = None

    @property
    def switch(self) -> str:
        return next(iter(self.questions))


@dataclass(frozen=True, kw_only=True)
class Declaration(Step[S]):
    settings: type[S]
    # The path is a folder in the home that is the platform's own to make and use.
    build: Callable[[S, Path], Platform]
    # The fields that are set together or not at all, if those are not just the ones asked for. Given the
    # settings, and whether the HTTP server is on. Raises `ValueError` for a mix that cannot work.
    together: Callable[[S, bool], tuple[str, ...]] | None = None
    # What to do once the bot runs, as a clause. `{name}` is the persona's.
    then: str = ""
    # The lowest comes first, in `init`, `doctor` and the settings' page.
    rank: int = 100

    @property
    def folder(self) -> str:
        return self.settings.__module__.split(".")[-2]


@cache
def declared() -> tuple[Declaration[Any], ...]:
    # By file name, so that no other adapter is imported to be asked.
    folders = {file.parent.name for root in adapters.__path__ for file in Path(root).glob("*/declaration.py")}
    found = (import_module(f"{adapters.__name__}.{folder}.declaration").PLATFORM for folder in folders)
    return tuple(sorted(found, key=lambda platform: (platform.rank, platform.name)))
