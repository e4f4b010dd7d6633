"""Setting, sending and erasing reminders. Each row has one timer: to send it, and after that to drop it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from minutebook.bot import hooks
from minutebook.bot.actions.direct import write_to
from minutebook.bot.actions.posting import whisper
from minutebook.bot.actions.queues import log, set_timer
from minutebook.bot.features.reminders import wording
from minutebook.bot.features.reminders.reads import reminders_of
from minutebook.bot.features.reminders.rules import KEPT
from minutebook.bot.jobs import Job
from minutebook.bot.origin import Origin
from minutebook.bot.reads.projects import person_in
from minutebook.bot.rules.actors import Actor, Person, System
from minutebook.storage.records.queues import Logged
from minutebook.storage.records.reminders import Reminder
from minutebook.storage.tx import Tx

_LATE = timedelta(minutes=15)


@dataclass(frozen=True)
class ReminderDue(Job):
    """It holds no words, and goes by the row, which may have been moved or erased since."""

    reminder_id: int

    @property
    def lane(self) -> str:
        return f"reminders/{self.reminder_id}"


def add_reminder(tx: Tx, person: Person, origin: Origin, text: str, at: datetime) -> Reminder:
    reminder = tx.reminders.add(Reminder(person.account.id, origin.channel.id, origin.thread, origin.message, text, at))
    log(tx, person, "ReminderSet", reminder=reminder.id)
    return _timed(tx, reminder)


def move_reminder(tx: Tx, person: Person, reminder: Reminder, at: datetime) -> Reminder:
    log(tx, person, "ReminderMoved", reminder=reminder.id, due=at.isoformat())
    return _timed(tx, tx.reminders.update(reminder, due_at=at, sent=False))


def erase_reminder(tx: Tx, actor: Actor, reminder: Reminder) -> None:
    log(tx, actor, "ReminderErased", reminder=reminder.id)
    _drop(tx, reminder)


def send_reminder(tx: Tx, job: ReminderDue, link: str | None) -> None:
    if (reminder := tx.reminders.find(id=job.reminder_id)) is None:
        return
    if _next_step_at(reminder) > tx.now:
        _timed(tx, reminder)
    elif reminder.sent:
        _drop(tx, reminder)
    else:
        account, channel = tx.accounts.get(reminder.account_id), tx.channels.get(reminder.channel_id)
        zone = person_in(tx, channel, account).zone
        reply = wording.due(reminder, link, zone, late=tx.now - reminder.due_at > _LATE)
        still_there = not channel.direct and tx.memberships.find(channel_id=channel.id, account_id=account.id)
        otherwise = (reminder.thread or reminder.message, wording.cannot_send(account)) if still_there else None
        write_to(tx, account, reply, beside=channel, otherwise=otherwise)
        log(tx, System(), "ReminderSent", reminder=reminder.id, due=reminder.due_at.isoformat())
        # So that a late one is kept as long as any other.
        _timed(tx, tx.reminders.update(reminder, sent=True, due_at=tx.now))


def _next_step_at(reminder: Reminder) -> datetime:
    return reminder.due_at + KEPT if reminder.sent else reminder.due_at


def _timed(tx: Tx, reminder: Reminder) -> Reminder:
    set_timer(tx, f"reminder:{reminder.id}", _next_step_at(reminder), ReminderDue(reminder.id))
    return reminder


def _drop(tx: Tx, reminder: Reminder) -> None:
    tx.reminders.delete(id=reminder.id)
    tx.timers.delete(key=f"reminder:{reminder.id}")
    tx.scrub = True


@hooks.command_erased
def follow_message(tx: Tx, origin: Origin) -> None:
    for reminder in tx.reminders.where(channel_id=origin.channel.id, message=origin.message):
        erase_reminder(tx, System(), reminder)
        # They may only have mended a typo, and would go on relying on it.
        if not reminder.sent:
            there = Origin(origin.channel, origin.at, reminder.thread)
            whisper(tx, there, tx.accounts.get(reminder.account_id), wording.went_with_its_message(reminder))


@hooks.person_erased
def erase_reminders(tx: Tx, person: Person) -> None:
    for reminder in reminders_of(tx, person):
        _drop(tx, reminder)


@hooks.repeats("ReminderErased")
def erase_again(tx: Tx, event: Logged) -> None:
    if reminder := tx.reminders.find(id=event.details["reminder"]):
        _drop(tx, reminder)


@hooks.repeats("ReminderMoved")
def move_again(tx: Tx, event: Logged) -> None:
    if reminder := tx.reminders.find(id=event.details["reminder"]):
        _timed(tx, tx.reminders.update(reminder, due_at=datetime.fromisoformat(str(event.details["due"])), sent=False))


# After the moves, which may have come later.
@hooks.repeats("ReminderSent")
def note_sent_again(tx: Tx, event: Logged) -> None:
    reminder = tx.reminders.find(id=event.details["reminder"])
    if reminder and reminder.due_at == datetime.fromisoformat(str(event.details["due"])):
        _timed(tx, tx.reminders.update(reminder, sent=True))


@hooks.restored
def skip_numbers(tx: Tx) -> None:
    tx.reminders.skip_ids()
