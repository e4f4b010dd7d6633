"""The rules of review."""

from minutebook.bot.reply import Reply
from minutebook.bot.rules.review import LONGEST_WAIT
from minutebook.bot.rules.rights import Roster
from minutebook.bot.wording.blocks import around
from minutebook.bot.wording.changes import rules
from minutebook.bot.wording.text import bullets, counted, listed, paragraphs, plain, typed
from minutebook.storage.records.pack import Who

_FORMS = (
    f"{typed('propose policy quorum 2')}, or after `policy`: `approvers @kim @lee`, `parties each`, "
    f"`wait 24h` (up to {LONGEST_WAIT.days}d), `owner @kim`, `review every 30d`"
)


def shown(roster: Roster, lockout: Reply | None = None) -> Reply:
    lines = rules(roster.policy)
    if not roster.policy.approvers or any(who.group for who in roster.policy.approvers):
        lines["Approvers"] += "; now " + (listed([plain(v.who.name) for v in roster.approvers], most=8) or "nobody")
    lines["Owners"] = listed([plain(voter.who.name) for voter in roster.owners], most=8) or "nobody"
    said = paragraphs(
        "**How the pack changes**",
        bullets(f"{rule}: {value}" for rule, value in lines.items()),
        "Nobody approves their own proposal if others can. An approver's objection blocks.",
        f"To change a rule, which needs an owner, say {_FORMS}.",
    )
    return around(lockout, above=[said]) if lockout else Reply(said)


def no_such_rule() -> Reply:
    return Reply(f"I can't read that rule. Say {_FORMS}.")


def unsatisfiable(roster: Roster) -> Reply:
    if sides := roster.sides_without_approver:
        cause = f"{listed([plain(side) for side in sides])} would have no approver"
    else:
        needed, approvers = counted(roster.policy.quorum, "approval"), counted(len(roster.approvers), "approver")
        cause = f"it needs {needed} from {approvers}"
    return Reply(
        f"Nobody could satisfy that policy: {cause}. "
        "Name more approvers from this project's channels, or lower the quorum."
    )


def name_from_own_side() -> Reply:
    return Reply("Each side names its own approvers. Send that in your side's channel.")


def counts_for_one_side(who: Who) -> Reply:
    return Reply(f"{plain(who.name)} approves for {plain(who.side)}, and nobody counts twice. Name someone else.")
