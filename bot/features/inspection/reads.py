"""What is known of the files in a project's repository, and who may be shown their names."""

from dataclasses import dataclass, field
from datetime import datetime

from pydantic import TypeAdapter

from minutebook.bot.reads.audience import all_may_read_code
from minutebook.storage.git.address import shown
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

MARK = "paths"


@dataclass(frozen=True, slots=True)
class Sighting:
    """The team's branch, as last seen."""

    repository: str = ""
    tip: str = ""
    revision: int = 0
    places: tuple[str, ...] = ()
    # By `key_of`, for the decisions whose paths have ever matched here: when they ceased to, if they have. Paths that
    # never matched may be of code in another repository.
    ceased: dict[str, datetime | None] = field(default_factory=dict)


STORED = TypeAdapter(Sighting)


def sighting_of(tx: Tx, project: Project) -> Sighting:
    stored = tx.marks.value(MARK, str(project.id)) if project.repository else None
    found = STORED.validate_json(stored) if stored else Sighting()
    return found if found.repository == shown(project.repository) else Sighting()


def may_see_names(tx: Tx, project: Project, channel: Channel) -> bool:
    """The bot cannot know who reads the repository, so it names files only in a project with one side."""
    if channel.checked_at is None or [side.id for side in tx.sides.where(project_id=project.id)] != [channel.side_id]:
        return False
    return all_may_read_code(tx, channel)
