"""Whose a project's files are, and who may be given a pack that was recovered from them."""

from collections.abc import Sequence

from minutebook.bot.formats.keeper import Keeper, fingerprint
from minutebook.bot.rules.actors import Person
from minutebook.storage.queries.upstream import upstream_of
from minutebook.storage.records.pack import Revision
from minutebook.storage.records.places import Channel, Visibility
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

# The project of a workspace's public channels.
_PUBLIC_SLUG = "team"


def channels_of(tx: Tx, project_id: int) -> list[Channel]:
    return [each for side in tx.sides.where(project_id=project_id) for each in tx.channels.where(side_id=side.id)]


def keeper_of(tx: Tx, project_id: int) -> Keeper:
    channels = channels_of(tx, project_id)
    prints = sorted(fingerprint(each.installation, each.external_id) for each in channels)
    return Keeper(tuple(prints), all(each.visibility is Visibility.PUBLIC for each in channels))


def is_ours(tx: Tx, project_id: int, keeper: Keeper) -> bool:
    """Whether one of its channels is in the project here, or once was."""
    ours = {*keeper_of(tx, project_id).channels, *upstream_of(tx, project_id).channels}
    return not ours.isdisjoint(keeper.channels)


def is_namesake(tx: Tx, project_id: int, keeper: Keeper | None) -> bool:
    """Whether the files are those of another bot's project. One with no channel yet is only being recovered."""
    if keeper is None or not channels_of(tx, project_id):
        return False
    return keeper.channels != upstream_of(tx, project_id).adopted and not is_ours(tx, project_id, keeper)


def is_from_elsewhere(tx: Tx, project_id: int, revisions: Sequence[Revision]) -> bool:
    """For files that name no keeper: whether all who made them are in other workspaces than the project's channels."""
    theirs = [who.handle for each in revisions for who in (each.proposer, *each.approvers) if who.handle]
    ours = tuple(f"{each.installation}/" for each in channels_of(tx, project_id))
    return bool(theirs and ours) and not any(handle.startswith(ours) for handle in theirs)


def is_public(slug: str, keeper: Keeper | None) -> bool:
    return keeper.public if keeper else slug == _PUBLIC_SLUG


def needs_confirming(tx: Tx, project: Project, channel: Channel | None) -> bool:
    """A name proves nothing about a channel, so only a public pack goes unasked, and only to a public channel."""
    upstream = upstream_of(tx, project.id)
    if project.claimed or not project.repository or not (project.revision or upstream.recovered):
        return False
    public = upstream.public if upstream.recovered else is_public(project.slug, None)
    return not (public and channel and channel.visibility is Visibility.PUBLIC)


def may_confirm(tx: Tx, project: Project, person: Person) -> bool:
    """Whom the pack's change rule names; if it names no approver, also whoever has approved a revision."""
    policy = tx.revisions.pack(project).policy
    approvers = policy.approvers or [who for each in tx.revisions.after(project.id, 0) for who in each.approvers]
    handles = {who.handle for who in (*approvers, *policy.owners) if not who.group}
    return any(account.handle in handles for account in tx.accounts.where(person_id=person.id))
