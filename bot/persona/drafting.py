"""The model's help with proposals. It only suggests: a person submits, and others approve."""

import re
from collections.abc import Sequence

from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.options import Options
from minutebook.bot.persona import prompt, usable
from minutebook.bot.persona.context import Context
from minutebook.bot.persona.schemas import TEXT, array_of, object_of
from minutebook.bot.ports.model import Line, Model, Request
from minutebook.storage.records.pack import Item

_WRITE_UP = (
    "Write down what the people above settled on, as one plain sentence that states the decision itself, "
    "in their language. Reply with that sentence and nothing else. If they discussed nothing, reply NONE."
)
_LEAD_IN = re.compile(r"\A[\W_]*(?:(?:here is|here's)[^:\n]{0,60}:|(?:/?propose|proposal|decision)\b[:*\s]*)\s*", re.I)
_CHECK = (
    "A team has rules about what must not be shared. Does the text reveal information of a kind that a rule "
    'forbids? Reply with JSON only, such as {"broken": ["B1"]} or {"broken": []}.'
)


async def write_up(model: Model, context: Context, options: Options) -> str | None:
    lines = prompt.build(context, options, _WRITE_UP).lines
    completion = usable.whole(await model.complete(Request(lines, max_tokens=300)))
    text = _LEAD_IN.sub("", clean(completion.text)).partition("\n\n")[0].strip(' \n"“”*`')
    if not text:
        raise usable.misshapen()
    return None if text.strip(".").upper() == "NONE" else one_line(text, options.item_characters)


async def broken_boundaries(model: Model, text: str, boundaries: Sequence[Item]) -> list[Item]:
    rules = "\n".join(f"{item.id}: {one_line(item.text, 300)}" for item in boundaries[:30])
    schema = object_of(broken=array_of({**TEXT, "enum": [item.id for item in boundaries]}))
    lines = (Line("system", _CHECK), Line("user", f"Rules:\n{rules}\n\nText:\n{text[:6000]}"))
    broken = usable.fields(await model.complete(Request(lines, max_tokens=200, schema=schema)), broken=list)["broken"]
    found = [item for item in boundaries if item.id in broken]
    if broken and not found:
        raise usable.misshapen()
    return found
