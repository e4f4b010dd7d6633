"""Making proposals, changing them and taking them back."""

import re
from dataclasses import replace

from minutebook.bot import hooks
from minutebook.bot.actions import drafts, parts, proposals
from minutebook.bot.actions.replacing import replaced_since
from minutebook.bot.actions.submitting import send_changes, submit_draft
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import CHANGES, END, NUMBER, PERSONAL, READS, TEXT, command
from minutebook.bot.commands.facts import fact_removal, new_fact
from minutebook.bot.commands.references import ID, SOME, for_each, proposal_named
from minutebook.bot.formats.text import narrow
from minutebook.bot.formats.wishes import Verb, is_one_decision
from minutebook.bot.origin import Origin
from minutebook.bot.reads.changes import undoing
from minutebook.bot.reads.drafts import access_draft
from minutebook.bot.reads.objections import within_earshot
from minutebook.bot.reads.proposals import (
    proposer_person_id,
    require_waiting,
    roster_for,
    tally,
)
from minutebook.bot.reads.remarks import remarks_on
from minutebook.bot.reply import Refused
from minutebook.bot.rules.changes import without_records
from minutebook.bot.rules.topics import text_of
from minutebook.bot.wording import drafts as draft_wording
from minutebook.bot.wording import previews
from minutebook.bot.wording import proposals as wording
from minutebook.bot.wording.cards import needs, page_of, votes
from minutebook.bot.wording.projects import naming
from minutebook.bot.wording.text import paragraphs
from minutebook.bot.wording.waiting import page_buttons
from minutebook.storage.records.facts import BranchChange
from minutebook.storage.records.review import Proposal, State

TOPIC = "Deciding"
_OF_A_FACT = re.compile(rf"remove\s+#?F{NUMBER}{END}|fact\s*[:：]\s*{TEXT}", re.IGNORECASE | re.DOTALL)
_THAT = r"(?:that|this|it)"
_PROPOSED = rf"(?!{_THAT}?[\s.!。！:：]*$)(?P<colon>[:：]\s*)?(?P<text>[^\s:：].*)"
_AN_ID = re.compile(rf"#?(?P<id>[PDQB]\d{{1,9}})(?:{END}|\s*:(?P<more>[^\n]+))", re.IGNORECASE)


@command(
    "propose TEXT",
    "Propose a decision. Several, one a line, go to review together",
    rf"(?!(?-i:is|was|isn['’]t|doesn['’]t|does not|didn['’]t|what|how)\b){_PROPOSED}",
    loose=_PROPOSED,
    slash=True,
    aliases=("提议", "提議"),
    effect=CHANGES,
    means="a decision, even if they call it agreed. "
    "Optional lines: why: instead of: topic: paths: replaces: until: review:",
    everyday=True,
)
def propose(call: Call, text: str, colon: str | None = None) -> None:
    _require_a_change(call, text)
    changes = _of_a_fact(call, text) or call.reader.changes(text)
    if not call.prepared and any(offer(call, text, changes) for offer in hooks.proposing):
        return
    # "Propose a name for the launch" may be a request. With a colon, a list or an id it cannot be.
    bare = not (call.explicit or colon or _OF_A_FACT.fullmatch(text)) and is_one_decision(text)
    send_changes(call.tx, call.actor, call.project, changes, call.origin, call.options, bare=bare)


def _require_a_change(call: Call, text: str) -> None:
    """An id alone, or the help's own placeholder, is not what anyone wants in the pack."""
    if text == "TEXT" or not text.strip("?？.。…!！-"):
        raise Refused(wording.empty(Verb.DECIDE, ""))
    if found := _AN_ID.fullmatch(narrow(text)):
        name = found["id"].upper()
        item = next((each for each in call.pack.items if each.id == name), None)
        # "Q3: launch in Europe" is about a quarter, unless the pack has such a question.
        if item or not found["more"]:
            raise Refused(wording.only_an_id(name))


def _of_a_fact(call: Call, text: str) -> tuple[BranchChange, ...]:
    """`propose fact: TEXT` and `propose remove F3` ask for a vote, even if an approver says them."""
    found = _OF_A_FACT.fullmatch(text)
    if found is None:
        return ()
    if found["number"]:
        return (fact_removal(call, int(found["number"])),)
    return (new_fact(call, found["text"]),)


@command("propose", "In a thread: have me draft a proposal from it", rf"{_THAT}?[\s.!。！:：]*", effect=PERSONAL)
def draft(call: Call) -> None:
    origin = call.origin
    if origin.message is None or not (origin.thread or origin.channel.direct or call.quotation):
        raise Refused(wording.empty(Verb.DECIDE, ""))
    call.begin_turn(origin, f"{call.text}\n\n{call.quotation}".strip(), drafting=True)


