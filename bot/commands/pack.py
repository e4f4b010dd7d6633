"""Reading the pack, and its open questions."""

from minutebook.bot.actions.memory import mark_read
from minutebook.bot.actions.submitting import send_changes
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, NUMBER, TEXT, command
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.audience import may_use
from minutebook.bot.reads.changes import access_item
from minutebook.bot.reads.objections import objections_to
from minutebook.bot.reads.proposals import access_proposal, card_message, pending
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.wording import pack as wording
from minutebook.bot.wording import proposals, talk
from minutebook.bot.wording.changes import item_line
from minutebook.storage.records.pack import Kind, Revision
from minutebook.storage.records.review import State

TOPIC = "The pack"
_REVISION = rf"(?:(?:since )?#?r?{NUMBER})?{ASKED}"


def _revision(call: Call, number: str) -> int:
    if int(number) > call.project.revision:
        raise Refused(proposals.no_such_revision(int(number), call.project.revision))
    return int(number)


@command("pack r3", "Show what is agreed, proposed and open: now, or at a revision", _REVISION, slash=True)
def pack(call: Call, number: str | None) -> None:
    if number:
        call.answer(wording.whole(call.tx.revisions.pack(call.project, _revision(call, number)), None))
    else:
        call.answer(wording.whole(call.pack, pending(call.tx, call.project)))
        mark_read(call.tx, call.actor, call.project)


@command("changes r3", "Show what changed since you last looked, or since a revision", _REVISION)
def changes(call: Call, number: str | None) -> None:
    project = call.project
    bookmark = call.tx.bookmarks.find(person_id=call.actor.id, project_id=project.id)
    since = _revision(call, number) if number else bookmark.revision if bookmark else 0
    revisions = call.tx.revisions.after(project.id, max(since, project.revision - wording.MOST_REVISIONS))
    call.answer_for_project(wording.changes(since, project.revision, revisions))
    mark_read(call.tx, call.actor, project)


@command(
    "why D3",
    "Show who proposed and approved an item, when and where",
    rf"#?(?P<letter>[DQBP])?{NUMBER}{ASKED}",
)
def why(call: Call, letter: str | None, number: str) -> None:
    letter = (letter or "D").upper()
    if letter == "P":
        proposal = access_proposal(call.tx, call.project, int(number))
        objections = objections_to(call.tx, call.project, [proposal], call.origin.channel)
        call.answer_for_project(Reply(talk.proposal_status(proposal, objections.get(proposal.number, ()))))
        return
    kind, item_id = Kind(letter), f"{letter}{int(number)}"
    revisions = call.tx.revisions.touching(call.project.id, kind, int(number))
    if not revisions:
        raise Refused(proposals.no_such_item(item_id))
    item = call.pack.find(kind, int(number))
    history = [(revision, _source(call, revision)) for revision in revisions]
    call.answer_for_project(wording.why(item_id, history, item_line(item) if item else ""))


def _source(call: Call, revision: Revision) -> wording.Source | None:
    tx = call.tx
    proposal = tx.proposals.find(project_id=revision.project_id, state=State.PUBLISHED, revision=revision.number)
    if not (proposal and proposal.channel_id and may_use(tx, proposal.channel_id, call.origin.channel, call.actor)):
        return None
    channel = tx.channels.get(proposal.channel_id)
    card = tx.cards.find(proposal_id=proposal.id, version=proposal.version, channel_id=channel.id)
    message = proposal.message or (card and card_message(tx, card))
    link = call.link(channel.installation, Place(channel.external_id, proposal.thread), message) if message else None
    return wording.Source("" if channel.direct else channel.name, link)


@command(
    "question: TEXT owner @kim by friday criteria TEXT",
    "Add an open question. Owner, date and criteria are optional",
    rf"[:：]\s*{TEXT}?",
    loose=rf"(?!#?Q?\d+(?:\s+(?:owner|by|due|criteria)\b|$)|#?Q\d)(?:[:：]\s*)?{TEXT}?",
    aliases=("问题", "問題"),
)
def question(call: Call, text: str | None) -> None:
    change = call.reader.question(text or "")
    send_changes(call.tx, call.actor, call.project, [change], call.origin, call.options, asking=True)


@command(
    "question Q2 owner @lee by friday",
    "Reassign or postpone a question",
    rf"#?Q?{NUMBER}[\s:：]+(?P<text>(?:(?:owner|by|due|deadline|criteria)\b|负责人|截止).+)",
)
def reassign(call: Call, number: str, text: str) -> None:
    before = access_item(call.pack, f"Q{number}")
    change = call.reader.question(text, before)
    if change.item.text != before.text:
        raise Refused(proposals.bad_details(before.id))
    send_changes(call.tx, call.actor, call.project, [change], call.origin, call.options, asking=True)


@command("questions", "List the open questions, the most urgent first", ASKED)
def questions(call: Call) -> None:
    call.answer_for_project(wording.questions(call.pack, call.today))
