"""The parts that a reply with structure is made of."""

from collections.abc import Iterable
from dataclasses import replace

from minutebook.bot.reply import Block, Button, Reply, Role


def title(text: str) -> Block:
    return Block(Role.TITLE, text)


def lead(text: str, label: str = "") -> Block:
    return Block(Role.LEAD, text, label)


def field(label: str, text: str) -> Block:
    return Block(Role.FIELD, text, label)


def row(text: str, *buttons: Button) -> Block:
    return Block(Role.ROW, text, buttons=buttons)


def small(text: str) -> Block:
    return Block(Role.SMALL, text)


def how(text: str) -> Block:
    return Block(Role.HOW, text)


def together(replies: Iterable[Reply], most_buttons: int) -> Reply:
    """One after another. If buttons have to be left out, the instructions that stand in for them show."""
    blocks, foot, mentions, room = list[Block](), list[Button](), list[str](), most_buttons
    for reply in replies:
        kept, room = reply.buttons[:room], max(0, room - len(reply.buttons))
        for block in reply.drawn(buttons=False):
            role = Role.SMALL if block.role is Role.HOW and kept != reply.buttons else block.role
            blocks.append(replace(block, role=role, buttons=tuple(each for each in block.buttons if each in kept)))
        foot += [each for each in reply.foot if each in kept]
        mentions += reply.mentions
    return Reply.of(*blocks, buttons=foot, mentions=tuple(dict.fromkeys(mentions)))


def without_buttons(reply: Reply) -> Reply:
    return together([reply], 0)


def around(
    reply: Reply,
    *,
    above: Iterable[Block | str | None] = (),
    below: Iterable[Block | str | None] = (),
    buttons: Iterable[Button] = (),
) -> Reply:
    """The reply with more to it, and its structure kept."""
    return Reply.of(
        *above,
        *reply.drawn(buttons=False),
        *below,
        buttons=(*reply.foot, *buttons),
        mentions=reply.mentions,
        card=reply.card,
        reactions=reply.reactions,
    )
