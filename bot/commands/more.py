"""The rest of a reply that was too long, or too late, to post unasked."""

from minutebook.bot.actions.remainders import drop_rest, post_rest
from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import ASKED, PERSONAL, command
from minutebook.bot.reads.remainders import may_still_be_read, remainder_for
from minutebook.bot.reply import Refused
from minutebook.bot.wording import remainders as wording

TOPIC = "Talking to me"


@command(
    "more",
    "Show the rest of a long reply, or an answer that an outage held up",
    rf"(?:please)?{ASKED}",
    effect=PERSONAL,
)
def more(call: Call) -> None:
    rest = remainder_for(call.tx, call.actor, call.origin)
    if rest is None:
        # Typed as talk, it asks the persona to go on.
        raise Refused(wording.nothing_more()) if call.explicit else OnlyTalk
    if may_still_be_read(call.tx, rest):
        post_rest(call.tx, call.actor, call.origin, rest)
    else:
        drop_rest(call.tx, rest)
        call.whisper(wording.other_readers())
