from datetime import timedelta

from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, READS, command
from minutebook.bot.wording import usage as wording
from minutebook.storage.records.places import Role

TOPIC = "About you"


@command("usage", "Show the tokens spent, by day and purpose", ASKED, effect=READS)
def usage(call: Call) -> None:
    today = call.tx.now.date()
    rows = call.tx.usage.since(today - timedelta(days=6))
    call.whisper(wording.shown(rows, call.actor.id, today, call.options, everyone=call.actor.role is Role.ADMIN))
