from minutebook.storage.queries.rows import Rows
from minutebook.storage.records.reminders import Reminder
from minutebook.storage.tables.reminders import ReminderRow


class Reminders(Rows[Reminder], row=ReminderRow, record=Reminder):
    pass
