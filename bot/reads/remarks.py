"""What a card says besides its text and its votes, as one channel may see it."""

from collections import defaultdict

from minutebook.bot.reads.objections import within_earshot
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.review import standing
from minutebook.bot.wording import remarks as wording
from minutebook.storage.records.places import Channel
from minutebook.storage.records.remarks import Remark, RemarkKind
from minutebook.storage.records.review import Proposal, Vote
from minutebook.storage.tx import Tx


def own_remarks(tx: Tx, person: Person, proposal: Proposal, kind: RemarkKind) -> list[Remark]:
    accounts = {account.id for account in tx.accounts.where(person_id=person.id)}
    return [each for each in tx.remarks.where(proposal_id=proposal.id, kind=kind) if each.account_id in accounts]


def own_votes(tx: Tx, person: Person, proposal: Proposal) -> list[Vote]:
    accounts = {account.id for account in tx.accounts.where(person_id=person.id)}
    return [each for each in tx.votes.on(proposal) if each.account_id in accounts]


def own_objection(tx: Tx, person: Person, proposal: Proposal) -> Vote | None:
    vote = standing(own_votes(tx, person, proposal))
    # Its own row, since the one that stands may have borrowed the reason and the channel of an earlier one.
    return tx.votes.get(vote.id) if vote and not vote.approve else None


def earlier_objections(tx: Tx, proposal: Proposal) -> list[Vote]:
    """Those that an amendment cleared, until their owners vote again."""
    votes = tx.votes.where(proposal_id=proposal.id) if proposal.version > 1 else []
    people = {account.id: account.person_id for account in tx.accounts.among(vote.account_id for vote in votes)}
    cast: dict[int, dict[int, list[Vote]]] = defaultdict(lambda: defaultdict(list))
    for vote in votes:
        cast[people[vote.account_id]][vote.version].append(vote)
    last = (standing(versions[max(versions)]) for versions in cast.values())
    return [vote for vote in last if vote and not vote.approve and vote.version < proposal.version]


def remarks_on(tx: Tx, proposal: Proposal, channel: Channel) -> str:
    """Until they are shared, someone's words show only on their side."""
    remarks, objections = tx.remarks.where(proposal_id=proposal.id), earlier_objections(tx, proposal)
    if not (remarks or objections):
        return ""
    near = within_earshot(tx, channel)

    def said(each: Remark | Vote, words: str) -> wording.Said:
        shown = words if each.shared or each.channel_id in near else ""
        return wording.Said(tx.accounts.get(each.account_id).name, shown, each.version < proposal.version)

    def of(kind: RemarkKind) -> list[Remark]:
        return [each for each in remarks if each.kind is kind]

    # A request in a direct message says for itself what has changed.
    changed = [each.text for each in of(RemarkKind.WORDING) if each.version == proposal.version and not channel.direct]
    return wording.on_the_card(
        "".join(changed),
        [said(each, each.text) for each in of(RemarkKind.MOTIVE)],
        [said(each, each.reason) for each in objections],
        [said(each, each.text) for each in of(RemarkKind.CONCERN)],
    )
