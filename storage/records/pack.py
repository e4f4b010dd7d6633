"""The Context Pack, the changes that can be made to it, and its revisions."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Literal

from minutebook.storage.records.facts import BranchChange


class Kind(StrEnum):
    """A kind of item. The value is the letter in its id."""

    DECISION = "D"
    QUESTION = "Q"
    BOUNDARY = "B"


@dataclass(frozen=True, slots=True)
class Who:
    """A person or group as the pack names them. It means the same in any database."""

    name: str
    # "<installation>/<platform id>", such as "slack:T1/U2". Empty for a name written by hand.
    handle: str = ""
    group: bool = False
    # The side for which an approver counts, once a project has several.
    side: str = ""


@dataclass(frozen=True, slots=True)
class Record:
    """All that a decision holds besides its text. It is approved with the text."""

    why: str = ""
    # The options that were not taken, each with any reason.
    instead_of: tuple[str, ...] = ()
    topic: str = ""
    # The files that it bears on, as gitignore patterns.
    paths: tuple[str, ...] = ()
    # The numbers of the decisions that left the pack as it came in.
    replaces: tuple[int, ...] = ()
    # The last day on which it holds.
    until: date | None = None
    # When its proposer is asked whether it still holds.
    review: date | None = None
    # Only if that was not the day of its publication.
    decided: date | None = None
    # A link, a file or a meeting. Never the place in chat, which not every reader may see.
    source: str = ""
    # From an imported decision record.
    title: str = ""
    context: str = ""


@dataclass(frozen=True, slots=True)
class Item:
    kind: Kind
    # 0 until the item is published.
    number: int
    # As its author typed it. May have several lines, and anything in them.
    text: str
    owner: Who | None = None
    due: date | None = None
    criteria: str = ""
    record: Record = Record()
    # The day on which it was first published, in UTC. It follows from the revisions, and is no part of any.
    added: date | None = field(default=None, compare=False)

    @property
    def decided(self) -> date | None:
        return self.record.decided or self.added

    def has_ended(self, today: date) -> bool:
        return self.record.until is not None and self.record.until < today

    @property
    def id(self) -> str:
        return f"{self.kind}{self.number}"


@dataclass(frozen=True, slots=True)
class Policy:
    quorum: int = 1
    # With none named, whoever the platforms trust by default.
    approvers: tuple[Who, ...] = ()
    parties_each: bool = False
    wait_seconds: int = 0
    # In addition to the workspace's admins and whoever first invited the bot.
    owners: tuple[Who, ...] = ()
    review_days: int = 90


@dataclass(frozen=True, slots=True)
class Pack:
    title: str
    revision: int = 0
    published: date | None = None
    purpose: str = ""
    # A name, for the reader. Rights come from the policy.
    owner: str = ""
    # Ordered by kind, as declared, then by number.
    items: tuple[Item, ...] = ()
    policy: Policy = Policy()
    # Of the revision, which fixes how its file is written and so its hash.
    format: int = field(default=1, compare=False)
    # Only in a pack that was read from PACK.md, which holds this in place of the whole records.
    records_digest: str = field(default="", compare=False)

    @property
    def review_by(self) -> date | None:
        return self.published + timedelta(days=self.policy.review_days) if self.published else None

    def section(self, kind: Kind) -> tuple[Item, ...]:
        return tuple(item for item in self.items if item.kind is kind)

    def find(self, kind: Kind, number: int) -> Item | None:
        return next((item for item in self.items if item.number == number and item.kind is kind), None)


@dataclass(frozen=True, slots=True)
class ItemChange:
    """An addition (nothing before), a removal (nothing after) or a rewording."""

    before: Item | None
    after: Item | None
    type: Literal["item"] = "item"

    @property
    def item(self) -> Item:
        item = self.after or self.before
        assert item is not None
        return item


@dataclass(frozen=True, slots=True)
class PurposeChange:
    before: str
    after: str
    type: Literal["purpose"] = "purpose"


@dataclass(frozen=True, slots=True)
class PolicyChange:
    before: Policy
    after: Policy
    type: Literal["policy"] = "policy"
    # Only in a revision that mended a lock-out: why the earlier policy could not be met, in plain text.
    lockout: str = ""


Change = ItemChange | PurposeChange | PolicyChange | BranchChange


@dataclass(frozen=True, slots=True)
class Revision:
    """What turned one pack into the next. Applying every revision in order rebuilds any pack."""

    project_id: int
    number: int
    # Added items carry the numbers that they were given.
    changes: tuple[Change, ...]
    # The header of the pack as published.
    title: str
    purpose: str
    owner: str
    policy: Policy
    # SHA-256 of PACK.md.
    hash: str
    proposal: int
    proposer: Who
    approvers: tuple[Who, ...]
    at: datetime
    # The last id given out for each letter (D, Q, B, P), so that none is ever reused.
    counters: dict[str, int] = field(default_factory=dict)
    # Empty until the revision is in Git.
    commit: str = ""
    pushed: bool = False
    id: int = 0
    format: int = 1


@dataclass(frozen=True, slots=True)
class Former:
    """A decision that has left the pack, as it last stood."""

    item: Item
    # The revision that took it out, and that revision's day.
    revision: int
    left: date
    # The numbers of the decisions that replaced it.
    successors: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Approval:
    """When one wording of a decision was published, and who approved it."""

    at: datetime
    approvers: tuple[Who, ...]


@dataclass(frozen=True, slots=True)
class Pending:
    """A waiting proposal, as the pack's Proposed section lists it."""

    number: int
    changes: tuple[Change, ...]
    proposer: str
    awaiting: str
