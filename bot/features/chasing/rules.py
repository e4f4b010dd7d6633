"""Whom to ask, and when to ask again."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from minutebook.bot.rules.review import LIFETIME, Tally
from minutebook.bot.rules.rights import Voter
from minutebook.bot.rules.working_hours import out_of_patience
from minutebook.storage.records.notices import Notice, Occasion
from minutebook.storage.records.pack import Policy
from minutebook.storage.records.review import Proposal

# Long enough to hold a working day, whatever the weekend and the day's other reminder take.
LAST_CALL = timedelta(days=5)
TIME_TO_ACT = timedelta(days=2)
# What falls due this soon after a reminder comes with it, and not on the next day.
SAME_DAY = timedelta(hours=8)
LONGEST_LIFE = 2 * LIFETIME
LONGEST_ABSENCE = timedelta(days=366)
# After this many messages to one person within the window, the rest wait for its end and go as one.
BURST, BURST_WINDOW = 3, timedelta(minutes=10)
MOST_NUDGES = 3
MOST_NAMED = 10
# More than this is as good as everyone.
_MOST_ASKED = 25

ASKING = (Occasion.REQUEST, Occasion.CHANGE, Occasion.REMINDER, Occasion.NUDGE)
# A person gets one message a day for these.
REMINDING = (Occasion.REMINDER, Occasion.NUDGE)


@dataclass(frozen=True, slots=True)
class Absence:
    last_day: date
    # When the person may be written to again.
    back_at: datetime


def needed(policy: Policy, tally: Tally) -> list[Voter]:
    """Where anyone may approve, or a large group may, nobody is singled out."""
    only_an_owner = tally.missing_owner and not (tally.missing or tally.missing_sides)
    if not (policy.approvers or only_an_owner):
        return []
    if tally.partial or len(tally.awaited) > _MOST_ASKED:
        by_name = {who.handle for who in policy.approvers if not who.group}
        return [voter for voter in tally.awaited if voter.who.handle in by_name]
    return list(tally.awaited)


def last_call_from(proposal: Proposal) -> datetime:
    return proposal.amended_at + LIFETIME - LAST_CALL


def reminder_due(
    proposal: Proposal, calls: Sequence[Notice], zone: str, absence: Absence | None, unasked_at: datetime
) -> datetime | None:
    """When one person is next owed a word about a proposal, working hours aside.

    `calls` are what they were sent about this text, oldest first. With none, the answer is `unasked_at`.
    """
    if not calls:
        return unasked_at
    first, latest = calls[0], calls[-1]
    owed = [last_call_from(proposal), *([absence.back_at] if absence else [])]
    if all(call.occasion not in REMINDING for call in calls[1:]):
        owed.append(out_of_patience(first.at, zone))
    return min((at for at in owed if at > latest.at), default=None)


def burst_ends(recent: Sequence[Notice], now: datetime) -> datetime:
    """`recent` is what one person was sent within the window, oldest first."""
    sent = list({each.key: each.at for each in recent}.values())
    return sent[-1] + BURST_WINDOW if len(sent) >= BURST else now
