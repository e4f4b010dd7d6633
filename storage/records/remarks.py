"""What people say of a proposal besides their votes, and what the bot has asked them about one."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from minutebook.storage.records.pack import Change


class RemarkKind(StrEnum):
    # It shows on the card, and blocks nothing.
    CONCERN = "concern"
    # Another text, for the proposer to take or decline.
    SUGGESTION = "suggestion"
    # Given after the objection. The vote shows it, and this says which message it came from.
    REASON = "reason"
    # Why a revert was proposed.
    MOTIVE = "motive"
    # The text before the last amendment.
    WORDING = "wording"


@dataclass(frozen=True, slots=True)
class Remark:
    kind: RemarkKind
    proposal_id: int
    version: int
    account_id: int
    # Where it was written.
    channel_id: int
    message: str | None
    text: str = ""
    changes: tuple[Change, ...] = ()
    # Its author has sent it to every side.
    shared: bool = False
    # For a suggestion: the key of its post, and the card that it stands under.
    key: str | None = None
    card_id: int | None = None
    id: int = 0


class CueKind(StrEnum):
    # They wait for a press.
    APPROVAL = "approval"
    REVERT = "revert"
    # They wait for the person's words.
    REASON = "reason"
    CONCERN = "concern"


@dataclass(frozen=True, slots=True)
class Cue:
    """A private question to one person about one text. It holds none of their words."""

    kind: CueKind
    proposal_id: int
    version: int
    account_id: int
    # What a press runs, or the start of the command that their words complete.
    command: str
    # Of its post. None for a notice that only buttons answer.
    key: str | None
    created_at: datetime
    id: int = 0
