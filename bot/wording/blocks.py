"""The parts that a reply with structure is made of."""

from collections.abc import Iterable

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