# The first form reads all of these. They are declared for help's sake.
for _example, _summary in (
    ("propose change D3: TEXT", "Reword an item"),
    (
        "propose TEXT. why: REASON",
        "Add to its record. Also instead of, topic, paths, replaces, until, review, date, source",
    ),
    ("propose change D3 topic: infra", "Set one field of a decision's record"),
    ("propose remove D3", "Remove an item"),
    ("propose answer Q2: TEXT", "Close a question with a decision"),
    ("propose boundary: TEXT", "Name a kind of information that must stay out"),
    ("propose purpose: TEXT", "Say what the project is for"),
    ("propose policy quorum 2", "Change the rules of review"),
):
    command(_example, _summary, "(?!)", effect=CHANGES, everyday="why:" not in _example)(propose)


@command(
    "proposal P4", "Read a proposal in full, a page at a time", rf"(?P<ref>{ID})(?:\s+{NUMBER})?{END}", effect=READS
)
def read_proposal(call: Call, ref: str, number: str | None) -> None:
    tx, channel, proposal = call.tx, call.origin.channel, proposal_named(call, ref, "proposal")
    project, status = tx.projects.get(proposal.project_id), ""
    if proposal.state is State.WAITING:
        standing = tally(tx, proposal, roster_for(tx, project, [proposal]))
        lines = [*votes(standing, within_earshot(tx, channel)), needs(proposal, standing, tx.revisions.pack(project))]
        status = "\n".join(lines)
    if proposal.state in (State.WAITING, State.PUBLISHED):
        status = paragraphs(remarks_on(tx, proposal, channel), status)
    page = page_of(proposal, int(number or 1), status)
    call.whisper(naming(project, channel, replace(page, buttons=page_buttons(project, proposal, int(number or 1)))))


@command(
    "amend P4: TEXT",
    "Reword your proposal, which clears its votes",
    rf"(?=#?P\d|\S+\s*[:：])(?P<ref>{ID})(?:\s*[:：]\s*|\s+(?:(?-i:to)(?:\s*[:：]\s*|\s+))?)(?P<text>[^\s:：].*)",
    effect=CHANGES,
    everyday=True,
)
def amend(call: Call, ref: str, text: str) -> None:
    proposal = proposal_named(call, ref, "amend")
    proposals.require_amendable(call.tx, call.actor, proposal)
    source = {"channel_id": call.origin.channel.id, "message": call.origin.message}
    family = call.tx.proposals.where(**source) if call.origin.message else []
    try:
        if proposal in family and any(each.apart_from or each.set_apart for each in family):
            parts.follow_edit(call.tx, call.actor, family, call.reader.changes(text), call.origin, call.options)
            return
        old = (
            without_records(proposal.changes, replaced_since(call.tx, proposal)) if call.restated else proposal.changes
        )
        changes = call.reader.amended(old, text)
        send_changes(call.tx, call.actor, call.project, changes, call.origin, call.options, amends=proposal)
    except Refused as refusal:
        if proposal not in family or refusal.reply == wording.same_text(proposal):
            raise
        # Their message no longer shows the words that can still be approved.
        raise Refused(wording.edit_not_taken(proposal, refusal.reply)) from None


@command("withdraw P4", "Take back your proposal. An owner may withdraw anyone's", SOME, effect=CHANGES, everyday=True)
def withdraw(call: Call, ref: str | None) -> None:
    def act(proposal: Proposal) -> None:
        proposals.withdraw(call.tx, call.actor, proposal)
        call.preview(previews.withdrawing(proposal), changes=proposal.changes)
        call.answer(wording.withdrawn(proposal))

    for_each(call, ref, "withdraw", act)


@command(
    "asking P4",
    "Withdraw a proposal that was only a question, and get it answered",
    rf"(?P<ref>{ID}){END}",
    effect=PERSONAL,
)
def asking(call: Call, ref: str) -> None:
    proposal = proposal_named(call, ref, "asking")
    require_waiting(proposal)
    if proposer_person_id(call.tx, proposal) != call.actor.id:
        raise Refused(wording.not_the_proposer(proposal))
    if not (proposal.bare and proposal.channel_id and proposal.message):
        raise Refused(wording.not_a_sentence(proposal))
    proposals.withdraw(call.tx, call.actor, proposal)
    asked = Origin(call.tx.channels.get(proposal.channel_id), call.origin.at, proposal.thread, proposal.message)
    call.begin_turn(asked, f"propose {text_of(proposal.changes)}")


@command("revert r5", "Propose to undo a revision", rf"#?r?{NUMBER}{END}", effect=CHANGES)
def revert(call: Call, number: str) -> None:
    changes = undoing(call.tx, call.project, int(number))
    send_changes(call.tx, call.actor, call.project, changes, call.origin, call.options)


@command("submit 3", "Send a draft that you have checked", rf"{NUMBER}?{END}", aliases=("confirm",), effect=PERSONAL)
def submit(call: Call, number: str | None) -> None:
    found = access_draft(call.tx, call.actor, call.origin, int(number) if number else None)
    submit_draft(call.tx, call.actor, found, call.origin, call.options)


@command("discard 3", "Drop a draft", rf"{NUMBER}?{END}", effect=PERSONAL)
def discard(call: Call, number: str | None) -> None:
    drafts.discard(call.tx, access_draft(call.tx, call.actor, call.origin, int(number) if number else None))
    call.whisper(draft_wording.discarded())
