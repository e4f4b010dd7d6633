"""The presses on a card of prepared commands."""

from dataclasses import replace

from minutebook.bot.actions import errands, sessions
from minutebook.bot.actions.submitting import send_changes
from minutebook.bot.commands import rehearsal
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import END, NUMBER, PERSONAL, command
from minutebook.bot.events import Mention
from minutebook.bot.reads.errands import access_errand, origin_of
from minutebook.bot.reads.projects import person_in
from minutebook.bot.wording import errands as wording
from minutebook.bot.wording.errands import End

TOPIC = "Talking to me"


@command("do 3", "Carry out what I prepared for you. A plain “yes” does the same", rf"#?{NUMBER}{END}", effect=PERSONAL)
def do(call: Call, number: str) -> None:
    tx, errand = call.tx, access_errand(call.tx, call.actor, int(number))
    asked = origin_of(tx, errand)
    posted = tx.posts.find(key=errand.key) if errand.key else None
    there = replace(
        call,
        actor=person_in(tx, asked.channel, call.actor.account),
        origin=replace(call.origin, channel=asked.channel, thread=asked.thread, message=asked.message, previewed=True),
        mentions=tuple(Mention(*each) for each in errand.mentions),
        explicit=True,
        quotation="",
        card=posted.external_id if posted else None,
    )
    # The pack, the readers or the day may have changed, and a press is only for what the card showed.
    now = rehearsal.preview(there, errand.commands, by_model=errand.by_model)
    if now.shown != errand.shown:
        errands.close(tx, errand, End.REPLACED)
        errands.offer(tx, there.actor, there.origin, now, there.mentions, private=errand.key is None, again=errand)
        return
    errands.close(tx, errand, End.DONE, call.origin.token)
    for text in errand.commands:
        found = rehearsal.parsed(text)
        step = replace(there, text=text, handed_in=[])
        found.form.run(step, **found.arguments)
        if step.handed_in:
            send_changes(tx, step.actor, step.project, step.handed_in, step.origin, step.options)


@command("revise 3", "Change what I prepared for you", rf"#?{NUMBER}{END}", effect=PERSONAL)
def revise(call: Call, number: str) -> None:
    errand = access_errand(call.tx, call.actor, int(number))
    asked = origin_of(call.tx, errand)
    if errand.by_model and not asked.channel.direct:
        sessions.resume(call.tx, call.actor, asked)
    call.whisper(wording.how_to_edit(errand))


@command("cancel 3", "Drop what I prepared for you", rf"#?{NUMBER}{END}", effect=PERSONAL)
def cancel(call: Call, number: str) -> None:
    errands.close(call.tx, access_errand(call.tx, call.actor, int(number)), End.CANCELLED, call.origin.token)
