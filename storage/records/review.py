"""Drafts, proposals, their cards and their votes."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from minutebook.storage.records.pack import Change


class State(StrEnum):
    WAITING = "waiting"
    PUBLISHED = "published"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"
    # What it would change has gone, or is so already.
    OVERTAKEN = "overtaken"


@dataclass(frozen=True, slots=True)
class Proposal:
    project_id: int
    # 0 for a change that its author's act approved, and so never waited.
    number: int
    changes: tuple[Change, ...]
    # An account. None for a proposal that came from Git or an import.
    proposer_id: int | None
    proposer_name: str
    created_at: datetime
    # When this version was made. Earlier votes were for another text.
    amended_at: datetime
    # Where it was made.
    channel_id: int | None = None
    thread: str | None = None
    message: str | None = None
    version: int = 1
    state: State = State.WAITING
    # Typing it was approval enough.
    by_act: bool = False
    # It came from a sentence that may have been only a question.
    bare: bool = False
    # The revision that sent it back for review, if one did.
    sent_back_by: int | None = None
    # The side that it would bring into the project.
    joining_id: int | None = None
    # When it got the approvals that it needs. `wait` counts from here.
    passed_at: datetime | None = None
    revision: int | None = None
    id: int = 0
    # The number of the proposal that an objection took it out of.
    apart_from: int | None = None
    # What objections have taken out since it was last reworded: each change's number, and the proposal's that it is in.
    set_apart: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True, slots=True)
class Card:
    proposal_id: int
    version: int
    channel_id: int
    thread: str | None
    # The key of its post.
    key: str
    id: int = 0


class Relation(StrEnum):
    CONFLICTS = "conflicts"
    REPEATS = "repeats"
    COMPATIBLE = "compatible"


@dataclass(frozen=True, slots=True)
class Hint:
    """How a model thinks that a proposal's present text stands to one decision. No rule of review reads it."""

    proposal_id: int
    # The id of a decision, or of a declined proposal.
    about: str
    # Of the decision's text, since the hint lapses when that changes. Empty for a declined proposal.
    fingerprint: str
    relation: Relation
    id: int = 0


@dataclass(frozen=True, slots=True)
class Vote:
    proposal_id: int
    version: int
    account_id: int
    channel_id: int
    # Which reaction on which card. Empty for a command or a button.
    reaction: str
    approve: bool
    # Both by the platform's clock. They differ once the vote is taken back.
    cast_at: datetime
    changed_at: datetime
    removed: bool = False
    reason: str = ""
    message: str | None = None
    # Its author has sent the reason to every side.
    shared: bool = False
    id: int = 0


@dataclass(frozen=True, slots=True)
class Draft:
    """Changes that go nowhere until a person submits them."""

    project_id: int
    changes: tuple[Change, ...]
    person_id: int
    channel_id: int
    thread: str | None
    message: str | None
    created_at: datetime
    # Written by the model and shown in the thread, so anyone there may submit it.
    by_model: bool = False
    # The proposal that it would amend.
    amends_id: int | None = None
    # It came from the `question` or the `fact` command.
    asking: bool = False
    # False while it is being held against the boundaries, and its author has yet to see its readers.
    shown: bool = True
    id: int = 0
