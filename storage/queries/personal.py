"""Every table that says whose a row is, and what forgetting a person does to it."""

from collections.abc import Collection

from sqlalchemy import Connection

from minutebook.storage.tables import schema

# Triggers and cascades take what is derived from these along.
ERASED = (
    "messages",
    "notes",
    "drafts",
    "errands",
    "bookmarks",
    "relays",
    "work_drafts",
    "runs",
    "daemons",
    "tokens",
    "remainders",
    "reminders",
    "remarks",
    "cues",
    "captures",
)
# Who someone is, what they may do, and the record of review. A test holds each new table to one list or the other.
KEPT = ("accounts", "memberships", "group_members", "links", "votes", "notices", "ticks", "choice_options", "usage")


def erase_rows(connection: Connection, person_id: int, account_ids: Collection[int]) -> None:
    tables = schema().tables
    for table in (tables[name] for name in ERASED):
        theirs = table.c.person_id == person_id if "person_id" in table.c else table.c.account_id.in_(account_ids)
        connection.execute(table.delete().where(theirs))
