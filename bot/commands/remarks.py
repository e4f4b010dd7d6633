"""Saying something of a proposal without voting: a reason, a concern, another text, or that it should be undone."""

from collections.abc import Sequence
from dataclasses import replace

from minutebook.bot.actions import cues, remarks
from minutebook.bot.actions.cards import under_card
from minutebook.bot.actions.proposals import require_amendable
from minutebook.bot.actions.submitting import send_changes
from minutebook.bot.commands import own_words
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import CHANGES, END, NUMBER, PERSONAL, command
from minutebook.bot.commands.references import ID, is_sealed, proposal_named
from minutebook.bot.reads.changes import check_changes, undoing
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.projects import access_project, readership, reads_project
from minutebook.bot.reads.proposals import proposer_person_id, require_waiting
from minutebook.bot.reads.remarks import own_objection, own_remarks
from minutebook.bot.reply import Refused
from minutebook.bot.rules.changes import stale
from minutebook.bot.wording import cues as cue_wording
from minutebook.bot.wording import proposals as proposal_wording
from minutebook.bot.wording import remarks as wording
from minutebook.bot.wording.cards import exact_id
from minutebook.bot.wording.drafts import REPOSITORY, reach, reason_held
from minutebook.storage.records.pack import Change
from minutebook.storage.records.remarks import Remark, RemarkKind
from minutebook.storage.records.review import Proposal

TOPIC = "Deciding"
# With its P and a colon, since "suggest 3 names" and "concern P4 is slow" are sentences.
_REF = rf"(?=(?:[a-z0-9-]{{1,50}}/)?#?P\d)(?P<ref>{ID})"
_WORDS = r"\s*[:：]\s*(?P<text>\S.*)"
_LOOSE_WORDS = r"(?:\s*[:：]\s*|\s+)(?P<text>[^\s:：].*)"
_WHICH = rf"(?:#?{NUMBER}|{_REF}){END}"


def _named(call: Call, ref: str, verb: str) -> Proposal:
    proposal = proposal_named(call, ref, verb)
    # In a direct message, the id may name another project than the one in use.
    call.project = call.tx.projects.get(proposal.project_id)
    return proposal


def _waiting(call: Call, ref: str, verb: str) -> Proposal:
    require_waiting(proposal := _named(call, ref, verb))
    return proposal


def _within_limit(call: Call, text: str) -> None:
    if len(text) > call.options.item_characters:
        raise Refused(proposal_wording.item_too_long(len(text), call.options.item_characters))


def _everyone(call: Call, *others: str) -> str:
    """Who would read it, or "" if they can all read this channel."""
    return reach(wider_readers(call.tx, call.project, call.origin.channel), *others)


def _confirmed(
    call: Call, verb: str, proposal: Proposal, text: str, shown: str, readers: str, changes: Sequence[Change] = ()
) -> bool:
    """Words go to more readers only from a card that names them. False if that card has just been offered."""
    exact = f"{verb} {exact_id(call.project, proposal)}" + (text and f": {text}")
    call.preview(shown, readers=readers, command=exact, changes=changes)
    if readers and not call.prepared:
        own_words.offer(call, exact, "Send it", "**Check before it is sent**")
        return False
    return True


@command(
    "reason P4: TEXT",
    "Say why you object, after you have",
    _REF + _WORDS,
    loose=_REF + _LOOSE_WORDS,
    effect=CHANGES,
)
def reason(call: Call, ref: str, text: str) -> None:
    tx, proposal = call.tx, _waiting(call, ref, "reason")
    _within_limit(call, text)
    if (objection := own_objection(tx, call.actor, proposal)) is None:
        raise Refused(wording.no_objection(proposal))
    # It stays with the side that they objected on. An objection in a direct message has none.
    side_id = tx.channels.get(objection.channel_id).side_id
    here, readers = call.origin.channel.side_id, "" if side_id else _everyone(call)
    if not readers and side_id != here:
        readers = wording.read_by(readership(tx, tx.sides.get(side_id or here or 0)))
    if _confirmed(call, "reason", proposal, text, wording.putting("reason", proposal, text), readers):
        remarks.give_reason(tx, call.actor, proposal, objection, call.origin, text, shared=side_id is None)
        if side_id and (wider := wider_readers(tx, call.project, tx.channels.get(objection.channel_id))):
            call.whisper(reason_held(proposal, text, wider))
        elif not (call.prepared and call.origin.channel.direct):
            call.whisper(wording.reason_given(proposal))


