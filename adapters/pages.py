"""A reply with blocks as messages that fit, each of which keeps its blocks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from minutebook.bot.formats import split
from minutebook.bot.reply import Block, Reply, Role

Run = tuple[Block, ...]


def pages(reply: Reply, blocks: Sequence[Block], fits: Callable[[Reply], bool]) -> list[Reply]:
    """`blocks` are those to draw. A row keeps its buttons, and the last message has the foot's."""

    def page(run: Sequence[Block], *, last: bool = True) -> Reply:
        buttons, reactions = (reply.foot, reply.reactions) if last else ((), ())
        return Reply.of(*run, buttons=buttons, mentions=reply.mentions, card=reply.card, reactions=reactions)

    def room_for(run: Sequence[Block]) -> bool:
        return fits(page(run))

    if room_for(blocks):
        return [page(blocks)]
    runs: list[Run] = []
    for group in _groups(blocks):
        for run in [group] if room_for(group) else _pieces(group, room_for):
            if runs and room_for(runs[-1] + run):
                runs[-1] += run
            else:
                runs.append(run)
    return [*(page(run, last=False) for run in runs[:-1]), page(runs[-1])]


def _groups(blocks: Sequence[Block]) -> list[Run]:
    """A title stays with what follows it, and a field, a quotation or small print with what it is under."""
    groups: list[Run] = []
    for block in blocks:
        under = block.role in (Role.FIELD, Role.SMALL, Role.HOW) or block.text.startswith(">")
        if groups and (under or groups[-1][-1].role is Role.TITLE):
            groups[-1] += (block,)
        else:
            groups.append((block,))
    return groups


def _pieces(group: Run, room_for: Callable[[Run], bool]) -> Iterator[Run]:
    for block in group:
        *first, last = _cut(block, room_for)
        yield from ((replace(block, text=text, buttons=()),) for text in first)
        yield (replace(block, text=last),)


def _cut(block: Block, room_for: Callable[[Run], bool]) -> list[str]:
    return split.split(block.text, lambda text: room_for((replace(block, text=text),)))
