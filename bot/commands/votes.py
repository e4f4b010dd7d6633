"""Voting, and the rules that it follows."""

import re

from minutebook.bot.actions import cues, votes
from minutebook.bot.commands import own_words
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, END, PERSONAL, READS, TEXT, command
from minutebook.bot.commands.references import (
    AND,
    ID,
    NUMBERED_PARTS,
    SEVERAL,
    SOME,
    UNNUMBERED_PARTS,
    for_each,
    is_sealed,
    proposal_named,
)
from minutebook.bot.commands.spelling import is_courtesy
from minutebook.bot.options import Options
from minutebook.bot.reads.assent import is_a_voter
from minutebook.bot.reads.lockout import notice
from minutebook.bot.reads.projects import roster
from minutebook.bot.reads.proposals import roster_for
from minutebook.bot.reply import Refused
from minutebook.bot.rules.lockout import with_stand_ins
from minutebook.bot.rules.review import Tally
from minutebook.bot.wording import cues as cue_wording
from minutebook.bot.wording import errands
from minutebook.bot.wording import policy as policy_wording
from minutebook.bot.wording import votes as wording
from minutebook.bot.wording.cards import exact_id
from minutebook.bot.wording.projects import naming
from minutebook.storage.records.review import Proposal, State

TOPIC = "Deciding"
_PRAISE = r"(?:(?:[,，:：-] ?)?(?:lgtm|(?:looks|sounds) (?:good|great|fine)(?: to me)?)[.!。！]*)?"
_PAUSE = r"(?:\s*[:：,，—;；。]\s*|[.!]?\s+(?:[-–]\s+)?|(?=[\u3040-\u9fff]))"
# "反对 P2 的人是谁？" and "反对P2吗？" ask about an objection, and make none.
_NOT_ASKING = r"(?!#?P\d+(?:\s*的|\s*[了吗嗎呢]{1,2}[?？]?$|\s*[\u4e00-\u9fff][^,，:：]*[?？]$))"
# In "P1, P2 is better" it is unclear which is rejected, so several take their reason after a colon.
_REJECTED = rf"(?P<ref>{SEVERAL}(?=\s*[:：]|{END}$)|{ID}(?!{AND}#?P\d))"
# "/reject 2 in P4" is no objection to P2.
_NOT_A_PART = rf"(?!(?!P\d)(?:{NUMBERED_PARTS}|{UNNUMBERED_PARTS})#?P\d)"


def reason_in(text: str | None, options: Options) -> str:
    return "" if text is None or is_courtesy(text) else text[: options.item_characters]


def _vote(call: Call, ref: str | None, proposal: Proposal, choice: bool, reason: str = "") -> Tally:
    if call.tx.rehearsing:
        votes.require_a_vote(call.tx, call.actor, proposal, approve=choice)
        name = exact_id(call.tx.projects.get(proposal.project_id), proposal)
        exact = f"approve {name}" if choice else f"reject {name} {reason}".strip()
        shown = errands.on_a_proposal("Approve" if choice else "Object to", proposal, reason)
        call.preview(shown, command=exact, changes=proposal.changes)
    if not is_sealed(ref):
        votes.require_seen(call.tx, call.actor, proposal, call.origin)
    return votes.vote(call.tx, call.actor, proposal, call.origin, choice, reason)


@command(
    "approve P4",
    "Approve a proposal, or several. With no id: the thread's, or the only one",
    SOME + _PRAISE,
    slash=True,
    aliases=("批准", "批準"),
    effect=PERSONAL,
)
def approve(call: Call, ref: str | None) -> None:
    def act(proposal: Proposal) -> None:
        tally = _vote(call, ref, proposal, True)
        proposal = call.tx.proposals.get(proposal.id)
        if proposal.state is State.WAITING:
            project = call.tx.projects.get(proposal.project_id)
            counted = wording.vote_counted(proposal, tally, call.tx.revisions.pack(project))
            reply = counted if tally.approves(call.actor.id) else wording.later_vote_stands(proposal)
            call.answer(naming(project, call.origin.channel, reply))

    for_each(call, ref, "approve", act)


@command(
    "reject P4 REASON",
    "Object to a proposal, which blocks it",
    # Without a slash, "reject 4 of these" is a sentence: a reason needs the P.
    rf"(?=(?:[a-z0-9-]{{1,50}}/)?#?P\d|(?:{ID})?{END}$){_NOT_ASKING}(?:{_REJECTED}(?:{END}|{_PAUSE}{TEXT})|{END})",
    loose=rf"{_NOT_A_PART}(?:{_REJECTED}(?:{END}$|{_PAUSE})|(?!#?P\d)){TEXT}?",
    slash=True,
    aliases=("反对", "反對"),
    effect=PERSONAL,
)
def reject(call: Call, ref: str | None, text: str | None) -> None:
    def act(proposal: Proposal) -> None:
        reason = reason_in(text, call.options)
        alone = not (call.tx.rehearsing or re.fullmatch(SEVERAL, ref or "", re.IGNORECASE))
        if not (alone and _offer_instead(call, proposal, reason)):
            _vote(call, ref, proposal, False, reason)

    for_each(call, ref, "reject", act)


def _offer_instead(call: Call, proposal: Proposal, reason: str) -> bool:
    """An objection that comes too late can become a revert, and one from someone with no vote a concern."""
    tx, project = call.tx, call.tx.projects.get(proposal.project_id)
    exact = exact_id(project, proposal)
    if proposal.state is State.PUBLISHED and not reason:
        return cues.offer_revert(tx, call.actor, proposal, call.origin, buttons=call.buttons)
    if proposal.revision is not None:
        try:
            own_words.offer(call, f"revert {exact}: {reason}", "Propose the revert", cue_wording.too_late(proposal))
        except Refused as cause:
            raise Refused(cue_wording.no_revert(proposal, cause.reply)) from None
        return True
    if proposal.state is not State.WAITING or is_a_voter(tx, call.actor, proposal):
        return False
    refusal = wording.not_an_approver(proposal, roster_for(tx, project, [proposal]))
    if reason:
        own_words.offer(call, f"concern {exact}: {reason}", "Leave it as a concern", refusal.text)
    else:
        cues.offer_concern(tx, call.actor, proposal, call.origin, refusal, buttons=call.buttons)
    return True


@command("share P4", "Show every side the reason for your objection", rf"(?=\S*P\d)(?P<ref>{ID}){END}", effect=PERSONAL)
def share(call: Call, ref: str) -> None:
    proposal = proposal_named(call, ref, "share")
    votes.share_reason(call.tx, call.actor, proposal)
    call.whisper(wording.reason_shared(proposal))


@command("abstain P4", "Take back your vote", rf"(?:(?:on|from)\s+(?=#?P\d))?{SOME}", effect=PERSONAL)
def abstain(call: Call, ref: str | None) -> None:
    def act(proposal: Proposal) -> None:
        votes.vote(call.tx, call.actor, proposal, call.origin, None)
        call.preview(errands.on_a_proposal("Take back your vote on", proposal), changes=proposal.changes)
        call.answer(wording.abstained(proposal))

    for_each(call, ref, "abstain", act)


@command("policy", "Show who approves, and how", ASKED, effect=READS, means="who approves", everyday=True)
def policy(call: Call) -> None:
    voters = with_stand_ins(roster(call.tx, call.project))
    call.answer_for_project(policy_wording.shown(voters, notice(call.project, voters)))
