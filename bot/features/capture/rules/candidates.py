"""What the pipeline finds."""

from dataclasses import dataclass
from enum import StrEnum

from minutebook.bot.formats.documents.passages import Passage


class Sort(StrEnum):
    DECISION = "decision"
    QUESTION = "question"
    WORK = "work"


@dataclass(frozen=True, slots=True)
class Candidate:
    sort: Sort
    # One sentence that stands alone.
    text: str
    # The source's own words, as code found them in `passage`, or in it and those that follow.
    quotation: str
    passage: Passage
    why: str = ""
    # From 0 to 1, for the order of the checklist. What the source marks itself has 1.
    confidence: float = 1.0
