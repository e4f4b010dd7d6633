from sqlalchemy import bindparam, exists

from minutebook.storage.queries.rows import Rows
from minutebook.storage.records.review import Card, Draft, Hint, Proposal, State, Vote
from minutebook.storage.tables.review import CardRow, DraftRow, HintRow, ProposalRow, VoteRow


class Proposals(Rows[Proposal], row=ProposalRow, record=Proposal):
    def waiting(self, project_id: int) -> list[Proposal]:
        """Oldest first."""
        return self.where(project_id=project_id, state=State.WAITING)

    def declined(self, project_id: int) -> list[Proposal]:
        """Withdrawn or expired while an objection stood, and not erased since. Oldest first."""
        return [each for each in self.fetch(_DECLINED, {"project": project_id}) if each.changes]


class Cards(Rows[Card], row=CardRow, record=Card):
    def standing(self, proposal: Proposal) -> list[Card]:
        return self.where(proposal_id=proposal.id, version=proposal.version)


class Votes(Rows[Vote], row=VoteRow, record=Vote):
    def on(self, proposal: Proposal) -> list[Vote]:
        return self.where(proposal_id=proposal.id, version=proposal.version)


class Hints(Rows[Hint], row=HintRow, record=Hint):
    pass


class Drafts(Rows[Draft], row=DraftRow, record=Draft):
    pass


_p, _v = Proposals.table.c, Votes.table.c
_OBJECTED = exists().where(_v.proposal_id == _p.id, _v.version == _p.version, ~_v.approve, ~_v.removed)
_DECLINED = (
    Proposals.selection()
    .where(_p.project_id == bindparam("project"), (_p.state == State.WITHDRAWN) | (_p.state == State.EXPIRED))
    .where(_OBJECTED)
    .order_by(_p.id)
)
