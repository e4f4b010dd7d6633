"""A `Reply` as a message or a page, within Slack's sizes."""

import json
from typing import Any

from minutebook.adapters.slack.mrkdwn import render
from minutebook.bot.formats import split
from minutebook.bot.formats.record_lines import IN_A_FORM, Label
from minutebook.bot.reply import Button, Reply, Style

# Counted in bytes, the strictest reading of Slack's "characters". An update takes far less than a post.
_TEXT_BYTES = 3900
_SECTION_BYTES = 2900
_BLOCKS_BYTES = 10_000
_BUTTONS_IN_A_ROW = 25
_LABEL_CHARACTERS = 75
_PAGE_BLOCKS = 100
_FORM_CHARACTERS = 3000

BUTTON = "command"
PROPOSAL_FORM = "proposal"


def parts(reply: Reply) -> list[Reply]:
    verbatim = _has_blocks(reply)
    # Buttons leave the earlier parts as plain text, which has the smaller limit.
    limit = _TEXT_BYTES
    if reply.card:
        limit = max(limit, _BLOCKS_BYTES - len(json.dumps(_rows(reply.buttons, None))))
    return split.parts(reply, lambda text: _fits(text, reply, limit, verbatim=verbatim))


def message(part: Reply, thread: str | None) -> dict[str, Any]:
    if not _has_blocks(part):
        return {"text": render(part.text, part.mentions, verbatim=False) or "…"}
    sections = _sections(part)
    # Beside blocks, the text is what notifications show.
    return {"text": sections[0]["text"]["text"], "blocks": sections + _rows(part.buttons, thread)}


def home(reply: Reply) -> dict[str, Any]:
    rows = _rows(reply.buttons, None)[: _PAGE_BLOCKS // 2]
    sections, room = _sections(reply), _PAGE_BLOCKS - len(rows)
    if len(sections) > room:
        sections[room - 1 :] = [_section("…")]
    return {"type": "home", "blocks": sections + rows}


def proposal_form(text: str, origin: dict[str, str | None]) -> dict[str, Any]:
    """`origin` comes back with the filled form."""
    field: dict[str, Any] = {"type": "plain_text_input", "action_id": "text", "multiline": True}
    if text:
        field["initial_value"] = _shorten(text, _FORM_CHARACTERS)
    hint = "One sentence that will still be clear next year. Nothing is agreed until it is approved."
    return {
        "type": "modal",
        "callback_id": PROPOSAL_FORM,
        "private_metadata": json.dumps(origin),
        "title": _plain("Propose a decision"),
        "submit": _plain("Propose"),
        "close": _plain("Cancel"),
        "blocks": [
            {
                "type": "input",
                "block_id": PROPOSAL_FORM,
                "label": _plain("What should the team agree?"),
                "hint": _plain(hint),
                "element": field,
            },
            *(_record_input(label, example) for label, example in IN_A_FORM.items()),
        ],
    }


def _record_input(label: Label, example: str) -> dict[str, Any]:
    field = {"type": "plain_text_input", "action_id": "text", "placeholder": _plain(example)}
    return {
        "type": "input",
        "block_id": label.field,
        "optional": True,
        "label": _plain(label.capitalize()),
        "element": field | {"multiline": label is Label.WHY},
    }


def thread_of_row(block_id: str) -> str | None:
    """A press on a private message does not say which thread it was in, so the row's id does."""
    return block_id.partition("@")[2] or None


def _has_blocks(reply: Reply) -> bool:
    return reply.card or bool(reply.buttons)


def _fits(text: str, reply: Reply, limit: int, *, verbatim: bool) -> bool:
    # The first test spares rendering a text that is plainly too long.
    if len(text) > 2 * limit:
        return False
    return len(render(text, reply.mentions, verbatim=verbatim).encode(errors="replace")) <= limit


def _sections(reply: Reply) -> list[dict[str, Any]]:
    texts = split.split(reply.text, lambda text: _fits(text, reply, _SECTION_BYTES, verbatim=True))
    return [_section(render(text, reply.mentions, verbatim=True) or "…") for text in texts]


def _section(text: str) -> dict[str, Any]:
    # Without `verbatim`, Slack would turn a bare @here into a real one.
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}


def _rows(buttons: tuple[Button, ...], thread: str | None) -> list[dict[str, Any]]:
    elements = [
        {
            "type": "button",
            "action_id": f"{BUTTON}:{number}",
            "text": _plain(_shorten(button.label, _LABEL_CHARACTERS)),
            "value": button.command,
        }
        | ({} if button.style is Style.PLAIN else {"style": button.style.value})
        for number, button in enumerate(buttons)
    ]
    return [
        {
            "type": "actions",
            "block_id": f"{at}@{thread or ''}",
            "elements": elements[at : at + _BUTTONS_IN_A_ROW],
        }
        for at in range(0, len(elements), _BUTTONS_IN_A_ROW)
    ]


def _plain(text: str) -> dict[str, str]:
    return {"type": "plain_text", "text": text}


def _shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
