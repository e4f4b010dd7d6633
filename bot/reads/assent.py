"""Which proposal a "+1" is about, and whether its speaker could approve it."""

from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.events import Said
from minutebook.bot.origin import Origin
from minutebook.bot.reads.projects import reads_project, visible_projects
from minutebook.bot.reads.proposals import card_at, proposer_person_id, roster_for, tally
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.review import may_approve_own, may_vote
from minutebook.storage.records.places import Channel
from minutebook.storage.records.remarks import CueKind
from minutebook.storage.records.review import Proposal, State
from minutebook.storage.tx import Tx


def is_a_voter(tx: Tx, person: Person, proposal: Proposal) -> bool:
    voters = roster_for(tx, tx.projects.get(proposal.project_id), [proposal], person.id)
    return may_vote(proposal, voters.voters.get(person.id))


def could_approve(tx: Tx, person: Person, proposal: Proposal) -> bool:
    """And has not yet."""
    if proposal.state is not State.WAITING:
        return False
    voters = roster_for(tx, tx.projects.get(proposal.project_id), [proposal], person.id)
    voter = voters.voters.get(person.id)
    if voter is None or not may_vote(proposal, voter) or tally(tx, proposal, voters).approves(person.id):
        return False
    return proposer_person_id(tx, proposal) != person.id or may_approve_own(voters, voter)


def just_offered(tx: Tx, person: Person, within: timedelta) -> Proposal | None:
    """The one whose confirmation they have just been sent, and have yet to press."""
    for cue in tx.cues.where(account_id=person.account.id, kind=CueKind.APPROVAL)[-1:]:
        proposal = tx.proposals.get(cue.proposal_id)
        if tx.now - cue.created_at < within and cue.version == proposal.version and could_approve(tx, person, proposal):
            return proposal if proposal.project_id in visible_projects(tx, person.id) else None
    return None


def pointed_to(tx: Tx, channel: Channel, message: str) -> Proposal | None:
    """The waiting proposal that a post stands for, if the post is no card."""
    found = next(filter(None, (find(tx, channel, message) for find in hooks.points_to)), None)
    return found if found and found.state is State.WAITING and reads_project(tx, channel, found.project_id) else None


def requested(tx: Tx, person: Person) -> list[Proposal]:
    """Those that they were asked about in a direct message, with a card or without, and could approve."""
    visible = visible_projects(tx, person.id)
    asked = (each for find in hooks.asked_about for each in find(tx, person))
    return [each for each in asked if each.project_id in visible and could_approve(tx, person, each)]


def answered(tx: Tx, origin: Origin, reply_to: Said | None) -> list[Proposal]:
    """Those that wait, and whose card a message replies to or stands under. The newest is first."""
    channel = origin.channel
    parent = reply_to.id if reply_to else origin.thread
    if parent and (pointed := pointed_to(tx, channel, parent)):
        return [pointed]
    if reply_to and (card := card_at(tx, channel, reply_to.id)):
        cards = [card]
    elif origin.thread:
        head = card_at(tx, channel, origin.thread)
        cards = [*([head] if head else []), *tx.cards.where(channel_id=channel.id, thread=origin.thread)]
    else:
        cards = tx.cards.where(channel_id=channel.id) if channel.direct and not reply_to else []
    found = {each.id: each for each in tx.proposals.among(card.proposal_id for card in cards)}
    newest_first = (found[each] for each in dict.fromkeys(card.proposal_id for card in reversed(cards)))
    return [p for p in newest_first if p.state is State.WAITING and reads_project(tx, channel, p.project_id)]
