"""Whether a project is locked out, and what would mend it."""

from zlib import crc32

from minutebook.bot.reply import Reply
from minutebook.bot.rules.lockout import lockout_of, remedy
from minutebook.bot.rules.rights import Roster
from minutebook.bot.wording import lockout as wording
from minutebook.storage.records.pack import PolicyChange
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

# The names of a project's marks. The first two hold a `state_of`: as last seen, and as it was found to last.
SEEN, LASTING, TOLD = "seen", "lasting", "told"


def marks_of(project_id: int) -> str:
    return f"lockout:{project_id}"


def state_of(roster: Roster) -> str:
    """Differs once the policy or the remaining approvers do."""
    return f"{crc32(repr((roster.policy, sorted(voter.person_id for voter in roster.approvers))).encode()):08x}"


def has_lasted(tx: Tx, project: Project, roster: Roster) -> bool:
    """Whether the platforms, asked again after a pause, still had just these approvers."""
    return tx.marks.value(marks_of(project.id), LASTING) == state_of(roster)


def offer(roster: Roster) -> tuple[PolicyChange, str] | None:
    """The remedy, and a seal by which a button means this one and no later one."""
    if (policy := remedy(roster)) is None:
        return None
    return PolicyChange(roster.policy, policy), f"{crc32(repr((roster.policy, policy)).encode()):08x}"


def notice(project: Project, roster: Roster) -> Reply | None:
    """The cause and the remedy. None if the policy can be met."""
    lockout = lockout_of(roster)
    return wording.notice(roster, lockout, project, offer(roster)) if lockout else None
