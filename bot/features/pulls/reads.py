"""Finding pull requests, and who may hear of them."""

from minutebook.bot.features.pulls import rules, wording
from minutebook.bot.reply import Refused, Withheld
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.audience import may_read_code
from minutebook.storage.records.pack import Item
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project, Side
from minutebook.storage.records.pulls import Pull, Verdict
from minutebook.storage.tx import Tx


def own_side(tx: Tx, project_id: int) -> Side | None:
    """The project's first. Sides that joined it share its pack, and not its code."""
    return min(tx.sides.where(project_id=project_id), key=lambda s: (s.former_id is not None, s.id), default=None)


def hears_of_code(tx: Tx, project_id: int, channel: Channel, person: Person | None = None) -> bool:
    if (side := own_side(tx, project_id)) is None:
        return False
    if channel.direct and person:
        return any(seat.side_id == side.id for seat in tx.memberships.of_person(person.id))
    return channel.side_id == side.id


def conflicts_of(tx: Tx, pull: Pull) -> list[tuple[Item, Verdict]]:
    pack = tx.revisions.pack(tx.projects.get(pull.project_id))
    return [pair for pair in rules.standing(pull.verdicts, pack, tx.now.date()) if pair[1].conflict]


def conflicting(tx: Tx, project_id: int) -> list[tuple[Pull, list[Item]]]:
    """The open ones, newest first, each with the decisions that it seems to break."""
    pulls = filter(rules.conflicts, tx.pulls.where(project_id=project_id, closed_at=None))
    found = [(pull, [item for item, _ in conflicts_of(tx, pull)]) for pull in pulls]
    return sorted((each for each in found if each[1]), key=lambda each: -each[0].number)


def access_conflict(
    tx: Tx, person: Person, channel: Channel, project: Project, number: int, decision: int, pull_id: int | None
) -> Pull:
    """`pull_id` tells apart two repositories' pull requests of one number."""
    side = own_side(tx, project.id)
    found = [
        pull
        for pull, items in conflicting(tx, project.id)
        if pull.number == number and pull_id in (None, pull.id) and decision in (item.number for item in items)
    ]
    if not (side and found and hears_of_code(tx, project.id, channel, person)):
        raise Refused(wording.no_such_conflict(number, decision))
    seats = [seat for seat in tx.memberships.of_person(person.id) if seat.side_id == side.id]
    if not any(may_read_code(seat.role, tx.channels.get(seat.channel_id).visibility) for seat in seats):
        raise Withheld(wording.not_for_guests(decision))
    if len(found) > 1:
        raise Refused(wording.which_repository(found, decision))
    return found[0]
