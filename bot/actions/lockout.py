"""Noticing that a policy can no longer be met, and telling the owners."""

from dataclasses import dataclass
from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.actions.direct import write_to
from minutebook.bot.actions.posting import post
from minutebook.bot.actions.queues import log, set_timer
from minutebook.bot.jobs import Job
from minutebook.bot.reads.lockout import LASTING, SEEN, TOLD, marks_of, notice, state_of
from minutebook.bot.reads.projects import homes, person_of, roster, short_roster
from minutebook.bot.rules.actors import System
from minutebook.bot.rules.lockout import lockout_of, only_policy, with_stand_ins
from minutebook.bot.rules.working_hours import out_of_patience
from minutebook.bot.wording import lockout as wording
from minutebook.storage.records.places import Account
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


@dataclass(frozen=True)
class RemindOwner(ConfirmLockout):
    """Tell an owner again, if the lock-out holds proposals up and nobody has begun to mend it."""

    account_id: int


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


def tell_owners(tx: Tx, project: Project, *, again: bool = False) -> None:
    """Each owner who has not heard of it. With no owner, each side."""
    marks = marks_of(project.id)
    if not tx.marks.value(marks, LASTING):
        return
    voters = with_stand_ins(roster(tx, project))
    reply, told = notice(project, voters), (tx.marks.value(marks, TOLD) or "").split()
    if reply is None:
        return
    if not (told or again):
        log(tx, System(), "LockedOut", project.id, revision=project.revision)
    at_home = {home.side_id: home for home in homes(tx, project.id)}
    for owner in voters.owners:
        seats = (seat for seat in tx.memberships.of_person(owner.person_id) if seat.side_id in at_home)
        if str(owner.person_id) not in told and (seat := next(seats, None)):
            account, home = tx.accounts.get(seat.account_id), at_home[seat.side_id]
            write_to(tx, account, reply, beside=home, otherwise=(None, wording.for_an_owner(reply, account)))
            told.append(str(owner.person_id))
            _remind_later(tx, project.id, account)
    # An owner cannot mend it for a side whose own people have heard nothing.
    owned = {owner.who.side for owner in voters.owners if owner.stand_in}
    unaware = {voter.who.side for voter in voters.voters.values() if voter.stand_in} - owned
    for side in tx.sides.among(filter(None, at_home)):
        if (side.name in unaware or not voters.owners) and f"side:{side.id}" not in told:
            post(tx, at_home[side.id], None, reply)
            told.append(f"side:{side.id}")
    tx.marks.set(marks, TOLD, " ".join(told) or None)


def remind_owner(tx: Tx, job: RemindOwner) -> None:
    marks, account = marks_of(job.project_id), tx.accounts.find(id=job.account_id)
    told = (tx.marks.value(marks, TOLD) or "").split()
    if account is None or str(account.person_id) not in told:
        return
    _remind_later(tx, job.project_id, account)
    waiting = tx.proposals.waiting(job.project_id)
    if waiting and not any(map(only_policy, waiting)) and not any(spare(tx, account) for spare in hooks.leaves_alone):
        tx.marks.set(marks, TOLD, " ".join(each for each in told if each != str(account.person_id)) or None)
        tell_owners(tx, tx.projects.get(job.project_id), again=True)


def _remind_later(tx: Tx, project_id: int, account: Account) -> None:
    zone = person_of(tx, account).zone
    key = f"{marks_of(project_id)}:{account.id}"
    set_timer(tx, key, out_of_patience(tx.now, zone), RemindOwner(project_id, account.id))
