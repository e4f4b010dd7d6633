"""What a prepared command would do, for its card. Others may read the card, so it holds nothing private."""

from collections.abc import Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from minutebook.bot.formats.schedules import describe
from minutebook.bot.wording.changes import in_full, item_line
from minutebook.bot.wording.memory import SETTING_NAMES
from minutebook.bot.wording.text import day, listed, paragraphs, plain, quoted
from minutebook.storage.records.pack import Item
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal

DIGEST_OFF = "Stop this channel's digest."
HOME = "Have the project's announcements and digest come to this channel."
START_AFRESH = "Start a fresh conversation here, into which nothing said so far comes back. The pack and notes stay."
QUIET = "Stay out of this thread until someone mentions me."
FORGET_ME = (
    "Erase your notes, settings, stored messages, drafts and unapproved proposals, and revoke your tokens. "
    "This cannot be undone."
)
WITHDRAW_JOINING = "Take back this channel's request to join another project. It stays where it is."


def digest_until_now(cron: str, zone: str) -> str:
    return f"Until now: {plain(describe(cron))} ({plain(zone)})."


def digest_at(cron: str, zone: str, first: datetime) -> str:
    local = first.astimezone(ZoneInfo(zone))
    return (
        f"Post the digest in this channel {plain(describe(cron))} ({plain(zone)}). "
        f"The first would be due {day(local)} at {local:%H:%M}."
    )


def listening(on: bool) -> str:
    if on:
        return "Listen in this channel: keep what everyone says as context, and offer drafts of what seems settled."
    return (
        "Stop listening in this channel, and erase my notes on it. Earlier messages stay stored, "
        "and from now on I keep only the threads that I am called into."
    )


def branch(name: str, *, in_git: bool) -> str:
    which = f"the Git branch **{plain(name)}**" if name else "the team's own Git branch"
    unknown = "" if in_git else " I don't see it in Git, so it would start from the team's facts."
    return f"Use the facts, skills and rules of {which} in this channel. Conversations here start fresh.{unknown}"


def skill(name: str) -> str:
    return f"Write a draft of a skill, **{plain(name)}**, from what worked here. You see it before it is proposed."


def note(text: str, *, everywhere: bool, private: bool) -> str:
    here = "in our direct messages" if private else "when you talk to me here, or where everyone could have read this"
    where = "whenever you talk to me, in any channel" if everywhere else here
    return f"Keep this as a note about you, and use it {where}:\n{quoted(plain(text))}"


def note_everywhere(number: int, text: str) -> str:
    lead = f"Use your note {number} whenever you talk to me, in any channel, where my answers may repeat it."
    return paragraphs(lead, text and quoted(plain(text)))


def note_erased(number: int) -> str:
    """Without its words, which the card would keep after they were erased."""
    return f"Erase your note {number} for good. To check which that is, ask me for your notes."


def setting(field: str, value: str) -> str:
    return (
        f"Set your {SETTING_NAMES[field]} to {plain(value) or 'the default'}, wherever we talk. It applies only to you."
    )


def undo(settings: Mapping[str, str], note_number: int | None) -> str:
    steps = [f"put your {SETTING_NAMES[name]} back as it was" for name in settings]
    steps += [f"erase your note {note_number}"] if note_number else []
    return f"Take back your last change of preference: {listed(steps) or 'nothing of it is left'}."


def new_project(name: str, current: Project) -> str:
    return f"Give this channel a new project, **{plain(name)}**, with an empty pack. {_stays(current)}"


def moving(name: str, current: Project) -> str:
    return f"Move this channel to the project **{plain(name)}**. {_stays(current)}"


def joining(name: str, *, whole_workspace: bool) -> str:
    whole = " All of this workspace's public channels would move with it." if whole_workspace else ""
    return (
        f"Ask the project **{plain(name)}** to let this channel join. If it agrees, both sides share its pack "
        f"and nothing else, and each must approve a change.{whole}"
    )


def leaving(current: Project, *, shared: bool) -> str:
    cost = " This side's waiting proposals are withdrawn, and coming back needs the others' approval." if shared else ""
    return (
        f"Take this {'side' if shared else 'channel'} out of **{plain(current.title)}**, and back to the project "
        f"that it had before. What was agreed stays behind.{cost}"
    )


def switching(project: Project) -> str:
    return f"Work in the project **{plain(project.title)}** in our direct messages."


def _stays(current: Project) -> str:
    return f"What was agreed so far stays behind, in **{plain(current.title)}**."


def withdrawing(proposal: Proposal) -> str:
    return paragraphs(f"Withdraw P{proposal.number}, so that this is no longer proposed:", in_full(proposal.changes))


def keeping(decision: Item) -> str:
    return f"Answer the review of {decision.id}: it still holds, so I stop asking.\n{quoted(item_line(decision))}"
