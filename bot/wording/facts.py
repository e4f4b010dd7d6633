"""What the bot says, and writes, about facts, skills and branches."""

from collections.abc import Sequence
from datetime import datetime
from urllib.parse import quote

from minutebook.bot.reply import Reply
from minutebook.bot.wording.text import bullets, gist, listed, paragraphs, plain, quoted, typed
from minutebook.storage.records.facts import Approved, BranchChange, Fact, Skill

PAGE = 20
_MOST_SKILLS = 50


def source(author: str, channel: str, at: datetime) -> str:
    """Plain text, for the file. `channel` is empty where it may not be named."""
    return f"{author} in {'#' + channel.removeprefix('#') if channel else 'chat'}, {at:%Y-%m-%d}"


def confirmation(approvers: Sequence[str], at: datetime) -> str:
    return f"{listed(approvers, most=len(approvers))}, {at:%Y-%m-%d}"


def subject(slug: str, approved: Approved) -> str:
    """Ids and names only: hosts act on some words in a message."""
    change = approved.change
    return f"{slug}: {_verb(change).lower()} {_name(change.subject)}"


def waiting_subject(slug: str) -> str:
    return f"{slug}: update what waits for other branches"


def trailers(approved: Approved) -> tuple[tuple[str, str], ...]:
    proposal = [("Proposal", f"P{approved.proposal}")] if approved.proposal else []
    return (*proposal, ("Proposed-by", approved.proposer), *(("Approved-by", name) for name in approved.approvers))


def label(change: BranchChange) -> str:
    """Plain text."""
    return f"{_verb(change)} {_name(change.subject)}" + (f" on the branch {change.branch}" if change.branch else "")


def body(subject: Fact | Skill) -> str:
    """Plain text."""
    return subject.text if isinstance(subject, Fact) else f"{subject.description}\n\n{subject.text}"


def brief(change: BranchChange, limit: int) -> str:
    subject = change.subject
    return f"{plain(label(change))}: {gist(subject.text if isinstance(subject, Fact) else subject.description, limit)}"


def _verb(change: BranchChange) -> str:
    return "Remove" if not change.after else "Replace" if change.before else "Add"


def _name(subject: Fact | Skill) -> str:
    if isinstance(subject, Skill):
        return f"the skill {subject.name}"
    return f"fact {subject.id}" if subject.number else "a fact"


def _on(branch: str) -> str:
    return f" on the branch {plain(branch)}" if branch else ""


def announcement(approved: Approved) -> Reply:
    change, subject = approved.change, approved.change.subject
    who = listed([plain(name) for name in approved.approvers])
    heading = f"P{approved.proposal} is approved by {who}." if approved.proposal else f"Confirmed by {who}."
    name, text = (
        (f"Fact **{subject.id}**", subject.text)
        if isinstance(subject, Fact)
        else (f"The skill **{subject.name}**", subject.description)
    )
    done = "recorded" if change.after else "removed"
    return Reply(f"{heading} {name} is {done}{_on(change.branch)}: {gist(text, 200)}")


def fact_line(fact: Fact, link: str | None = None) -> str:
    origin = plain(fact.source) or "written in Git"
    if link:
        origin = f"[{origin}](<{quote(link, safe=':/?#@!$&+,;=%')}>)"
    confirmed = f"; confirmed by {plain(fact.confirmed_by)}" if fact.confirmed_by else ""
    return f"{_stated(fact)} ({origin}{confirmed})"


def _stated(fact: Fact) -> str:
    return (f"**{fact.id}** " if fact.id else "") + gist(fact.text, 500)


def facts(lines: Sequence[str], branch: str, page: int, total: int) -> Reply:
    if not total:
        return Reply(f"There are no facts{_on(branch)} yet. Add one with {typed('fact: TEXT')}.")
    more = f"{total - page * PAGE} more: say {typed(f'facts {page + 1}')}." if total > page * PAGE else ""
    return Reply(paragraphs(f"**Facts{_on(branch)}**\n{bullets(lines)}", more))


