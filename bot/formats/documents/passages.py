"""What every kind of document is read into."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

# What stands between the cells of a row.
CELLS = " | "


class Shape(StrEnum):
    PROSE = "prose"
    HEADING = "heading"
    ITEM = "item"
    # The first row of a table.
    COLUMNS = "columns"
    ROW = "row"
    CODE = "code"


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
    shape: Shape = Shape.PROSE
    # A heading's level, or how deep in a list it stands. Both begin at 1.
    depth: int = 0


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    passages: tuple[Passage, ...]
    # The day that it gives for itself, in its name or at its top.
    day: date | None = None
    # A sentence for the reader, if a part could not be read.
    warning: str = ""


class Unreadable(Exception):
    """The text is one or two short sentences, with the cause and the remedy."""
