"""The audience rule, applied to what is stored."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from minutebook.bot.reads.projects import project_id_of, visible_projects
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.audience import TRUSTED_FOR, Audience, audience_of, may_read_code, may_travel
from minutebook.storage.records.places import Channel, Role, Visibility
from minutebook.storage.records.projects import Project
from minutebook.storage.records.talk import Note
from minutebook.storage.search.index import Scope
from minutebook.storage.tx import Tx


def audience(tx: Tx, channel: Channel, person: Person | None = None) -> Audience:
    readers = ((seat.person_id, seat.role) for seat in tx.memberships.in_channel(channel.id))
    return audience_of(channel, project_id_of(tx, channel, person), readers)


def may_use(tx: Tx, source_id: int, channel: Channel, person: Person) -> bool:
    """Whether what was said in the source channel may be repeated to this person in this one."""
    if source_id == channel.id:
        return True
    return may_travel(audience(tx, tx.channels.get(source_id), person), audience(tx, channel, person))


def all_may_read_code(tx: Tx, channel: Channel) -> bool:
    return all(may_read_code(seat.role, channel.visibility) for seat in tx.memberships.in_channel(channel.id))


def usable_notes(tx: Tx, speaker: Person, channel: Channel) -> list[Note]:
    notes = tx.notes.where(person_id=speaker.id)
    if channel.direct:
        return notes
    allowed = _readable_here(tx, channel, {note.channel_id for note in notes if note.channel_id})
    return [note for note in notes if note.everywhere or note.channel_id in allowed]


def may_repeat(tx: Tx, channel: Channel, project_id: int | None, source_ids: Collection[int]) -> set[int]:
    """Of the channels and packs that answers here once drew on, those that everyone here can still read."""
    allowed = {source.id for source in sources_for(tx, channel, project_id, among=source_ids)}
    if packs := {each for each in source_ids if each < 0}:
        allowed |= packs & {each.source_id for each in other_packs(tx, channel)}
    return allowed | _readable_here(tx, channel, set(source_ids) - allowed - packs)


@dataclass(frozen=True, slots=True)
class OtherPack:
    """Another project's pack, which everyone in a private channel may read."""

    project: Project
    # The project's channels whose lists of members this rests on, and that were read too long ago to trust.
    unconfirmed: tuple[Channel, ...] = ()

    @property
    def source_id(self) -> int:
        """In a message's `drawn_from`, where the sign tells it from a channel."""
        return -self.project.id


def other_packs(tx: Tx, channel: Channel) -> list[OtherPack]:
    """Each member must be able to read one of the project's channels, though not all the same one."""
    if channel.visibility is Visibility.PUBLIC or channel.direct or not channel.side_id:
        return []
    here = audience(tx, channel)
    if not (here.known and here.people):
        return []
    found = []
    # What all may read, any one may: a guest, if there is one, narrows it most.
    for project_id in visible_projects(tx, min(here.outsiders or here.people)):
        if project_id != here.project_id and (unconfirmed := _all_read(tx, channel, here, project_id)) is not None:
            found.append(OtherPack(tx.projects.get(project_id), unconfirmed))
    return found


def _all_read(tx: Tx, channel: Channel, here: Audience, project_id: int) -> tuple[Channel, ...] | None:
    """None if someone here cannot read the project. Otherwise, the lists that must be read again to be sure."""

    def is_old(source: Channel) -> bool:
        return source.checked_at is None or tx.now - source.checked_at > TRUSTED_FOR

    sources = [each for each in tx.channels.of_project(project_id) if each.checked_at]
    shared = tx.readers.shared(channel.id, tuple(Role), [each.id for each in sources])
    left, old = set(here.people), []
    for source in sorted(sources, key=is_old):
        theirs = audience_of(source, project_id, ())
        readers = set(shared.get(source.id, ()))
        if theirs.public and theirs.workspace and theirs.workspace == here.workspace:
            readers |= here.people - here.outsiders
        if left & readers:
            left -= readers
            old += [source] * is_old(source)
    return None if left else tuple(old)


def _readable_here(tx: Tx, channel: Channel, source_ids: set[int]) -> set[int]:
    if not (elsewhere := source_ids - {channel.id}):
        return {channel.id}
    here = audience(tx, channel)
    sources = (audience(tx, source) for source in tx.channels.among(elsewhere))
    return {channel.id, *(source.channel_id for source in sources if may_travel(source, here, personal=True))}


def scope_for(tx: Tx, channel: Channel, project_id: int | None) -> Scope:
    """All the talk that this audience may see, its own included."""
    return Scope(project_id, (channel.id, *(source.id for source in sources_for(tx, channel, project_id))))


def sources_for(
    tx: Tx, channel: Channel, project_id: int | None, *, among: Collection[int] | None = None
) -> list[Channel]:
    """The other channels whose talk may be used in this one. Talk in a direct message goes nowhere else.

    `among` has the ids of the only ones to ask about, since a project may have hundreds.
    """
    if project_id is None or (channel.side_id and project_id != project_id_of(tx, channel)):
        return []
    imported = (each.channel_id for each in tx.archives.where(project_id=project_id))
    archived = tx.channels.among(each for each in imported if among is None or each in among)
    # Who may read an archive depends on all the live channels.
    live = tx.channels.of_project(project_id, None if archived else among)
    others = [each for each in live if each.id != channel.id and (among is None or each.id in among)]
    others += filter(is_archive, archived)
    if not others:
        return []
    # The rule asks only who of this channel's readers is missing from another, and in a public one only of guests.
    roles = (Role.GUEST,) if channel.visibility is Visibility.PUBLIC else tuple(Role)
    here = audience_of(channel, project_id, tx.readers.of(channel.id, roles))
    shared = tx.readers.shared(channel.id, roles, [each.id for each in others]) if here.people else {}
    allowed, stand_in = [], None
    for other in others:
        source = audience_of(other, project_id, ())
        if other.id in shared:
            source = replace(source, people=frozenset(shared[other.id]))
        if is_archive(other):
            source = replace(source, known=True)
            if source.public and not any((each.installation, each.workspace) == source.workspace for each in live):
                source = stand_in = stand_in or _first_side(tx, project_id, source)
        if may_travel(source, here):
            allowed.append(other)
    return allowed


def is_archive(channel: Channel) -> bool:
    """Known only from an import. Once the bot has been in it, the platform says who reads it."""
    return not channel.present and channel.side_id is None and not channel.direct


def _first_side(tx: Tx, project_id: int, archive: Audience) -> Audience:
    """What was public in a workspace that the project is not in, the operator gave to its first side's full members."""
    side = tx.sides.find(project_id=project_id)
    if side is None or side.home_id is None:
        return archive
    home = audience(tx, tx.channels.get(side.home_id))
    return replace(home, channel_id=archive.channel_id, people=home.people - home.outsiders)
