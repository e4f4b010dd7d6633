"""Whether the bot keeps a channel's talk."""

from minutebook.bot.actions.forgetting import set_listening
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, CHANGES, END, READS, command
from minutebook.bot.reply import Refused
from minutebook.bot.wording import previews
from minutebook.bot.wording.memory import listening, not_for_guests, switched
from minutebook.storage.records.places import Role

TOPIC = "Talking to me"


@command(
    "listen off",
    "Stop me keeping and noting this channel's talk. `listen on` undoes it",
    rf"(?P<switch>on|off){END}",
    aliases=("listening",),
    effect=CHANGES,
)
def listen(call: Call, switch: str) -> None:
    channel, on = call.origin.channel, switch.lower() == "on"
    if call.actor.role is Role.GUEST and not channel.direct:
        raise Refused(not_for_guests())
    if on == channel.listening:
        if call.tx.rehearsing:
            raise Refused(listening(on))
        call.answer(listening(on))
        return
    call.preview(previews.listening(on))
    set_listening(call.tx, call.actor, channel, on)
    # It concerns everyone here, so it is said in the open even after a slash command.
    call.say(switched(call.actor.name, on))


@command("listen", "Show whether I listen here", ASKED, effect=READS)
def show(call: Call) -> None:
    call.answer(listening(call.origin.channel.listening))
