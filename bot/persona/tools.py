"""What a model with tools can fetch. Both tools only read, and only what this audience may see."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from minutebook.bot.formats.text import one_line
from minutebook.bot.persona import entries, prompt
from minutebook.bot.persona.attention import Recalled, apart_from
from minutebook.bot.persona.context import Context, Memory
from minutebook.bot.ports.model import Tool, ToolCall
from minutebook.bot.reads import search
from minutebook.bot.reads.audience import scope_for
from minutebook.bot.rules.ranking import subject
from minutebook.bot.rules.status import Section, named, sections_asked, sought_in
from minutebook.bot.rules.topics import matching
from minutebook.bot.wording.changes import in_brief
from minutebook.storage.records.pack import ItemChange
from minutebook.storage.records.review import Proposal, State
from minutebook.storage.tx import Tx


def _tool(name: str, description: str, argument: str) -> Tool:
    schema = {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
    return Tool(name, description, schema)


SEARCH = _tool("search", "Search decisions (old too), proposals and talk, if you lack something.", "query")
READ = _tool("read", "Read an item (D7, Q2, P4) or talk around a message (m12).", "id")
TOOLS = (SEARCH, READ)


@lru_cache(maxsize=8)
def _tokens(name: str, description: str) -> int:
    # The rest is the schema of its one argument, and what a server puts round it.
    return prompt.tokens(json.dumps([name, description])) + 45


def cost(offered: Iterable[Tool]) -> int:
    return sum(_tokens(each.name, each.description) for each in offered)


TOKENS = cost(TOOLS)
_FOUND, _AROUND = 8, 5
_ITEM = re.compile(r"\[?([DQBP])0*(\d{1,9})\]?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Asked:
    tool: Tool | None
    value: str


def read_call(call: ToolCall) -> Asked:
    """A call that makes no sense has no tool."""
    tool = next((each for each in TOOLS if each.name == call.name), None)
    try:
        value = json.loads(call.arguments)[tool.parameters["required"][0]] if tool else None
    except (ValueError, KeyError, TypeError, RecursionError):
        value = None
    return Asked(tool, str(value)[:500]) if isinstance(value, str | int) else Asked(None, "")


def fetch(tx: Tx, context: Context, asked: Asked, meaning: search.Meaning | None) -> Recalled:
    scope = scope_for(tx, tx.channels.get(context.channel.id), context.session.project_id)
    keep, memory = apart_from(tx, context), context.memory
    if asked.tool is SEARCH:
        words = subject(asked.value)
        hits = search.find_talk(tx, scope, words, meaning, search.THOROUGH, _FOUND, keep, amid=True)
        found = entries.sought(tx, memory.project, memory.pack, asked.value, meaning) if memory else ()
        return Recalled(tuple(hits), tuple(words), entries=found)
    if memory and (item := _ITEM.fullmatch(asked.value.strip())):
        if (name := f"{item[1].upper()}{item[2]}")[0] != "P":
            return Recalled(entries=entries.by_id(tx, memory.project, memory.pack, [name]))
        # Changes that never waited have the number 0, and are nobody's to ask for.
        proposal = tx.proposals.find(project_id=memory.project.id, number=int(item[2])) if name != "P0" else None
        return Recalled(proposal=proposal)
    number = re.fullmatch(r"\[?m?(\d{1,9})\]?", asked.value.strip()) if asked.tool else None
    if number is None:
        return Recalled()
    wanted = int(number[1])
    near = [each for each in search.around(tx, scope, wanted, _AROUND, _AROUND) if keep(each)]
    near.sort(key=lambda each: abs(each.id - wanted))
    return Recalled(tuple(search.hits_for(tx, near, {wanted: 1})))


def result(context: Context, asked: Asked, found: Recalled, budget: int, topic: str = "", attached: str = "") -> str:
    """With a `topic`, unsettled items are sought by that and not by the query, so that they are known beforehand."""
    if asked.tool is None:
        return 'That call is not valid. The tools are search {"query": "…"} and read {"id": "m12"}.'
    pack = []
    budget -= prompt.tokens(attached) if attached else 0
    if (memory := context.memory) and asked.tool is SEARCH:
        share = budget // 2 if found.hits else budget
        pack = prompt.within(_from_the_pack(memory, asked.value, topic), share // 2 if found.entries else share)
        decisions = [each for each in found.entries if not (topic and each.declined)]
        pack += prompt.entry_lines(memory, decisions, share - sum(map(prompt.tokens, pack)))
    elif memory and found.proposal:
        pack = [prompt.clip(_proposal_in_full(found.proposal, budget), budget)]
    elif memory:
        pack = prompt.entry_lines(memory, found.entries, budget, characters=budget * 2)
    room = budget - sum(map(prompt.tokens, pack))
    talk = prompt.talk_layer(context, found, room, characters=300 if asked.tool is SEARCH else room * 2)
    return "\n".join([attached, *pack, talk]).strip() or "Nothing was found."


def _from_the_pack(memory: Memory, query: str, topic: str) -> list[str]:
    unsettled = memory.unsettled
    ids = sought_in(topic or query, unsettled)
    if not topic:
        sections = sections_asked(f"list {query}")
        whole = [name for name in unsettled if (Section.PROPOSED if name[0] == "P" else Section.OPEN) in sections]
        ids = [name for name in dict.fromkeys([*named(query), *ids, *whole]) if name in unsettled]
    boundaries = matching(query, memory.outline.boundaries, 0.01)[:_FOUND]
    lines = [prompt.unsettled_line(memory, name) for name in ids[:_FOUND]]
    return lines + [entries.item_line(item, memory.today) for item in boundaries]


def _proposal_in_full(proposal: Proposal, characters: int) -> str:
    if proposal.state is State.WAITING:
        label = "PROPOSED, not agreed"
    elif proposal.state is State.PUBLISHED:
        label = "was published, and may have been changed since"
    else:
        label = f"CLOSED, never agreed ({proposal.state})"
    parts = [f"P{proposal.number} {label}: proposed by {proposal.proposer_name} on {proposal.created_at.date()}"]
    if proposal.version > 1 and proposal.state is State.WAITING:
        parts.append("amended since; its card shows the team any objection to the earlier wording, with the reason")
    for change in proposal.changes[:10]:
        parts.append(in_brief([change], characters))
        if isinstance(change, ItemChange) and change.after:
            parts += entries.record_fields(change.after.record, characters)
    return one_line(" | ".join(parts))
