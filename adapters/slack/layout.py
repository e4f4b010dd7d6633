"""A `Reply` as a message or a page, within Slack's sizes."""

import json
from dataclasses import replace
from typing import Any

from minutebook.adapters.slack import blocks, forms
from minutebook.adapters.slack.mrkdwn import render
from minutebook.bot.formats import split
from minutebook.bot.reply import Reply, Role
from minutebook.bot.wording.forms import new_proposal

# Counted in bytes, the strictest reading of Slack's "characters". An update takes far less than a post.
_TEXT_BYTES = 3900
# Of a card's words and buttons, and of its blocks in all.
_CARD_BYTES, _BLOCKS_BYTES = 10_000, 12_000
_MESSAGE_BLOCKS, _PAGE_BLOCKS = 50, 100


def parts(reply: Reply) -> list[Reply]:
    if reply.blocks and _has_blocks(reply) and _within_limits(reply):
        return [reply]
    reply = split.flat(reply)
    # Buttons leave the earlier parts as plain text, which has the smaller limit.
    limit = _TEXT_BYTES
    if reply.card:
        limit = max(limit, _CARD_BYTES - len(json.dumps(blocks.draw(replace(reply, text=""), None))))
    return split.parts(reply, lambda text: blocks.fits(text, reply.mentions, limit, verbatim=_has_blocks(reply)))


def message(part: Reply, thread: str | None) -> dict[str, Any]:
    if not _has_blocks(part):
        return {"text": render(part.text, part.mentions, verbatim=False) or "…"}
    # Beside blocks, the text is what a notification shows, a screen reader says, and the bot reads back.
    first, *_ = split.split(
        split.flat(part).text, lambda text: blocks.fits(text, part.mentions, _TEXT_BYTES, verbatim=True)
    )
    return {"text": render(first, part.mentions, verbatim=True) or "…", "blocks": blocks.draw(part, thread)}


def home(reply: Reply) -> dict[str, Any]:
    drawn = blocks.draw(reply, None, page=True)
    if len(drawn) > _PAGE_BLOCKS:
        # Buttons come after their words, so none is left without them.
        drawn[_PAGE_BLOCKS - 1 :] = [blocks.section("…")]
    return {"type": "home", "blocks": drawn}


def proposal_form(text: str, origin: dict[str, str | None]) -> dict[str, Any]:
    """`origin` comes back with the filled form."""
    return forms.view(new_proposal(blocks.shorten(text, forms.LONGEST_VALUE)), origin)


def thread_of_row(block_id: str) -> str | None:
    """A press on a private message does not say which thread it was in, so the row's id does."""
    return block_id.partition("@")[2] or None


def _has_blocks(reply: Reply) -> bool:
    return reply.card or bool(reply.buttons) or any(block.role is not Role.BODY for block in reply.blocks)


def _within_limits(reply: Reply) -> bool:
    if len(reply.text) > _BLOCKS_BYTES:
        return False
    drawn = blocks.draw(reply, None)
    size = len(json.dumps(drawn, ensure_ascii=False).encode(errors="replace"))
    return len(drawn) <= _MESSAGE_BLOCKS and size <= _BLOCKS_BYTES
