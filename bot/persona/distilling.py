"""The model's draft of a skill. A person submits it, and others approve."""

import json
import re
from collections.abc import Container
from dataclasses import replace

from minutebook.bot.formats.credentials import REMOVED
from minutebook.bot.formats.skills import LONGEST_SKILL, impersonal
from minutebook.bot.formats.text import one_line
from minutebook.bot.options import Options
from minutebook.bot.persona import prompt, usable
from minutebook.bot.persona.context import Context, for_the_project
from minutebook.bot.persona.schemas import TEXT, array_of, object_of
from minutebook.bot.ports.model import Model, Request
from minutebook.storage.records.facts import Skill

_DISTIL = (
    'Write up how the task above was done, as a procedure called "{name}" that a teammate could follow, in the '
    "language of the talk. Keep what worked, with its exact commands. Leave out failed attempts, people's names, "
    'secrets and output. Reply with JSON only: {{"description": "one sentence on what it does and when to use it", '
    '"steps": ["...", "..."]}}. If no task was done, give no steps.'
)
_SCHEMA = object_of(description=TEXT, steps=array_of(TEXT))
_NUMBER = re.compile(r"\A(?:step )?\d{1,3}[.):]\s+", re.IGNORECASE)
_DESCRIPTION_CHARACTERS = 300


async def distil(model: Model, context: Context, name: str, failed: Container[str], options: Options) -> Skill | None:
    """`failed` are the messages that show a run which did not succeed. What stays out, the model is never shown."""
    shared = for_the_project(context)
    trace = tuple(
        replace(each, text=impersonal(each.text), answer=impersonal(each.answer), files="")
        for each in shared.earlier
        if each.external_id not in failed
    )
    if not trace:
        return None
    lines = prompt.build(replace(shared, earlier=trace, memory=None), options, _DISTIL.format(name=name)).lines
    answer = usable.whole(await model.complete(Request(lines, options.answer_tokens, schema=_SCHEMA))).text
    try:
        found = json.loads(answer[answer.find("{") : answer.rfind("}") + 1])
        description, steps = found["description"], found["steps"]
    except (ValueError, KeyError, TypeError):
        return None
    if not (isinstance(description, str) and isinstance(steps, list) and all(isinstance(s, str) for s in steps)):
        return None
    steps = [_NUMBER.sub("", step).replace("\n", "\n   ") for step in map(_safe, steps) if step]
    text = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    description = one_line(_safe(description), _DESCRIPTION_CHARACTERS)
    return Skill(name, description, text) if description and 0 < len(text) <= LONGEST_SKILL else None


def _safe(text: str) -> str:
    """A reader supplies their own secret, and the mark of a removed one would have the draft refused."""
    return impersonal(text).replace(REMOVED, "<secret>")
