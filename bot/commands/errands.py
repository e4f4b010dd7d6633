"""The presses on a card of prepared commands."""

from collections.abc import Sequence
from dataclasses import replace

from minutebook.bot.actions import errands, sessions
from minutebook.bot.actions.submitting import send_changes
from minutebook.bot.commands import rehearsal
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import END, NUMBER, PERSONAL, TEXT, command
from minutebook.bot.commands.rehearsal import NoSuchForm, Preview
from minutebook.bot.events import Mention
from minutebook.bot.reads.errands import access_errand, origin_of
from minutebook.bot.reads.projects import person_in
from minutebook.bot.reply import Refused
from minutebook.bot.wording import errands as wording
from minutebook.bot.wording import presses
from minutebook.bot.wording.errands import End
from minutebook.bot.wording.forms import revising
from minutebook.bot.wording.text import paragraphs
from minutebook.storage.records.talk import Errand

TOPIC = "Talking to me"


@command("do 3", "Carry out what I prepared for you. A plain “yes” does the same", rf"#?{NUMBER}{END}", effect=PERSONAL)
def do(call: Call, number: str) -> None:
    tx, errand = call.tx, access_errand(call.tx, call.actor, int(number))
    # The pack, the readers or the day may have changed, and a press is only for what the card showed.
    now = _preview(call, errand, errand.commands)
    if now.shown != errand.shown:
        there = _as_asked(call, errand)
        errands.close(tx, errand, End.REPLACED)
        errands.offer(tx, there.actor, there.origin, now, there.mentions, private=errand.key is None, again=errand)
    elif len(errand.commands) == 1:
        errands.close(tx, errand, End.DONE, call.origin.token, now.changes)
        _run(call, errand, errand.commands[0])
    else:
        try:
            _run_in_turn(call, errand, now)
        except Refused as refusal:
            raise Refused(presses.none_done(refusal.reply)) from None


def _run_in_turn(call: Call, errand: Errand, whole: Preview) -> None:
    """The card showed what each would do alone. From the first that an earlier one alters, they are shown again."""
    seen = [_preview(call, errand, [text]) for text in errand.commands]
    for at, text in enumerate(errand.commands):
        if at and _preview(call, errand, [text]) != seen[at]:
            changes = [change for each in seen[:at] for change in each.changes]
            done = Preview(errand.commands[:at], paragraphs(*(each.shown for each in seen[:at])), changes)
            there, rest = _as_asked(call, errand), _preview(call, errand, errand.commands[at:])
            errands.cut_short(call.tx, errand, done)
            errands.offer(call.tx, there.actor, there.origin, rest, there.mentions, by_model=errand.by_model)
            return
        _run(call, errand, text)
    errands.close(call.tx, errand, End.DONE, call.origin.token, whole.changes)


def _as_asked(call: Call, errand: Errand) -> Call:
    """Read afresh for each command, since the one before may have changed the person's or the channel's project."""
    asked = origin_of(call.tx, errand)
    posted = call.tx.posts.find(key=errand.key) if errand.key else None
    return replace(
        call,
        actor=person_in(call.tx, asked.channel, call.actor.account),
        origin=replace(call.origin, channel=asked.channel, thread=asked.thread, message=asked.message, previewed=True),
        mentions=tuple(Mention(*each) for each in errand.mentions),
        explicit=True,
        quotation="",
        card=posted.external_id if posted else None,
    )


def _preview(call: Call, errand: Errand, commands: Sequence[str]) -> Preview:
    try:
        return rehearsal.preview(_as_asked(call, errand), commands, by_model=errand.by_model)
    except NoSuchForm:
        # Its feature has been taken out since.
        raise Refused(wording.gone()) from None


def _run(call: Call, errand: Errand, text: str) -> None:
    found, step = rehearsal.parsed(text), replace(_as_asked(call, errand), text=text, handed_in=[])
    found.form.run(step, **found.arguments)
    if step.handed_in:
        send_changes(step.tx, step.actor, step.project, step.handed_in, step.origin, step.options, asking=step.asking)


@command("revise 3", "Change what I prepared for you", rf"#?{NUMBER}{END}", effect=PERSONAL)
def revise(call: Call, number: str) -> None:
    errand = access_errand(call.tx, call.actor, int(number))
    call.offer_form(revising(errand))
    asked = origin_of(call.tx, errand)
    if errand.by_model and not asked.channel.direct:
        sessions.resume(call.tx, call.actor, asked)
    call.whisper(wording.how_to_edit(errand))


@command("revise 3: TEXT", "Propose your own words in its place", rf"#?{NUMBER}\s*[:：]\s*{TEXT}", effect=PERSONAL)
def reword(call: Call, number: str, text: str) -> None:
    errand = access_errand(call.tx, call.actor, int(number))
    there = _as_asked(call, errand)
    # No card has shown these words, or who would read them. Nor are they those of the message that asked.
    origin = replace(there.origin, thread=there.origin.reply_thread, message=None, previewed=False)
    send_changes(call.tx, there.actor, there.project, there.reader.changes(text), origin, call.options)
    errands.close(call.tx, errand, End.REPLACED, call.origin.token)


@command("cancel 3", "Drop what I prepared for you", rf"#?{NUMBER}{END}", effect=PERSONAL)
def cancel(call: Call, number: str) -> None:
    errands.close(call.tx, access_errand(call.tx, call.actor, int(number)), End.CANCELLED, call.origin.token)


@command(
    "cancel 3 and answer",
    "Drop it, and answer the message that I took for a reason or a concern",
    rf"#?{NUMBER},? and answer{END}",
    effect=PERSONAL,
)
def cancel_and_answer(call: Call, number: str) -> None:
    errand = access_errand(call.tx, call.actor, int(number))
    errands.close(call.tx, errand, End.CANCELLED, call.origin.token)
    asked, words = origin_of(call.tx, errand), errand.commands[0].partition(": ")[2]
    if words and asked.message and asked.channel.direct and not errand.by_model:
        call.begin_turn(asked, words)
