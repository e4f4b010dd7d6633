"""Asking for a vote, and not being asked."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import CHANGES, END, command
from minutebook.bot.commands.references import ID, proposal_named
from minutebook.bot.commands.spelling import without_courtesy
from minutebook.bot.features.chasing import reads, rules, wording
from minutebook.bot.features.chasing.actions import steering
from minutebook.bot.features.chasing.reads import Recipient
from minutebook.bot.formats.calendar_words import MONTH, WEEKDAY
from minutebook.bot.formats.dates import Ambiguous, NoSuchDay, NotADate, read_date
from minutebook.bot.reads.proposals import proposer_person_id, require_waiting
from minutebook.bot.reply import Refused, Reply, Unclear
from minutebook.bot.wording.errands import which_of
from minutebook.bot.wording.proposals import ambiguous_date
from minutebook.bot.wording.text import day
from minutebook.storage.records.notices import Occasion
from minutebook.storage.records.places import Account
from minutebook.storage.records.review import Proposal

TOPIC = "Deciding"
_REF = r"(?P<ref>(?:[a-z0-9-]{1,50}/)?#?P\d{1,9})"
_ABOUT = r"(?:(?:about|on|to (?:review|approve|look at|vote on))\s+)?"
_UNTIL = r"until|till?|through|thru"
_SPAN = re.compile(rf"(?:from )?(?P<first>.+?)(?: (?:to|{_UNTIL}|-) |(?<=[a-z])-| ?[–—] ?)(?P<last>.+)")


@command(
    "ask @kim P4",
    "Ask someone for their vote or view, in a direct message",
    rf"(?P<name>@.{{1,500}}?)(?<!\s)\s++{_ABOUT}{_REF}{END}",
    loose=rf"(?P<name>\S.{{0,500}}?)(?<!\s)\s++{_ABOUT}{_REF}{END}",
    effect=CHANGES,
)
def ask(call: Call, name: str, ref: str) -> None:
    accounts = _accounts_named(call, name, ref)
    tx, proposal = call.tx, _waiting(call, ref, "ask")

    def hindrance(person: Recipient) -> str:
        if reads.may_read(tx, person, proposal.project_id) is False:
            return wording.cannot_read(person.account.name)
        if person.id == proposer_person_id(tx, proposal):
            return wording.is_the_proposer(person.account)
        if reads.has_voted(tx, proposal, person):
            return wording.has_voted(person.account)
        if person.muted:
            return wording.is_muted(person.account)
        return wording.was_asked(person.account, proposal) if reads.calls_to(tx, proposal, person) else ""

    people, left_out = _sift(reads.recipients(tx, accounts), hindrance)
    call.preview(wording.would_write("Ask", [each.account for each in people], proposal))
    steering.ask(tx, call.actor, proposal, people)
    later = [
        wording.is_away(each.account, each.absence.last_day) for each in people if each.absence and each.is_away(tx.now)
    ]
    now = [each.account for each in people if not each.is_away(tx.now)]
    call.answer_for_project(wording.written("asking", now, proposal, [*later, *left_out]))


def _accounts_named(call: Call, names: str, ref: str) -> list[Account]:
    try:
        people = call.reader.people(names)
    except Refused:
        # "Ask @kim what she makes of P4" is a sentence.
        if " " in names and not call.explicit:
            raise OnlyTalk from None
        raise
    if not 0 < len(people) <= rules.MOST_NAMED or any(who.group for who in people):
        raise Refused(wording.name_people(ref))
    accounts = []
    for who in people:
        if not (account := call.tx.accounts.by_handle(who.handle)):
            raise Refused(Reply(wording.cannot_read(who.name)))
        accounts.append(account)
    return accounts


@command(
    "nudge P4",
    "Remind those whom a proposal waits for. Nobody gets more than one reminder a day",
    rf"(?:{_ABOUT}{_REF})?{END}",
    loose=rf"(?:{_ABOUT}(?P<ref>{ID}))?{END}",
    effect=CHANGES,
)
def nudge(call: Call, ref: str | None) -> None:
    tx, proposal = call.tx, _waiting(call, ref, "nudge")
    waited_for = [each for each in reads.waited_for(tx, proposal) if each.id != call.actor.id]
    if not waited_for:
        tally = reads.tally_of(tx, proposal)
        if tally.lockout and not tally.mending:
            raise Refused(wording.locked_out(proposal))
        raise Refused(wording.nobody_to_nudge(proposal, [v.who.name for v, _ in tally.objections], passed=tally.passed))
    unsent = {each.account_id for each in tx.notices.unsent() if each.occasion in rules.REMINDING}
    nudges = tx.notices.where(proposal_id=proposal.id, occasion=Occasion.NUDGE)

    def hindrance(person: Recipient) -> str:
        if person.muted:
            return wording.is_muted(person.account)
        if person.absence and person.is_away(tx.now):
            return wording.is_away(person.account, person.absence.last_day)
        if sum(each.account_id in person.account_ids for each in nudges) >= rules.MOST_NUDGES:
            return wording.nudged_enough(person.account)
        reminded = reads.next_reminder_from(tx, person) > tx.now or unsent & person.account_ids
        return wording.was_reminded(person.account) if reminded else ""

    people, left_out = _sift(waited_for, hindrance)
    accounts = [each.account for each in people]
    call.preview(wording.would_write("Remind", accounts, proposal))
    steering.nudge(tx, call.actor, proposal, people)
    call.answer_for_project(wording.written("reminding", accounts, proposal, left_out))


def _waiting(call: Call, ref: str | None, verb: str) -> Proposal:
    proposal = proposal_named(call, ref, verb)
    require_waiting(proposal)
    return proposal


def _sift(people: Sequence[Recipient], hindrance: Callable[[Recipient], str]) -> tuple[list[Recipient], list[str]]:
    """Those who can be written to, and why the others cannot. With none of the first, it refuses."""
    found = [(each, hindrance(each)) for each in people]
    free, reasons = [each for each, reason in found if not reason], [reason for _, reason in found if reason]
    if not free:
        raise Refused(Reply(" ".join(reasons)))
    return free, reasons


@command(
    "notify off",
    "Stop my direct messages to you about proposals. `notify on` starts them again",
    rf"(?:me\s+)?(?P<switch>on|off){END}",
    effect=CHANGES,
    means="or on",
)
def notify(call: Call, switch: str) -> None:
    on = switch.lower() == "on"
    call.preview(wording.would_notify(on=on))
    steering.set_notifying(call.tx, call.actor, on=on)
    call.whisper(wording.notifying(on=on))


@command(
    "away until friday",
    "Have no requests up to and including that day. Cards say that you are away",
    rf"(?P<when>(?:(?:{_UNTIL}|for|from|today|tomorrow|this|next|on|{WEEKDAY}|{MONTH})\b|\d).{{0,80}}?){END}",
    effect=CHANGES,
    means="the last day of their leave",
)
def away(call: Call, when: str) -> None:
    try:
        first_day, last_day = _days_away(" ".join(without_courtesy(when).lower().split()), call.today)
    except Ambiguous as error:
        raise Unclear(ambiguous_date(error.readings), which_of([*map(day, error.readings)])) from None
    except NotADate as error:
        # To a model, "away until lunch" is a sentence.
        talk = call.has_model and not (call.explicit or isinstance(error, NoSuchDay))
        raise (OnlyTalk() if talk else Refused(wording.unreadable_absence(when))) from None
    # "Away on Friday" must not silence the days before it.
    if first_day > call.today + timedelta(1):
        raise Refused(wording.only_from_now(last_day if last_day > first_day else None))
    if not call.today <= last_day <= call.today + rules.LONGEST_ABSENCE:
        raise Refused(wording.bad_absence())
    call.preview(wording.would_be_away(last_day))
    absence = steering.go_away(call.tx, call.actor, last_day)
    zone = ZoneInfo(reads.recipient(call.tx, call.actor.account).zone)
    call.whisper(wording.away(last_day, absence.back_at.astimezone(zone)))


def _days_away(when: str, today: date) -> tuple[date, date]:
    """The first and the last. Today is the first day of "for 2 weeks"."""
    word, _, rest = when.partition(" ")
    if word == "for" and rest.startswith("the "):
        span = rest.removeprefix("the ").removeprefix("rest of ").removeprefix("the ").removeprefix("this ")
        return today, read_date(f"end of {span}", today)
    if word == "for":
        return today, read_date(f"in {rest}", today) - timedelta(1)
    if re.fullmatch(_UNTIL, word) or when in ("this week", "this month"):
        return today, read_date(rest if word != "this" else when, today)
    if days := _SPAN.fullmatch(when):
        # "5-jan-2027" is one day.
        with suppress(NotADate):
            first = today if days["first"] == "now" else read_date(days["first"], today)
            last = read_date(days["last"], today)
            # In "friday to monday", it is the Monday after that Friday.
            return first, last if last >= first else read_date(days["last"], first)
    only = read_date(when, today)
    return only, only


@command("away off", "Say that you are back early", rf"off{END}", effect=CHANGES, means="they are back from leave")
def back(call: Call) -> None:
    if not reads.recipient(call.tx, call.actor.account).is_away(call.tx.now):
        raise Refused(wording.back(was_away=False))
    call.preview(wording.would_be_back())
    steering.come_back(call.tx, call.actor)
    call.whisper(wording.back(was_away=True))
