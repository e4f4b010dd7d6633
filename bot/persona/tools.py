"""What a model with tools can fetch. Both tools only read, and only what this audience may see."""

import json
import re
from dataclasses import dataclass

from minutebook.bot.persona import prompt
from minutebook.bot.persona.attention import Recalled, apart_from
from minutebook.bot.persona.context import Context, Memory
from minutebook.bot.ports.model import Tool, ToolCall
from minutebook.bot.reads import search
from minutebook.bot.reads.audience import scope_for
from minutebook.bot.rules.ranking import subject
from minutebook.bot.rules.status import Section, named, sections_asked, sought_in
from minutebook.bot.rules.topics import matching
from minutebook.storage.records.pack import Kind
from minutebook.storage.tx import Tx


def _tool(name: str, description: str, argument: str) -> Tool:
    schema = {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
    return Tool(name, description, schema)


SEARCH = _tool(
    "search", "Search the pack, proposals and the team's earlier talk, if what you were given is not enough.", "query"
)
READ = _tool("read", "Read a message in full, with the talk around it. Its id looks like m12.", "id")
TOOLS = (SEARCH, READ)
TOKENS = sum(prompt.tokens(json.dumps([each.name, each.description, each.parameters])) + 15 for each in TOOLS)
_FOUND, _AROUND = 8, 5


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
    keep = apart_from(tx, context)
    if asked.tool is SEARCH:
        words = subject(asked.value)
        hits = search.find_talk(tx, scope, words, meaning, search.THOROUGH, _FOUND, keep, amid=True)
        return Recalled(tuple(hits), tuple(words))
    number = re.fullmatch(r"\[?m?(\d{1,9})\]?", asked.value.strip()) if asked.tool else None
    if number is None:
        return Recalled()
    wanted = int(number[1])
    entries = [each for each in search.around(tx, scope, wanted, _AROUND, _AROUND) if keep(each)]
    entries.sort(key=lambda each: abs(each.id - wanted))
    return Recalled(tuple(search.hits_for(tx, entries, {wanted: 1})))


def result(context: Context, asked: Asked, found: Recalled, budget: int, topic: str = "") -> str:
    """With a `topic`, unsettled items are sought by that and not by the query, so that they are known beforehand."""
    if asked.tool is None:
        return 'That call is not valid. The tools are search {"query": "…"} and read {"id": "m12"}.'
    memory = context.memory if asked.tool is SEARCH else None
    pack = prompt.within(_from_the_pack(memory, asked.value, topic), budget // 2) if memory else []
    room = budget - sum(map(prompt.tokens, pack))
    talk = prompt.talk_layer(context, found, room, characters=300 if asked.tool is SEARCH else room * 2)
    return "\n".join([*pack, talk]).strip() or "Nothing was found."


def _from_the_pack(memory: Memory, query: str, topic: str) -> list[str]:
    unsettled = memory.unsettled
    ids = sought_in(topic or query, unsettled)
    if not topic:
        sections = sections_asked(f"list {query}")
        whole = [name for name in unsettled if (Section.PROPOSED if name[0] == "P" else Section.OPEN) in sections]
        ids = [name for name in dict.fromkeys([*named(query), *ids, *whole]) if name in unsettled]
    settled = [item for item in matching(query, memory.pack.items, 0.01) if item.kind is not Kind.QUESTION]
    return [*(prompt.unsettled_line(memory, name) for name in ids[:_FOUND]), *map(prompt.item_line, settled[:_FOUND])]
