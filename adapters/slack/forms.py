"""A `Form` as a modal, and back."""

import json
import re
from collections.abc import Mapping

from minutebook.adapters import markup
from minutebook.adapters.slack.blocks import plain, shorten
from minutebook.adapters.slack.marks import as_markdown
from minutebook.adapters.slack.web import Json
from minutebook.bot.ports.platform import FormRefusal
from minutebook.bot.reply import Form, Input

# The id of every modal, and of its input that has no name.
FORM = "proposal"
LONGEST_VALUE = 3000
_TITLE_CHARACTERS, _EXAMPLE_CHARACTERS, _ERROR_CHARACTERS = 24, 150, 500
# Elsewhere, as in a path, a star is no mark.
_PROSE = (FORM, "why")


def view(form: Form, origin: Mapping[str, str | None]) -> Json:
    return {
        "type": "modal",
        "callback_id": FORM,
        "private_metadata": json.dumps({**origin, "command": form.command}),
        "title": plain(shorten(form.title, _TITLE_CHARACTERS)),
        "submit": plain(shorten(form.submit, _TITLE_CHARACTERS)),
        "close": plain("Cancel"),
        "blocks": [_input(each) for each in form.inputs],
    }


def _input(field: Input) -> Json:
    element: Json = {"type": "plain_text_input", "action_id": "text", "multiline": field.multiline}
    if field.value:
        element["initial_value"] = field.value
    if field.example:
        element["placeholder"] = plain(shorten(field.example, _EXAMPLE_CHARACTERS))
    return {
        "type": "input",
        "block_id": _id(field.name),
        "optional": not field.required,
        "label": plain(field.label),
        "element": element,
    }


def command_in(filled: Json) -> str:
    inputs = []
    for block in filled["blocks"]:
        name, before = block["block_id"], block["element"].get("initial_value")
        value = filled["state"]["values"].get(name, {}).get("text", {}).get("value", before) or ""
        # What the bot filled in is Markdown already.
        value = as_markdown(value) if name in _PROSE and value != before else value
        inputs.append(Input("" if name == FORM else name.replace("_", " "), "", value))
    return Form("", json.loads(filled["private_metadata"]).get("command", "propose"), tuple(inputs)).filled({})


def errors(filled: Json, refusal: FormRefusal) -> dict[str, str]:
    """Under the input that it is about, or else under the first."""
    names = [block["block_id"] for block in filled["blocks"]]
    # An error is plain text, so quotation marks stand in for code.
    text = " ".join(map(markup.plain, markup.tree(re.sub(r"(?<!\\)`([^`]+)`", r"“`\1`”", refusal.text)).children))
    return {_id(refusal.name) if _id(refusal.name) in names else names[0]: shorten(text, _ERROR_CHARACTERS)}


def _id(name: str) -> str:
    return name.replace(" ", "_") or FORM
