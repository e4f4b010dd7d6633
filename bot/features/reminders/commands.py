"""Reminders."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import ASKED, CHANGES, END, NUMBER, READS, TEXT, command
from minutebook.bot.commands.spelling import without_courtesy
from minutebook.bot.features.reminders import actions, rules, wording
from minutebook.bot.features.reminders.formats import BadTime, read_time, read_wish
from minutebook.bot.features.reminders.reads import access_reminder, reminders_of
from minutebook.bot.formats.dates import Ambiguous
from minutebook.bot.reply import Refused, Withheld
from minutebook.storage.records.reminders import Reminder

TOPIC = "About you"
# "Remind me what we decided on friday" asks for an answer now.
_NO_QUESTION = r"(?!(?:again,? |about |of )?(?:what|when|where|which|who|whom|whose|why|how|whether|if)\b)"
_ME = rf"me\b[\s:,]*+{_NO_QUESTION}{TEXT}"
# Chinese puts the time before the verb as often as after it.
_IN_CHINESE = r"(?:请|請|麻烦)?(?P<name>[^\n,，]{0,20}?)[,，]?(?:请|請|记得)?提醒我(?!们)(?:一下)?[\s:,]*(?P<text>\S.*)"
# Shaped like a wish, whether or not its time can be read: "to pay", "fridy to pay", "on fridy".
_WISH_LIKE = re.compile(r"to |(?:\S+ to |(?:on|at|in|by|next) |\d)[^?？]*\Z", re.IGNORECASE)
_WHICH = rf"(?:reminder\s+)?#?{NUMBER}"


@contextmanager
def _refusing_bad_times() -> Iterator[None]:
    try:
        yield
    except BadTime as error:
        raise Refused(wording.bad_time(str(error))) from None
    except Ambiguous as error:
        raise Refused(wording.which_day(error.readings)) from None


def _asked_at(call: Call) -> datetime:
    return call.actor.local(call.origin.at)


def _require_ahead(call: Call, at: datetime) -> None:
    if at <= call.origin.at:
        raise Refused(wording.has_passed(at, call.actor.zone))
    if at - call.origin.at > (furthest := rules.furthest(call.options.retention)):
        raise Refused(wording.too_far(furthest))


def _exactly(at: datetime) -> str:
    """For a card, on which "in 2 hours" must not move while it waits for its press."""
    return f"{at:%Y-%m-%d %H:%M} UTC"


def _confirm(call: Call, reminder: Reminder) -> None:
    person = call.actor
    call.whisper(wording.will_remind(reminder, person.zone, zone_known=bool(person.known_zone)))


@command(
    "remind me friday TEXT",
    "Get a private reminder: also tomorrow at 3pm, in 2 hours, on 5 January",
    _ME,
    loose=rf"(?:me\b[\s:,]*+|(?!@|us\b)){TEXT}",
    effect=CHANGES,
    means="only the asker, once; the time first, in English, as they put it",
    phrases=(rf"(?:(?:please|pls|(?:can|could|would|will) you),? ){{1,2}}remind {_ME}", _IN_CHINESE),
)
def remind(call: Call, text: str, name: str | None = None) -> None:
    """`name` is a time that stood before the verb."""
    text = f"{name} {text}" if name else without_courtesy(text) or text
    with _refusing_bad_times():
        if name and not (call.explicit or read_time(name, _asked_at(call))):
            raise OnlyTalk
        wish = read_wish(text, _asked_at(call))
    # A model can tell a question about the past from a wish, and can ask when.
    likely = not call.has_model and (wish or _WISH_LIKE.match(text))
    if not (call.explicit or likely or (wish and wish.sure)):
        raise OnlyTalk
    if wish is None:
        raise Refused(wording.no_time())
    if call.origin.thread and not wish.text:
        wish = replace(wish, text=wording.THIS_THREAD)
    if wish.text in ("", "TEXT"):
        raise Refused(wording.no_text())
    if len(wish.text) > rules.LONGEST_TEXT:
        raise Refused(wording.too_long(len(wish.text), rules.LONGEST_TEXT))
    _require_ahead(call, wish.at)
    if sum(not each.sent for each in reminders_of(call.tx, call.actor)) >= rules.MOST_WAITING:
        raise Withheld(wording.too_many(rules.MOST_WAITING))
    exact = f"remind me {_exactly(wish.at)} to {wish.text}"
    call.preview(wording.would_remind(wish.at, call.actor.zone, wish.text), command=exact)
    _confirm(call, actions.add_reminder(call.tx, call.actor, call.origin, wish.text, wish.at))


@command(
    "reminders",
    "List your reminders, privately",
    rf"(?:list)?{ASKED}",
    effect=READS,
    phrases=(rf"(?:(?:show|list) (?:my )?|my )reminders{ASKED}",),
)
def reminders(call: Call) -> None:
    found = reminders_of(call.tx, call.actor)
    call.whisper(wording.listing(found, call.actor.zone) if found else wording.none_set())


@command(
    "reminders cancel 3",
    "Cancel a reminder, or `all`",
    rf"(?:cancel|delete|done)\s+(?:{_WHICH}|all){END}",
    effect=CHANGES,
    means="a number, or all",
    phrases=(rf"(?:cancel|delete) (?:my )?reminder #?{NUMBER}{END}",),
)
def cancel(call: Call, number: str | None) -> None:
    tx, person = call.tx, call.actor
    if not (found := [access_reminder(tx, person, int(number))] if number else reminders_of(tx, person)):
        raise Withheld(wording.none_set())
    call.preview(wording.would_cancel(found))
    for reminder in found:
        actions.erase_reminder(tx, person, reminder)
    call.whisper(wording.cancelled(found))


@command(
    "reminders move 3 tomorrow",
    "Give a reminder another time, even after it has come",
    rf"(?:move|snooze)\s+{_WHICH}\s+(?:to\s+|until\s+)?{TEXT}",
    effect=CHANGES,
)
def move(call: Call, number: str, text: str) -> None:
    reminder = access_reminder(call.tx, call.actor, int(number))
    with _refusing_bad_times():
        at = read_time(text, _asked_at(call))
    if at is None:
        raise Refused(wording.not_a_time(reminder.id))
    _require_ahead(call, at)
    call.preview(wording.would_move(reminder, at, call.actor.zone), command=f"reminders move {number} {_exactly(at)}")
    _confirm(call, actions.move_reminder(call.tx, call.actor, reminder, at))
