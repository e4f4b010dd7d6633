"""Finding proposals, and where they stand."""

from collections.abc import Sequence

from minutebook.bot.origin import Origin
from minutebook.bot.reads.projects import reads_project, roster, short_roster
from minutebook.bot.reply import Refused
from minutebook.bot.rules import review
from minutebook.bot.rules.lockout import with_stand_ins
from minutebook.bot.rules.rights import Roster
from minutebook.bot.wording import cards, proposals
from minutebook.storage.records.pack import Pending, PolicyChange
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Card, Proposal, State
from minutebook.storage.tx import Tx


def access_proposal(tx: Tx, project: Project, number: int) -> Proposal:
    proposal = tx.proposals.find(project_id=project.id, number=number) if number else None
    if proposal is None:
        raise Refused(proposals.no_such_proposal(number, tx.proposals.waiting(project.id)))
    return proposal


def lineage(tx: Tx, proposal: Proposal) -> set[int]:
    """Its number, and those of the proposals that its changes were set apart from."""
    whole = proposal.apart_from and tx.proposals.find(project_id=proposal.project_id, number=proposal.apart_from)
    return {proposal.number, *(lineage(tx, whole) if whole else ())}


def require_waiting(proposal: Proposal) -> None:
    if proposal.state is not State.WAITING:
        raise Refused(proposals.closed(proposal))


def implied_proposal(tx: Tx, project: Project, origin: Origin, verb: str) -> Proposal:
    """With no id: the thread's proposal, or the only one that waits."""
    here = in_thread(tx, project, origin.channel, origin.thread)
    # Under a card that has closed, "approve" must not land on some other proposal.
    candidates = [each for each in here if each.state is State.WAITING] or here[-1:]
    candidates = candidates or tx.proposals.waiting(project.id)
    if len(candidates) != 1:
        raise Refused(proposals.choose(verb, project, candidates))
    return candidates[0]


def in_thread(tx: Tx, project: Project, channel: Channel, thread: str | None) -> list[Proposal]:
    """Those with a card in the thread, or at its head."""
    if thread is None:
        return []
    found = [*tx.cards.where(channel_id=channel.id, thread=thread), card_at(tx, channel, thread)]
    those = tx.proposals.among({card.proposal_id for card in found if card})
    return [proposal for proposal in those if proposal.project_id == project.id]


def card_at(tx: Tx, channel: Channel, message: str) -> Card | None:
    posted = tx.posts.find(channel_id=channel.id, external_id=message)
    return tx.cards.find(key=posted.key) if posted else None


def live_cards(tx: Tx, proposal: Proposal) -> list[tuple[Card, Channel]]:
    """The present version's cards in channels that are still in the project."""
    cards = ((card, tx.channels.get(card.channel_id)) for card in tx.cards.standing(proposal))
    return [(card, at) for card, at in cards if at.present and reads_project(tx, at, proposal.project_id)]


def thread_under(tx: Tx, card: Card, channel: Channel) -> str | None:
    return card.thread or (None if channel.direct else card_message(tx, card))


def card_message(tx: Tx, card: Card) -> str | None:
    posted = tx.posts.find(key=card.key, part=0)
    return posted.external_id if posted else None


def proposer_person_id(tx: Tx, proposal: Proposal) -> int | None:
    return tx.accounts.get(proposal.proposer_id).person_id if proposal.proposer_id else None


def roster_for(tx: Tx, project: Project, proposals: Sequence[Proposal], *also: int) -> Roster:
    """Enough of the roster to count these proposals' votes, and to tell the rights of the people in `also`."""
    if any(map(review.changes_policy, proposals)):
        return with_stand_ins(roster(tx, project))
    accounts = {vote.account_id for each in proposals for vote in tx.votes.on(each)}
    accounts |= {each.proposer_id for each in proposals if each.proposer_id}
    return short_roster(tx, project, [*also, *(account.person_id for account in tx.accounts.among(accounts))])


def tally(tx: Tx, proposal: Proposal, voters: Roster) -> review.Tally:
    return review.tally(proposal, proposer_person_id(tx, proposal), tx.votes.on(proposal), voters)


def is_workable(tx: Tx, project: Project, proposal: Proposal) -> bool:
    """False for a policy that nobody could satisfy any more, or for a side that can no longer join."""
    joining = tx.sides.get(proposal.joining_id) if proposal.joining_id else None
    if joining and (joining.project_id == project.id or tx.sides.count(project_id=joining.project_id) > 1):
        return False
    policies = (change.after for change in proposal.changes if isinstance(change, PolicyChange))
    return proposal.by_act or all(roster(tx, project, policy, joining).satisfiable for policy in policies)


def tallied(tx: Tx, project: Project, waiting: list[Proposal], *also: int) -> list[tuple[Proposal, review.Tally]]:
    """Whether the people in `also` are awaited can be told from each tally, however large the team."""
    voters = roster_for(tx, project, waiting, *also) if waiting else None
    return [(proposal, tally(tx, proposal, voters)) for proposal in waiting if voters]


def pending(tx: Tx, project: Project) -> list[Pending]:
    """The pack's Proposed section."""
    return [
        Pending(proposal.number, proposal.changes, proposal.proposer_name, cards.awaiting(proposal, standing))
        for proposal, standing in tallied(tx, project, tx.proposals.waiting(project.id))
    ]
