"""Asking for the report."""

from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, READS, command
from minutebook.bot.features.report.actions import ask_for_report
from minutebook.bot.features.report.wording import replies

TOPIC = "The pack"


@command("report", "Attach the pack and its history as one page, to search, print or send on", ASKED, effect=READS)
def report(call: Call) -> None:
    project = call.project
    call.even_if_shown(lambda: ask_for_report(call.tx, call.actor, project, call.origin))
    if call.tx.rehearsing:
        call.say(replies.COMING)
