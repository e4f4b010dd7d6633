"""A `Form` as a modal, and back. The modal holds all of it, so a submission outlives a restart."""

from collections.abc import Sequence

from discord import ComponentType, TextStyle

from minutebook.adapters.discord.render import shorten, width
from minutebook.adapters.discord.rest import Json
from minutebook.bot.reply import Form, Input

LONGEST_VALUE = 4000

_UNNAMED, _MORE = "text", "more"
_INPUTS, _LABEL, _EXAMPLE, _COMMAND = 5, 45, 100, 100


def fits(form: Form) -> bool:
    """A value that was cut to fit would be saved that way."""
    return width(form.command) <= _COMMAND and all(width(each.value) <= LONGEST_VALUE for each in _shown(form.inputs))


def modal(form: Form) -> Json:
    return {
        "custom_id": form.command,
        "title": shorten(form.title, _LABEL),
        "components": [_input(each) for each in _shown(form.inputs)],
    }


def submitted(data: Json) -> str:
    values = {each["component"]["custom_id"]: each["component"].get("value") or "" for each in data["components"]}
    inputs = (
        Input("" if name in (_UNNAMED, _MORE) else name.replace("_", " "), "", value) for name, value in values.items()
    )
    return Form("", data["custom_id"], tuple(inputs)).filled({})


def _shown(inputs: Sequence[Input]) -> Sequence[Input]:
    """Where there are too many, the last takes the rest as labelled lines."""
    if len(inputs) <= _INPUTS:
        return inputs
    rest = tuple(inputs[_INPUTS - 1 :])
    example = "\n".join(f"{each.name}: {each.example}" for each in rest[: _INPUTS - 1])
    more = Input(_MORE, "More, one a line", Form("", "", rest).filled({}), example, multiline=True)
    return [*inputs[: _INPUTS - 1], more]


def _input(field: Input) -> Json:
    component: Json = {
        "type": ComponentType.text_input.value,
        "custom_id": field.name.replace(" ", "_") or _UNNAMED,
        "style": (TextStyle.paragraph if field.multiline else TextStyle.short).value,
        "required": field.required,
    }
    if field.example:
        component["placeholder"] = shorten(field.example, _EXAMPLE)
    if field.value:
        component["value"] = field.value
    return {"type": ComponentType.label.value, "label": shorten(field.label, _LABEL), "component": component}
