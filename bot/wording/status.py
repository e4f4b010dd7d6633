"""Where an item stands, as code says it under an answer or in its place."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from minutebook.bot.rules.status import MOST_LINES, Objection
from minutebook.bot.wording.cards import LONGEST_REASON
from minutebook.bot.wording.changes import in_brief, item_line
from minutebook.bot.wording.pack import source
from minutebook.bot.wording.text import bullets, day, formatted, gist, listed, plain, typed
from minutebook.storage.records.pack import Former, Item, Kind, Pack
from minutebook.storage.records.review import Proposal, State

_LONGEST = 160
_MOST_IDS = 20


def of_proposal(proposal: Proposal, objections: Sequence[Objection] = ()) -> str:
    name = f"P{proposal.number}"
    what = f": {in_brief(proposal.changes, _LONGEST)}" if proposal.changes else "."
    if proposal.state is State.PUBLISHED:
        how = f"agreed in r{proposal.revision}" if proposal.revision else "approved"
        return f"✅ **{name} was {how}**{what}"
    if proposal.state is not State.WAITING:
        return f"🚫 **{name} is not agreed ({proposal.state})**{what}"
    if objections:
        who = listed([plain(each.name) for each in objections])
        what += f"{'' if what[-1] in '.!?…。！？' else '.'} {who} {'object' if objections[1:] else 'objects'}."
    return f"⏳ **{name} is not agreed**{what}"


def of_item(item: Item) -> str:
    if item.kind is Kind.QUESTION:
        return f"❓ **{item.id} is still open**: {formatted(item.text, _LONGEST)}"
    return f"✅ **{item.id} is agreed**: {formatted(item.text, _LONGEST)}"


def of_ended(item: Item, last_day: date) -> str:
    return f"⌛ **{item.id} ended on {day(last_day)}**: {formatted(item.text, _LONGEST)}"


def of_former(former: Former) -> str:
    successors = listed([f"D{number}" for number in former.successors])
    how = f"was replaced by {successors}" if successors else "was removed"
    return f"🚫 **{former.item.id} {how} on {day(former.left)}**: {formatted(former.item.text, _LONGEST)}"


def what_next(proposal: Proposal, objections: Sequence[Objection]) -> str:
    name = f"P{proposal.number}"
    if proposal.state is not State.WAITING:
        return ""
    if objections:
        return f"{name} is blocked until the objection is lifted or the proposal is amended."
    if proposal.passed_at:
        return f"{name} has its approvals, and is not published yet. Its card says when it will be."
    return f"Nothing changes until approvers say {typed(f'approve {name}')} or react ✅ on its card."


def reasons(objected: Iterable[tuple[Proposal, Sequence[Objection]]]) -> str:
    return "\n".join(
        f"❌ {plain(each.name)} on P{proposal.number}: {gist(each.reason, LONGEST_REASON)}"
        for proposal, objections in objected
        for each in objections
        if each.reason
    )


def beneath(lines: Mapping[str, str], missing: Sequence[str], pack: Pack) -> str:
    """`lines` has each unsettled item's line by its id. `missing` has the ids that were cited and do not exist."""
    shown = list(lines.values())[:MOST_LINES]
    if rest := list(lines)[MOST_LINES:]:
        verb = "are" if rest[1:] else "is"
        shown.append(f"{len(rest)} more {verb} not agreed either: {listed(rest, most=_MOST_IDS)}.")
    if missing:
        shown.append(f"⚠️ **There is no {listed(missing, 'or')} in the pack (r{pack.revision}).**")
    return "\n".join(shown)


def cited(decisions: Sequence[Item], pack: Pack, answer: str = "") -> str:
    """Their texts let a reader check the answer. A summary of many gets none, nor does a text that it quotes whole."""
    said = answer.replace("**", "").casefold()
    # An end date is part of the status, so that line is never left out.
    shown = [
        item
        for item in decisions
        if item.record.until or (len(decisions) <= MOST_LINES and item.text.rstrip(".。").casefold() not in said)
    ][:MOST_LINES]
    head = source(pack)
    if rest := [item.id for item in decisions if item not in shown]:
        head += f" {listed(rest, most=_MOST_IDS)} {'are' if rest[1:] else 'is'} agreed."
    return "\n".join(filter(None, [head, bullets([item_line(item, _LONGEST) for item in shown])]))