@command(
    "concern P4: TEXT",
    "Leave a concern on a card. It blocks nothing, and needs no vote",
    _REF + _WORDS,
    loose=_REF + _LOOSE_WORDS,
    effect=CHANGES,
    means="Not for someone who is against it: that is `reject P4 REASON`",
)
def concern(call: Call, ref: str, text: str) -> None:
    tx, proposal, channel = call.tx, _waiting(call, ref, "concern"), call.origin.channel
    _within_limit(call, text)
    readers = _everyone(call) if channel.direct else ""
    if _confirmed(call, "concern", proposal, text, wording.putting_concern(proposal, text), readers):
        remarks.leave(tx, call.actor, proposal, call.origin, RemarkKind.CONCERN, text, shared=channel.direct)
        notice = wording.concern_left(proposal, call.actor.name)
        if not channel.direct:
            call.say(notice)
        under_card(tx, proposal, notice, but=channel)
        if not channel.direct and (wider := wider_readers(tx, call.project, channel)):
            call.whisper(wording.concern_held(proposal, text, wider))


@command("concern P4", "Have me ask for your concern in private", _REF + END, effect=PERSONAL)
def ask_for_concern(call: Call, ref: str) -> None:
    cues.ask_concern(call.tx, call.actor, _waiting(call, ref, "concern"), call.origin)
    if call.origin.token or not call.origin.channel.direct:
        call.whisper(cue_wording.asked_in_private())


def _own_concerns(call: Call, proposal: Proposal) -> list[Remark]:
    if found := own_remarks(call.tx, call.actor, proposal, RemarkKind.CONCERN):
        return found
    raise Refused(wording.no_concern(proposal))


@command("concern withdraw P4", "Take back your concern", rf"withdraw\s+{_REF}{END}", effect=CHANGES)
def withdraw_concern(call: Call, ref: str) -> None:
    proposal = _waiting(call, ref, "concern withdraw")
    concerns = _own_concerns(call, proposal)
    call.preview(wording.withdrawing_concern(proposal))
    remarks.take_back(call.tx, call.actor, proposal, concerns)
    call.answer(wording.concern_withdrawn(proposal))


@command("concern share P4", "Show every side your concern", rf"share\s+{_REF}{END}", effect=PERSONAL)
def share_concern(call: Call, ref: str) -> None:
    proposal = _waiting(call, ref, "concern share")
    remarks.share(call.tx, call.actor, proposal, _own_concerns(call, proposal))
    call.whisper(wording.concern_shared(proposal))


@command(
    "suggest P4: TEXT",
    "Suggest another text for someone's proposal, for them to take with one press",
    _REF + _WORDS,
    loose=_REF + _LOOSE_WORDS,
    effect=CHANGES,
    means="TEXT is the whole new wording",
)
def suggest(call: Call, ref: str, text: str) -> None:
    tx, proposal = call.tx, _waiting(call, ref, "suggest")
    if proposal.joining_id or proposal.proposer_id is None:
        raise Refused(wording.nobody_to_take_it(proposal))
    if proposer_person_id(tx, proposal) == call.actor.id:
        raise Refused(wording.amend_instead(proposal))
    changes = call.reader.amended(proposal.changes, text)
    if changes == proposal.changes:
        raise Refused(proposal_wording.same_text(proposal))
    check_changes(tx, call.project, changes, call.options)
    readers = _everyone(call, REPOSITORY)
    if _confirmed(call, "suggest", proposal, text, wording.suggesting(proposal, changes), readers, changes):
        channel, thread = remarks.suggest(tx, call.actor, proposal, call.origin, changes, shared=bool(readers))
        if not call.prepared and (channel.id, thread) != (call.origin.channel.id, call.origin.thread):
            call.answer(wording.suggestion_sent(proposal))


