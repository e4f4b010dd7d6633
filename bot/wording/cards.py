"""A proposal's card, and where the proposal stands."""

from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from datetime import timedelta

from minutebook.bot.reply import Block, Button, Reply, Role, Style
from minutebook.bot.rules.parts import changes_in, is_divisible, parts_of
from minutebook.bot.rules.review import Tally, seal
from minutebook.bot.rules.topics import only_new_decision
from minutebook.bot.wording import lockout
from minutebook.bot.wording.blocks import how, small
from minutebook.bot.wording.changes import PAGE, featured, in_brief, in_full, item_line, numbered, on_a_card
from minutebook.bot.wording.projects import Readership, everyone_in
from minutebook.bot.wording.text import bullets, counted, day, gist, listed, plain, typed
from minutebook.storage.records.facts import Approved
from minutebook.storage.records.pack import Item, Pack, Revision
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal, Relation, State

LONGEST_REASON = 300
_MOST_HINTS, _MOST_OFFERS = 3, 2


@dataclass(frozen=True, slots=True)
class Standing:
    project: Project
    pack: Pack
    proposal: Proposal
    tally: Tally
    related: list[Item]
    joining: Readership | None
    # It waited when the backup was taken that the database has gone back to.
    restored: bool = False
    # What a model thinks that it conflicts with or repeats.
    flagged: Sequence[tuple[Item, Relation]] = ()
    # What it raises again, each with the proposal that was objected to and dropped.
    declined: Sequence[tuple[Item, Proposal]] = ()
    # What the last amendment changed, earlier objections and concerns, in Markdown.
    remarks: str = ""


def exact_id(project: Project, proposal: Proposal) -> str:
    """What a button sends: it means this text of this proposal, wherever and whenever it is pressed."""
    return f"{project.slug}/P{proposal.number}.{proposal.version}.{seal(proposal)}"


def under_review(proposal: Proposal) -> str:
    """Its changes, with their numbers if one can be objected to by itself."""
    return on_a_card(proposal.changes, proposal.number, parts_of(proposal) if is_divisible(proposal) else None)


def featured_under_review(proposal: Proposal) -> list[Block]:
    whole = under_review(proposal)
    return [Block(Role.BODY, whole)] if is_divisible(proposal) else featured(proposal.changes, whole)


def object_button(project: Project, proposal: Proposal, label: str = "Object to one…", page: int = 1) -> list[Button]:
    """It only lists the changes as they then stand, so it names no version."""
    command = f"object in {project.slug}/P{proposal.number}" + f" page {page}" * (page > 1)
    return [Button(label, command)] if is_divisible(proposal) else []


def which_changes(numbers: Collection[int]) -> str:
    return f"change{'s' * (len(numbers) > 1)} {listed([str(each) for each in sorted(numbers)], most=8)}"


def waiting(standing: Standing, reasons_from: Container[int]) -> Reply:
    """Until it is shared, an objection's reason shows only if it was given in a channel of `reasons_from`."""
    proposal, tally = standing.proposal, standing.tally
    name, exact = f"P{proposal.number}", exact_id(standing.project, proposal)
    related = bullets(item_line(item, 100) for item in standing.related[:_MOST_HINTS])
    status = "\n".join([*votes(tally, reasons_from), needs(proposal, tally, standing.pack)])
    ways = [_how(standing)]
    buttons = [Button("Approve", f"approve {exact}", Style.PRIMARY), Button("Reject", f"reject {exact}", Style.DANGER)]
    if is_divisible(proposal):
        buttons += object_button(standing.project, proposal)
        command = typed(f"object to {max(parts_of(proposal))} in {name}: REASON")
        ways.append(f"To object to one change only, give its number, as in {command}.")
    if proposal.bare:
        buttons.append(Button("I was only asking", f"asking {exact}"))
        ways[-1] += f" Only asking? Say {typed(f'asking {name}')}."
    offers = _replaceable(standing)
    buttons += [Button(f"Replace {item.id}", f"replace {item.id} with {exact}") for item in offers]
    if offers:
        ways.append(f"{plain(proposal.proposer_name)} can say {typed(f'replace {offers[0].id} with {name}')}.")
    return Reply.of(
        small(f"**{name} · proposed by {plain(proposal.proposer_name)}**"),
        _news(standing),
        *featured_under_review(proposal),
        standing.remarks,
        _hints(standing),
        small(related and f"May affect or repeat:\n{related}"),
        status if tally.objections or tally.lockout else small(status),
        how("\n".join(ways)),
        buttons=buttons,
        card=True,
    )


