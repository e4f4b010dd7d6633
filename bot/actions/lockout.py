"""Noticing that a policy can no longer be met, and telling the owners."""

from dataclasses import dataclass
from datetime import timedelta

from minutebook.bot.actions.direct import write_to
from minutebook.bot.actions.posting import post
from minutebook.bot.actions.queues import log, set_timer
from minutebook.bot.jobs import Job
from minutebook.bot.reads.lockout import LASTING, SEEN, TOLD, marks_of, notice, state_of
from minutebook.bot.reads.projects import homes, roster, short_roster
from minutebook.bot.rules.actors import System
from minutebook.bot.rules.lockout import lockout_of, with_stand_ins
from minutebook.bot.wording import lockout as wording
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

# A list of members can be wrong for a moment, and someone who left by mistake can come back.
PAUSE = timedelta(minutes=2)


@dataclass(frozen=True)
class ConfirmLockout(Job):
    """Read the project's channels again, and see whether it is still locked out."""

    project_id: int

    @property
    def lane(self) -> str:
        return marks_of(self.project_id)


def watch_policy(tx: Tx, project_id: int, *, only_arrivals: bool = False) -> None:
    """After the people or the policy have changed. Its cost does not grow with the workspace."""
    marks = marks_of(project_id)
    seen = tx.marks.value(marks, SEEN)
    if only_arrivals and not seen:
        return
    voters = short_roster(tx, tx.projects.get(project_id), ())
    if lockout_of(voters) is None:
        if seen:
            tx.marks.delete(installation=marks)
            tx.timers.delete(key=marks)
    elif state_of(voters) != seen:
        tx.marks.set(marks, SEEN, state_of(voters))
        tx.marks.set(marks, LASTING, None)
        confirm_later(tx, project_id)


def confirm_later(tx: Tx, project_id: int) -> None:
    set_timer(tx, marks_of(project_id), tx.now + PAUSE, ConfirmLockout(project_id))


def confirm(tx: Tx, project_id: int) -> None:
    """The channels have just been read again."""
    watch_policy(tx, project_id)
    marks = marks_of(project_id)
    if (seen := tx.marks.value(marks, SEEN)) and not tx.timers.find(key=marks):
        tx.marks.set(marks, LASTING, seen)


def tell_owners(tx: Tx, project: Project) -> None:
    """Each owner once for as long as it lasts. With no owner, each side."""
    marks = marks_of(project.id)
    if not tx.marks.value(marks, LASTING):
        return
    voters = with_stand_ins(roster(tx, project))
    reply, told = notice(project, voters), (tx.marks.value(marks, TOLD) or "").split()
    if reply is None:
        return
    if not told:
        log(tx, System(), "LockedOut", project.id, revision=project.revision)
    at_home = {home.side_id: home for home in homes(tx, project.id)}
    for owner in voters.owners:
        seats = (seat for seat in tx.memberships.of_person(owner.person_id) if seat.side_id in at_home)
        if str(owner.person_id) not in told and (seat := next(seats, None)):
            account, home = tx.accounts.get(seat.account_id), at_home[seat.side_id]
            write_to(tx, account, reply, beside=home, otherwise=(None, wording.for_an_owner(reply, account)))
            told.append(str(owner.person_id))
    # An owner cannot mend it for a side whose own people have heard nothing.
    owned = {owner.who.side for owner in voters.owners if owner.stand_in}
    unaware = {voter.who.side for voter in voters.voters.values() if voter.stand_in} - owned
    for side in tx.sides.among(filter(None, at_home)):
        if (side.name in unaware or not voters.owners) and f"side:{side.id}" not in told:
            post(tx, at_home[side.id], None, reply)
            told.append(f"side:{side.id}")
    tx.marks.set(marks, TOLD, " ".join(told) or None)
