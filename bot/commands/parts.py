"""Objecting to some of a proposal's changes, and not to the rest."""

import re

from minutebook.bot.actions import parts, votes
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import END, NUMBER, PERSONAL, TEXT, command
from minutebook.bot.commands.references import NUMBERED_PARTS, UNNUMBERED_PARTS, for_each, is_sealed
from minutebook.bot.commands.votes import reason_in
from minutebook.bot.reply import Refused
from minutebook.bot.rules.parts import changes_in, is_divisible, parts_of
from minutebook.bot.wording import parts as wording
from minutebook.bot.wording import talk
from minutebook.bot.wording.cards import exact_id
from minutebook.bot.wording.projects import naming
from minutebook.storage.records.review import Proposal

TOPIC = "Deciding"
_REF = r"(?P<ref>(?:[a-z0-9-]{1,50}/)?#?P\d{1,9}(?:\.\d{1,6}(?:\.[0-9a-f]{8})?)?)"
_REASON = rf"(?:{END}|(?:\s*[:：,，—]\s*|\s+(?=because\s)){TEXT})"
_SOME = rf"(?P<which>{NUMBERED_PARTS}){_REF}{_REASON}"
_LEAD = r"/?(?:please |I )?"


@command(
    "object to 2 in P4: REASON",
    "Object to one of a proposal's changes, or a few. They are set apart, and the rest goes on",
    rf"(?:to\s+)?{_SOME}",
    effect=PERSONAL,
    phrases=(rf"{_LEAD}(?:reject|object to) {_SOME}",),
)
def object_to(call: Call, which: str, ref: str, text: str | None) -> None:
    if call.origin.through_app:
        raise Refused(talk.needs_own_hand())
    numbers = _numbers_in(which)
    verb = f"object to {', '.join(map(str, sorted(numbers)))} in"

    def act(proposal: Proposal) -> None:
        tx, origin, present = call.tx, call.origin, parts_of(proposal)
        exact = exact_id(tx.projects.get(proposal.project_id), proposal)
        votes.require_a_vote(tx, call.actor, proposal, approve=False)
        if unknown := numbers - present.keys():
            raise Refused(wording.no_such_part(proposal, min(unknown)))
        reason = reason_in(text, call.options)
        sealed = f"{verb} {exact}" + (reason and f": {reason}")
        call.preview(wording.objecting(proposal, numbers, reason), command=sealed, changes=changes_in(present, numbers))
        if not is_sealed(ref):
            votes.require_seen(tx, call.actor, proposal, origin)
        if numbers == present.keys() or not is_divisible(proposal):
            votes.vote(tx, call.actor, proposal, origin, False, reason)
        else:
            parts.set_apart(tx, call.actor, proposal, numbers, origin, reason)

    for_each(call, ref, verb, act)


def _numbers_in(which: str) -> set[int]:
    spans = ((int(first), int(last or first)) for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", which))
    return {number for span in spans for number in range(min(span), max(span) + 1)}


@command(
    "object in P4",
    "List a proposal's changes, to choose the one that you object to",
    rf"in\s+{_REF}(?:\s+page\s+{NUMBER})?{END}",
    effect=PERSONAL,
    phrases=(rf"{_LEAD}(?:reject|object to) {UNNUMBERED_PARTS}{_REF}(?:{END}|(?:\s*[:,—]|\s+because\s).*)",),
)
def choose(call: Call, ref: str, number: str | None = None) -> None:
    def act(proposal: Proposal) -> None:
        votes.require_a_vote(call.tx, call.actor, proposal, approve=False)
        project = call.tx.projects.get(proposal.project_id)
        call.whisper(naming(project, call.origin.channel, wording.choices(project, proposal, int(number or 1))))

    for_each(call, ref, "object in", act)
