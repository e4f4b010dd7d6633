"""Asking for a capture, and working through its checklist."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time
from zoneinfo import ZoneInfo

from minutebook.bot import hooks
from minutebook.bot.actions.memory import source_of
from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import CHANGES, END, PERSONAL, TEXT, command
from minutebook.bot.features.capture import reads
from minutebook.bot.features.capture.actions import beginning, cards, settling
from minutebook.bot.features.capture.jobs import Carrier
from minutebook.bot.features.capture.rules.candidates import Sort
from minutebook.bot.features.capture.rules.checklist import held_a_credential, on_page, pages_of
from minutebook.bot.features.capture.wording import replies
from minutebook.bot.features.capture.wording.cards import checklist, shows_all_of
from minutebook.bot.formats.credentials import REMOVED, has_credential
from minutebook.bot.formats.dates import Ambiguous, NotADate, read_past_date
from minutebook.bot.origin import Origin
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.wording.memory import credential_refused
from minutebook.bot.wording.proposals import item_too_long
from minutebook.storage.records.captures import Capture, Listed, Phase

TOPIC = "Capturing"
_LIST = r"(?:#?(?P<number>\d{1,9})\s+)?"
_RANGE = r"\d{1,5}(?:\s?[-–]\s?\d{1,5})?"
_SOME = rf"(?P<which>all|rest|{_RANGE}(?:(?:\s*,\s*|,?\s+and\s+|\s+){_RANGE}){{0,99}})"
_WHY = re.compile(r"(?:^|\s)why\s?[:：]", re.IGNORECASE)
_LONGEST_DATE_WORDS = 3
_DECISIONS, _PLEASE = r"(?:all )?(?:the |our |any )?decisions", r"(?:,? ?please)?"
_SOURCE = r"(?:thread|files?|attachments?|doc|document|(?:meeting )?(?:notes|minutes)|transcript|meeting|call)"
_THIS = rf"(?:this|that|these|it|(?:(?:this|that|these|the) )?(?:attached )?{_SOURCE})"


@command(
    "capture",
    "List the decisions in this thread, or in attached notes, minutes or a transcript",
    rf"(?:{_DECISIONS}(?: here| (?:from|in) {_THIS})?|(?:from )?{_THIS})?{_PLEASE}{END}",
    effect=CHANGES,
    means="find the decisions in this thread or its files",
)
def capture(call: Call) -> None:
    origin, parent, project = call.origin, call.reply_to, call.project
    name, carrier = replies.THIS_TALK if origin.channel.direct else replies.THIS_THREAD, None
    if call.attachments and origin.message:
        name, carrier = "", Carrier(origin.message, call.actor.account.external_id, call.attachments)
    elif parent and parent.attachments:
        name, carrier = "", Carrier(parent.id, parent.sender, parent.attachments)
    elif parent and not (origin.thread or origin.channel.direct or parent.own):
        origin = replace(origin, thread=parent.thread or parent.id)
    # A request in plain words may itself have the file.
    elif not (origin.thread or origin.channel.direct or (call.prepared and origin.message)):
        raise Refused(replies.from_what())
    call.preview(replies.preview("what is said and attached here"))
    beginning.begin(call.tx, call.actor, project, origin, name, carrier=carrier)


@command(
    "capture since monday",
    "List the decisions in this channel's talk. `capture #design since 1 May` reads another's",
    rf"(?=\S)(?:{_DECISIONS}\s+)?(?:(?:from |in )?(?:#(?!\d+{END}$)(?P<name>\S{{1,100}})|this channel)(?:\s+|{END}$))?"
    rf"(?:since\s+{TEXT})?",
    effect=CHANGES,
)
def capture_since(call: Call, text: str | None, name: str | None) -> None:
    if text is None:
        raise Refused(replies.since_when(name))
    try:
        first = read_past_date(text, call.today, since=True)
    except (Ambiguous, NotADate):
        if not call.explicit and len(text.split()) > _LONGEST_DATE_WORDS:
            raise OnlyTalk from None
        raise Refused(replies.since_when(name)) from None
    source = reads.access_source(call.tx, call.origin.channel, call.project, name)
    if not source.listening:
        raise Refused(replies.not_listening(source))
    since, called = datetime.combine(first, time(), ZoneInfo(call.actor.zone)), replies.span_name(source, first)
    call.preview(replies.preview(called))
    beginning.begin(call.tx, call.actor, call.project, call.origin, called, source=source, since=since)


def _named(call: Call, number: str | None) -> Capture:
    return reads.access_capture(call.tx, call.actor, call.origin, int(number) if number else None)


@hooks.card_above
def checklist_above(call: Call) -> str | None:
    found = reads.shown_at(call.tx, call.actor, call.origin, call.above)
    return replies.how_to_answer(found, reads.listed(call.tx, found)[0].number) if found else None


def _ready(call: Call, number: str | None) -> tuple[Capture, list[Listed]]:
    found = _named(call, number)
    if found.phase is not Phase.READY:
        raise Refused(replies.not_ready(found))
    return found, reads.listed(call.tx, found)


@contextmanager
def _answered(call: Call, found: Capture) -> Iterator[None]:
    """The checklist's change is the answer. Words that change nothing need another."""

    def shown() -> Reply:
        tx, now = call.tx, call.tx.captures.get(found.id)
        pack = tx.revisions.pack(tx.projects.get(now.project_id))
        return checklist(replace(now, edition=found.edition), reads.listed(tx, now), pack, None)

    before = shown()
    yield
    # A reaction is its own answer.
    if (call.origin.message or call.origin.token) and shown() == before:
        call.whisper(replies.looks_the_same(found))


