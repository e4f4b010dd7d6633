"""Pull requests that seem to break a decision."""

from minutebook.bot import hooks
from minutebook.bot.actions.queues import queue
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, END, NUMBER, PERSONAL, READS, command
from minutebook.bot.features.pulls import reads, wording
from minutebook.bot.features.pulls.jobs import DraftForPull
from minutebook.storage.tx import Tx

TOPIC = "The pack"


@command("pulls", "List the open pull requests that seem to break a decision", ASKED, effect=READS)
def pulls(call: Call) -> None:
    hears = reads.hears_of_code(call.tx, call.project.id, call.origin.channel, call.actor)
    found = reads.conflicting(call.tx, call.project.id) if hears else []
    call.answer_for_project(wording.listing(found) if found else wording.none_known())


@command(
    "pulls draft 7 D3",
    "Draft the change to a decision that would allow a pull request",
    rf"draft\s+[#!]?{NUMBER}(?:\.(?P<which>\d{{1,9}}))?\s+#?D(?P<decision>\d{{1,9}}){END}",
    effect=PERSONAL,
)
def draft(call: Call, number: str, which: str | None, decision: str) -> None:
    person, origin, pull_id = call.actor, call.origin, int(which) if which else None
    pull = reads.access_conflict(call.tx, person, origin.channel, call.project, int(number), int(decision), pull_id)
    asked = origin.channel.id, origin.thread, origin.token
    queue(call.tx, DraftForPull(pull.id, int(decision), person.id, person.account.id, *asked))


@hooks.in_use
def in_help(tx: Tx, project_id: int) -> tuple[str, str] | None:
    return (
        ("pulls", "list the pull requests that seem to break a decision")
        if tx.pulls.count(project_id=project_id)
        else None
    )
