"""Talk that a search found, and how much of it to show."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from minutebook.bot.formats.text import one_line, terms
from minutebook.bot.ports.platform import Place
from minutebook.bot.rules.excerpts import Part
from minutebook.storage.records.places import Channel
from minutebook.storage.records.talk import Message

_MOST_CITED = 3


@dataclass(frozen=True, slots=True)
class Hit:
    message: Message
    channel: Channel
    # The platform's id of its thread.
    thread: str
    # How much of the question it holds, from 0 to 1.
    share: float
    # The part of its files that was found, unless its text holds more of the question.
    attached: Part | None = None

    @property
    def asks_the_bot(self) -> bool:
        return self.message.session_id is not None and self.message.text.endswith(("?", "？")) and not self.attached

    @property
    def text(self) -> str:
        return self.attached.text if self.attached else self.message.text

    def quoted(self, words: Iterable[str], limit: int) -> str:
        return (f"in the file {self.attached.file}: " if self.attached else "") + excerpt(self.text, words, limit)

    @property
    def place(self) -> Place:
        return Place(self.channel.external_id, None if self.thread in ("", self.message.external_id) else self.thread)


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    first: dict[int, Hit] = {}
    for hit in hits:
        first.setdefault(hit.message.id, hit)
    return list(first.values())


def excerpt(text: str, words: Iterable[str], limit: int) -> str:
    """On one line, starting shortly before the first of the words if it is too long to show whole."""
    text = one_line(text)
    if len(text) > limit:
        found = (re.search(re.escape(word), text, re.IGNORECASE) for word in words)
        first = min((each.start() for each in found if each), default=0)
        if first > limit // 2:
            text = "…" + text[min(first - limit // 4, len(text) - limit + 1) :]
    return one_line(text, limit)


def drawn_on(hits: Sequence[Hit], question: str, answer: str) -> list[Hit]:
    """Those whose words the answer repeats, and then those that are plainly what was asked for."""
    new = terms(answer) - terms(question)
    repeated = {hit.message.id: len(new & terms(hit.text[:4000])) for hit in hits}
    used = [hit for hit in hits if repeated[hit.message.id] or (hit.share >= 0.5 and not hit.asks_the_bot)]
    return distinct(sorted(used, key=lambda hit: (-repeated[hit.message.id], -hit.share)))[:_MOST_CITED]