def _replaceable(standing: Standing) -> list[Item]:
    """Only its proposer can amend it, and it must be plain which decision would be the successor."""
    proposal = standing.proposal
    able = proposal.proposer_id and only_new_decision(proposal.changes)
    return [item for item, _ in standing.flagged[:_MOST_OFFERS]] if able else []


def _hints(standing: Standing) -> str:
    lines = [
        f"{'May conflict with' if relation is Relation.CONFLICTS else 'Repeats'} {item_line(item, 100)}"
        for item, relation in standing.flagged[:_MOST_HINTS]
    ]
    if lines:
        lines.append("That is a model's reading, and blocks nothing.")
    lines += [
        f"Like **P{earlier.number}**, which was {dropped(earlier)}: {gist(item.text, 100)}"
        for item, earlier in standing.declined[:_MOST_HINTS]
    ]
    return "\n".join(lines)


def dropped(proposal: Proposal) -> str:
    return f"objected to and {'left to expire' if proposal.state is State.EXPIRED else 'withdrawn'}"


def cannot_replace(proposal: Proposal, old: Item) -> Reply:
    name = f"P{proposal.number}"
    return Reply(
        f"{name} does not add exactly one decision, so I cannot tell which would replace {old.id}. "
        f"Say {typed(f'amend {name}: TEXT')}, with the line `replaces: {old.id}` under the one that does."
    )


def _news(standing: Standing) -> str:
    proposal = standing.proposal
    lines = []
    if proposal.sent_back_by:
        lines.append(f"Back for review: r{proposal.sent_back_by} changed what it rests on. Earlier votes are cleared.")
    elif gone := dict(proposal.set_apart):
        others = listed([f"P{each}" for each in sorted(set(gone.values()))])
        lines.append(
            f"Without {which_changes(gone)}, objected to and set apart as {others}. "
            "Earlier approvals are cleared, since they were for the whole. Any other objection stands."
        )
    elif proposal.apart_from and proposal.version == 1:
        lines.append(f"Set apart from P{proposal.apart_from} by an objection. No approval came with it.")
    elif proposal.version > 1:
        lines.append(f"Amended (version {proposal.version}). Earlier votes are cleared.")
    if standing.restored:
        lines.append("Restored from a backup. Approvals from before that are cleared, so please vote again.")
    if standing.joining:
        lines.append(
            f"**{plain(standing.joining.name)} asks to join.** "
            f"The pack, its history and the waiting proposals would be open to {everyone_in(standing.joining)}."
        )
    return "\n".join(lines)


def votes(tally: Tally, reasons_from: Container[int]) -> list[str]:
    lines = [f"✅ {listed([plain(voter.who.name) for voter in tally.approvals], most=8)}"] if tally.approvals else []
    for voter, vote in tally.objections:
        shown = vote.reason and (vote.shared or vote.channel_id in reasons_from)
        lines.append(
            f"❌ {plain(voter.who.name)} objects" + (f": {gist(vote.reason, LONGEST_REASON)}" if shown else "")
        )
    return lines


def _how(standing: Standing) -> str:
    name, tally = f"P{standing.proposal.number}", standing.tally
    if tally.passed:
        return f"React ❌ to object, or say {typed(f'reject {name} REASON')}."
    otherwise = f"or ❌ to object. Or say {typed(f'approve {name}')}."
    if tally.decisive and not standing.pack.policy.wait_seconds:
        return f"React ✅ to approve and publish, {otherwise}"
    held = tally.objections or (tally.lockout and not tally.mending)
    return ("" if held else "Enough approvals publish it. ") + f"React ✅ to approve, {otherwise}"


def needs(proposal: Proposal, tally: Tally, pack: Pack) -> str:
    ordinarily = _needs(proposal, tally, pack)
    return lockout.on_a_card(tally, ordinarily) if tally.lockout else ordinarily


def _needs(proposal: Proposal, tally: Tally, pack: Pack) -> str:
    if tally.objections:
        return "**Blocked** until the objection is lifted or the proposal is amended."
    if tally.passed:
        return f"**Not agreed yet.** It has its approvals, and is published {_when(proposal, tally, pack)}."
    who = some_of([plain(voter.who.name) for voter in tally.awaited], "or" if tally.decisive else "and", tally.partial)
    if not who:
        return f"**Not agreed yet.** Needs {_wanted(tally)}, which nobody can give now."
    return f"**Not agreed yet.** Needs {_wanted(tally)}" + (
        f": {who}." if tally.decisive else f". Yet to approve: {who}."
    )


def some_of(names: Sequence[str], joiner: str, partial: bool) -> str:
    """In a large team the approvers are not all counted."""
    return listed([*names[:3], "others"] if partial and names else names, joiner)


