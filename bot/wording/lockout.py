"""A policy that can no longer be met, and its mending."""

from collections.abc import Sequence
from dataclasses import replace

from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.rules.lockout import Lockout
from minutebook.bot.rules.review import Tally
from minutebook.bot.rules.rights import Roster
from minutebook.bot.wording.blocks import around, how
from minutebook.bot.wording.changes import in_full
from minutebook.bot.wording.text import counted, listed, mention, paragraphs, plain, typed
from minutebook.storage.records.pack import PolicyChange, Who
from minutebook.storage.records.places import Account
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal

_MEND = typed("mend policy")
_RESET = "`minutebook project reset-policy`"


def _names(people: Sequence[Who]) -> str:
    return listed([who.name for who in people], most=8)


def cause(lockout: Lockout) -> str:
    """Plain text, since the revision that mends it keeps these words."""
    remaining, lines = lockout.remaining, []
    if len(remaining) < lockout.quorum:
        left = f"only {_names(remaining)} can approve" if remaining else "no approver is left"
        lines.append(f"The policy needs {counted(lockout.quorum, 'approval')}, and {left}.")
    if lockout.sides:
        lines.append(f"No approver is left for {listed(lockout.sides, most=len(lockout.sides))}.")
    if gone := lockout.gone:
        lines.append(f"{_names(gone)} {'have' if gone[1:] else 'has'} left, or been removed.")
    if lockout.linked:
        lines.append(f"Linked accounts count as one person: {_names(lockout.linked)}.")
    if lockout.groups:
        lines.append(f"Too few people here are in {_names(lockout.groups)}.")
    return " ".join(lines)


def on_a_card(tally: Tally, ordinarily: str) -> str:
    """`ordinarily` is what the card would say that the proposal needs."""
    assert tally.lockout is not None
    why = plain(cause(tally.lockout))
    if not tally.mending:
        return f"**Not agreed, and it cannot be until the policy is mended.** {why} An owner can say {_MEND}."
    rule = "an owner, and the consent of every approver who remains" if tally.lockout.remaining else "only an owner"
    if tally.lockout.sides:
        rule = "an owner, every approver who remains, and each side's own consent"
    return f"⚠️ **This mends a lock-out.** {why} So it takes {rule}.\n{ordinarily}"


def notice(roster: Roster, lockout: Lockout, project: Project, offer: tuple[PolicyChange, str] | None) -> Reply:
    """`offer` is the remedy, with its seal."""
    heading = f"⚠️ **In {plain(project.title)}, the policy can no longer be met, so nothing can be agreed.**"
    heading += f" {plain(cause(lockout))}"
    if offer is None:
        return Reply(paragraphs(heading, _by_hand(roster, lockout)))
    change, seal = offer
    who = f"An owner can propose that, or other rules with {typed('propose policy …')}."
    if lockout.sides:
        who += " Every approver who remains must approve, and so must each side."
    elif lockout.remaining:
        who += f" It needs the approval of {plain(_names(lockout.remaining))}."
    button = Button("Propose and approve this", f"mend policy {project.slug}/{seal}", Style.PRIMARY)
    remedy = f"The smallest change that mends the policy:\n{in_full([change])}"
    return Reply.of(heading, remedy, who, how(f"To propose and approve it, say {_MEND}."), buttons=[button])


def _by_hand(roster: Roster, lockout: Lockout) -> str:
    if not roster.owners:
        return (
            "No owner is left to mend it. Ask one of the workspace's admins to join this channel, "
            f"or have the operator run {_RESET}."
        )
    spoken_for = {voter.who.side for voter in roster.voters.values() if voter.stand_in}
    if silent := [plain(side) for side in lockout.sides if side not in spoken_for]:
        return (
            f"Only a side's own people can replace its approvers, and I see nobody who can speak for {listed(silent)}. "
            "Bring an approver back, or invite me there again if I was removed. "
            f"Otherwise the operator can run {_RESET}."
        )
    where = f"In {listed([plain(side) for side in lockout.sides])}, a member" if lockout.sides else "An owner"
    return (
        f"{where} can name new approvers with {typed('propose policy approvers @kim')}. "
        "It needs an owner, every approver who remains, and each side's own consent."
    )


def for_an_owner(told: Reply, owner: Account) -> Reply:
    """In the home channel, for an owner who takes no direct messages."""
    first, *rest = told.drawn(buttons=False)
    first = replace(first, text=f"{mention(owner.name, owner.external_id)} {first.text}")
    return Reply.of(first, *rest, buttons=told.foot, mentions=(owner.external_id,))


def nothing_to_mend() -> Reply:
    return Reply(f"The policy can be met, so there is nothing to mend. See {typed('policy')}.")


def owners_only(roster: Roster) -> Reply:
    names = listed([plain(voter.who.name) for voter in roster.owners], "or")
    return Reply(f"Only an owner can begin to mend the policy. Ask {names}.")


def remedy_has_changed(told: Reply) -> Reply:
    return around(told, above=["Nothing is done: the people have changed since that message."])


def proposed_already(proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(f"{name} proposes that already. Read its card, and say {typed(f'approve {name}')}.")


def proposed(proposal: Proposal) -> Reply:
    return Reply(f"P{proposal.number} would mend the policy. Its card is in the project's home channel.")
