"""A reply's blocks as Discord's components: a container of text, sections and rows of buttons.

A message that is laid out so has no `content`, and can never go back to having it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from discord import ComponentType, MessageFlags

from minutebook.adapters.discord import marks, render
from minutebook.adapters.discord.rest import Json
from minutebook.adapters.markup import LONGEST_HEADLINE
from minutebook.adapters.pages import pages
from minutebook.bot.reply import Block, Reply, Role, as_markdown

LAID_OUT = MessageFlags(components_v2=True).value
SMALL_PRINT = "-# "

_COMPONENTS, _CHARACTERS = 40, 4000
# Ordinary lines fill the characters first. Counting spares the rendering of tiny ones, try after try.
_MOST_LINES = 200
_WAITING = 0x5865F2
_BULLET = re.compile(r"^ *- ")


def parts(reply: Reply) -> Sequence[Reply]:
    """Each also fits as text, which is how one that notifies is first sent."""
    # Buttons that crowd out every word would have the text cut into single letters.
    if not reply.blocks or not all(_fits(_bare(reply, block)) for block in reply.blocks):
        return render.parts(replace(reply, blocks=()))
    return pages(reply, _drawn(reply), _fits)


def message(part: Reply, mark: str = "") -> Json:
    components = _components(part)
    if mark:
        last = texts_in(components)[-1]
        last["content"] = marks.marked(last["content"], mark)
    return {"components": components, "allowed_mentions": render.allowed_mentions(part), "flags": LAID_OUT}


def replacement(part: Reply, mark: str) -> Json:
    """An edit, which must also empty what the message held as text."""
    return message(part, mark) | {"content": None, "embeds": []}


def words_of(message: Json) -> str:
    """All that one of the bot's own messages says, in either form."""
    return message["content"] or "\n".join(each["content"] for each in texts_in(message.get("components") or ()))


def texts_in(components: Sequence[Json]) -> list[Json]:
    return [each for each in _walk(components) if each["type"] == ComponentType.text_display.value]


def _walk(components: Sequence[Json]) -> Iterator[Json]:
    for each in components:
        yield each
        yield from _walk(each.get("components") or ())
        if "accessory" in each:
            yield each["accessory"]


def _bare(reply: Reply, block: Block) -> Reply:
    return Reply.of(replace(block, text="x"), buttons=reply.foot, card=reply.card)


def _fits(part: Reply) -> bool:
    if len(part.buttons) > render.MOST_BUTTONS or part.text.count("\n") >= _MOST_LINES:
        return False
    if not render.fits(part.text, part):
        return False
    components = _components(part)
    characters = sum(render.width(each["content"]) for each in texts_in(components))
    return len(list(_walk(components))) <= _COMPONENTS and characters + marks.ROOM <= _CHARACTERS


def _drawn(reply: Reply) -> Sequence[Block]:
    return reply.drawn(buttons=all(map(render.can_draw, reply.buttons)))


def _components(reply: Reply) -> list[Json]:
    drawn: list[Json] = []
    numbers, before = count(), None
    for block in _drawn(reply):
        buttons = [render.button(each, next(numbers)) for each in block.buttons if render.can_draw(each)]
        text = {"type": ComponentType.text_display.value, "content": _text(block, reply) or "\u200b"}
        if block.role is Role.TITLE and drawn:
            drawn.append({"type": ComponentType.separator.value})
        if len(buttons) == 1:
            drawn.append({"type": ComponentType.section.value, "components": [text], "accessory": buttons[0]})
        elif not buttons and before is block.role and "content" in drawn[-1] and block.role is not Role.BODY:
            drawn[-1]["content"] += f"\n{text['content']}"
        else:
            drawn += [text, *render.rows_of(buttons)]
        before = block.role
    drawn += render.rows(reply.foot, next(numbers))
    if not (reply.card or any(block.role in (Role.TITLE, Role.ROW) for block in reply.blocks)):
        return drawn
    accent = {"accent_color": _WAITING} if reply.card and reply.buttons else {}
    return [{"type": ComponentType.container.value, "components": drawn, **accent}]


def _text(block: Block, reply: Reply) -> str:
    written = partial(render.written, mentions=reply.mentions)
    match block.role:
        case Role.TITLE:
            return f"### {written(block.text)}"
        case Role.LEAD:
            level = "##" if len(block.text) <= LONGEST_HEADLINE else "###"
            return f"{_small(written(block.label))}\n{level} {written(block.text)}".lstrip()
        case Role.SMALL | Role.HOW:
            return _small(written(block.text, quoted=True))
        case Role.ROW if block.buttons:
            return written(block.text, gap="\n")
    return written(as_markdown([block]))


def _small(text: str) -> str:
    """Small print is marked line by line, and holds neither a list nor a block of code."""
    if "```" in text:
        return text
    return "\n".join(SMALL_PRINT + _BULLET.sub("• ", line).strip() for line in text.split("\n") if line.strip())
