"""What the tools work on: the files of a clone, or the running bot. It lasts for one call."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Protocol

from minutebook.bot.features.work.formats.board import Board
from minutebook.bot.features.work.rules.hands import Hand
from minutebook.bot.features.work.rules.requests import Outcome, Request
from minutebook.bot.features.work.rules.today import Today
from minutebook.bot.reads.decisions import Found
from minutebook.storage.records.facts import Fact
from minutebook.storage.records.pack import Pack, Pending, Revision, Who


class ToolError(Exception):
    """The cause and the remedy, for the agent to read. Nothing has been written."""


@dataclass(frozen=True, slots=True)
class Published:
    pack: Pack
    # None where it cannot be known.
    pending: Sequence[Pending] | None = None
    warning: str = ""


class Desk(Protocol):
    @property
    def now(self) -> datetime: ...

    @property
    def day(self) -> date:
        """Where the agent's person is."""

    @property
    def hand(self) -> Hand: ...

    @property
    def board(self) -> Board: ...

    def published(self) -> Published: ...

    def pack_at(self, revision: int) -> Pack: ...

    def revisions_after(self, revision: int) -> Sequence[Revision]: ...

    def find(self, text: str, limit: int, *, by_meaning: bool = True) -> list[Found]:
        """Decisions, past ones too, the best first. The meaning is that of the tool's `subject`."""

    def is_close(self, found: Found) -> bool:
        """In meaning."""

    def facts(self) -> Sequence[Fact]: ...

    def today(self) -> Today: ...

    def person(self, name: str) -> Who: ...

    def perform(self, request: Request, under: str) -> Outcome:
        """Afterwards `board` has the change."""

    def draft(self, text: str) -> str:
        """Returns what has become of it, and what a person must do next."""

    def drafted_questions(self) -> Sequence[str]:
        """Those that agents have drafted, and that nobody is known to have sent."""

    def draft_question(self, text: str) -> str:
        """Returns what a person must do next."""
