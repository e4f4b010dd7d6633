"""Pull requests in the repositories that the bot watches, and what it has made of each."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Verdict:
    """How one wording of a decision bears on one head."""

    decision: int
    # Of the decision as it then read.
    seal: str
    files: tuple[str, ...] = ()
    # False until a model has held the change against it.
    judged: bool = False
    # It was only a weak match, which nobody hears of unless it is a conflict.
    near: bool = False
    conflict: bool = False
    # The evidence for a conflict.
    file: str = ""
    line_number: int = 0
    line: str = ""
    removed: bool = False
    note: str = ""


@dataclass(frozen=True, slots=True)
class Pull:
    project_id: int
    repository: str
    number: int
    title: str = ""
    url: str = ""
    # The commit, and the branch that it would go into, which the verdicts are about.
    head: str = ""
    base: str = ""
    verdicts: tuple[Verdict, ...] = ()
    # Of all that the last inspection went by. It is inspected again when that changes.
    seal: str = ""
    # Why the last inspection fell short, how often in a row that has happened, and when to try again.
    trouble: str = ""
    failures: int = 0
    retry_at: datetime | None = None
    # Seals of what the host shows. Empty while that is not known.
    comment: str = ""
    status: str = ""
    # The decisions whose conflicts the team has heard of, and the post that told it, with a seal of its text.
    told: tuple[int, ...] = ()
    told_at: datetime | None = None
    channel_id: int | None = None
    key: str = ""
    notice: str = ""
    closed_at: datetime | None = None
    id: int = 0
