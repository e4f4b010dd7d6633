"""Who can mend a policy that cannot be met, over every way in which five people can leave and vote."""

from dataclasses import replace
from itertools import combinations, product

import pytest

from minutebook.bot.rules.lockout import lockout_of, remedy, with_stand_ins
from minutebook.bot.rules.review import tally
from minutebook.bot.rules.rights import roster_of
from minutebook.storage.records.pack import Policy, PolicyChange, Who
from minutebook.storage.records.places import Role, Seat
from minutebook.storage.records.projects import Side
from tests.rules.test_review import PROPOSAL, vote

PEOPLE = (1, 2, 3, 4, 5)
ONE_SIDE = {"a": {1, 2, 3, 4, 5}}
TWO_SIDES = {"a": {1, 2}, "b": {3, 4, 5}}
# 1 and 4 sit on both sides, and 4 approves for neither.
OVERLAPPING = {"b": {1, 3, 4, 5}, "a": {1, 2, 4}}
TEAMS = [
    *((ONE_SIDE, {1: "", 2: "", 3: ""}, quorum, False) for quorum in (1, 2, 3)),
    *(
        (sides, {1: "a", 2: "a", 3: "b"}, quorum, parties)
        for sides in (TWO_SIDES, OVERLAPPING)
        for quorum, parties in ((1, True), (3, True), (2, False), (3, False))
    ),
]


def subsets(people):
    return (set(each) for size in range(len(people) + 1) for each in combinations(people, size))


def policy_of(approvers, quorum, parties):
    return Policy(quorum, tuple(Who(str(each), f"x/{each}", side=side) for each, side in approvers.items()), parties)


def roster(policy, sides, present, owners):
    seats = [
        Seat(each, each, str(each), "x", str(each), Role.ADMIN if each in owners else Role.TRUSTED, (), number, number)
        for number, people in enumerate(sides.values(), 1)
        for each in people & present
    ]
    return with_stand_ins(roster_of(policy, [Side(1, name, "x", "w", id=n) for n, name in enumerate(sides, 1)], seats))


def passes(changes, voters, approving, objecting=(), proposer=None):
    votes = [vote("approve" if each in approving else "reject", account=each) for each in (*approving, *objecting)]
    return tally(replace(PROPOSAL, changes=tuple(changes)), proposer, votes, voters).passed


def lockouts(sides, policy):
    for present, owners in product(subsets(PEOPLE), ({1}, {4}, {2, 5}, set())):
        if not (voters := roster(policy, sides, present, owners)).satisfiable:
            yield present, owners, voters


@pytest.mark.parametrize(("sides", "approvers", "quorum", "parties"), TEAMS)
def test_a_mending_takes_an_owner_all_who_remain_and_each_side(sides, approvers, quorum, parties):
    policy = policy_of(approvers, quorum, parties)
    mending, outcomes = PolicyChange(policy, replace(policy, review_days=1)), set()
    for present, owners, voters in lockouts(sides, policy):
        remaining, speakers = present & approvers.keys(), []
        for side in sides if len(sides) > 1 else ():
            if side not in {approvers[each] for each in remaining}:
                own = (sides[side] & present) - set().union(*(sides[other] for other in sides if other != side))
                speakers.append(own & owners or own)
        for approving in subsets(present):
            expected = bool(approving & owners and remaining <= approving and all(approving & s for s in speakers))
            assert passes([mending], voters, approving) == expected, (present, owners, approving)
            outcomes.add(expected)
        for objector in remaining.union(present & owners, *speakers):
            assert not passes([mending], voters, present - {objector}, [objector])
    assert outcomes == {True, False}


@pytest.mark.parametrize(("sides", "approvers", "quorum", "parties"), TEAMS)
def test_nothing_else_passes_that_way(sides, approvers, quorum, parties):
    policy = policy_of(approvers, quorum, parties)
    others = [PROPOSAL.changes, (PolicyChange(policy, replace(policy, quorum=1)), *PROPOSAL.changes)]
    if len(sides) > 1:
        others.append([PolicyChange(policy, policy_of({1: "a", 2: "a"}, 1, parties))])
    if parties:
        others.append([PolicyChange(policy, replace(policy, parties_each=False))])
    for (present, _, voters), changes in product(lockouts(sides, policy), others):
        assert not passes(changes, voters, present)


@pytest.mark.parametrize(("sides", "approvers", "quorum", "parties"), TEAMS)
def test_the_remedy_can_be_passed_and_met_and_keeps_all_who_remain(sides, approvers, quorum, parties):
    policy, offered = policy_of(approvers, quorum, parties), 0
    for present, owners, voters in lockouts(sides, policy):
        if (mended := remedy(voters)) is None:
            assert not owners & present or lockout_of(voters).sides
            continue
        offered += 1
        after = roster(mended, sides, present, owners)
        assert passes([PolicyChange(policy, mended)], voters, present)
        assert after.satisfiable
        assert {voter.who for voter in voters.approvers} <= {voter.who for voter in after.approvers}
        assert mended == replace(policy, approvers=mended.approvers, quorum=min(quorum, len(after.approvers)))
    assert offered


def test_proposing_is_no_approval_where_no_approver_remains():
    policy = policy_of({3: ""}, 1, False)
    voters, mending = roster(policy, ONE_SIDE, {1, 2}, {1}), [PolicyChange(policy, Policy())]
    assert not passes(mending, voters, {2}, proposer=1)
    assert passes(mending, voters, {1}, proposer=2)
