"""How things stand between a project and its repository."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Upstream:
    project_id: int
    # The team's branch. Empty until the remote has been asked for its default.
    branch: str = ""
    # Each branch's commit when its news was last heard.
    heard: dict[str, str] = field(default_factory=dict)
    # Fingerprints of the edits that stand in Git and have been dealt with, so that none is proposed twice.
    edits: tuple[str, ...] = ()
    # The team's branch declined the last push, which went to the bot's own.
    detour: bool = False
    # Revisions that are on the bot's branch and not yet on the team's.
    behind: int = 0
    # Why the last exchange failed. It holds no credential.
    problem: str = ""
    failing_since: datetime | None = None
    # The team has been told of this spell of trouble.
    told: bool = False
    # The files were last seen ahead of the database, and unusable, so the hold stays.
    stopped: bool = False
    # The operator named no branch, so the repository's default is meant, whatever it comes to be called.
    follows_default: bool = False
    # The last commit that the team's branch was known to have.
    tip: str = ""
    # The parts that the last pass left out, each with its cause.
    skipped: dict[str, str] = field(default_factory=dict)
    # Files on the team's branch that cannot be read.
    unread: tuple[str, ...] = ()
    # Commits that removed approved changes, and that the team has been told of.
    undoing: tuple[str, ...] = ()
    # Fingerprints of every channel that the project has had.
    channels: tuple[str, ...] = ()
    # The files were there before this database. Then: whether they were public, and the channels that they named.
    recovered: bool = False
    public: bool = False
    found: tuple[str, ...] = ()
    # The channels of an earlier keeper, whose files have been confirmed as this project's.
    adopted: tuple[str, ...] = ()
    # The clone is known not to be a leftover of another database's project.
    vetted: bool = False
    # The problem that the team was last asked to have the operator mend, in this spell of trouble.
    said: str = ""
    # The host's own words: why it takes nothing from the bot, and why the team's branch declined the last push.
    refusal: str = ""
    declined: str = ""
