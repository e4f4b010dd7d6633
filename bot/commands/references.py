"""How a command names the proposals that it is about."""

import re
from collections.abc import Callable

from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import END
from minutebook.bot.reads.projects import access_project
from minutebook.bot.reads.proposals import access_proposal, implied_proposal
from minutebook.bot.reply import Refused
from minutebook.bot.wording import proposals as wording
from minutebook.storage.records.review import Proposal, State

# A button names the project and the version too: "team/P4.2".
ID = r"(?:[a-z0-9-]{1,50}/)?#?P?\d{1,9}(?:\.\d{1,6})?"
AND = r"(?:\s*[,，、&+和]\s*(?:and\s+)?|\s+(?:and\s+)?)"
# Each with its P: "approve 1 and 2" may be about any list.
SEVERAL = rf"#?P\d{{1,9}}(?:{AND}#?P\d{{1,9}}){{1,9}}"
_ALL = r"all|both|everything|them all|all of them"
SOME = rf"(?:(?:proposal\s+)?(?P<ref>{ID}|{SEVERAL}|{_ALL}))?(?:,? ?please)?{END}"


def proposal_named(call: Call, ref: str | None, verb: str) -> Proposal:
    if ref is None:
        return implied_proposal(call.tx, call.project, call.origin, verb)
    slug, _, name = ref.rpartition("/")
    number, _, version = name.lstrip("#Pp").partition(".")
    project = access_project(call.tx, call.origin.channel, call.actor, slug or None)
    proposal = access_proposal(call.tx, project, int(number))
    if version and int(version) != proposal.version and proposal.state is State.WAITING:
        raise Refused(wording.text_has_changed(proposal))
    return proposal


def for_each(call: Call, ref: str | None, verb: str, act: Callable[[Proposal], None]) -> None:
    """Act on all that are named, or on none."""
    if ref and re.fullmatch(_ALL, ref, re.IGNORECASE):
        # More may be waiting than they have read.
        raise Refused(wording.choose(verb, call.project, call.tx.proposals.waiting(call.project.id)))
    if ref is None or not re.fullmatch(SEVERAL, ref, re.IGNORECASE):
        act(proposal_named(call, ref, verb))
        return
    numbers = list(dict.fromkeys(map(int, re.findall(r"\d+", ref))))
    try:
        for seen in [access_proposal(call.tx, call.project, number) for number in numbers]:
            proposal = call.tx.proposals.get(seen.id)
            # Publishing one may rewrite the next, and nobody has read that text.
            if seen.state is State.WAITING and (proposal.version != seen.version or proposal.state is not seen.state):
                raise Refused(wording.affected_by_another(seen))
            act(proposal)
    except Refused as refusal:
        raise Refused(wording.none_done(refusal.reply, numbers)) from None
