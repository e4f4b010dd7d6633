"""Whether a proposal has what it needs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from zlib import crc32

from minutebook.bot.rules.lockout import Lockout, lockout_of, mends, only_policy
from minutebook.bot.rules.rights import Roster, Voter
from minutebook.storage.records.pack import PolicyChange
from minutebook.storage.records.review import Proposal, Vote

LIFETIME = timedelta(days=30)
WARNING = timedelta(days=3)
# Well inside the lifetime, so that a proposal which passes has time to be published.
LONGEST_WAIT = timedelta(days=14)
_INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class Tally:
    approvals: tuple[Voter, ...] = ()
    objections: tuple[tuple[Voter, Vote], ...] = ()
    # How many more approvals the quorum needs, and the sides that have given none.
    missing: int = 0
    missing_sides: tuple[str, ...] = ()
    missing_owner: bool = False
    # Whose approval would help.
    awaited: tuple[Voter, ...] = ()
    # There may be more of those than are listed.
    partial: bool = False
    # The policy cannot be met. A proposal that would mend it is counted by the consent of those who remain.
    lockout: Lockout | None = None
    mending: bool = False

    @property
    def passed(self) -> bool:
        return not (self.objections or self.missing or self.missing_sides or self.missing_owner)

    def objects(self, person_id: int) -> bool:
        return any(voter.person_id == person_id for voter, _ in self.objections)

    def approves(self, person_id: int) -> bool:
        return any(voter.person_id == person_id for voter in self.approvals)

    @property
    def decisive(self) -> bool:
        """Whether the approval of anyone awaited is the last one needed."""
        by_approver = bool(self.missing or self.missing_sides)
        if self.objections or self.missing > 1 or len(self.missing_sides) > 1:
            return False
        return not (self.missing_owner and by_approver) or all(v.owner and v.approver for v in self.awaited)


def seal(proposal: Proposal) -> str:
    """Tells this text from any other that has had its number and version, as one may have before a restore."""
    return f"{crc32(proposal.amended_at.astimezone(UTC).isoformat().encode()):08x}"


def changes_policy(proposal: Proposal) -> bool:
    return any(isinstance(change, PolicyChange) for change in proposal.changes)


def may_vote(proposal: Proposal, voter: Voter | None) -> bool:
    if voter is None:
        return False
    return (
        voter.approver or (voter.owner and changes_policy(proposal)) or bool(voter.stand_in and only_policy(proposal))
    )


def may_approve_own(roster: Roster, proposer: Voter) -> bool:
    """Only where the policy could not be met without them."""
    others = [voter for voter in roster.approvers if voter.person_id != proposer.person_id]
    alone_on_side = all(voter.who.side != proposer.who.side for voter in others)
    return len(others) < roster.policy.quorum or (roster.policy.parties_each and alone_on_side)


def merged(old: Vote | None, heard: Vote, opened_at: datetime) -> Vote:
    """One account's typed vote, or one of its reactions, after news of it that may have come out of order."""
    if heard.reaction and heard.removed:
        # A reaction that is taken back keeps its place in time, so that it hides no later vote.
        heard = replace(heard, cast_at=min(opened_at, heard.cast_at))
    if old is None:
        return heard
    latest = old if old.changed_at > heard.changed_at else heard
    if heard.reaction:
        return replace(latest, cast_at=max(old.cast_at, heard.cast_at))
    return _with_reason(latest, old)


def in_turn(cast: Vote, earlier: Sequence[Vote]) -> Vote:
    """An objection or an abstention comes after the person's earlier votes, unless one clock says otherwise.

    A message or a reaction has the platform's time. A slash command may have only the bot's, and two accounts have two.
    """
    if cast.approve or (cast.reaction and cast.removed):
        return cast
    unsure = (
        each.changed_at + _INSTANT
        for each in earlier
        if each.account_id != cast.account_id or not all(vote.message or vote.reaction for vote in (each, cast))
    )
    at = max([cast.cast_at, *unsure])
    return replace(cast, cast_at=at, changed_at=max(at, cast.changed_at))


