"""Binding channels to sides, and sides to projects."""

from itertools import count

from minutebook.bot.actions.cards import renew_cards
from minutebook.bot.actions.digests import follow_home
from minutebook.bot.actions.lockout import watch_policy
from minutebook.bot.actions.posting import post
from minutebook.bot.actions.queues import log
from minutebook.bot.actions.repository import hold
from minutebook.bot.formats.text import slug
from minutebook.bot.reads.keeping import needs_confirming
from minutebook.bot.rules.actors import System
from minutebook.bot.wording import projects as wording
from minutebook.storage.records.places import Channel, Visibility
from minutebook.storage.records.projects import Project, Side
from minutebook.storage.tx import Tx

# The title of the project that a workspace's public channels share.
DEFAULT_TITLE = "Team"


def create_project(tx: Tx, title: str, channel: Channel | None = None) -> Project:
    """A project that the operator prepared under this name is taken up, unless the channel needs confirming for it."""
    base = slug(title) or "project"
    for name in (base if number == 1 else f"{base}-{number}" for number in count(1)):
        project = tx.projects.find(slug=name)
        if project is None:
            project = tx.projects.add(Project(name, title, claimed=True))
            log(tx, System(), "ProjectCreated", project.id)
            # A clone of that name may have outlived an earlier database.
            hold(tx, project)
            break
        if not project.claimed and not needs_confirming(tx, project, channel):
            project = tx.projects.update(project, claimed=True)
            break
    assert project is not None
    return project


def place_channel(tx: Tx, channel: Channel) -> Channel:
    """Give a channel the side that it has when nobody has chosen one."""
    if channel.visibility is not Visibility.PUBLIC:
        return bind(tx, channel, new_side(tx, channel, create_project(tx, channel.name or "Project", channel)))
    side = tx.sides.find(installation=channel.installation, workspace=channel.workspace, default=True)
    return bind(tx, channel, side or new_side(tx, channel, create_project(tx, DEFAULT_TITLE, channel), default=True))


def new_side(tx: Tx, channel: Channel, project: Project, *, default: bool = False) -> Side:
    return tx.sides.add(Side(project.id, f"#{channel.name}", channel.installation, channel.workspace, default))


def bind(tx: Tx, channel: Channel, side: Side) -> Channel:
    old = channel.side_id
    channel = tx.channels.update(channel, side_id=side.id)
    for each in tx.sides.among(filter(None, (old, side.id))):
        keep_a_home(tx, each)
        renew_cards(tx, each.project_id)
        watch_policy(tx, each.project_id, only_arrivals=each.id == side.id)
    return channel


def keep_a_home(tx: Tx, side: Side) -> None:
    if not (side.home_id and tx.channels.find(id=side.home_id, side_id=side.id, present=True)):
        set_home(tx, side, tx.channels.find(side_id=side.id, present=True))
        renew_cards(tx, side.project_id)


def set_home(tx: Tx, side: Side, home: Channel | None) -> None:
    tx.sides.update(side, home_id=home.id if home else None)
    # With several sides the policy holds the name, so it has to stay.
    if home and tx.sides.count(project_id=side.project_id) == 1:
        tx.sides.update(side, name=f"#{home.name}")
    follow_home(tx, side.home_id, home)


def move_side(tx: Tx, side: Side, project: Project, former_id: int | None) -> None:
    tx.projects.update(project, claimed=True)
    log(tx, System(), "SideMoved", project.id, side=side.id, former=side.project_id)
    tx.sides.update(side, project_id=project.id, former_id=former_id)
    for project_id in (side.project_id, project.id):
        renew_cards(tx, project_id)
        watch_policy(tx, project_id, only_arrivals=True)


def give(tx: Tx, channel: Channel, project: Project, inviter_id: int | None = None) -> None:
    """Move this one channel to a project that has no side."""
    side = tx.sides.get(channel.side_id or 0)
    if channel.visibility is Visibility.PUBLIC:
        own = new_side(tx, channel, tx.projects.update(project, claimed=True))
        bind(tx, channel, tx.sides.update(own, inviter_id=inviter_id or side.inviter_id))
    else:
        move_side(tx, side, project, side.project_id)


def admit(tx: Tx, side: Side, project: Project) -> None:
    former = tx.projects.get(side.project_id)
    if side.home_id:
        joined = wording.joined(project, has_items=bool(tx.revisions.pack(former).items))
        post(tx, tx.channels.get(side.home_id), None, joined)
    move_side(tx, side, project, former.id)