def _chosen(found: Capture, rows: list[Listed], which: str) -> list[Listed]:
    """`all` and `rest` keep to the page that is shown, so that nothing unseen is sent or lost."""
    if which.lower() == "all":
        return on_page(rows, found.page)
    if which.lower() == "rest":
        return [row for row in on_page(rows, found.page) if not row.ticked]
    chosen: dict[int, Listed] = {}
    for first, last in re.findall(r"(\d+)(?:\s?[-–]\s?(\d+))?", which):
        if not (named := {row.number: row for row in rows if int(first) <= row.number <= int(last or first)}):
            raise Refused(replies.not_listed(found, f"candidate {first}"))
        chosen |= named
    return list(chosen.values())


@command("capture 3", "Show a checklist again", r"#?(?P<number>\d{1,9})" + END)
def show(call: Call, number: str) -> None:
    found = _named(call, number)
    moves = not found.pinned and call.origin.thread_key is not None
    cards.move(call.tx, found, call.origin.reply_thread if moves else found.thread)


@command("capture 3 page 2", "Turn to a page", rf"{_LIST}page\s+(?P<page>\d{{1,5}}){END}", effect=PERSONAL)
def turn(call: Call, number: str | None, page: str) -> None:
    found, rows = _ready(call, number)
    if int(page) - 1 not in pages_of(rows):
        raise Refused(replies.not_listed(found, f"page {page}"))
    with _answered(call, found):
        settling.turn_to(call.tx, found, int(page) - 1)
    # The reactions under the old page would seem to be ticks on the new one.
    settling.refresh(call.tx, found.id, anew=not call.buttons)


@command(
    "capture 3 tick 1 4-6",
    "Tick candidates, or `all` on the page. Also `untick`",
    rf"{_LIST}(?P<un>un)?tick\s+{_SOME}{END}",
    effect=CHANGES,
)
def tick(call: Call, number: str | None, un: str | None, which: str) -> None:
    found, rows = _ready(call, number)
    chosen = _chosen(found, rows, which)
    if which.isalpha() and not un:
        chosen = [row for row in chosen if not row.repeats]
    call.preview(replies.would("Untick" if un else "Tick", found, [row.number for row in chosen]))
    with _answered(call, found):
        settling.tick(call.tx, chosen, ticked=not un)
    settling.refresh(call.tx, found.id)


@command(
    "capture 3 edit 2: TEXT",
    "Reword a candidate, which ticks it. It may end in `why: REASON`",
    rf"{_LIST}edit\s+(?P<which>\d{{1,5}})(?:\s*[:：]\s*{TEXT}|{END})",
    effect=CHANGES,
)
def edit(call: Call, number: str | None, which: str, text: str | None) -> None:
    found, rows = _ready(call, number)
    (row,) = _chosen(found, rows, which)
    if not text:
        call.offer_form(replies.rewording(row))
        if call.tx.rehearsing:
            raise OnlyTalk
        call.whisper(replies.how_to_edit(found, row.number, row.text))
        return
    if REMOVED in text or has_credential(text):
        raise Refused(credential_refused())
    words, *why = (part.strip() for part in _WHY.split(text, maxsplit=1))
    if len(words) > call.options.item_characters:
        raise Refused(item_too_long(len(words), call.options.item_characters))
    call.preview(replies.would_reword(found, row.number, text))
    reason = why[0] if why else None
    with _answered(call, found):
        settling.reword(call.tx, row, words or row.text, reason, call.actor.account.id, source_of(call.origin))
    settling.refresh(call.tx, found.id)


