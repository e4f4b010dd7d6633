"""A person's own reminders. Nobody else's can be reached."""

from minutebook.bot.features.reminders import wording
from minutebook.bot.reply import Withheld
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.reminders import Reminder
from minutebook.storage.tx import Tx


def reminders_of(tx: Tx, person: Person) -> list[Reminder]:
    """Those of all their linked accounts, the earliest first."""
    found = (
        each for account in tx.accounts.where(person_id=person.id) for each in tx.reminders.where(account_id=account.id)
    )
    return sorted(found, key=lambda each: (each.due_at, each.id))


def access_reminder(tx: Tx, person: Person, number: int) -> Reminder:
    reminder = tx.reminders.find(id=number)
    if reminder is None or tx.accounts.get(reminder.account_id).person_id != person.id:
        raise Withheld(wording.no_such_reminder(number))
    return reminder
