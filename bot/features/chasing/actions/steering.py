"""What people ask for themselves: that someone be asked or reminded, or that they be left in peace."""

from collections.abc import Sequence
from datetime import date

from minutebook.bot import hooks
from minutebook.bot.actions.cards import RenewCards, refresh_cards
from minutebook.bot.actions.queues import log, queue, set_timer
from minutebook.bot.features.chasing import reads
from minutebook.bot.features.chasing.actions.sending import send_soon
from minutebook.bot.features.chasing.jobs import EndAbsence, SendNotices
from minutebook.bot.features.chasing.reads import Recipient
from minutebook.bot.features.chasing.rules import Absence
from minutebook.bot.reads.projects import visible_projects
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.working_hours import morning_after
from minutebook.storage.records.notices import Notice, Occasion
from minutebook.storage.records.places import Account
from minutebook.storage.records.queues import Logged
from minutebook.storage.records.review import Proposal, State
from minutebook.storage.tx import Tx


def ask(tx: Tx, actor: Person, proposal: Proposal, people: Sequence[Recipient]) -> None:
    for occasion in (Occasion.NAMED, Occasion.REQUEST):
        _call(tx, actor, proposal, people, occasion)
    log(tx, actor, "ReviewAsked", proposal.project_id, proposal=proposal.number, people=len(people))
    refresh_cards(tx, proposal)
    send_soon(tx, proposal)


def nudge(tx: Tx, actor: Person, proposal: Proposal, people: Sequence[Recipient]) -> None:
    _call(tx, actor, proposal, people, Occasion.NUDGE)
    log(tx, actor, "ProposalNudged", proposal.project_id, proposal=proposal.number, people=len(people))
    send_soon(tx, proposal)


def _call(tx: Tx, actor: Person, proposal: Proposal, people: Sequence[Recipient], occasion: Occasion) -> None:
    for person in people:
        tx.notices.add(Notice(proposal.id, proposal.version, occasion, person.account.id, tx.now, actor.account.id))


def set_notifying(tx: Tx, actor: Person, *, on: bool) -> None:
    _mark(tx, actor.account, reads.MUTED, None if on else "yes")
    log(tx, actor, "NotifyingSwitched", account=actor.account.id, on=int(on))
    if on:
        queue(tx, SendNotices(reminding=True))


@hooks.repeats("NotifyingSwitched")
def switch_again(tx: Tx, event: Logged) -> None:
    if account := tx.accounts.find(id=event.details["account"]):
        _mark(tx, account, reads.MUTED, None if event.details["on"] else "yes")


def go_away(tx: Tx, actor: Person, last_day: date) -> Absence:
    absence = Absence(last_day, morning_after(last_day, reads.recipient(tx, actor.account).zone))
    _set_absence(tx, actor.account, absence)
    set_timer(tx, f"away:{actor.account.id}", absence.back_at, EndAbsence(actor.account.id))
    log(tx, actor, "AbsenceBegun")
    return absence


def come_back(tx: Tx, actor: Person) -> None:
    _set_absence(tx, actor.account, Absence(tx.now.date(), tx.now))
    log(tx, actor, "AbsenceEnded")


def _set_absence(tx: Tx, account: Account, absence: Absence | None) -> None:
    _mark(tx, account, reads.AWAY, f"{absence.last_day} {absence.back_at.isoformat()}" if absence else None)
    follow_absence(tx, account.id)


def follow_absence(tx: Tx, account_id: int) -> None:
    for project_id in visible_projects(tx, tx.accounts.get(account_id).person_id):
        if tx.proposals.count(project_id=project_id, state=State.WAITING):
            queue(tx, RenewCards(project_id))
    queue(tx, SendNotices(reminding=True))


def _mark(tx: Tx, account: Account, kind: str, value: str | None) -> None:
    for each in tx.accounts.where(person_id=account.person_id):
        tx.marks.set(kind, str(each.id), value if each.id == account.id else None)


@hooks.person_erased
def erase_absence(tx: Tx, person: Person) -> None:
    """`notify off` stays: someone who asks to be forgotten does not want more messages."""
    if reads.recipient(tx, person.account).absence:
        _set_absence(tx, person.account, None)
    for account in tx.accounts.where(person_id=person.id):
        tx.timers.delete(key=f"away:{account.id}")
