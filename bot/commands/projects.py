"""Which project a channel belongs to."""

from dataclasses import replace

from minutebook.bot.actions import projects
from minutebook.bot.actions.memory import work_in
from minutebook.bot.actions.submitting import send_changes
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, CHANGES, END, NO_STATEMENT, READS, command
from minutebook.bot.reads.projects import access_project, project_id_of, visible_projects
from minutebook.bot.reply import Refused, Rehearsed
from minutebook.bot.wording import previews
from minutebook.bot.wording import projects as wording
from minutebook.storage.records.pack import ItemChange
from minutebook.storage.records.projects import Project

TOPIC = "The pack"
_NAME = r"[`\"“「]?(?P<name>[^\s`\"“「][^\n?？`\"”」]{0,59}?)[`\"”」]?[.。]?"


@command("project", "Show which project this channel belongs to", ASKED, effect=READS)
def show(call: Call) -> None:
    side_id = call.origin.channel.side_id
    if side_id is None:
        _show_direct(call, call.project)
        return
    home_id = call.tx.sides.get(side_id).home_id
    home = call.tx.channels.get(home_id).name if home_id else None
    call.answer(wording.shown(call.project, call.tx.sides.where(project_id=call.project.id), home))


@command(
    "project new NAME",
    "Give this channel a project of its own",
    rf"new\s++(?:(?=[`\"“「])|{NO_STATEMENT}){_NAME}",
    loose=rf"new\s+{_NAME}",
    effect=CHANGES,
)
def new(call: Call, name: str) -> None:
    current = call.project
    reply = projects.start_project(call.tx, call.actor, call.origin.channel, name)
    call.preview(previews.new_project(name, current))
    call.say(reply)


@command(
    "project join NAME",
    "Ask to share a project's pack. In a direct message, switch",
    rf"(?:join|switch)\s+{_NAME}",
    effect=CHANGES,
)
def join(call: Call, name: str) -> None:
    if call.origin.channel.direct:
        project = access_project(call.tx, call.origin.channel, call.actor, name)
        call.preview(previews.switching(project))
        work_in(call.tx, call.actor, project.id)
        _show_direct(call, project)
    else:
        side, current = projects.access_side(call.tx, call.actor, call.origin.channel)
        reply = projects.join_project(call.tx, call.actor, call.origin, name)
        if project_id_of(call.tx, call.tx.channels.get(call.origin.channel.id)) == current.id:
            call.preview(previews.joining(name, whole_workspace=side.default))
        call.preview(previews.moving(name, current))
        call.say(reply)


@command(
    "project offer", "After joining, propose the items of this side's earlier pack", rf"offer{END}", effect=CHANGES
)
def offer(call: Call) -> None:
    side, project = projects.access_side(call.tx, call.actor, call.origin.channel)
    earlier = call.tx.revisions.pack(call.tx.projects.get(side.former_id)).items if side.former_id else ()
    present = {item.text for item in call.pack.items}
    changes = [ItemChange(None, replace(item, number=0)) for item in earlier if item.text not in present]
    if not changes:
        raise Refused(wording.nothing_to_offer())
    send_changes(call.tx, call.actor, project, changes, call.origin, call.options)


@command("project leave", "Go back to the project that this channel had before", rf"leave{END}", effect=CHANGES)
def leave(call: Call) -> None:
    _, current = projects.access_side(call.tx, call.actor, call.origin.channel)
    leaving = previews.leaving(current, shared=call.tx.sides.count(project_id=current.id) > 1)
    try:
        reply = projects.leave_project(call.tx, call.actor, call.origin.channel)
    except Rehearsed:
        # It got as far as publishing the policy without this side.
        raise Rehearsed(leaving) from None
    call.preview(leaving if reply else previews.WITHDRAW_JOINING)
    if reply:
        call.say(reply)


@command("project home", "Have announcements and the digest come to this channel", rf"home{END}", effect=CHANGES)
def home(call: Call) -> None:
    projects.make_home(call.tx, call.actor, call.origin.channel)
    call.preview(previews.HOME)
    call.say(wording.home_moved())


def _show_direct(call: Call, project: Project) -> None:
    others = call.tx.projects.among(set(visible_projects(call.tx, call.actor.id)) - {project.id})
    call.answer(wording.shown_direct(project, others))
