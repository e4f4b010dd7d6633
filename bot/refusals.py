"""Finding the messages that a provider refuses, so that a conversation can go on without only those."""

from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from minutebook.storage.records.talk import Message

# Enough to find two messages among sixty. Each try costs a prompt.
_MOST_TRIES = 24
_MOST_KNOWN = 1000


@dataclass(slots=True)
class Refusals:
    """Not stored, since the next start may have another provider. An edited message gets a new chance."""

    _known: dict[int, None] = field(default_factory=dict)
    # Questions whose own thread has been told that they were refused.
    _told: deque[int] = field(default_factory=lambda: deque(maxlen=_MOST_KNOWN))

    def __contains__(self, message: Message) -> bool:
        return _mark(message) in self._known

    def note_told(self, message: Message) -> None:
        self._told.append(_mark(message))

    def told_of(self, message: Message) -> bool:
        return _mark(message) in self._told

    async def find(
        self, suspects: Sequence[Message], refuses: Callable[[Sequence[Message]], Awaitable[bool]]
    ) -> set[int]:
        """The ids to leave out of a prompt that was refused. If the tries run out, that includes the untried."""
        groups, found = _halves(suspects), set[int]()
        for _ in range(_MOST_TRIES):
            if not groups:
                break
            if not await refuses(group := groups.pop()):
                continue
            if len(group) > 1:
                groups += _halves(group)
                continue
            found.add(group[0].id)
            self._known[_mark(group[0])] = None
            if len(self._known) > _MOST_KNOWN:
                del self._known[next(iter(self._known))]
        return found | {message.id for group in groups for message in group}


def _halves(messages: Sequence[Message]) -> list[Sequence[Message]]:
    middle = len(messages) // 2
    return [half for half in (messages[:middle], messages[middle:]) if half]


def _mark(message: Message) -> int:
    return hash((message.id, message.text, message.files, message.answer))
