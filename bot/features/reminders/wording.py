"""Reminders: set, listed and sent."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from minutebook.bot.reply import Button, Reply
from minutebook.bot.wording.blocks import how, row, small
from minutebook.bot.wording.text import (
    counted,
    day,
    gist,
    listed,
    mention,
    plain,
    quoted,
    span,
    typed,
)
from minutebook.storage.records.places import Account
from minutebook.storage.records.reminders import Reminder

# The text of one that was asked for in a thread, with no words. Its link says the rest.
THIS_THREAD = "this thread"
_MOST_BUTTONS = 10
_EXAMPLES = listed([typed(f"remind me {when} TEXT") for when in ("friday", "tomorrow at 3pm", "in 2 hours")], "or")


def _time(at: datetime, zone: str) -> str:
    local = at.astimezone(ZoneInfo(zone))
    return f"{day(local)} at {local:%H:%M}"


def _when(at: datetime, zone: str) -> str:
    return f"{_time(at, zone)} ({plain(zone)})"


def would_remind(at: datetime, zone: str, text: str) -> str:
    return f"Remind you privately on {_when(at, zone)}:\n{quoted(plain(text))}"


def would_move(reminder: Reminder, at: datetime, zone: str) -> str:
    """A card may be read by others, so it has the number and not the words."""
    return f"Move your reminder {reminder.id} to {_when(at, zone)}."


def would_cancel(reminders: Sequence[Reminder]) -> str:
    return f"Cancel your reminder {reminders[0].id}." if len(reminders) == 1 else "Cancel all your reminders."


def will_remind(reminder: Reminder, zone: str, *, zone_known: bool) -> Reply:
    number = reminder.id
    zone_hint = f"I don't know your time zone. For later ones, tell me with {typed('set timezone Europe/Berlin')}."
    return Reply.of(
        f"I'll remind you on **{_when(reminder.due_at, zone)}**:\n{quoted(plain(reminder.text))}",
        how(f"This is reminder {number}. To drop it, say {typed(f'reminders cancel {number}')}."),
        None if zone_known else small(zone_hint),
        buttons=[Button("Cancel", f"reminders cancel {number}")],
    )


def due(reminder: Reminder, link: str | None, zone: str, *, late: bool) -> Reply:
    move = f"reminders move {reminder.id}"
    notes = [
        link and f"[Where you asked for it](<{link}>).",
        f"It was due on {_when(reminder.due_at, zone)}, while I was away." if late else None,
    ]
    buttons = (
        Button("Done", f"reminders done {reminder.id}"),
        Button("In an hour", f"{move} in 1 hour"),
        Button("Tomorrow", f"{move} tomorrow"),
    )
    return Reply.of(
        f"⏰ **Reminder**\n{quoted(plain(reminder.text))}",
        small(" ".join(filter(None, notes))),
        how(f"To get it again, say {typed(f'{move} tomorrow')}."),
        buttons=buttons,
    )


def cannot_send(account: Account) -> Reply:
    return Reply(
        f"{mention(account.name, account.external_id)}, a reminder of yours is due, and I cannot send you a direct "
        f"message. Say {typed('reminders')} to read it.",
        mentions=(account.external_id,),
    )


def listing(reminders: Sequence[Reminder], zone: str, most: int | None = None) -> Reply:
    shown = reminders[:most]
    rows = [
        row(
            f"**{each.id}:** {gist(each.text, 200)} ({'sent ' * each.sent}{_time(each.due_at, zone)})",
            *[_closing(each)] * (at < _MOST_BUTTONS),
        )
        for at, each in enumerate(shown)
    ]
    rest = f"and {len(reminders) - len(shown)} more: {typed('reminders')}" * (len(reminders) > len(shown))
    move, cancel = typed(f"reminders move {shown[0].id} friday"), typed(f"reminders cancel {shown[0].id}")
    # The rows at the end of a long list have no button.
    way = small if len(shown) > _MOST_BUTTONS else how
    hints = [] if most else [small(f"To move one, say {move}."), way(f"To drop one, say {cancel}.")]
    return Reply.of(f"**Your reminders** ({plain(zone)})", *rows, small(rest), *hints)


def _closing(reminder: Reminder) -> Button:
    if reminder.sent:
        return Button(f"Reminder {reminder.id} is done", f"reminders done {reminder.id}")
    return Button(f"Cancel reminder {reminder.id}", f"reminders cancel {reminder.id}")


def none_set() -> Reply:
    return Reply(f"You have no reminders. Set one with {typed('remind me friday TEXT')}.")


def cancelled(reminders: Sequence[Reminder]) -> Reply:
    if len(reminders) > 1:
        return Reply(f"{counted(len(reminders), 'reminder')} are cancelled.")
    return Reply(f"Reminder {reminders[0].id} is {'done' if reminders[0].sent else 'cancelled'}.")


def went_with_its_message(reminder: Reminder) -> Reply:
    return Reply(
        f"Reminder {reminder.id} is cancelled, because the message that asked for it was edited or deleted. "
        "If you still want it, ask me in a new message."
    )


def no_such_reminder(number: int) -> Reply:
    return Reply(f"You have no reminder {number}. It may be done or cancelled. {typed('reminders')} lists yours.")


def no_time() -> Reply:
    return Reply(f"When shall I remind you? I found no time that I can read, so nothing is set. Say {_EXAMPLES}.")


def not_a_time(number: int) -> Reply:
    return Reply(f"I cannot read that time. Write one such as {typed(f'reminders move {number} friday at 3pm')}.")


def bad_time(cause: str) -> Reply:
    return Reply(f"Nothing is set: {plain(cause)}.")


def which_day(readings: Sequence[date]) -> Reply:
    days = listed([day(each) for each in readings], "or")
    return Reply(
        f"Do you mean {days}? Nothing is set yet. Ask again with the date, such as {readings[0].day} {readings[0]:%B}."
    )


def no_text() -> Reply:
    return Reply(f"What shall I remind you of? Say {_EXAMPLES}.")


def has_passed(at: datetime, zone: str) -> Reply:
    return Reply(f"{_when(at, zone)} has passed, so nothing is set. Give a later time, such as “in 2 hours”.")


def too_far(furthest: timedelta) -> Reply:
    return Reply(f"A reminder can be at most {span(furthest)} ahead. Give an earlier time.")


def too_long(length: int, limit: int) -> Reply:
    return Reply(f"That reminder has {length:,} characters, and the limit is {limit:,}. Shorten it.")


def too_many(limit: int) -> Reply:
    return Reply(
        f"You have {limit} reminders waiting, which is the limit. Cancel one first: {typed('reminders')} lists them."
    )
