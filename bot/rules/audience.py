"""The audience rule: what was learned in one place goes only where no new reader would get it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from minutebook.storage.records.places import Channel, Role, Visibility

# Changes of membership come as events. This bounds the harm of one that never came.
TRUSTED_FOR = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Audience:
    channel_id: int
    project_id: int | None
    # None where a platform has no such thing.
    workspace: tuple[str, str] | None
    # Every full member of the workspace can read it, listed or not, and so can whoever joins it later.
    public: bool
    people: frozenset[int]
    # Those of `people` who can read only the channels that they were added to. An app is not one: whoever runs the
    # workspace has let it in, and it can join any public channel.
    outsiders: frozenset[int]
    # False if the list may be out of date.
    known: bool


def audience_of(channel: Channel, project_id: int | None, readers: Iterable[tuple[int, Role]]) -> Audience:
    """A reader is a person's id, and their role in the channel."""
    readers = list(readers)
    return Audience(
        channel_id=channel.id,
        project_id=project_id,
        workspace=(channel.installation, channel.workspace) if channel.workspace else None,
        public=channel.visibility is Visibility.PUBLIC,
        people=frozenset(person_id for person_id, _ in readers),
        outsiders=frozenset(person_id for person_id, role in readers if role is Role.GUEST),
        known=channel.present and channel.checked_at is not None,
    )


def may_travel(source: Audience, target: Audience, *, personal: bool = False) -> bool:
    """Personal memory follows its owner across projects. Nothing else does."""
    if source.channel_id == target.channel_id:
        return True
    # A closed place always has someone in it, so an empty list is a wrong one.
    if not (source.known and target.known and (target.public or target.people)):
        return False
    if not personal and (source.project_id is None or source.project_id != target.project_id):
        return False
    if source.public and source.workspace and source.workspace == target.workspace:
        return target.outsiders <= source.people
    return not target.public and target.people <= source.people


def may_read_code(role: Role, visibility: Visibility) -> bool:
    """Of a repository that is not public. In an open channel of an open workspace, anyone may have walked in."""
    return role is not Role.GUEST and not (role is Role.MEMBER and visibility is Visibility.PUBLIC)
