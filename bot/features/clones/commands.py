"""Work in the background."""

from dataclasses import replace

from minutebook.bot.actions import drafts
from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import ASKED, CHANGES, END, NUMBER, READS, command
from minutebook.bot.features.clones import actions, wording
from minutebook.bot.features.clones.formats import read_wish
from minutebook.bot.features.clones.reads import access_fork, asker_id, may_be_told, running_for
from minutebook.bot.formats.text import one_line
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reply import Refused
from minutebook.bot.wording import drafts as draft_wording
from minutebook.storage.records.pack import Item, ItemChange, Kind

TOPIC = "Work"
_MOST_LISTED = 10


@command("clones", "List the background work in this channel", ASKED, effect=READS)
def listing(call: Call) -> None:
    tx = call.tx
    forks = [
        each for each in tx.forks.where(channel_id=call.origin.channel.id)[-_MOST_LISTED:] if may_be_told(tx, each)
    ]
    call.answer(wording.listing([(fork, tx.clones.where(fork_id=fork.id)) for fork in forks]))


@command(
    "clones start A; B; C",
    "Look into each in the background, and answer once",
    r"start\b.*",
    effect=CHANGES,
    means="name each option in full",
)
def start(call: Call) -> None:
    if call.prepared:
        if not ((wish := read_wish(call.text)) and wish.subjects):
            raise Refused(wording.which_options())
        call.preview(wording.would_start(wish.subjects))
        actions.announce(call.tx, call.actor, replace(call.origin, thread=call.origin.reply_thread), call.text)
        return
    if call.origin.message:
        # It takes a turn, as the same request in plain words does, so the thread and any files are read first.
        raise OnlyTalk
    actions.announce(call.tx, call.actor, call.origin, call.text)


@command(
    "clones cancel 3",
    "Stop background work. With no number: your latest here",
    rf"(?:cancel|stop)(?: #?{NUMBER})?{END}",
    effect=CHANGES,
)
def cancel(call: Call, number: str | None) -> None:
    tx, origin = call.tx, call.origin
    if number:
        fork = tx.forks.find(id=int(number), channel_id=origin.channel.id)
    else:
        here = [each for each in running_for(tx, call.actor.id) if each.channel_id == origin.channel.id]
        fork = max(here, key=lambda each: (each.thread == origin.thread, each.id), default=None)
    if fork is None:
        raise Refused(wording.no_such_fork())
    actions.cancel(tx, call.actor, fork)
    call.preview(wording.would_cancel(fork, tx.clones.where(fork_id=fork.id) if may_be_told(tx, fork) else ()))
    call.answer(wording.cancelled(fork))


@command(
    "clones show 3",
    "Show its cards and tokens, and to its asker the working notes",
    rf"show #?{NUMBER}{END}",
    effect=READS,
)
def show(call: Call, number: str) -> None:
    tx, fork = call.tx, access_fork(call.tx, call.origin.channel, int(number))
    call.whisper(wording.shown(fork, tx.clones.where(fork_id=fork.id), notes=asker_id(tx, fork) == call.actor.id))


@command(
    "clones draft 3.1",
    "Draft a proposal from a finding. With only the 3: from the conclusion",
    rf"draft #?{NUMBER}(?:[. ](?P<finding>\d{{1,3}}))?{END}",
    effect=CHANGES,
)
def draft(call: Call, number: str, finding: str | None) -> None:
    tx, origin, at = call.tx, call.origin, int(finding or 0)
    fork = access_fork(tx, origin.channel, int(number))
    if fork.project_id != call.project.id:
        raise Refused(wording.other_project())
    if at >= len(fork.merged) or not fork.merged[at]:
        raise Refused(wording.no_such_finding(fork))
    change = ItemChange(None, Item(Kind.DECISION, 0, one_line(fork.merged[at], call.options.item_characters)))
    if call.prepared:
        call.hand_in(change)
        return
    made = drafts.add_draft(tx, call.actor.id, call.project, [change], origin, by_model=True)
    call.answer(draft_wording.shown(made, wider_readers(tx, call.project, origin.channel)))