def _wanted(tally: Tally) -> str:
    noun = "more approval" if tally.approvals else "approval"
    wanted = [counted(tally.missing, noun)] if tally.missing > len(tally.missing_sides) else []
    if sides := [f"from {plain(side)}" for side in tally.missing_sides]:
        wanted.append(f"{'one' if wanted else 'an approval'} {listed(sides, most=len(sides))}")
    if tally.missing_owner:
        wanted.append("an owner's" if wanted else "an owner's approval")
    return wanted[0] + (f", including {listed(wanted[1:])}" if wanted[1:] else "")


def _when(proposal: Proposal, tally: Tally, pack: Pack) -> str:
    if pack.policy.wait_seconds and proposal.passed_at:
        end = proposal.passed_at + timedelta(seconds=pack.policy.wait_seconds)
        return f"on {day(end)} at {end:%H:%M} UTC unless an approver objects"
    if proposal.passed_at and tally.mending:
        return "in a few minutes, once I have made sure who has left"
    if proposal.passed_at or proposal.by_act:
        return "once I have caught up with Git"
    return "when an approver confirms by approving now, since the voters have changed"


def awaiting(proposal: Proposal, tally: Tally) -> str:
    """Who is holding it, as plain text."""
    if tally.objections:
        names = [voter.who.name for voter, _ in tally.objections]
        return f"{listed(names)}, who {'object' if names[1:] else 'objects'}"
    if tally.lockout and not tally.mending:
        return "a policy that can be met"
    if tally.passed and proposal.passed_at:
        return "the end of the wait"
    return some_of([voter.who.name for voter in tally.awaited], "or", tally.partial) or "an approver"


def published(project: Project, proposal: Proposal, revision: Revision, refusal: str = "") -> Reply:
    approvers = listed([plain(who.name) for who in revision.approvers], most=8)
    if not revision.commit:
        commit = "Not in Git yet."
    elif project.repository:
        commit = f"Commit `{revision.commit[:7]}`, {'pushed' if revision.pushed else 'not pushed yet'}."
    else:
        commit = f"Commit `{revision.commit[:7]}`."
    heading = f"**P{proposal.number} · agreed in r{revision.number}**"
    footer = f"Proposed by {plain(proposal.proposer_name)}, approved by {approvers}. {commit}"
    agreed = featured(revision.changes, on_a_card(revision.changes, proposal.number))
    return Reply.of(small(heading), *agreed, small(footer), refusal, card=True)


def recorded(approved: Approved) -> Reply:
    """For a fact or a skill."""
    approvers = listed([plain(name) for name in approved.approvers], most=8)
    footer = f"Proposed by {plain(approved.proposer)}, approved by {approvers}."
    heading = f"**P{approved.proposal} · approved**"
    return Reply.of(small(heading), in_full([approved.change]), small(footer), card=True)


def page_of(proposal: Proposal, page: int, status: str = "") -> Reply:
    parts = parts_of(proposal)
    name, pages = f"P{proposal.number}", max(1, -(-len(parts) // PAGE))
    page = max(1, min(page, pages))
    state = {State.WAITING: "proposed, not agreed", State.PUBLISHED: "agreed"}.get(proposal.state, proposal.state)
    heading = f"**{name} · {state}**" + (f", page {page} of {pages}" if pages > 1 else "")
    more = f"Say {typed(f'proposal {name} {page + 1}')} for the next." if page < pages else ""
    shown = dict(list(parts.items())[(page - 1) * PAGE : page * PAGE])
    open_to_objection = proposal.state is State.WAITING and is_divisible(proposal)
    body = [numbered(shown)] if open_to_objection else featured(changes_in(parts, shown))
    return Reply.of(small(heading), *body, status, how(more))


def closed(proposal: Proposal) -> Reply:
    state, cause = str(proposal.state), ""
    if proposal.state is State.OVERTAKEN:
        first = f"r{proposal.sent_back_by}" if proposal.sent_back_by else "Another change"
        state, cause = "closed", f"{first} came first, and left nothing for this proposal to change."
    text = in_brief(proposal.changes) if proposal.changes else ""
    return Reply.of(small(f"**P{proposal.number} · {state}**, not agreed"), text, small(cause), card=True)


def retired(proposal: Proposal) -> Reply:
    return Reply(f"**P{proposal.number} · replaced** by a newer card. Votes here no longer count.", card=True)


def left_behind(proposal: Proposal) -> Reply:
    return Reply(f"**P{proposal.number}** belongs to a project that this channel has left.", card=True)
