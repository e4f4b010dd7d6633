"""How a command is declared."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TypeVar

from minutebook.bot.hooks import COMMANDS

Handler = TypeVar("Handler", bound=Callable[..., None])

# Pieces of patterns. A group's name is the handler's argument.
NUMBER = r"(?P<number>\d{1,9})"
TEXT = r"(?P<text>\S.*)"
END = r"[\s.!。！]*"
STATING = r"(?:is|are|was|were|has|have|does|should|would|will|must|can|needs?|wants?|seems?)(?:n?['’]t)?"
# Before free text that is only a name or a time: "project new features are late" is conversation.
NO_STATEMENT = rf"(?!.*\s{STATING}\s)"
ASKED = r"[\s.!?。！？]*"


class Effect(StrEnum):
    """What a command does, which decides what the persona may do with it."""

    # The persona runs it at once. What it whispers goes to the asker, and not to the model.
    READS = "reads"
    # The persona only prepares it, and the asker presses.
    CHANGES = "changes"
    # Only the person can give it.
    PERSONAL = "personal"


READS, CHANGES, PERSONAL = Effect


@dataclass(frozen=True)
class Form:
    """One way to use a command."""

    example: str
    summary: str
    # What must follow the command's name: without a slash, where a sentence must not be taken for it, and with.
    strict_pattern: str
    loose_pattern: str
    run: Callable[..., None]
    effect: Effect = PERSONAL
    # For the model: what the example's arguments mean, where it does not show that.
    means: str = ""
    # It is in every prompt. The model asks for the others when it needs them.
    everyday: bool = False
    # Patterns for whole messages that mean this form and do not begin with the command's name.
    phrases: tuple[str, ...] = ()

    # Compiled when first tried: most never are, and together they would slow the start.
    @cached_property
    def strict(self) -> re.Pattern[str]:
        return re.compile(self.strict_pattern, re.IGNORECASE | re.DOTALL)

    @cached_property
    def loose(self) -> re.Pattern[str]:
        return re.compile(self.loose_pattern, re.IGNORECASE | re.DOTALL)


@dataclass(slots=True)
class Declared:
    name: str
    forms: list[Form] = field(default_factory=list)
    # Also a slash command of its own.
    slash: bool = False
    aliases: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        return self.forms[0].summary

    @property
    def topic(self) -> str | None:
        """Its heading in `help all`: the `TOPIC` of the module that declares it."""
        return getattr(sys.modules[self.forms[0].run.__module__], "TOPIC", None)

    @property
    def usage(self) -> str:
        return self.forms[0].example.removeprefix(self.name).strip(": ")


def command(
    example: str,
    summary: str,
    pattern: str = END,
    *,
    loose: str | None = None,
    slash: bool = False,
    aliases: tuple[str, ...] = (),
    effect: Effect = PERSONAL,
    means: str = "",
    everyday: bool = False,
    phrases: tuple[str, ...] = (),
) -> Callable[[Handler], Handler]:
    """Declare one form of the command that `example` begins with. The first form that fits is used.

    One that does not give its `effect` is never offered to the model.
    """

    def declare(run: Handler) -> Handler:
        name = re.split(r"[ :]", example)[0]
        declared = COMMANDS.setdefault(name, Declared(name))
        declared.forms.append(Form(example, summary, pattern, loose or pattern, run, effect, means, everyday, phrases))
        declared.slash |= slash
        declared.aliases += aliases
        return run

    return declare