def _suggestion(call: Call, verb: str, number: str | None, ref: str | None) -> tuple[Proposal, Remark]:
    """One for the actor's own proposal."""
    tx, kind = call.tx, RemarkKind.SUGGESTION
    if ref:
        proposal = _waiting(call, ref, f"suggest {verb}")
        found = tx.remarks.where(kind=kind, proposal_id=proposal.id, version=proposal.version)
    else:
        found = tx.remarks.where(kind=kind, id=int(number or 0))
    if not found:
        raise Refused(wording.no_such_suggestion())
    proposal = tx.proposals.get(found[0].proposal_id)
    try:
        call.project = access_project(tx, call.origin.channel, call.actor, tx.projects.get(proposal.project_id).slug)
    except Refused:
        raise Refused(wording.no_such_suggestion()) from None
    if proposer_person_id(tx, proposal) != call.actor.id:
        raise Refused(wording.only_the_proposer(proposal))
    if found[1:]:
        raise Refused(wording.which_suggestion(verb, [(each, tx.accounts.get(each.account_id).name) for each in found]))
    return proposal, found[0]


@command("suggest take P4", "Amend your proposal as someone suggested", rf"take\s+{_WHICH}", effect=CHANGES)
def take(call: Call, number: str | None, ref: str | None) -> None:
    tx, (proposal, suggestion) = call.tx, _suggestion(call, "take", number, ref)
    require_amendable(tx, call.actor, proposal)
    channel, thread = remarks.place_of(tx, suggestion)
    outdated = suggestion.version != proposal.version or stale(call.pack, suggestion.changes)
    if outdated or not reads_project(tx, channel, proposal.project_id):
        raise Refused(wording.suggestion_is_stale(proposal))
    if ref and not call.prepared:
        # The id of a proposal names no text, and a newer suggestion may have taken the place of the one they read.
        own_words.offer(call, f"suggest take {suggestion.id}", "Take it")
        return
    # Its author has seen who would read it, unless a side has joined since.
    origin = replace(call.origin, channel=channel, thread=thread, message=None, previewed=suggestion.shared)
    send_changes(tx, call.actor, call.project, suggestion.changes, origin, call.options, amends=proposal)


@command("suggest decline P4", "Turn down a suggestion for your proposal", rf"decline\s+{_WHICH}", effect=CHANGES)
def decline(call: Call, number: str | None, ref: str | None) -> None:
    proposal, suggestion = _suggestion(call, "decline", number, ref)
    name = call.tx.accounts.get(suggestion.account_id).name
    call.preview(wording.declining(proposal, name), command=f"suggest decline {suggestion.id}")
    remarks.decline(call.tx, call.actor, proposal, suggestion)
    call.answer(wording.suggestion_ended(proposal, name, "declined"))


@command(
    "revert P4: REASON",
    "Propose to undo an agreed proposal, and say why",
    rf"{_REF}(?:{END}|{_WORDS})",
    effect=CHANGES,
)
def revert(call: Call, ref: str, text: str | None) -> None:
    tx, proposal, reason = call.tx, _named(call, ref, "revert"), text or ""
    if proposal.revision is None:
        raise Refused(wording.nothing_to_revert(proposal))
    _within_limit(call, reason)
    changes = undoing(tx, call.project, proposal.revision)
    check_changes(tx, call.project, changes, call.options)
    if same := next((each for each in tx.proposals.waiting(call.project.id) if each.changes == changes), None):
        raise Refused(wording.revert_waits(proposal, same))
    # A button has shown the change, and without a reason it holds none of their words.
    readers = "" if is_sealed(ref) and not reason else _everyone(call)
    if _confirmed(call, "revert", proposal, reason, wording.reverting(proposal, changes, reason), readers, changes):
        send_changes(tx, call.actor, call.project, changes, replace(call.origin, previewed=True), call.options)
        if reason:
            made = tx.proposals.waiting(call.project.id)[-1]
            remarks.leave(tx, call.actor, made, call.origin, RemarkKind.MOTIVE, reason, shared=bool(readers))
