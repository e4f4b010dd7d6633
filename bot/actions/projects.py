"""Moving channels and sides between projects."""

from dataclasses import replace

from minutebook.bot.actions import keeping, sides
from minutebook.bot.actions.posting import post
from minutebook.bot.actions.proposals import close, new_proposal, open_proposal
from minutebook.bot.actions.publishing import record
from minutebook.bot.formats.text import slug
from minutebook.bot.origin import Origin
from minutebook.bot.reads.keeping import may_confirm, needs_confirming
from minutebook.bot.reads.projects import homes, named_project, roster
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.rules.actors import Person, System
from minutebook.bot.rules.rights import may_take_out, with_side, without_side
from minutebook.bot.wording import projects as wording
from minutebook.storage.records.pack import PolicyChange
from minutebook.storage.records.places import Channel, Visibility
from minutebook.storage.records.projects import Project, Side
from minutebook.storage.records.review import State
from minutebook.storage.tx import Tx


def access_side(tx: Tx, actor: Person, channel: Channel, *, owner: bool = False) -> tuple[Side, Project]:
    """The channel's side, for someone who may steer it."""
    if channel.side_id is None:
        raise Refused(wording.channels_only())
    side = tx.sides.get(channel.side_id)
    project = tx.projects.get(side.project_id)
    voters = roster(tx, project)
    if not voters.owns(actor.id):
        if owner:
            raise Refused(wording.owners_only([voter.who.name for voter in voters.owners]))
        if not voters.approves(actor.id):
            raise Refused(wording.approvers_only())
    return side, project


def start_project(tx: Tx, actor: Person, channel: Channel, title: str) -> Reply:
    side, current = access_side(tx, actor, channel)
    alike = tx.projects.find(slug=slug(title))
    # 京都 and 精度 are different names with one spelling in Latin letters.
    only_sounds_alike = alike and alike.claimed and not (title.isascii() or alike.title.isascii())
    if named_project(tx, title) or (alike and not only_sounds_alike):
        raise Refused(wording.name_taken(title))
    return _move(tx, actor, channel, side, current, sides.create_project(tx, title))


def join_project(tx: Tx, actor: Person, origin: Origin, name: str) -> Reply:
    channel = origin.channel
    side, current = access_side(tx, actor, channel)
    project = named_project(tx, name)
    if project is None:
        raise Refused(wording.no_such_project(name))
    if project.id == current.id:
        raise Refused(wording.already_in(project))
    hosts = tx.sides.where(project_id=project.id)
    if twin := next((host for host in hosts if _same_audience(tx, channel, host)), None):
        _require_movable(tx, side, current)
        sides.bind(tx, channel, twin)
        return wording.moved(project)
    access_side(tx, actor, channel, owner=True)
    if hosts:
        return _ask_to_join(tx, actor, origin, side, project)
    if project.claimed and _last_to_leave(tx, project) != side.id:
        raise Refused(wording.no_such_project(name))
    if needs_confirming(tx, project, channel):
        if not may_confirm(tx, project, actor):
            raise Refused(wording.no_such_project(name))
        keeping.confirm(tx, actor, project)
    return _move(tx, actor, channel, side, current, project)


def _same_audience(tx: Tx, channel: Channel, side: Side) -> bool:
    """Public channels of one workspace have one audience, so there is nothing to approve."""
    near = (side.installation, side.workspace) == (channel.installation, channel.workspace)
    # Only a public side is ever left without channels: a private one moves with its channel.
    return near and all(each.visibility is Visibility.PUBLIC for each in (channel, *tx.channels.where(side_id=side.id)))


def _last_to_leave(tx: Tx, project: Project) -> object:
    moves = reversed(tx.events.where(name="SideMoved"))
    return next((move.details["side"] for move in moves if move.details["former"] == project.id), None)


def _ask_to_join(tx: Tx, actor: Person, origin: Origin, side: Side, project: Project) -> Reply:
    current, hosts = tx.projects.get(side.project_id), roster(tx, project)
    if tx.sides.count(project_id=current.id) > 1:
        raise Refused(wording.leave_first(current))
    if tx.proposals.find(joining_id=side.id, state=State.WAITING):
        raise Refused(wording.already_asked())
    asking = tx.sides.among(each.joining_id for each in tx.proposals.waiting(project.id) if each.joining_id)
    if side.name in (*hosts.sides, *(other.name for other in asking)):
        side = tx.sides.update(side, name=f"{side.name} ({side.id})")
    policy = with_side(hosts, roster(tx, current), side.name)
    if policy is None:
        raise Refused(wording.no_approver_of_its_own())
    request = new_proposal(tx, actor, project, [PolicyChange(hosts.policy, policy)], origin)
    open_proposal(tx, actor, replace(request, joining_id=side.id))
    return wording.asked_to_join(project, side)


