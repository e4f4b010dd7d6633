"""A source being read for decisions, and the checklist that comes of it."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum


class Phase(StrEnum):
    GATHERING = "gathering"
    # It waits for a press: the run is long, or the model has stopped.
    HELD = "held"
    READING = "reading"
    READY = "ready"


@dataclass(frozen=True, slots=True)
class Capture:
    project_id: int
    created_at: datetime
    # Who asked and where. All None on the command line.
    account_id: int | None = None
    channel_id: int | None = None
    thread: str | None = None
    message: str | None = None
    # Of its post.
    key: str = ""
    # The message that was pinned. The post is then in the asker's direct channel.
    pinned: str | None = None
    # It was asked for in a direct message, which a third person may yet join.
    direct: bool = False
    # The channel whose talk or files are read.
    source_id: int | None = None
    # The messages whose files are read, each with its sender's id on the platform.
    carriers: tuple[tuple[str, str], ...] = ()
    name: str = ""
    # A fingerprint of the whole source. Empty once part of that has been erased.
    digest: str = ""
    phase: Phase = Phase.GATHERING
    # How many passages have been read, of how many.
    done: int = 0
    total: int = 0
    # Roughly what a model needs to read them all.
    tokens: int = 0
    with_model: bool = False
    # Markdown: what could not be read, and why the model stopped.
    notices: str = ""
    trouble: str = ""
    # How many were found again that had been submitted or dropped, or are on another checklist.
    known: int = 0
    submitted: int = 0
    page: int = 0
    # Quotations go into the record.
    quoting: bool = False
    # Counts changes to what a press would send, or to whom.
    edition: int = 1
    # A fingerprint of the pack's readers, as its post names them.
    readers: str = ""
    id: int = 0


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A passage that waits to be read, or a message that a candidate rests on."""

    capture_id: int
    position: int
    # A fingerprint that is the same whenever this source is captured.
    place: str
    text: str
    speaker: str
    # The name of its file. Empty for a message.
    file: str
    locator: str
    headings: tuple[str, ...]
    day: date | None
    message_id: int | None
    id: int = 0


@dataclass(frozen=True, slots=True)
class Listed:
    """A candidate on a checklist. It is deleted once submitted or dropped."""

    capture_id: int
    sort: str
    text: str
    why: str
    quotation: str
    confidence: float
    # Of the excerpt in which the quotation begins.
    position: int
    speaker: str
    file: str
    locator: str
    day: date | None
    message_id: int | None
    # For each excerpt that is quoted: its place, and where in it the quotation starts and stops.
    spans: tuple[tuple[str, int, int], ...]
    # The messages that its words may come from.
    cites: tuple[int, ...] = ()
    link: str = ""
    compared: bool = False
    # Numbers of decisions in the pack.
    repeats: int | None = None
    replaces: tuple[int, ...] = ()
    # Given when the checklist is ready, best first, and never changed.
    number: int = 0
    ticked: bool = False
    # The account that reworded it, and the message that did.
    editor_id: int | None = None
    edited_in: str | None = None
    id: int = 0


@dataclass(frozen=True, slots=True)
class Settled:
    """All that is kept of a candidate that was submitted or dropped, or of a source that has none left."""

    project_id: int
    place: str
    start: int = 0
    stop: int = 0
    submitted: bool = False
    id: int = 0