def standing(votes: Sequence[Vote]) -> Vote | None:
    """One person's vote: the latest that they have not taken back.

    A typed vote ends with any later one, and ends all earlier ones. A reaction stays on the card, so it
    counts again when a later reaction is removed.
    """
    latest_first = sorted(votes, key=lambda vote: (vote.cast_at, vote.id), reverse=True)
    typed = next((vote for vote in latest_first if not vote.reaction), None)
    for vote in latest_first:
        if vote is typed:
            return vote if vote is latest_first[0] and not vote.removed else None
        if not vote.removed:
            return _with_reason(vote, typed) if typed else vote
    return None


def _with_reason(vote: Vote, earlier: Vote) -> Vote:
    """Objecting again, by a button or a reaction, does not wipe the reason."""
    if vote.approve or vote.removed or vote.reason or not earlier.reason:
        return vote
    return replace(
        vote, reason=earlier.reason, shared=earlier.shared, channel_id=earlier.channel_id, message=earlier.message
    )


def tally(proposal: Proposal, proposer_id: int | None, votes: Iterable[Vote], roster: Roster) -> Tally:
    """`proposer_id` is a person's. Rights are as the roster has them now, not as they were at each vote."""
    proposer = roster.voters.get(proposer_id or 0)
    if proposal.by_act and changes_policy(proposal):
        # A side that leaves takes its approvers out of the policy, and needs nobody's leave to go.
        return Tally()
    if proposal.by_act and proposer and proposer.approver and len(roster.sides) == 1:
        return Tally(approvals=(proposer,))
    cast = defaultdict(list)
    for vote in votes:
        if person_id := roster.people.get(vote.account_id):
            cast[person_id].append(vote)
    eligible = [voter for voter in roster.voters.values() if may_vote(proposal, voter)]
    votes_now = [(voter, found) for voter in eligible if (found := standing(cast[voter.person_id]))]
    lockout = lockout_of(roster)
    if lockout and mends(proposal, roster):
        return _consent(lockout, proposer, eligible, votes_now)
    if proposer and not may_approve_own(roster, proposer):
        eligible = [voter for voter in eligible if voter != proposer]
    approvals = [voter for voter, vote in votes_now if vote.approve and voter in eligible]
    counted = [voter for voter in approvals if voter.approver]

    missing = max(0, roster.policy.quorum - len(counted))
    missing_sides = tuple(side for side in roster.parties if all(voter.who.side != side for voter in counted))
    missing_owner = changes_policy(proposal) and not any(v and v.owner for v in (proposer, *approvals))

    def helps(voter: Voter) -> bool:
        any_side = missing > len(missing_sides)
        as_approver = voter.approver and (any_side or voter.who.side in missing_sides)
        return voter not in approvals and (as_approver or (missing_owner and voter.owner))

    return Tally(
        approvals=tuple(approvals),
        objections=tuple((voter, vote) for voter, vote in votes_now if not vote.approve),
        missing=missing,
        missing_sides=missing_sides,
        missing_owner=missing_owner,
        awaited=tuple(filter(helps, eligible)),
        partial=roster.partial,
        lockout=lockout,
    )


def _consent(
    lockout: Lockout, proposer: Voter | None, eligible: Sequence[Voter], votes: Sequence[tuple[Voter, Vote]]
) -> Tally:
    """A mending takes an owner, every approver who remains, and a stand-in for each side that has none."""
    approvals = [voter for voter, vote in votes if vote.approve]
    silent = [voter for voter in eligible if voter not in approvals]
    spoken_for = {voter.who.side for voter in approvals if voter.stand_in}
    sides = tuple(side for side in lockout.sides if side not in spoken_for)
    # Where no approver is left, an owner must approve. Having proposed it is not enough: their agent can do that.
    vouching = (proposer, *approvals) if lockout.remaining or lockout.sides else approvals
    missing_owner = not any(voter and voter.owner for voter in vouching)
    return Tally(
        approvals=tuple(approvals),
        objections=tuple((voter, vote) for voter, vote in votes if not vote.approve),
        missing=sum(voter.approver for voter in silent) + len(sides),
        missing_sides=sides,
        missing_owner=missing_owner,
        awaited=tuple(
            voter
            for voter in silent
            if voter.approver or (voter.stand_in and voter.who.side in sides) or (missing_owner and voter.owner)
        ),
        lockout=lockout,
        mending=True,
    )
