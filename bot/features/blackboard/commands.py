"""Taking up what the listener noticed."""

from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import CHANGES, END, NUMBER, command
from minutebook.bot.features.blackboard.actions.offers import offer_draft, take_up
from minutebook.bot.features.blackboard.reads import access_suggestion

TOPIC = "Talking to me"


@command(
    "suggestion 12", "Make a draft of something that the digest says I noticed", rf"#?{NUMBER}{END}", effect=CHANGES
)
def suggestion(call: Call, number: str) -> None:
    finding = access_suggestion(call.tx, call.actor, call.origin.channel, call.project, int(number))
    if call.prepared:
        call.hand_in(take_up(call.tx, finding, call.project))
    else:
        offer_draft(call.tx, finding, call.project, call.actor.id, call.origin)
