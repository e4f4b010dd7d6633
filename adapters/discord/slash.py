"""The slash commands, the form and the menu item, all made from the declared commands."""

import re
from collections.abc import Sequence

from discord import AppCommandOptionType, AppCommandType, ComponentType, TextStyle

from minutebook.adapters.discord.render import shorten
from minutebook.adapters.discord.rest import Json
from minutebook.bot.commands import declared
from minutebook.bot.formats.record_lines import IN_A_FORM, Label, from_a_form

ROOT, PROPOSE, MENU_ITEM = "minutebook", "propose", "Propose as a decision"

_TEXT, _CHOICES, _FORM_TEXT = 100, 25, 4000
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
    field: Json = {
        "type": ComponentType.text_input.value,
        "custom_id": "text",
        "style": TextStyle.paragraph.value,
        "required": False,
        "max_length": _FORM_TEXT,
        "placeholder": "We deploy on Tuesdays.",
    }
    if text:
        field["value"] = shorten(text, _FORM_TEXT)
    label = {
        "type": ComponentType.label.value,
        "label": "What should be agreed?",
        "description": "Leave it empty in a thread for a draft from the conversation.",
        "component": field,
    }
    return {"custom_id": PROPOSE, "title": "Propose a decision", "components": [label, *_record_inputs()]}


def _record_inputs() -> list[Json]:
    """A form holds five fields, so the last takes the rest as labelled lines."""
    asked = [
        (label.field, label.capitalize(), IN_A_FORM[label]) for label in (Label.WHY, Label.INSTEAD_OF, Label.TOPIC)
    ]
    asked.append(("more", "More, one a line", "replaces: D3\nuntil: 5 January\nreview: in 6 months\npaths: src/**"))
    return [
        {
            "type": ComponentType.label.value,
            "label": label,
            "component": {
                "type": ComponentType.text_input.value,
                "custom_id": name,
                "style": (TextStyle.short if name == Label.TOPIC else TextStyle.paragraph).value,
                "required": False,
                "placeholder": example,
            },
        }
        for name, label, example in asked
    ]


def submitted(data: Json) -> str:
    values = {each["component"]["custom_id"]: each["component"].get("value") or "" for each in data["components"]}
    return f"{PROPOSE} {from_a_form(values['text'], values)}\n{values.get('more', '')}".rstrip("\n")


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
