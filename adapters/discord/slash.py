"""The slash commands, the form and the menu item, all made from the declared commands."""

import re
from collections.abc import Sequence
from dataclasses import replace

from discord import AppCommandOptionType, AppCommandType

from minutebook.adapters.discord import forms
from minutebook.adapters.discord.render import shorten
from minutebook.adapters.discord.rest import Json
from minutebook.bot.commands import declared
from minutebook.bot.wording.forms import new_proposal

ROOT, PROPOSE, MENU_ITEM = "minutebook", "propose", "Propose as a decision"

_TEXT, _CHOICES = 100, 25
_MAY_BE_EMPTY = "One sentence. Leave it empty in a thread for a draft from the conversation."
# In servers and in the bot's own direct messages, and only where the bot has been added.
_REACH: Json = {"contexts": [0, 1], "integration_types": [0]}
_TAKES_PROPOSAL = re.compile(r"\[?P\d")


def tree() -> list[Json]:
    """/minutebook takes one line, as a mention does: Discord allows it no more than 25 subcommands."""
    commands = [_slash(ROOT, "Any command. Try help", "A command, such as: approve P4", completes=True)]
    commands += [
        _slash(command.name, command.summary, command.usage, completes=_takes_proposal(command.name))
        for command in declared()
        if command.slash
    ]
    return [*commands, {"type": AppCommandType.message.value, "name": MENU_ITEM, **_REACH}]


def typed(data: Json) -> str:
    """What a slash command says, in the words that would follow a mention."""
    text = "".join(str(option["value"]) for option in data.get("options", ())).lstrip()
    return text if data["name"] == ROOT else f"{data['name']} {text}"


def wants_ids(line: str) -> bool:
    name, space, _ = line.partition(" ")
    return bool(space) and _takes_proposal(name.lower())


def choices(data: Json, waiting: Sequence[tuple[str, str]]) -> list[Json]:
    """Enter picks the first choice, so none is offered that would replace more than a half-typed word."""
    name, space, rest = typed(data).partition(" ")
    if not space:
        names = sorted(declared(), key=lambda command: command.name != name.lower())
        offers = [(c.name, c.summary) for c in names if c.name.startswith(name.lower())]
    else:
        prefix, wanted = f"{name} " if data["name"] == ROOT else "", _number(rest)
        offers = [
            (prefix + proposal, gist)
            for proposal, gist in sorted(waiting, key=lambda item: _number(item[0]) != wanted)
            if _number(proposal).startswith(wanted)
        ]
    return [
        {"name": shorten(" ".join(f"{value} · {hint}".split()), _TEXT), "value": value}
        for value, hint in offers[:_CHOICES]
    ]


def form(text: str = "") -> Json:
    blank = new_proposal(shorten(text, forms.LONGEST_VALUE))
    first = replace(blank.inputs[0], required=False, example=_MAY_BE_EMPTY)
    return forms.modal(replace(blank, inputs=(first, *blank.inputs[1:])))


def submitted(data: Json) -> str:
    return forms.submitted(data)


def _slash(name: str, summary: str, usage: str, *, completes: bool) -> Json:
    option = {
        "type": AppCommandOptionType.string.value,
        "name": "text",
        "description": shorten(usage, _TEXT),
        "required": False,
        "autocomplete": completes,
    }
    return {
        "type": AppCommandType.chat_input.value,
        "name": name,
        "description": shorten(summary, _TEXT),
        "options": [option] if usage else [],
        **_REACH,
    }


def _takes_proposal(name: str) -> bool:
    return any(command.name == name and _TAKES_PROPOSAL.match(command.usage) for command in declared())


def _number(proposal: str) -> str:
    return proposal.lstrip(" #pP")
