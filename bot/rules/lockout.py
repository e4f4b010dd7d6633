"""A policy that can no longer be met: why, who may consent to its mending, and the least change that mends it."""

from dataclasses import dataclass, replace

from minutebook.bot.rules.rights import Roster, Voter, named_sides
from minutebook.storage.records.pack import Policy, PolicyChange, Who
from minutebook.storage.records.review import Proposal


@dataclass(frozen=True, slots=True)
class Lockout:
    quorum: int
    remaining: tuple[Who, ...]
    # Of those that the policy names: people who have left, second accounts of one person, and groups.
    gone: tuple[Who, ...]
    linked: tuple[Who, ...]
    groups: tuple[Who, ...]
    # The sides that have no approver left.
    sides: tuple[str, ...]


def lockout_of(roster: Roster) -> Lockout | None:
    if not roster.sides or roster.satisfiable:
        return None
    remaining = tuple(voter.who for voter in roster.approvers)
    counted = {who.handle for who in remaining}
    idle = [who for who in roster.policy.approvers if not who.group and who.handle not in counted]
    return Lockout(
        quorum=roster.policy.quorum,
        remaining=remaining,
        gone=tuple(who for who in idle if who.handle not in roster.approving),
        linked=tuple(who for who in idle if who.handle in roster.approving),
        groups=tuple(who for who in roster.policy.approvers if who.group),
        sides=_unstaffed(roster),
    )


def _unstaffed(roster: Roster) -> tuple[str, ...]:
    """A side whose approvers the policy names has a say in its mending, even where `parties` is off."""
    staffed, named = {voter.who.side for voter in roster.approvers}, named_sides(roster.policy)
    with_a_say = roster.parties or [side for side in roster.sides if side in named and len(roster.sides) > 1]
    return tuple(side for side in with_a_say if side not in staffed)


def only_policy(proposal: Proposal) -> PolicyChange | None:
    change = proposal.changes[0] if len(proposal.changes) == 1 else None
    return change if isinstance(change, PolicyChange) and not (proposal.joining_id or proposal.by_act) else None


def mends(proposal: Proposal, roster: Roster) -> bool:
    """Whether the proposal is judged by consent of those who remain, in place of a policy that cannot be met."""
    change = only_policy(proposal)
    if change is None or roster.satisfiable:
        return False
    if len(roster.sides) == 1:
        return True
    before, after = roster.policy, change.after
    return after.parties_each >= before.parties_each and named_sides(after) >= named_sides(before) & {*roster.sides}


def with_stand_ins(roster: Roster) -> Roster:
    """Mark who speaks for each side that has no approver left: its owners, or else its full members.

    Never someone who also sits on another side, which could then consent for both.
    """
    if roster.satisfiable:
        return roster
    voters = dict(roster.voters)
    for side in _unstaffed(roster):
        own = [voter for voter in roster.voters.values() if voter.who.side == side and not voter.on_several_sides]
        for voter in [voter for voter in own if voter.owner] or [voter for voter in own if voter.trusted]:
            voters[voter.person_id] = replace(voter, stand_in=True)
    return replace(roster, voters=voters)


def remedy(roster: Roster) -> Policy | None:
    """The least change that those who remain can meet. None if people must first choose a side's new approvers.

    The roster must be whole, and have its stand-ins.
    """
    lockout, policy = lockout_of(roster), roster.policy
    if lockout is None or not roster.owners:
        return None
    named = [who for who in policy.approvers if who not in (*lockout.gone, *lockout.linked)]
    heirs: list[Voter] = []
    for side in lockout.sides:
        if not (own := [voter for voter in roster.owners if voter.stand_in and voter.who.side == side]):
            return None
        heirs += own
    if not (lockout.remaining or heirs):
        if len(roster.sides) > 1:
            return None
        if members := sum(voter.trusted for voter in roster.voters.values()):
            return replace(policy, approvers=(), quorum=min(policy.quorum, members))
        heirs = roster.owners
    if heirs and not policy.approvers:
        # Naming anyone ends the default, under which those who remain approve.
        named = list(lockout.remaining)
    quorum = min(policy.quorum, len(lockout.remaining) + len(heirs))
    return replace(policy, approvers=(*named, *(voter.who for voter in heirs)), quorum=quorum)
