"""How a command names the proposals that it is about."""

import re
from collections.abc import Callable

from minutebook.bot import hooks
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import END
from minutebook.bot.reads.errands import errands_in
from minutebook.bot.reads.projects import access_project, visible_projects
from minutebook.bot.reads.proposals import access_proposal, card_at, implied_proposal, in_thread
from minutebook.bot.reply import Refused, Rehearsed
from minutebook.bot.rules.review import seal
from minutebook.bot.wording import proposals as wording
from minutebook.bot.wording import votes
from minutebook.bot.wording.text import paragraphs
from minutebook.storage.records.review import Proposal, State

# A button names the project and the version too, and ends with the text's seal: "team/P4.2.1c291ca3".
ID = r"(?:[a-z0-9-]{1,50}/)?#?P?\d{1,9}(?:\.\d{1,6}(?:\.[0-9a-f]{8})?)?"
AND = r"(?:\s*[,，、&+和]\s*(?:and\s+)?|\s+(?:and\s+)?)"
# Each with its P: "approve 1 and 2" may be about any list.
SEVERAL = rf"#?P\d{{1,9}}(?:{AND}#?P\d{{1,9}}){{1,9}}"
# What comes before the id in "2, 5-7 and 9 of P4", and in "the second one in P4".
_SPAN = r"#?\d{1,4}(?: ?[-–] ?\d{1,4})?"
NUMBERED_PARTS = rf"(?:(?:change|item|number)s? )?{_SPAN}(?:{AND}{_SPAN}){{0,49}} (?:in|of|from) "
UNNUMBERED_PARTS = r"(?:\w+ ){0,4}(?:one|change|item|part)s? (?:in|of|from) "
_ALL = r"all|both|everything|them all|all of them"
SOME = rf"(?:(?:proposal\s+)?(?P<ref>{ID}|{SEVERAL}|{_ALL}))?(?:,? ?please)?{END}"


def proposal_named(call: Call, ref: str | None, verb: str) -> Proposal:
    if ref is None:
        return _implied(call, verb)
    slug, _, name = ref.rpartition("/")
    number, version, sealed = [*name.lstrip("#Pp").split("."), "", ""][:3]
    project = access_project(call.tx, call.origin.channel, call.actor, slug) if slug else call.project
    if sealed and not call.tx.proposals.find(project_id=project.id, number=int(number)):
        raise Refused(votes.card_is_lost())
    proposal = access_proposal(call.tx, project, int(number))
    if version and int(version) != proposal.version:
        if proposal.state is State.WAITING:
            raise Refused(wording.text_has_changed(proposal))
    elif sealed and sealed.lower() != seal(proposal):
        raise Refused(votes.card_is_lost())
    return proposal


def _implied(call: Call, verb: str) -> Proposal:
    tx, origin = call.tx, call.origin
    proposal = implied_proposal(tx, call.project, origin, verb)
    if not in_thread(tx, call.project, origin.channel, origin.thread) and (other := other_card(call)):
        raise Refused(wording.not_this_card(verb, call.project, proposal, other))
    return proposal


def other_card(call: Call) -> str | None:
    """Under a card, a command with no id may be meant for that card, and not for the only one of its own kind."""
    return next(filter(None, (find(call) for find in hooks.card_above)), None)


@hooks.card_above
def prepared_above(call: Call) -> str | None:
    tx, origin = call.tx, call.origin
    if errands := errands_in(tx, call.actor, origin):
        return wording.for_the_card_here("To confirm what I prepared", f"do {errands[-1].id}")
    for draft in reversed(tx.drafts.where(channel_id=origin.channel.id, shown=True)):
        here = origin.channel.direct or (origin.thread and origin.thread in (draft.thread, draft.message))
        if here and (draft.by_model or draft.person_id == call.actor.id):
            return wording.for_the_card_here("To send the draft", f"submit {draft.id}")
    return None


def is_sealed(ref: str | None) -> bool:
    """Only something that showed the text can have given its seal."""
    return ref is not None and ref.count(".") == 2


def _require_one_project(call: Call, ref: str | None, verb: str) -> None:
    """In a direct message, an id that waits in another of the person's projects could mean that one."""
    if not call.origin.channel.direct or (ref and "/" in ref):
        return
    tx, numbers = call.tx, {int(each) for each in re.findall(r"(?<![.\d])\d+", ref or "")}
    found = [
        (project, proposal)
        for project in tx.projects.among(visible_projects(tx, call.actor.id))
        for proposal in tx.proposals.waiting(project.id)
        if not numbers or proposal.number in numbers
    ]
    if any(project.id != call.project.id for project, _ in found):
        raise Refused(votes.which_project(verb, found))


def _as_asked(call: Call, ref: str | None, verb: str) -> str | None:
    """In a direct message, a vote answers what the bot asked there, so it gets that proposal's project."""
    tx, origin = call.tx, call.origin
    if not origin.channel.direct or (ref and not re.fullmatch(r"#?[Pp]?\d+", ref)):
        return ref
    visible = visible_projects(tx, call.actor.id)
    asked = [each for find in hooks.asked_about for each in find(tx, call.actor) if each.project_id in visible]
    if ref:
        number = int(ref.lstrip("#Pp"))
        same = [each for project in visible for each in tx.proposals.waiting(project) if each.number == number]
        asked = same if len(same) == 1 and same[0] in asked else []
    elif origin.thread and (card := card_at(tx, origin.channel, origin.thread)):
        asked = [tx.proposals.get(card.proposal_id)]
    elif origin.thread and in_thread(tx, call.project, origin.channel, origin.thread):
        return ref
    found = [(tx.projects.get(each.project_id), each) for each in asked]
    if len(found) > 1:
        raise Refused(votes.which_project(verb, [each for each in found if each[1].state is State.WAITING]))
    return next((f"{project.slug}/P{proposal.number}" for project, proposal in found), ref)


def for_each(call: Call, ref: str | None, verb: str, act: Callable[[Proposal], None]) -> None:
    """Act on all that are named, or on none."""
    ref = _as_asked(call, ref, verb)
    _require_one_project(call, ref, verb)
    if ref and re.fullmatch(_ALL, ref, re.IGNORECASE):
        # More may be waiting than they have read.
        raise Refused(wording.choose(verb, call.project, call.tx.proposals.waiting(call.project.id)))
    if ref is None or not re.fullmatch(SEVERAL, ref, re.IGNORECASE):
        act(proposal_named(call, ref, verb))
        return
    numbers = list(dict.fromkeys(map(int, re.findall(r"\d+", ref))))
    previews = []
    try:
        for seen in [access_proposal(call.tx, call.project, number) for number in numbers]:
            proposal = call.tx.proposals.get(seen.id)
            # Publishing one may rewrite the next, and nobody has read that text.
            if seen.state is State.WAITING and (proposal.version != seen.version or proposal.state is not seen.state):
                raise Refused(wording.affected_by_another(seen))
            try:
                act(proposal)
            except Rehearsed as rehearsed:
                previews.append(rehearsed.shown)
    except Refused as refusal:
        raise Refused(wording.none_done(refusal.reply, numbers)) from None
    call.preview(paragraphs(*previews))
