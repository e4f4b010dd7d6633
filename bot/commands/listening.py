"""Switching listening off, and taking up what the listener noticed."""

from minutebook.bot.actions.blackboard import set_listening
from minutebook.bot.actions.offers import offer_draft
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, END, NUMBER, command
from minutebook.bot.reads.blackboard import access_suggestion
from minutebook.bot.reply import Refused
from minutebook.bot.wording import listening as wording
from minutebook.storage.records.places import Role

TOPIC = "Talking to me"


@command(
    "listen off",
    "Stop me keeping and noting this channel's talk. `listen on` undoes it",
    rf"(?P<switch>on|off){END}",
    aliases=("listening",),
)
def listen(call: Call, switch: str) -> None:
    channel, on = call.origin.channel, switch.lower() == "on"
    if call.actor.role is Role.GUEST and not channel.direct:
        raise Refused(wording.not_for_guests())
    if on == channel.listening:
        call.answer(wording.listening(on))
        return
    set_listening(call.tx, call.actor, channel, on)
    # It concerns everyone here, so it is said in the open even after a slash command.
    call.say(wording.switched(call.actor.name, on))


@command("listen", "Show whether I listen here", ASKED)
def show(call: Call) -> None:
    call.answer(wording.listening(call.origin.channel.listening))


@command("suggestion 12", "Make a draft of something that the digest says I noticed", rf"#?{NUMBER}{END}")
def suggestion(call: Call, number: str) -> None:
    finding = access_suggestion(call.tx, call.actor, call.origin.channel, call.project, int(number))
    offer_draft(call.tx, finding, call.project, call.actor.id, call.origin)
