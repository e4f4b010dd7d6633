"""Taking up a card's hint that a proposal should replace a decision."""

from minutebook.bot.actions.replacing import replace_decision
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import CHANGES, END, NUMBER, command
from minutebook.bot.commands.references import ID, proposal_named
from minutebook.bot.wording.errands import to_the_pack

TOPIC = "Deciding"


@command(
    "replace D3 with P4",
    "Amend your proposal so that it replaces a decision",
    rf"#?D{NUMBER}\s+(?:with|by)\s+(?=\S*P\d)(?P<ref>{ID}){END}",
    effect=CHANGES,
)
def replace_with(call: Call, number: str, ref: str) -> None:
    proposal = proposal_named(call, ref, "amend")
    replace_decision(call.tx, call.actor, proposal, int(number), call.origin, call.options)
    changes = call.tx.proposals.get(proposal.id).changes
    call.preview(to_the_pack(changes, proposal, at_once=False), changes=changes)
