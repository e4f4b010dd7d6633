"""What features add to a turn's prompt, through the hook `contributes`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from minutebook.bot import hooks
from minutebook.storage.tx import Tx

if TYPE_CHECKING:
    from minutebook.bot.persona.context import Context


@dataclass(frozen=True, slots=True)
class Section:
    # It tells the model what the lines are, and how far to trust them.
    heading: str
    # The most useful first. Those that do not fit are left out.
    lines: Sequence[str]
    # The most that it may take of the prompt's budget.
    share: float = 0.06
    # The same from one turn to the next, so it goes early, where a server can cache it.
    stable: bool = False
    # The ids of the messages that it comes from. The stored answer goes when one of them does.
    sources: tuple[int, ...] = ()


Contributor = Callable[[Tx, "Context"], Section | list[Section] | None]
_CONTRIBUTORS: Iterable[Contributor] = hooks.contributes


def sections_for(tx: Tx, context: "Context") -> tuple[Section, ...]:
    given = (contributor(tx, context) for contributor in _CONTRIBUTORS)
    sections = (section for each in given for section in (each if isinstance(each, list) else [each]))
    return tuple(section for section in sections if section and section.lines)
