"""Cut Markdown into messages that fit, at the largest seams that will do.

Asking whether a text fits renders it, which is most of the work. So the text is passed once, by a window that keeps
its size from one message to the next and grows or shrinks by a fixed ratio. The tries for a message then add up to
a few times its length, however long the whole text is.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from minutebook.bot.formats.commonmark import parser
from minutebook.bot.reply import MOST_BUTTONS, Reply, as_markdown

if TYPE_CHECKING:
    from markdown_it.token import Token

Fits = Callable[[str], bool]

_FIRST_WINDOW = 4000
_RATIO = 1.25
_FILLING_TRIES = 3
# A head is rendered again with every try, so a longer one is not repeated.
_LONGEST_HEAD = 1000
_LONGEST_LABEL = 200
_LINES = re.compile(r"[^\n]*\n|[^\n]+")
# A link is one word, so that a mention keeps its target.
_WORDS = re.compile(rf"\s*+(?:\[[^\[\]\n]{{1,{_LONGEST_LABEL}}}\]\(|\S)\S*\s*|\s+")
# An escape, an accent or a joined emoji stays with its character.
_CHARACTERS = re.compile(r"\\?.(?:[\u0300-\u036f\ufe0f\U0001f3fb-\U0001f3ff]|\u200d.){0,8}", re.DOTALL)


def parts(reply: Reply, fits: Fits, *, buttons: bool = False) -> list[Reply]:
    """`Platform.parts` for a platform whose messages hold whatever `fits`. The last has the buttons.

    A reply that must be cut goes as text, without its blocks. If the platform has `buttons`, and room for them all,
    the instructions that stand in for them are left out.
    """
    whole = buttons and len(reply.buttons) <= MOST_BUTTONS
    if len(reply.buttons) > MOST_BUTTONS and reply.blocks:
        reply = _without_last_buttons(reply)
    *first, last = split(reply.text, fits)
    if reply.blocks and not first:
        return [reply]
    if whole and (shorter := flat(reply)).text != reply.text:
        return parts(shorter, fits)
    return [*(replace(reply, text=text, buttons=(), reactions=()) for text in first), replace(reply, text=last)]


def flat(reply: Reply) -> Reply:
    """As one text, for a platform that shows all its buttons at the foot."""
    return replace(reply, text=as_markdown(reply.drawn(buttons=True)), blocks=())


def _without_last_buttons(reply: Reply) -> Reply:
    """The foot has what sends or closes the whole, so it is the rows that give way."""
    blocks = tuple(replace(each, buttons=each.buttons[:-1] or each.buttons) for each in reply.blocks)
    return replace(reply, blocks=blocks, buttons=(*(button for each in blocks for button in each.buttons), *reply.foot))


def split(markdown: str, fits: Fits) -> list[str]:
    """One or more texts that each fit, cut between paragraphs, else lines, else words, else characters.

    Code that is cut is closed and opened again with its language, and a table repeats its head.
    """
    if len(markdown) <= _FIRST_WINDOW and fits(markdown):
        return [markdown]
    text = _Text(list(_blocks(re.sub(r"\r\n?", "\n", markdown), fits)))
    return [part for part in _cut(text, fits) if part] or [""]


@dataclass(frozen=True, slots=True)
class _Block:
    body: str
    # What opens and closes every piece of the body, in code and in a table.
    head: str = ""
    foot: str = ""

    def framed(self, piece: str) -> str:
        return self.head + piece.removesuffix("\n") + "\n" + self.foot if self.head else piece


class _Text:
    """The blocks' bodies, end to end. Positions count in that."""

    def __init__(self, blocks: Sequence[_Block]) -> None:
        self._blocks = [block for block in blocks if block.body]
        self._starts = [0, *accumulate(len(block.body) for block in self._blocks)]
        self._bodies = "".join(block.body for block in self._blocks)
        self.length = len(self._bodies)

    def part(self, start: int, end: int) -> str:
        pieces = []
        for index in range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, min(end, self.length))):
            block, offset = self._blocks[index], self._starts[index]
            pieces.append(block.framed(block.body[max(start - offset, 0) : end - offset]))
        return "".join(pieces).lstrip("\n").rstrip()

    def seams(self, start: int, end: int, fits: Fits) -> list[int]:
        """Those of the largest kind that lie between the two."""
        after = bisect_left(self._starts, end)
        if between := self._starts[bisect_right(self._starts, start) : after]:
            # A few words before a block that must be cut anyway are not worth a message of their own.
            last, beyond = between[-1], self._starts[after]
            if last - start < (end - start) // 4 and (
                beyond - last >= end - start or not fits(self.part(last, beyond))
            ):
                return between + self.seams(last, end, fits)
            return between
        for pattern in (_LINES, _WORDS, _CHARACTERS):
            # It looks past the end, to know a link that starts before it.
            units = pattern.finditer(self._bodies, start, end + _LONGEST_LABEL + 3)
            if between := [unit.end() for unit in units if unit.end() < end]:
                break
        return between


