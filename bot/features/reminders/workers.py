"""Sending a reminder that is due, and listing those that wait."""

from minutebook.bot import hooks
from minutebook.bot.features.reminders import wording
from minutebook.bot.features.reminders.actions import ReminderDue, send_reminder
from minutebook.bot.features.reminders.reads import reminders_of
from minutebook.bot.hooks import handles
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

_MOST_IN_MINE = 3


@handles(ReminderDue, persists=True)
async def remind(work: Attempt, job: ReminderDue) -> None:
    asked = await work.services.store.read(_asked_in, job)
    await work.finish(send_reminder, job, work.services.link(*asked) if asked else None)


def _asked_in(tx: Tx, job: ReminderDue) -> tuple[str, Place, str] | None:
    reminder = tx.reminders.find(id=job.reminder_id)
    if not (reminder and (message := reminder.message or reminder.thread)):
        return None
    channel = tx.channels.get(reminder.channel_id)
    return channel.installation, Place(channel.external_id, reminder.thread), message


@hooks.waits_for
def reminders(tx: Tx, person: Person, project: Project | None) -> Reply | None:
    found = [] if project else reminders_of(tx, person)
    return wording.listing(found, person.zone, _MOST_IN_MINE) if found else None
