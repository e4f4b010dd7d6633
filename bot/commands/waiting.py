"""What waits: for the asker, or in the project."""

from minutebook.bot.actions.memory import work_in
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, READS, command
from minutebook.bot.reads.changes import access_item
from minutebook.bot.reads.projects import access_project
from minutebook.bot.reads.proposals import tallied
from minutebook.bot.reads.waiting import waiting_for
from minutebook.bot.reply import Refused
from minutebook.bot.wording import waiting as wording
from minutebook.bot.wording.pack import no_such_page
from minutebook.bot.wording.projects import naming
from minutebook.storage.records.pack import Kind

TOPIC = "Deciding"


@command(
    "mine",
    "Show what waits for you in every project, privately: votes, questions and your own proposals",
    ASKED,
    effect=READS,
    means="what waits for the asker",
    phrases=(rf"what(?:['’]s| is)? wait(?:s|ing) (?:for|on) me{ASKED}",),
)
def mine(call: Call) -> None:
    call.whisper(waiting_for(call.tx, call.actor, call.origin.channel))


@command(
    "proposals",
    "List the proposals that wait, the oldest first, with who holds each",
    rf"(?:page\s*(?P<page>[1-9]\d{{0,5}}))?{ASKED}",
    effect=READS,
)
def proposals(call: Call, page: str | None = None) -> None:
    tx, project, number = call.tx, call.project, int(page or 1)
    waiting = tx.proposals.waiting(project.id)
    shown = waiting[(number - 1) * wording.PAGE : number * wording.PAGE]
    if waiting and not shown:
        raise Refused(no_such_page(number, "proposals"))
    call.answer_for_project(wording.proposals(project, tallied(tx, project, shown), len(waiting), number, tx.now))


@command(
    "questions Q1",
    "Show one open question, and how to answer it or hand it on",
    rf"(?:(?P<slug>[a-z0-9-]{{1,50}})/)?#?Q(?P<number>\d{{1,9}}){ASKED}",
    effect=READS,
)
def one_question(call: Call, slug: str | None, number: str) -> None:
    tx, channel = call.tx, call.origin.channel
    project = access_project(tx, channel, call.actor, slug)
    pack, name = tx.revisions.pack(project), f"Q{int(number)}"
    if not pack.find(Kind.QUESTION, int(number)) and tx.revisions.touching(project.id, Kind.QUESTION, int(number)):
        raise Refused(wording.no_longer_open(name))
    question = access_item(pack, name)
    # The answer that they type next names no project.
    work_in(tx, call.actor, project.id)
    call.answer(naming(project, channel, wording.one_question(question)))
