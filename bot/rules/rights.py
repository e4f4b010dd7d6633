"""Who approves and who owns, from the policy and who sits in the project's channels."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from minutebook.storage.records.pack import Policy, Who
from minutebook.storage.records.places import Role, Seat
from minutebook.storage.records.projects import Side


@dataclass(frozen=True, slots=True)
class Voter:
    person_id: int
    # `who.side` is the one side that they count for.
    who: Who
    approver: bool
    owner: bool
    # They would approve if no approvers were named.
    trusted: bool = False
    on_several_sides: bool = False
    # They speak for a side that has no approver left, on mending the policy and nothing else.
    stand_in: bool = False


@dataclass(frozen=True, slots=True)
class Roster:
    policy: Policy
    sides: tuple[str, ...]
    voters: Mapping[int, Voter]
    # From account to person, for the accounts that still sit in the project.
    people: Mapping[int, int]
    # There may be more approvers than are listed.
    partial: bool = False
    # The handles that the policy names and that belong to an approver, who may have several.
    approving: frozenset[str] = frozenset()

    @property
    def approvers(self) -> list[Voter]:
        return [voter for voter in self.voters.values() if voter.approver]

    @property
    def owners(self) -> list[Voter]:
        return [voter for voter in self.voters.values() if voter.owner]

    def approves(self, person_id: int) -> bool:
        return person_id in self.voters and self.voters[person_id].approver

    def owns(self, person_id: int) -> bool:
        return person_id in self.voters and self.voters[person_id].owner

    @property
    def parties(self) -> tuple[str, ...]:
        """The sides that must each approve."""
        return self.sides if self.policy.parties_each and len(self.sides) > 1 else ()

    @property
    def sides_without_approver(self) -> list[str]:
        staffed = {voter.who.side for voter in self.approvers}
        return [side for side in self.parties if side not in staffed]

    @property
    def satisfiable(self) -> bool:
        return len(self.approvers) >= self.policy.quorum and not self.sides_without_approver


def named_sides(policy: Policy) -> set[str]:
    return {who.side for who in policy.approvers if who.side}


def roster_of(policy: Policy, sides: Sequence[Side], seats: Iterable[Seat]) -> Roster:
    by_person = defaultdict(list)
    for seat in sorted(seats, key=lambda seat: (seat.side_id or 0, seat.account_id)):
        if seat.role is not Role.BOT:
            by_person[seat.person_id].append(seat)
    # A side's name means something only once there are two.
    names: dict[int | None, str] = {side.id: side.name if len(sides) > 1 else "" for side in sides}
    inviters = {side.inviter_id for side in sides}
    voters, named = {}, defaultdict(list)
    handles: set[str] = set()
    # Being named in person decides one's side ahead of being in a group.
    for place, who in enumerate(sorted(policy.approvers, key=lambda who: who.group)):
        named[who.handle].append((place, who))
    for person_id, own in by_person.items():
        approving = _approving_seat(named, own, names)
        seat = approving or own[0]
        owner = any(
            each.role is Role.ADMIN or each.account_id in inviters or any(_names(who, each) for who in policy.owners)
            for each in own
        )
        who = Who(seat.name, seat.handle, side=names[seat.side_id])
        several = len(sides) > 1 and len({each.side_id for each in own}) > 1
        voters[person_id] = Voter(person_id, who, approving is not None, owner, any(map(trusted, own)), several)
        if approving and named:
            handles.update(each.handle for each in own if each.handle in named)
    people = {seat.account_id: seat.person_id for own in by_person.values() for seat in own}
    return Roster(policy, tuple(side.name for side in sides), voters, people, approving=frozenset(handles))


def with_side(hosts: Roster, guests: Roster, side: str) -> Policy | None:
    """The policy once a side has joined: each side's approvers named, and each side's approval needed.

    Someone who sits on both sides counts for the hosts. None if that leaves a side without an approver.
    """
    only = hosts.sides[0] if len(hosts.sides) == 1 else ""
    theirs = {voter.person_id: voter.who for voter in hosts.approvers}
    ours = {voter.person_id: voter.who for voter in guests.approvers if voter.person_id not in theirs}
    if not ours and only and not hosts.policy.approvers and guests.voters.keys() <= hosts.voters.keys():
        # Everyone here also sits there, as when a part of a team has a private channel.
        ours = {voter.person_id: voter.who for voter in guests.approvers}
        theirs = {person: who for person, who in theirs.items() if person not in ours}
    if not ours or not theirs:
        return None
    joining = {who.handle: replace(who, side=side) for who in ours.values()}
    named = hosts.policy.approvers or theirs.values()
    staying = (replace(who, side=only or who.side) for who in named if who.handle not in joining)
    return replace(hosts.policy, approvers=(*staying, *joining.values()), parties_each=True)


def without_side(roster: Roster, side: str) -> Policy:
    """The policy once a side has left, with a quorum that those who stay can meet."""
    policy, several = roster.policy, len(roster.sides) > 2
    staying = tuple(who if several else replace(who, side="") for who in policy.approvers if who.side != side)
    count = sum(voter.who.side != side for voter in roster.approvers)
    quorum = max(1, min(policy.quorum, count))
    return replace(policy, approvers=staying, parties_each=policy.parties_each and several, quorum=quorum)


def may_take_out(roster: Roster, side: str, seated: Container[int]) -> list[Voter]:
    """Who may take a side out of a shared project: its own owners, or else its approvers.

    Never someone who approves for another side, who could then agree things alone.
    """
    own = [v for v in roster.voters.values() if v.person_id in seated and (v.who.side == side or not v.approver)]
    return [voter for voter in own if voter.owner] or [voter for voter in own if voter.approver]


def trusted(seat: Seat) -> bool:
    return seat.role in (Role.ADMIN, Role.TRUSTED)


def _approving_seat(
    named: Mapping[str, Sequence[tuple[int, Who]]], seats: Sequence[Seat], sides: Mapping[int | None, str]
) -> Seat | None:
    """`named` has the policy's approvers by handle, each with its place in their order."""
    if not named:
        return next(filter(trusted, seats), None)
    handles = {f"{seat.installation}/{each}" for seat in seats for each in (seat.external_id, *seat.groups)}
    for _, who in sorted(entry for handle in handles for entry in named.get(handle, ())):
        for seat in seats:
            side = sides[seat.side_id]
            if _names(who, seat) and (not side or who.side in ("", side)):
                return seat
    return None


def _names(who: Who, seat: Seat) -> bool:
    if who.group:
        return any(who.handle == f"{seat.installation}/{group}" for group in seat.groups)
    return who.handle == seat.handle
