"""Projects and their sides."""

from collections.abc import Sequence
from dataclasses import dataclass

from minutebook.bot.reply import Reply
from minutebook.bot.wording.blocks import around, small
from minutebook.bot.wording.text import gist, listed, plain, typed
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project, Side


@dataclass(frozen=True, slots=True)
class Readership:
    """A side, as its readers."""

    name: str
    public: bool


def everyone_in(side: Readership) -> str:
    return f"everyone in the workspace of {plain(side.name)}" if side.public else f"everyone in {plain(side.name)}"


def _name(project: Project) -> str:
    return f"**{plain(project.title)}**"


def shown(project: Project, sides: Sequence[Side], home: str | None) -> Reply:
    lines = [f"This channel belongs to {_name(project)} (`{project.slug}`), now at r{project.revision}."]
    if len(sides) > 1:
        lines.append(f"Its sides, which share the pack and nothing else: {_sides(sides)}.")
    if home:
        lines.append(f"Announcements and the digest go to {plain('#' + home)}.")
    lines.append(f"Another channel asks to join with {typed(f'project join {project.slug}')}.")
    return Reply("\n".join(lines))


def shown_direct(project: Project, others: Sequence[Project]) -> Reply:
    text = f"Here we are working in {_name(project)}, now at r{project.revision}."
    if others:
        slugs = listed([f"`{other.slug}`" for other in others], "or", most=10)
        text += f" Switch with {typed('project switch NAME')}: {slugs}."
    return Reply(text)


def in_use(project: Project) -> str:
    return f"_Project: {plain(project.title)}._"


def naming(project: Project, channel: Channel, reply: Reply) -> Reply:
    """In a direct message, where "P4" could be any project's, say whose."""
    return around(reply, below=[small(in_use(project))]) if channel.direct else reply


def side_left(side: Side) -> Reply:
    return Reply(f"{plain(side.name)} has left this project. Decisions stay, and waiting proposals need new votes.")


def visibility_changed(left: Project, project: Project) -> Reply:
    return Reply(
        f"Who can read this channel has changed, so it has left {_name(left)}. {moved(project).text} "
        f"To ask to go back, say {typed(f'project join {left.slug}')}."
    )


def own_side_only(names: Sequence[str]) -> Reply:
    remedy = f"Ask {listed([plain(name) for name in names], 'or')}." if names else "It has nobody who may."
    return Reply(f"A side leaves only by its own choice. {remedy}")


def moved(project: Project) -> Reply:
    return Reply(f"This channel now belongs to {_name(project)} (`{project.slug}`), at r{project.revision}.")


def home_moved() -> Reply:
    return Reply("Announcements and the digest now come to this channel.")


def asked_to_join(project: Project, side: Side) -> Reply:
    whole = " All of this workspace's public channels would move with it." if side.default else ""
    return Reply(f"I have asked `{project.slug}` to let this channel join, and will say here if it does.{whole}")


def joined(project: Project, *, has_items: bool) -> Reply:
    offer = f" Your earlier items stayed behind; {typed('project offer')} proposes them." if has_items else ""
    return Reply(
        f"This channel has joined {_name(project)}. The sides share the pack and nothing else, "
        f"and each must approve a change. Read it with {typed('pack')}.{offer}"
    )


def not_admitted() -> Reply:
    return Reply("The request to join has closed without approval. This channel stays where it is.")


def no_project() -> Reply:
    return Reply("You are in no project with me yet. Invite me to a channel, and it gets one.")


def no_such_project(name: str) -> Reply:
    return Reply(f"I have no project {gist(name, 40)} for you. Say {typed('project')} in its channel for the name.")


def name_taken(name: str) -> Reply:
    return Reply(f"The name {gist(name, 40)} is taken. Choose another, or ask with {typed('project join NAME')}.")


def already_in(project: Project) -> Reply:
    return Reply(f"This channel is in {_name(project)} already.")


def already_asked() -> Reply:
    return Reply(f"This channel has a request to join waiting. Take it back with {typed('project leave')}.")


def leave_first(project: Project) -> Reply:
    return Reply(f"This channel shares {_name(project)} with another side. Say {typed('project leave')} first.")


def nothing_to_leave() -> Reply:
    return Reply(f"This channel has not joined another project. For a fresh pack, say {typed('project new NAME')}.")


def nothing_to_offer() -> Reply:
    return Reply(f"This channel has no earlier items that the pack lacks. Add one with {typed('propose TEXT')}.")


def no_approver_of_its_own() -> Reply:
    return Reply(
        "Each side needs an approver who does not count for the other, and one would have none. "
        f"Name this side's own with {typed('propose policy approvers @kim')}, and ask again."
    )


def owners_only(owners: Sequence[str]) -> Reply:
    return Reply(f"Only an owner can do that. Ask {listed([plain(name) for name in owners], 'or') or 'an admin'}.")


def approvers_only() -> Reply:
    return Reply(f"Only an approver or an owner can do that. Say {typed('policy')} to see who they are.")


def channels_only() -> Reply:
    return Reply("That is for a channel, not a direct message. Send it in the channel that you mean.")


def not_in_channel() -> Reply:
    return Reply("I am not in this conversation. Invite me to the channel, or send me a direct message.")


def _sides(sides: Sequence[Side]) -> str:
    return listed([plain(side.name) for side in sides], most=10)