def leave_project(tx: Tx, actor: Person, channel: Channel) -> Reply | None:
    side, project = access_side(tx, actor, channel)
    voters = roster(tx, project)
    if len(voters.sides) > 1:
        seated = {seat.person_id for seat in tx.memberships.in_project(project.id) if seat.side_id == side.id}
        allowed = may_take_out(voters, side.name, seated)
        if actor.id not in [voter.person_id for voter in allowed]:
            raise Refused(wording.own_side_only([voter.who.name for voter in allowed]))
        return wording.moved(_depart(tx, actor, side, channel.name))
    access_side(tx, actor, channel, owner=True)
    if request := tx.proposals.find(joining_id=side.id, state=State.WAITING):
        close(tx, actor, request, State.WITHDRAWN)
        return None
    if former := _vacant_former(tx, side):
        sides.move_side(tx, side, former, project.id)
        return wording.moved(former)
    if side.default or channel.visibility is not Visibility.PUBLIC:
        raise Refused(wording.nothing_to_leave())
    return wording.moved(_project_of(tx, sides.place_channel(tx, channel)))


def follow_visibility(tx: Tx, channel: Channel) -> Channel:
    """A channel that has turned public or private has other readers than its project agreed to."""
    assert channel.side_id is not None
    side, before = tx.sides.get(channel.side_id), _project_of(tx, channel)
    if not side.default and (request := tx.proposals.find(joining_id=side.id, state=State.WAITING)):
        close(tx, System(), request, State.WITHDRAWN)
    if tx.sides.count(project_id=before.id) > 1 and tx.channels.count(side_id=side.id, present=True) == 1:
        _depart(tx, System(), side, channel.name)
    if side.default or tx.channels.count(side_id=side.id) > 1:
        channel = sides.place_channel(tx, channel)
    if (project := _project_of(tx, channel)).id != before.id:
        post(tx, channel, None, wording.visibility_changed(before, project))
    return channel


def _depart(tx: Tx, actor: Person | System, side: Side, title: str) -> Project:
    """Take a side, its approvers and its waiting proposals out of a shared project. Returns where it goes."""
    project = tx.projects.get(side.project_id)
    voters = roster(tx, project)
    own = {channel.id for channel in tx.channels.where(side_id=side.id)}
    for proposal in tx.proposals.waiting(project.id):
        if proposal.channel_id in own:
            close(tx, actor, proposal, State.WITHDRAWN)
    former = _vacant_former(tx, side) or sides.create_project(tx, title)
    sides.move_side(tx, side, former, None)
    for home in homes(tx, project.id):
        post(tx, home, None, wording.side_left(side))
    if (policy := without_side(voters, side.name)) != voters.policy:
        record(tx, actor, project, [PolicyChange(voters.policy, policy)], None)
    return former


def _vacant_former(tx: Tx, side: Side) -> Project | None:
    vacant = side.former_id and not tx.sides.count(project_id=side.former_id)
    return tx.projects.get(side.former_id) if side.former_id and vacant else None


def _project_of(tx: Tx, channel: Channel) -> Project:
    return tx.projects.get(tx.sides.get(channel.side_id or 0).project_id)


def make_home(tx: Tx, actor: Person, channel: Channel) -> None:
    side, _ = access_side(tx, actor, channel)
    sides.set_home(tx, side, channel)


def _require_movable(tx: Tx, side: Side, current: Project) -> None:
    """A side's last channel cannot slip away from a shared project, whose policy would still wait for it."""
    if tx.sides.count(project_id=current.id) > 1 and tx.channels.count(side_id=side.id, present=True) == 1:
        raise Refused(wording.leave_first(current))


def _move(tx: Tx, actor: Person, channel: Channel, side: Side, current: Project, project: Project) -> Reply:
    """Move this one channel to a project that has no side."""
    _require_movable(tx, side, current)
    sides.give(tx, channel, project, actor.account.id)
    return wording.moved(project)
