"""Changing a draft before it is sent."""

from dataclasses import replace

from minutebook.bot.actions.drafts import discard
from minutebook.bot.actions.submitting import send_changes
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import END, NUMBER, PERSONAL, TEXT, command
from minutebook.bot.formats.record_lines import labelled
from minutebook.bot.reads.drafts import access_draft
from minutebook.bot.reads.projects import reads_project
from minutebook.bot.reply import Refused
from minutebook.bot.rules.changes import newly_replaced, removes, stale
from minutebook.bot.wording import forms as wording
from minutebook.bot.wording.drafts import out_of_date
from minutebook.storage.records.pack import Change, ItemChange, Record
from minutebook.storage.records.review import Draft

TOPIC = "Deciding"


@command(
    "redraft 3: TEXT",
    "Send a draft in your own words. With no text: show its words, to copy",
    rf"{NUMBER}(?:{END}|\s*[:：]\s*{TEXT})",
    effect=PERSONAL,
)
def redraft(call: Call, number: str, text: str | None) -> None:
    tx, draft = call.tx, access_draft(call.tx, call.actor, call.origin, int(number))
    if not (form := wording.editing(draft)):
        raise Refused(wording.cannot_edit(draft))
    if text is None:
        call.offer_form(form)
        call.whisper(wording.to_copy(form))
        return
    # The message that asked for the draft no longer holds its words, so editing that must not reword them.
    channel = tx.channels.get(draft.channel_id)
    thread = replace(call.origin, channel=channel, thread=draft.thread, message=draft.message).reply_thread
    call.origin = replace(call.origin, channel=channel, thread=thread, message=None)
    call.project = tx.projects.get(draft.project_id)
    if not reads_project(tx, channel, draft.project_id) or stale(call.pack, draft.changes):
        raise Refused(out_of_date())
    # With a label first, only that field changes, as in `amend`.
    changes = call.reader.amended(draft.changes if labelled(text.partition("\n")[0]) else _bare(draft), text)
    discard(tx, draft)
    amends = tx.proposals.get(draft.amends_id) if draft.amends_id else None
    send_changes(tx, call.actor, call.project, changes, call.origin, call.options, amends=amends, asking=draft.asking)


def _bare(draft: Draft) -> list[Change]:
    """Without its records, so that a field which was emptied stays empty."""
    worded = [each for each in draft.changes if isinstance(each, ItemChange) and each.after]
    replaced = {f"D{number}" for each in worded for number in newly_replaced(each)}
    return [
        replace(each, after=replace(each.item, record=Record()))
        if isinstance(each, ItemChange) and each.after
        else each
        for each in draft.changes
        if not (removes(each) and each.item.id in replaced)
    ]
