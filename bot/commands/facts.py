"""Facts, skills, and the branch that they follow."""

import re

from minutebook.bot.actions.facts import set_branch
from minutebook.bot.actions.submitting import send_changes
from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import ASKED, CHANGES, END, NUMBER, READS, TEXT, command
from minutebook.bot.formats.text import slug, unquoted
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.audience import may_use
from minutebook.bot.reads.facts import access_fact, branch_at, branch_named, knowledge_of
from minutebook.bot.reply import Refused
from minutebook.bot.rules.facts import is_branch_name, skill_named
from minutebook.bot.wording import facts as wording
from minutebook.bot.wording import previews
from minutebook.bot.wording.projects import naming
from minutebook.storage.queries.upstream import upstream_of
from minutebook.storage.records.facts import BranchChange, Fact, Receipt, Skill
from minutebook.storage.records.places import Role

TOPIC = "Facts and skills"
_NO_WORD = re.compile(r"[/_\d]|\.+\w")
_NAME = rf"`?(?P<name>[\w-]{{1,64}})`?{END}"


def _branch(call: Call) -> str:
    return branch_at(call.tx, call.actor, call.origin, call.project.id)


def new_fact(call: Call, text: str) -> BranchChange:
    return BranchChange(None, Fact(0, unquoted(text)), _branch(call))


def fact_removal(call: Call, number: int) -> BranchChange:
    branch = _branch(call)
    return BranchChange(access_fact(knowledge_of(call.tx, call.project.id, branch), number, branch), None, branch)


def _send(call: Call, change: BranchChange) -> None:
    # Only a fact is approved by an approver's own act.
    asking = isinstance(change.subject, Fact)
    send_changes(call.tx, call.actor, call.project, [change], call.origin, call.options, asking=asking)


@command(
    "fact: TEXT",
    "Record a fact about the project, on this branch",
    rf"[:：]\s*{TEXT}?",
    loose=rf"(?!(?:remove|delete)\s+#?F?\d)(?:[:：]\s*)?{TEXT}?",
    effect=CHANGES,
    means="true of the project, not a decision",
    everyday=True,
)
def fact(call: Call, text: str | None) -> None:
    if not text:
        raise Refused(wording.no_text())
    _send(call, new_fact(call, text))


@command("fact remove F3", "Remove a fact from this branch", rf"(?:remove|delete)\s+#?F?{NUMBER}{END}", effect=CHANGES)
def remove_fact(call: Call, number: str) -> None:
    _send(call, fact_removal(call, int(number)))


@command("facts", "List this branch's facts, with their sources", rf"{NUMBER}?{ASKED}", effect=READS)
def facts(call: Call, number: str | None) -> None:
    branch = _branch(call)
    known = knowledge_of(call.tx, call.project.id, branch).facts
    page = max(1, min(int(number or 1), -(-len(known) // wording.PAGE)))
    receipts = {each.approved.change.after: each for each in call.tx.receipts.where(project_id=call.project.id)}
    lines = [_fact_line(call, each, receipts.get(each)) for each in known[(page - 1) * wording.PAGE :][: wording.PAGE]]
    call.answer_for_project(wording.facts(lines, branch, page, len(known)))


def _fact_line(call: Call, fact: Fact, receipt: Receipt | None) -> str:
    """The place is named, and linked, only to an audience that can read it."""
    proposal = call.tx.proposals.get(receipt.proposal_id) if receipt and receipt.proposal_id else None
    if not (proposal and proposal.channel_id):
        return wording.fact_line(fact)
    channel, name, link = call.tx.channels.get(proposal.channel_id), "", None
    if may_use(call.tx, channel.id, call.origin.channel, call.actor):
        place = Place(channel.external_id, proposal.thread)
        name = "" if channel.direct else channel.name
        link = call.link(channel.installation, place, proposal.message) if proposal.message else None
    source = wording.source(proposal.proposer_name, name, proposal.amended_at)
    return wording.fact_line(Fact(fact.number, fact.text, source, fact.confirmed_by), link)


@command("branch", "Show which branch that is", ASKED, effect=READS)
@command(
    "branch NAME",
    "Set the Git branch whose facts, skills and rules this channel uses",
    rf"(?!{ASKED}$)`?(?P<name>[^\s`?？]{{1,300}}?)`?[.!。！]?",
    loose=rf"(?!{ASKED}$)`?(?P<name>[^`]{{1,300}}?)`?[.!。！]?",
    effect=CHANGES,
)
def branch(call: Call, name: str | None = None) -> None:
    tx, channel, project = call.tx, call.origin.channel, call.project
    if name is None:
        call.answer_for_project(wording.branch_is(branch_named(tx, project.id, channel.branch), _branch(call)))
        return
    upstream = upstream_of(tx, project.id)
    # "Branch protection" is a topic, unless there is such a branch.
    known = name in (*upstream.heard, channel.branch) or not branch_named(tx, project.id, name)
    if not (call.explicit or known or _NO_WORD.search(name) or f"`{name}`" in call.text):
        raise OnlyTalk
    if not is_branch_name(name):
        raise Refused(wording.not_a_branch(name))
    if call.actor.role is Role.GUEST and not channel.direct:
        raise Refused(wording.guests_keep_the_branch())
    name = branch_named(tx, project.id, name)
    in_git = not name or name in upstream.heard
    call.preview(previews.branch(name, in_git=in_git))
    set_branch(tx, call.actor, channel, project.id, name)
    reply = wording.branch_set(name, upstream.branch or "main", in_git=in_git)
    call.say(naming(project, channel, reply))


@command(
    "skill save NAME",
    "In a thread: have me draft a skill from what worked there",
    rf"save\s+{_NAME}",
    loose=r"save\s+(?P<name>[^\n]{1,100})",
    effect=CHANGES,
    means="NAME is short, such as deploy-api",
)
def save_skill(call: Call, name: str) -> None:
    origin = call.origin
    if origin.message is None or not (origin.thread or origin.channel.direct):
        raise Refused(wording.needs_a_thread())
    if not (call.project and slug(name)):
        raise Refused(wording.needs_a_name())
    call.preview(previews.skill(slug(name)))
    call.begin_turn(origin, f"skill save {slug(name)}", drafting=True)


def _skill(call: Call, name: str) -> Skill:
    branch = _branch(call)
    known = knowledge_of(call.tx, call.project.id, branch)
    if found := skill_named(known, name.lower()) or skill_named(known, slug(name)):
        return found
    raise Refused(wording.no_such_skill(name, branch))


@command("skill show NAME", "Show a skill's steps", rf"show\s+{_NAME}", effect=READS)
def show_skill(call: Call, name: str) -> None:
    call.answer_for_project(wording.skill(_skill(call, name)))


@command("skill remove NAME", "Propose to remove a skill", rf"(?:remove|delete)\s+{_NAME}", effect=CHANGES)
def remove_skill(call: Call, name: str) -> None:
    _send(call, BranchChange(_skill(call, name), None, _branch(call)))


@command("skills", "List this branch's skills", ASKED, effect=READS)
def skills(call: Call) -> None:
    branch = _branch(call)
    call.answer_for_project(wording.skills(knowledge_of(call.tx, call.project.id, branch).skills, branch))