@command(
    "capture 3 drop 2",
    "Drop candidates for good, or the `rest` of the page",
    rf"{_LIST}drop\s+{_SOME}{END}",
    effect=CHANGES,
)
def drop(call: Call, number: str | None, which: str) -> None:
    found, rows = _ready(call, number)
    chosen = _chosen(found, rows, which)
    call.preview(replies.would("Drop for good:", found, [row.number for row in chosen]))
    settling.drop(call.tx, found, chosen)
    settling.refresh(call.tx, found.id, anew=not call.buttons and set(chosen) >= set(on_page(rows, found.page)))


@command(
    "capture 3 keep D4",
    "Keep a decision that a candidate would replace",
    rf"{_LIST}keep\s+#?D(?P<old>\d{{1,9}}){END}",
    effect=CHANGES,
)
def keep(call: Call, number: str | None, old: str) -> None:
    found, rows = _ready(call, number)
    if not (replacing := [row for row in rows if int(old) in row.replaces]):
        raise Refused(replies.not_listed(found, f"candidate that replaces D{old}"))
    call.preview(replies.would_keep(found, int(old)))
    settling.keep_replaced(call.tx, replacing, int(old))
    settling.refresh(call.tx, found.id)


@command(
    "capture 3 quotes on", "Put the quotations into the record", rf"{_LIST}quot(?:e|ation)s?\s+(?P<switch>on|off){END}"
)
def quotes(call: Call, number: str | None, switch: str) -> None:
    found, _ = _ready(call, number)
    with _answered(call, found):
        settling.set_quoting(call.tx, found, quoting=switch.lower() == "on")
    settling.refresh(call.tx, found.id)


@command(
    "capture submit",
    "Send what is ticked for review, as one proposal. `capture 3 submit` names the checklist",
    rf"{_LIST}submit(?:\s+v(?P<edition>\d{{1,9}})|\s+{_SOME})?{END}",
    effect=PERSONAL,
)
def submit(call: Call, number: str | None, edition: str | None, which: str | None) -> None:
    tx, (found, rows) = call.tx, _ready(call, number)
    readers, alone = cards.readers_of(tx, found), len(rows) == 1
    if cards.seal_of(readers) != found.readers or int(edition or found.edition) != found.edition:
        settling.refresh(tx, found.id, anew=not call.buttons)
        call.whisper(replies.changed_meanwhile())
        return
    chosen = _chosen(found, rows, which) if which else [row for row in rows if row.ticked or alone]
    if not chosen:
        raise Refused(replies.none_ticked(found))
    _require_sendable(call, found, chosen)
    # It is proposed where it was said, also when its draft was private. What the card cut short is shown first.
    assert found.channel_id is not None
    seen = all(shows_all_of(row, alone=alone, quoting=found.quoting) for row in chosen)
    there = Origin(tx.channels.get(found.channel_id), call.origin.at, found.thread, previewed=seen)
    call.origin = replace(there, token=call.origin.token if there.channel.id == call.origin.channel.id else None)
    call.project = tx.projects.get(found.project_id)
    if opened := settling.open_work(tx, call.actor, found, [r for r in chosen if r.sort == Sort.WORK], call.options):
        call.say(replies.opened(opened))
    for change in settling.take(tx, found, chosen, quoting=found.quoting):
        call.hand_in(change)
    settling.refresh(tx, found.id, anew=not call.buttons)


def _require_sendable(call: Call, found: Capture, chosen: list[Listed]) -> None:
    """Review would refuse them all, without saying for which."""
    for row in chosen:
        if held_a_credential(row, quoting=found.quoting):
            raise Refused(replies.holds_a_credential(found, row.number))
        if len(row.text) > call.options.item_characters:
            raise Refused(replies.too_long(found, row.number, call.options.item_characters))


@command(
    "capture 3 go",
    "Go on with a long or paused capture. `marked` does so without the model",
    rf"{_LIST}(?:go(?: on)?|(?P<marked>marked)){END}",
    effect=PERSONAL,
)
def go(call: Call, number: str | None, marked: str | None) -> None:
    found = _named(call, number)
    if found.phase is not Phase.HELD:
        raise Refused(replies.not_waiting(found))
    beginning.go_on(call.tx, found, call.actor.id, with_model=not marked, anew=not call.buttons)


@command("capture 3 cancel", "Stop a capture, or close its checklist", rf"{_LIST}(?:cancel|stop){END}", effect=CHANGES)
def cancel(call: Call, number: str | None) -> None:
    found = _named(call, number)
    call.preview(replies.would_cancel(found))
    settling.cancel(call.tx, call.actor, found)
