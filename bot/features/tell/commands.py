"""Carrying a message to another channel or thread."""

from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import CHANGES, END, NUMBER, PERSONAL, command
from minutebook.bot.features.tell import actions, wording
from minutebook.bot.features.tell.formats import TELL
from minutebook.bot.features.tell.reads import access_destination, access_relay
from minutebook.bot.reads.audience import may_use

TOPIC = "Talking to me"


@command(
    "tell #backend TEXT",
    "Have me post in another channel, or a linked thread. You see it first",
    TELL,
    effect=CHANGES,
    everyday=True,
)
def tell(call: Call, place: str, text: str) -> None:
    if call.prepared:
        to, thread = access_destination(call.tx, call.actor, call.origin.channel, place, call.link)
        known_here = may_use(call.tx, to.id, call.origin.channel, call.actor)
        call.preview(wording.would_post(to if known_here else None, place, thread, text, call.actor.name))
    actions.offer_relay(call.tx, call.actor, call.origin, place, text, call.link)


@command("tell send 3", "Send the message that I showed you", rf"send(?: #?{NUMBER})?{END}", effect=PERSONAL)
def send(call: Call, number: str | None) -> None:
    actions.confirm_relay(call.tx, call.actor, call.origin, int(number) if number else None)


@command("tell cancel 3", "Drop it", rf"cancel(?: #?{NUMBER})?{END}", effect=PERSONAL)
def cancel(call: Call, number: str | None) -> None:
    actions.drop_relay(call.tx, access_relay(call.tx, call.actor, int(number) if number else None).id)
    call.whisper(wording.dropped())
