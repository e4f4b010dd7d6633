"""Searching the pack and the talk."""

from minutebook.bot.actions.queues import queue
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import READS, TEXT, command
from minutebook.bot.search_jobs import Search

TOPIC = "The pack"
_QUERY = rf"[:：]?\s*(?:for\s+)?{TEXT}"
# "Search is slow again" is conversation.
_A_NOUN = r"engines?|results?|box|bar|index|page|feature"
_A_VERB = r"(?:is|was|has|does|did|wo|ca|should|would|will|can)(?:n['’]?t)?|seems|looks|feels|keeps|needs|broke|works"


@command(
    "search TEXT",
    "Search the pack, and the talk that everyone here can read",
    rf"(?!(?:(?:{_A_NOUN}) )?(?:are|{_A_VERB})\b)(?![.!?。！？]+$){_QUERY}",
    loose=_QUERY,
    effect=READS,
)
def search(call: Call, text: str) -> None:
    origin = call.origin
    queue(call.tx, Search(origin.channel.id, call.actor.account.id, text, origin.thread, origin.message, origin.token))
