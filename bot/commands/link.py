"""Joining one person's accounts. Every answer is private."""

from minutebook.bot.actions import linking
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import END, PERSONAL, command
from minutebook.bot.wording import link as wording

TOPIC = "About you"


@command("link", "Get a code that joins another account of yours to this one", effect=PERSONAL)
def begin(call: Call) -> None:
    call.whisper(linking.give_code(call.tx, call.actor, call.origin))


@command(
    "link 1234-5678-9012",
    "Give that code, from the other account",
    rf"(?P<code>\d[\d -]{{8,16}}\d){END}",
    effect=PERSONAL,
)
def use(call: Call, code: str) -> None:
    call.whisper(linking.use_code(call.tx, call.actor, call.origin, code))


@command("link confirm", "Agree to the link. Both accounts must", rf"confirm{END}", effect=PERSONAL)
def confirm(call: Call) -> None:
    call.whisper(linking.confirm(call.tx, call.actor))


@command("link cancel", "Drop the code, or the link that waits", rf"cancel{END}", effect=PERSONAL)
def cancel(call: Call) -> None:
    linking.cancel(call.tx, call.actor)
    call.whisper(wording.cancelled())