def _cut(text: _Text, fits: Fits) -> Iterator[str]:
    start, window = 0, min(text.length, _FIRST_WINDOW)
    while start < text.length:
        end = min(start + int(window * _RATIO) + 1, text.length)
        if fits(part := text.part(start, end)):
            if end < text.length:
                window = end - start
                continue
        else:
            # Each turn starts from an end that is too far. A single character comes alone, fitting or not.
            while seams := text.seams(start, end, fits):
                window = min(window, int((end - start) / _RATIO))
                end = seams[max(bisect_right(seams, start + window) - 1, 0)]
                if fits(part := text.part(start, end)):
                    end = _further(text, fits, start, [seam for seam in seams if seam >= end])
                    part = text.part(start, end)
                    break
        yield part
        start = end


def _further(text: _Text, fits: Fits, start: int, seams: Sequence[int]) -> int:
    """The first seam fits. A reply may have only a few messages, so a few more tries go into filling each."""
    low, high = 0, len(seams)
    for _ in range(_FILLING_TRIES):
        if (middle := (low + high) // 2) > low:
            low, high = (middle, high) if fits(text.part(start, seams[middle])) else (low, middle)
    return seams[low]


def _blocks(markdown: str, fits: Fits) -> Iterator[_Block]:
    lines, tokens = _LINES.findall(markdown), _outline(markdown)
    tops = [index for index, token in enumerate(tokens) if token.map and token.level == 0]
    done = 0
    for first, after in pairwise([*tops, len(tokens)]):
        end = _span(tokens[after])[0] if after < len(tokens) else len(lines)
        framed = [each for each in tokens[first:after] if each.type == "fence" or _is_outer_table(each)]
        if framed and framed[0].level and fits("".join(lines[done:end])):
            framed = []
        for token in framed:
            block = _framed(token, lines)
            if block.body and len(block.head) <= _LONGEST_HEAD and fits(block.framed("x" * len(block.head))):
                yield from (_Block("".join(lines[done : _span(token)[0]])), block)
                done = _span(token)[1]
        yield _Block("".join(lines[done:end]))
        done = end


def _outline(text: str) -> list["Token"]:
    markdown = parser()
    tokens: list[Token] = []
    markdown.block.parse(text, markdown, {}, tokens)
    return tokens


def _span(token: "Token") -> list[int]:
    return token.map or [0, 0]


def _is_outer_table(token: "Token") -> bool:
    return token.type == "table_open" and token.level == 0


def _framed(token: "Token", lines: Sequence[str]) -> _Block:
    if token.type == "fence":
        # Code leaves a list or quote that must be cut, whose indentation would mean something else in a new message.
        return _Block(token.content, f"{token.markup}{token.info}\n", f"{token.markup}\n")
    start, end = _span(token)
    return _Block("".join(lines[start + 2 : end]), "".join(lines[start : start + 2]))
