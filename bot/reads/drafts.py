"""Finding a draft, and who would read it."""

from collections.abc import Sequence

from minutebook.bot.origin import Origin
from minutebook.bot.reads.projects import approves_by_act, readership
from minutebook.bot.reply import Refused, Rehearsed
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording import drafts as wording
from minutebook.bot.wording.errands import to_the_pack
from minutebook.storage.records.pack import Change, Kind
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Draft, Proposal
from minutebook.storage.tx import Tx


def wider_readers(tx: Tx, project: Project, channel: Channel) -> wording.Readers | None:
    """None where the channel's own side is the only one."""
    sides = tx.sides.where(project_id=project.id)
    if [side.id for side in sides] == [channel.side_id]:
        return None
    readers = [readership(tx, side) for side in sides]
    return wording.Readers(project, readers, tx.revisions.pack(project).section(Kind.BOUNDARY))


def rehearsed(
    tx: Tx,
    actor: Person,
    project: Project,
    changes: Sequence[Change],
    origin: Origin,
    *,
    asking: bool,
    amends: Proposal | None = None,
) -> Rehearsed:
    """What sending these changes would do, and who would read them."""
    at_once = asking and not origin.through_app and approves_by_act(tx, actor, project)
    readers = wording.reach(wider_readers(tx, project, origin.channel), wording.REPOSITORY)
    return Rehearsed(to_the_pack(changes, amends, at_once=at_once), readers=readers, changes=changes)


def access_draft(tx: Tx, person: Person, origin: Origin, number: int | None) -> Draft:
    """One's own, or one that the model showed in this channel. With no number, the latest."""
    for draft in reversed(tx.drafts.where(channel_id=origin.channel.id, shown=True)):
        shown_here = draft.by_model and (number or origin.thread in (draft.thread, draft.message))
        if number in (None, draft.id) and (draft.person_id == person.id or shown_here):
            return draft
    # Where a private notice has to go by direct message, that is where it gets its answer.
    if origin.channel.direct and number and (own := tx.drafts.find(id=number, person_id=person.id, shown=True)):
        return own
    raise Refused(wording.no_such_draft())
