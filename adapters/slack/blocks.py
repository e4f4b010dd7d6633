"""A reply's parts in Block Kit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from minutebook.adapters import markup
from minutebook.adapters.slack.mrkdwn import render
from minutebook.adapters.slack.web import Json
from minutebook.bot.formats import split
from minutebook.bot.reply import Block, Button, Reply, Role, Style, as_markdown

# The first half of an action's id: a press sends its command, or opens that command's form.
BUTTON, FORM_BUTTON = "command", "form"

# Counted in bytes, the strictest reading of Slack's "characters".
_SECTION_BYTES, _SMALL_BYTES = 2900, 1900
_HEADER_CHARACTERS, _LABEL_CHARACTERS = 150, 75
_BUTTONS_IN_A_ROW, _FIELDS_IN_A_SECTION = 25, 10
# A longer one would wrap in its column.
_SHORT_FIELD = 40
# What Slack might read as a tag or an escape, even in plain text.
_MARKUP = re.compile(r"[<>]|&\w+;")


def draw(reply: Reply, thread: str | None, *, page: bool = False) -> list[Json]:
    """On a page, titles are headers. In a message, only the decision is."""
    drawn = reply.drawn(buttons=True)
    pen = _Pen(reply.mentions, page, one_lead=sum(each.role is Role.LEAD for each in drawn) == 1)
    blocks = [*pen.blocks(drawn)]
    if reply.foot and any(each.buttons for each in drawn):
        blocks.append({"type": "divider"})
    blocks += _actions(reply.foot)
    for number, block in enumerate(blocks):
        if block["type"] == "actions" or "accessory" in block:
            block["block_id"] = f"{number}@{thread or ''}"
    return blocks


def fits(text: str, mentions: tuple[str, ...], limit: int, *, verbatim: bool) -> bool:
    # The first test spares rendering a text that is plainly too long.
    if len(text) > 2 * limit:
        return False
    return len(render(text, mentions, verbatim=verbatim).encode(errors="replace")) <= limit


@dataclass(frozen=True, slots=True)
class _Pen:
    mentions: tuple[str, ...]
    page: bool
    one_lead: bool

    def blocks(self, drawn: Sequence[Block]) -> Iterator[Json]:
        for number, ((role, *_), those) in enumerate(groupby(drawn, _kind)):
            run = list(those)
            if role in (Role.SMALL, Role.HOW):
                yield from self._small("\n\n".join(each.text for each in run))
            elif role is Role.FIELD and _is_short(run[0]):
                yield from self._columns(run)
            elif role is Role.FIELD:
                yield from self._sections("\n\n".join(map(_field, run)))
            elif role is Role.ROW and run[0].buttons:
                for at, row in enumerate(run):
                    # Buttons between two rows could be either's.
                    yield from [{"type": "divider"}] * (at > 0 and len(run[at - 1].buttons) > 1)
                    yield from self._row(row)
            elif role is Role.LEAD and self.one_lead:
                yield from self._lead(run[0])
            elif role is Role.TITLE and self.page:
                yield from [{"type": "divider"}] * bool(number)
                for title in run:
                    yield from _header(title.text) or self._sections(as_markdown([title]))
            else:
                yield from self._sections(as_markdown(run))

    def _lead(self, lead: Block) -> Iterator[Json]:
        if lead.label:
            yield from self._small(lead.label)
        if header := _header(lead.text):
            yield from header
        else:
            # Bold throughout would hide what its author stressed.
            bold = "**" not in lead.text
            yield from (section(f"> {text}") for text in self._texts(lead.text, _SMALL_BYTES, bold=bold))

    def _row(self, row: Block) -> list[Json]:
        sections = self._sections(row.text)
        if len(row.buttons) > 1:
            return sections + _actions(row.buttons)
        sections[-1]["accessory"] = _button(0, row.buttons[0])
        return sections

    def _columns(self, run: Sequence[Block]) -> Iterator[Json]:
        fields = [_mrkdwn(text) for each in run for text in self._texts(_field(each), _SMALL_BYTES)]
        for at in range(0, len(fields), _FIELDS_IN_A_SECTION):
            yield {"type": "section", "fields": fields[at : at + _FIELDS_IN_A_SECTION]}

    def _small(self, markdown: str) -> list[Json]:
        return [{"type": "context", "elements": [_mrkdwn(text)]} for text in self._texts(markdown, _SMALL_BYTES)]

    def _sections(self, markdown: str) -> list[Json]:
        return [section(text) for text in self._texts(markdown, _SECTION_BYTES)]

    def _texts(self, markdown: str, limit: int, *, bold: bool = False) -> list[str]:
        pieces = split.split(markdown, lambda text: fits(text, self.mentions, limit, verbatim=True))
        # A heading is bold throughout, whatever marks it holds. Its own last signs must not close it.
        return [render(f"# {text} #" if bold else text, self.mentions, verbatim=True) or "…" for text in pieces]


def _kind(block: Block) -> tuple[Role, bool]:
    """Neighbours of one kind are drawn together."""
    return block.role, _is_short(block) if block.role is Role.FIELD else bool(block.buttons)


def _is_short(field: Block) -> bool:
    return len(field.text) <= _SHORT_FIELD and "\n" not in field.text


def _field(field: Block) -> str:
    """Several lines are quoted, so that none can pass for the bot's own."""
    quote = "\n> " if "\n" in field.text else "\n"
    return f"**{field.label}**{quote}" + field.text.replace("\n", quote)


def _header(markdown: str) -> list[Json]:
    """None for a text that would lose something there, such as a link or a strike."""
    if len(markdown) > 2 * _HEADER_CHARACTERS:
        return []
    tree = markup.tree(markdown)
    text = markup.plain(tree)
    bare = all(node.type in ("root", "paragraph", "inline", "text") for node in tree.walk())
    # Slack counts as JavaScript does, where an emoji is two.
    short = 0 < len(text.strip().encode("utf-16-le", "replace")) <= 2 * _HEADER_CHARACTERS
    if not (bare and short) or _MARKUP.search(text) or "://" in text:
        return []
    return [{"type": "header", "text": plain(text.strip()) | {"emoji": False}}]


def section(text: str) -> Json:
    # Without `expand`, Slack folds a long text, and a button would approve what nobody saw.
    return {"type": "section", "text": _mrkdwn(text), "expand": True}


def _mrkdwn(text: str) -> Json:
    # Without `verbatim`, Slack would turn a bare @here into a real one.
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _actions(buttons: Sequence[Button]) -> list[Json]:
    elements = [_button(*each) for each in enumerate(buttons)]
    return [
        {"type": "actions", "elements": elements[at : at + _BUTTONS_IN_A_ROW]}
        for at in range(0, len(elements), _BUTTONS_IN_A_ROW)
    ]


def _button(number: int, button: Button) -> Json:
    return {
        "type": "button",
        "action_id": f"{FORM_BUTTON if button.form else BUTTON}:{number}",
        "text": plain(shorten(button.label, _LABEL_CHARACTERS)),
        "value": button.command,
    } | ({} if button.style is Style.PLAIN else {"style": button.style.value})


def plain(text: str) -> Json:
    return {"type": "plain_text", "text": text}


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
