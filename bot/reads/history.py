"""Who objected on the way to a revision."""

from collections.abc import Sequence

from minutebook.bot.reads.objections import within_earshot
from minutebook.bot.rules.status import Objection
from minutebook.storage.records.pack import Revision
from minutebook.storage.records.places import Channel
from minutebook.storage.records.review import State
from minutebook.storage.tx import Tx


def past_objections(tx: Tx, revisions: Sequence[Revision], channel: Channel) -> dict[int, list[Objection]]:
    """By a revision's number. A reason that was not taken back is shown on its own side, or on all once shared."""
    project_id, near, found = revisions[0].project_id, within_earshot(tx, channel), {}
    # A later vote overwrites an objection to the same text, so only the log has everyone who made one.
    logged = tx.events.where(project_id=project_id, name="ProposalRejected")
    for revision in revisions:
        proposal = tx.proposals.find(project_id=project_id, state=State.PUBLISHED, revision=revision.number)
        if proposal is None:
            continue
        actors = (each.actor for each in logged if each.details.get("proposal") == proposal.number)
        reasons = {int(number): "" for actor in actors if (number := actor.rpartition(":")[2]).isdigit()}
        for vote in sorted(tx.votes.where(proposal_id=proposal.id, approve=False), key=lambda vote: vote.version):
            if vote.reason and not vote.removed and (vote.shared or vote.channel_id in near):
                reasons[vote.account_id] = vote.reason
        people: dict[int, Objection] = {}
        for account in tx.accounts.among(reasons):
            if reasons[account.id] or account.person_id not in people:
                people[account.person_id] = Objection(account.name, reasons[account.id])
        found[revision.number] = list(people.values())
    return found