def _skill_line(skill: Skill) -> str:
    return f"**{skill.name}**: {gist(skill.description, 200)}"


def skills(found: Sequence[Skill], branch: str) -> Reply:
    if not found:
        return Reply(
            f"There are no skills{_on(branch)} yet. After a task, say {typed('skill save NAME')} in its thread."
        )
    lines = bullets(map(_skill_line, found[:_MOST_SKILLS]))
    more = f"{len(found) - _MOST_SKILLS} more: {typed('search TEXT')} finds them." if found[_MOST_SKILLS:] else ""
    return Reply(
        paragraphs(f"**Skills{_on(branch)}**\n{lines}", more, f"Say {typed('skill show NAME')} for the steps.")
    )


def skill(found: Skill) -> Reply:
    return Reply(f"**{found.name}**\n{quoted(plain(body(found)))}")


def in_search(found_facts: Sequence[Fact], found_skills: Sequence[Skill], branch: str) -> str:
    """Without sources: only `facts` works out who may be told of them."""
    lines = [f"Fact: {_stated(each)}" for each in found_facts] + [f"Skill: {_skill_line(e)}" for e in found_skills]
    return f"**In facts and skills{_on(branch)}**\n{bullets(lines)}" if lines else ""


def branch_is(channels: str, own: str) -> Reply:
    yours = f" You are on {_branch(own)} here, by a daemon's checkout." if own != channels else ""
    return Reply(f"This channel is on {_branch(channels)}.{yours} Say {typed('branch NAME')} to change the channel's.")


def branch_set(branch: str, teams: str, *, in_git: bool) -> Reply:
    unknown = f" I don't see it in Git, so it starts from the team's facts. {typed(f'branch {teams}')} goes back."
    return Reply(f"This channel is now on {_branch(branch)}, and conversations start fresh.{'' if in_git else unknown}")


def _branch(branch: str) -> str:
    return f"the branch **{plain(branch)}**" if branch else "the team's branch"


def not_a_branch(name: str) -> Reply:
    return Reply(f"Git allows no branch called “{gist(name, 60)}”. Give its name as `git branch` shows it.")


def guests_keep_the_branch() -> Reply:
    return Reply("A guest can't change a channel's branch. Ask a member.")


def no_text() -> Reply:
    return Reply(f"Say what the fact is: {typed('fact: Staging runs PostgreSQL 16.')}")


def no_such_fact(number: int, branch: str) -> Reply:
    return Reply(f"There is no F{number}{_on(branch)}. Say {typed('facts')} for the list.")


def no_such_skill(name: str, branch: str) -> Reply:
    return Reply(f"There is no skill “{gist(name, 64)}”{_on(branch)}. Say {typed('skills')} for the list.")


def so_already(change: BranchChange) -> Reply:
    kind = change.subject.type
    state = "is recorded already" if change.after else "has gone already"
    return Reply(f"That {kind} {state}{_on(change.branch)}. Say {typed(f'{kind}s')} for the list.")


def too_long(subject: Fact | Skill, limit: int) -> Reply:
    return Reply(f"That is {len(subject.text):,} characters, and a {subject.type} may have {limit:,}. Shorten it.")


def full(limit: int) -> Reply:
    return Reply(f"A branch may have {limit:,} facts and skills. Make room with {typed('fact remove F3')}.")


def already_approved(number: int, change: BranchChange) -> Reply:
    return Reply(f"P{number} is already approved. Say {typed(f'{change.subject.type}s')} for what holds now.")


def needs_a_name() -> Reply:
    return Reply(f"A skill's name is up to 36 Latin letters, digits and hyphens: {typed('skill save rotate-keys')}.")


def needs_a_thread() -> Reply:
    return Reply(f"Say {typed('skill save NAME')} in the thread where the task was done.")


def needs_a_model() -> Reply:
    return Reply("I have no model to write a skill with. Add its `SKILL.md` to the project's `skills` folder in Git.")


def nothing_to_distil() -> Reply:
    return Reply(f"I could not make a procedure of this. Say here what worked, then {typed('skill save NAME')} again.")
