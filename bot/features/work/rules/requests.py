"""What can be asked of a project's work, and what comes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal

from minutebook.bot.features.work.formats.handoffs import State
from minutebook.bot.features.work.formats.items import Field, Stretch

CLAIM_LENGTH = timedelta(hours=2)


@dataclass(frozen=True, slots=True)
class OpenItem:
    # It needs a title. Dates are whole, as in a file.
    values: Mapping[Field, str]
    type: Literal["open"] = "open"


@dataclass(frozen=True, slots=True)
class UpdateItem:
    """With nothing else given, it confirms that the status still stands."""

    number: int
    values: Mapping[Field, str] = field(default_factory=dict)
    # For the log.
    stretch: Stretch | None = None
    # The disputed fields in which the other value is to stand.
    taking: tuple[Field, ...] = ()
    # Those in which the item's own is.
    keeping: tuple[Field, ...] = ()
    type: Literal["update"] = "update"


@dataclass(frozen=True, slots=True)
class GiveCard:
    # Text by label, as `read_terms` takes it. The id and the giver are filled in.
    fields: Mapping[str, str]
    # The item in whose inbox it goes.
    number: int | None = None
    type: Literal["give"] = "give"


@dataclass(frozen=True, slots=True)
class AnswerCard:
    id: str
    state: State
    reason: str = ""
    # Accepting it opens a work item.
    opening: bool = False
    type: Literal["answer"] = "answer"


@dataclass(frozen=True, slots=True)
class ClaimPaths:
    paths: tuple[str, ...]
    length: timedelta = CLAIM_LENGTH
    type: Literal["claim"] = "claim"


@dataclass(frozen=True, slots=True)
class ReleasePaths:
    # With none, all of the hand's claims.
    paths: tuple[str, ...] = ()
    type: Literal["release"] = "release"


Request = OpenItem | UpdateItem | GiveCard | AnswerCard | ClaimPaths | ReleasePaths


@dataclass(frozen=True, slots=True)
class Outcome:
    # For the event log, in the past tense.
    event: str
    # The new text of each file that changes, by its path from the project's folder.
    files: Mapping[str, str]
    # The item and the card concerned.
    number: int | None = None
    card: str = ""
    # Those claimed or released.
    paths: tuple[str, ...] = ()
