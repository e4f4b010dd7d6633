"""A person's own daemon. Only what they themselves type, or press, reaches it."""

from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, END, NUMBER, PERSONAL, READS, TEXT, command
from minutebook.bot.features.agents import wording
from minutebook.bot.features.agents.actions import runs
from minutebook.bot.features.agents.commands.tokens import issue
from minutebook.bot.features.agents.formats import read_command
from minutebook.bot.features.agents.rules import is_connected
from minutebook.storage.records.tokens import Use

TOPIC = "Work"


@command("daemon", "Show your daemons, which run commands on your own machine", ASKED, effect=READS)
def show(call: Call) -> None:
    tx = call.tx
    owned = tx.daemons.of_person(call.actor.id)
    call.whisper(
        wording.status([(each, tx.tokens.get(each.token_id).label, is_connected(each, tx.now)) for each in owned])
    )


@command("daemon pair", "Get a one-time code for `minutebook daemon`", rf"pair{END}", effect=PERSONAL)
def pair(call: Call) -> None:
    issue(call, "daemon pair", Use.PAIRING)


@command(
    "run: pytest -q", "Run a command on your own machine, through your daemon", rf"[:：]\s*{TEXT}", effect=PERSONAL
)
def run(call: Call, text: str) -> None:
    runs.ask_to_run(call.tx, call.actor, call.origin, read_command(text))


@command("run 7", "Send a command that I offered you to your daemon", rf"#?{NUMBER}{END}", effect=PERSONAL)
def take(call: Call, number: str) -> None:
    runs.take_offer(call.tx, call.actor, call.origin, int(number))


@command("run stop 7", "Stop a run of yours", rf"stop #?{NUMBER}{END}", effect=PERSONAL)
def stop(call: Call, number: str) -> None:
    runs.stop_run(call.tx, call.actor, call.origin, int(number))


@command(
    "run share 7",
    "Show a run's output in the thread where you asked for it",
    rf"share #?{NUMBER}{END}",
    effect=PERSONAL,
)
def share(call: Call, number: str) -> None:
    runs.share_run(call.tx, call.actor, int(number))
