"""Which project a channel or a person is in, and who may do what there."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.rights import Roster, roster_of
from minutebook.bot.wording import projects as wording
from minutebook.storage.records.pack import Policy
from minutebook.storage.records.places import Account, Channel, Role, Visibility
from minutebook.storage.records.projects import Project, Side
from minutebook.storage.tx import Tx

# More than a card names, beside those who have voted.
_SPARE_APPROVERS = 12


def person_in(tx: Tx, channel: Channel, account: Account) -> Person:
    """Someone who has left the channel since has a guest's standing."""
    membership = tx.memberships.find(channel_id=channel.id, account_id=account.id)
    return person_of(tx, account, membership.role if membership else Role.GUEST)


def person_of(tx: Tx, account: Account, role: Role = Role.GUEST) -> Person:
    profile, zone = tx.people.with_zone(account.person_id)
    return Person(profile, account, role, zone)


def project_id_of(tx: Tx, channel: Channel, person: Person | None = None) -> int | None:
    """A direct message uses the project that its person last worked in, while they may still see it."""
    if channel.side_id:
        return tx.sides.get(channel.side_id).project_id
    if person is None:
        return None
    visible = visible_projects(tx, person.id)
    return person.profile.project_id if person.profile.project_id in visible else next(iter(visible), None)


def visible_projects(tx: Tx, person_id: int) -> list[int]:
    """Those of the channels that they can read, the public ones first."""
    seats = tx.memberships.of_person(person_id)
    as_member = tx.channels.among({s.channel_id for s in seats if s.role not in (Role.GUEST, Role.BOT)})
    side_ids = [
        public.side_id
        for installation, workspace in sorted({(c.installation, c.workspace) for c in as_member if c.workspace})
        for public in tx.channels.where(
            installation=installation, workspace=workspace, visibility=Visibility.PUBLIC, present=True
        )
    ]
    side_ids += [seat.side_id for seat in seats]
    return list(dict.fromkeys(tx.sides.get(side).project_id for side in dict.fromkeys(side_ids) if side))


def access_project(tx: Tx, channel: Channel, person: Person, name: str | None = None) -> Project:
    """The channel's project. In a direct message, a name picks any that the person can see."""
    project_id = project_id_of(tx, channel, person)
    if project_id is None:
        raise Refused(wording.no_project())
    if name is None:
        return tx.projects.get(project_id)
    project = named_project(tx, name)
    if not project or project.id not in (visible_projects(tx, person.id) if channel.direct else [project_id]):
        raise Refused(wording.no_such_project(name))
    return project


def named_project(tx: Tx, name: str) -> Project | None:
    if project := tx.projects.find(slug=name.lower()):
        return project
    titled = [each for each in tx.projects.where() if each.title.casefold() == name.casefold()]
    return titled[0] if len(titled) == 1 else None


def roster(tx: Tx, project: Project, policy: Policy | None = None, joining: Side | None = None) -> Roster:
    """As it is, or as it would be under another policy or with another side."""
    sides, seats = tx.sides.where(project_id=project.id), tx.memberships.in_project(project.id)
    if joining:
        sides.append(joining)
        seats += tx.memberships.in_project(joining.project_id)
    return roster_of(policy or tx.revisions.pack(project).policy, sides, seats)


def short_roster(tx: Tx, project: Project, person_ids: Iterable[int]) -> Roster:
    """These people, the named approvers, and enough of any others to count votes as the whole roster would.

    Its cost does not grow with the workspace. It may lack owners, so it will not do for a change of policy.
    """
    policy, sides = tx.revisions.pack(project).policy, tx.sides.where(project_id=project.id)
    named = [who for who in policy.approvers if not who.group]
    groups = [who.handle for who in policy.approvers if who.group]
    most = policy.quorum + len(named) + _SPARE_APPROVERS
    samples = [tx.memberships.some_in_group(side.id, group, most) for side in sides for group in groups]
    if not policy.approvers:
        samples = [tx.memberships.some_trusted(side.id, most) for side in sides]
    accounts = filter(None, (tx.accounts.by_handle(who.handle) for who in named))
    people = {*person_ids, *(account.person_id for account in accounts), *chain(*samples)}
    side_ids = {side.id for side in sides}
    seats = [seat for seat in tx.memberships.standings(people) if seat.side_id in side_ids]
    found = replace(roster_of(policy, sides, seats), partial=any(len(sample) == most for sample in samples))
    # Someone who sits on two sides counts for one, so a side's sample may hold too few of its own.
    counts = Counter(voter.who.side for voter in found.approvers)
    return roster(tx, project) if found.partial and any(counts[side] < 2 for side in found.parties) else found


def reads_project(tx: Tx, channel: Channel, project_id: int) -> bool:
    """Whether the channel, or the person in a direct message, is still in the project."""
    if channel.side_id:
        return tx.sides.get(channel.side_id).project_id == project_id
    people = {seat.person_id for seat in tx.memberships.in_channel(channel.id) if seat.role is not Role.BOT}
    return any(project_id in visible_projects(tx, person) for person in people)


def own_roster(tx: Tx, project: Project, policy: Policy, person_id: int) -> Roster:
    """One person's rights, without reading everyone else's."""
    sides = tx.sides.where(project_id=project.id)
    side_ids = {side.id for side in sides}
    seats = [seat for seat in tx.memberships.of_person(person_id) if seat.side_id in side_ids]
    return roster_of(policy, sides, seats)


def approves_by_act(tx: Tx, person: Person, project: Project) -> bool:
    """Whether their typing a question or a fact is approval enough."""
    voters = own_roster(tx, project, tx.revisions.pack(project).policy, person.id)
    return len(voters.sides) == 1 and voters.approves(person.id)


def readership(tx: Tx, side: Side) -> wording.Readership:
    public = side.default or tx.channels.find(side_id=side.id, visibility=Visibility.PUBLIC)
    return wording.Readership(side.name, bool(public))


def homes(tx: Tx, project_id: int) -> list[Channel]:
    return tx.channels.among(side.home_id for side in tx.sides.where(project_id=project_id) if side.home_id)


def owner_of(tx: Tx, side: Side) -> Account | None:
    """Whoever invited the bot, or else the longest-known admin."""
    if side.inviter_id:
        return tx.accounts.get(side.inviter_id)
    admins = tx.memberships.where(channel_id=side.home_id, role=Role.ADMIN) if side.home_id else []
    return tx.accounts.get(min(admin.account_id for admin in admins)) if admins else None
