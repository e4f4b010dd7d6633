"""The model's tools for commands, made from their declarations. One only reads, and the other only prepares."""

import json
from collections.abc import Iterable
from functools import lru_cache

from minutebook.bot import commands
from minutebook.bot.commands.declare import CHANGES, PERSONAL, READS, Declared, Effect, Form
from minutebook.bot.formats.text import clean
from minutebook.bot.ports.model import Tool, ToolCall

SHOW, PREPARE = "show", "prepare"
MOST_COMMANDS = 6
# It has a tool of its own, which can wait for an embedding model.
_SEARCH = "search"


def tools() -> tuple[Tool, Tool]:
    return _tools(len(commands.declared()))


@lru_cache(maxsize=1)
def _tools(count: int) -> tuple[Tool, Tool]:
    text = {"type": "string"}
    show = f"Read:\n{_everyday(READS)}\n`help NAME` has forms for either tool: {' '.join(_rare())}"
    prepare = (
        "When asked to record or change something. They confirm on a card; say "
        f"nothing. To revise one, prepare all again.\n{_everyday(CHANGES)}\napprove P4\nreject P4\n"
        "Write Q? for 'that question', P? for 'my proposal'; look up other ids. Dates and names as said, or me. "
        "TEXT stands alone, in their language."
    )
    return (
        Tool(SHOW, show, {"type": "object", "properties": {"command": text}, "required": ["command"]}),
        Tool(
            PREPARE,
            prepare,
            {"type": "object", "properties": {"commands": {"type": "array", "items": text}}, "required": ["commands"]},
        ),
    )


def _offered(command: Declared) -> list[Form]:
    return [form for form in command.forms if form.effect in (READS, CHANGES) and command.name != _SEARCH]


def _everyday(effect: Effect) -> str:
    forms = (form for each in commands.declared() for form in _offered(each) if form.everyday and form.effect is effect)
    return "\n".join(form.example + (f" ({form.means})" if form.means else "") for form in forms)


def _rare() -> list[str]:
    """Of `remind` and `reminders`, only the first: help for a name covers those that begin with it."""
    names = [
        each.name for each in commands.declared() if (forms := _offered(each)) and not any(f.everyday for f in forms)
    ]
    return [name for name in names if name != "help" and not name.startswith(tuple(set(names) - {name}))]


def forms_of(found: Iterable[Declared]) -> str:
    """For the model, which asked for help or wrote a command wrongly."""
    routes = {READS: SHOW, CHANGES: PREPARE, PERSONAL: f"{PREPARE} (it only shows them the way)"}
    return "\n".join(
        f"{routes[form.effect]}: {form.example} — {form.summary}. {form.means}".strip()
        for command in found
        for form in command.forms
    )


def commands_in(call: ToolCall, longest: int) -> list[str]:
    """Models give one text for a list, or a list for one text. Empty if the call makes no sense."""
    try:
        (given,) = (value for name, value in json.loads(call.arguments).items() if name in ("command", "commands"))
    except (ValueError, AttributeError, RecursionError):
        return []
    texts = given if isinstance(given, list) else [given]
    if not all(isinstance(each, str) and len(each) <= longest for each in texts):
        return []
    return list(dict.fromkeys(filter(None, (clean(each).removeprefix("/") for each in texts))))
