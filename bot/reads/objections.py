"""Who objects to a proposal, and where their words may be shown."""

from collections.abc import Iterable

from minutebook.bot.reads.proposals import tallied
from minutebook.bot.rules.status import Objection
from minutebook.storage.records.places import Channel, Role
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal, State
from minutebook.storage.tx import Tx


def objections_to(
    tx: Tx, project: Project, proposals: Iterable[Proposal], channel: Channel
) -> dict[int, tuple[Objection, ...]]:
    """By a proposal's number, as the channel may see them. Until it is shared, a reason stays with its side."""
    waiting = (each for each in proposals if each.state is State.WAITING)
    contested = [each for each in waiting if not all(vote.approve for vote in tx.votes.on(each))]
    near = within_earshot(tx, channel) if contested else set()
    return {
        proposal.number: tuple(
            Objection(voter.who.name, vote.reason if vote.shared or vote.channel_id in near else "")
            for voter, vote in tally.objections
        )
        for proposal, tally in tallied(tx, project, contested)
    }


def within_earshot(tx: Tx, channel: Channel) -> set[int]:
    """The channels of its own side. For a direct message, those that its person is in."""
    if channel.side_id:
        return {each.id for each in tx.channels.where(side_id=channel.side_id)}
    people = (seat.person_id for seat in tx.memberships.in_channel(channel.id) if seat.role is not Role.BOT)
    return {seat.channel_id for person in people for seat in tx.memberships.of_person(person)}
