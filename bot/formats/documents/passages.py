"""What every kind of document is read into."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph, a list item, a row, a speaker's turn or a message."""

    text: str
    speaker: str = ""
    # How a reader finds it again: "00:12:31", "page 3" or "line 40".
    where: str = ""
    # The headings that it stands under, the nearest last.
    headings: tuple[str, ...] = ()
    day: date | None = None
    # Set if it is a stored chat message.
    message_id: int | None = None


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    passages: tuple[Passage, ...]
    # The day that it gives for itself, in its name or at its top.
    day: date | None = None


class Unreadable(Exception):
    """The text is one or two short sentences, with the cause and the remedy."""
