"""What code says under the model's words, or in their place. It takes none of them away."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from minutebook.bot.formats.commonmark import parser
from minutebook.bot.formats.text import clean, terms
from minutebook.bot.persona.context import Memory
from minutebook.bot.persona.prompt import set_out_in
from minutebook.bot.ports.model import Completion, Model, Request
from minutebook.bot.rules import status
from minutebook.bot.rules.topics import closeness, matching
from minutebook.bot.wording import pack, proposals, talk
from minutebook.bot.wording import status as wording
from minutebook.bot.wording.text import paragraphs
from minutebook.storage.records.pack import Kind
from minutebook.storage.records.review import State
from minutebook.storage.records.talk import Message

_MOST_ASKED = 5
# What a message is taken to hold at least, on any platform.
_MESSAGE_CHARACTERS = 1000


@dataclass(slots=True)
class Watched:
    """A model, and the ids of the proposals and questions that it has been shown by any route."""

    model: Model
    shown: list[str] = field(default_factory=list)

    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        self.shown += set_out_in(line.text for line in request.lines)
        return await self.model.complete(request, on_text)


def from_storage(memory: Memory, text: str, earlier: Sequence[Message] = ()) -> str | None:
    """The whole answer to "is P2 agreed?". None unless that is all that the message asks."""
    ids = status.items_asked(text)
    items = {item.id: item for item in memory.pack.items} if ids else {}
    # "Is Q3 closed?" may be about a quarter.
    if not ids or len(ids) > _MOST_ASKED or any(name[0] != "P" and name not in items for name in ids):
        return None
    lines, advice = [], ""
    for name in ids:
        if name in items:
            lines.append(wording.of_item(items[name]))
        elif proposal := memory.proposal(name):
            objections = memory.objections.get(proposal.number, ())
            lines.append(wording.of_proposal(proposal, objections))
            advice = advice or wording.what_next(proposal, objections)
        else:
            lines.append(proposals.no_such_proposal(int(name[1:]), memory.waiting).text)
    return paragraphs("\n".join(lines), advice, pack.source(memory.pack))


def reasons(memory: Memory, text: str) -> str:
    """The objectors' own words. They are kept out of the stored answer, which prompts and drafts are made from."""
    asked = filter(None, map(memory.proposal, status.items_asked(text)))
    return wording.reasons((each, memory.objections.get(each.number, ())) for each in asked)


def without_model(memory: Memory | None, text: str, earlier: Sequence[Message] = ()) -> str:
    if memory is None:
        return talk.no_model(None, ())
    # This is a look-up, and one word finds a decision, so it finds a proposal too.
    words = terms(text)
    found = [name for name, other in memory.unsettled.items() if name[0] == "P" and closeness(words, other)]
    ids = touched(memory, text, "", [*memory.bearing, *found])
    matches = [item for item in matching(text, memory.pack.items, 0.01) if item.id not in ids]
    return paragraphs(status_of(memory, ids, ""), talk.no_model(memory.pack, matches[:5]))


def as_written(words: str, name: str) -> str:
    """Less only the speaker's label, which a model copies from the prompt's layout."""
    return re.sub(rf"\A\W{{0,2}}{re.escape(name)}\W{{0,2}}:\W{{0,2}}\s", "", clean(words))


def fenced(words: str) -> str:
    """With its last code block closed. One left open would swallow what code adds below it."""
    if "```" not in words and "~~~" not in words:
        return words
    last = parser().parse(f"{words}\n\nend")[-1]
    return f"{words}\n{last.markup}" if last.type == "fence" else words


def touched(memory: Memory, text: str, words: str, shown: Iterable[str]) -> list[str]:
    """The ids whose status the reader is owed, those that either side names first."""
    unsettled = memory.unsettled
    names = [name for name in (*status.named(words), *status.named(text)) if name[0] in "PQ"]
    seen = [name for name in shown if name in unsettled]
    return list(dict.fromkeys([*names, *status.restated_in(words, unsettled), *seen]))


def status_of(memory: Memory, ids: Iterable[str], words: str) -> str:
    """A line for each of `ids` that is not agreed, and for what `words` cite that does not exist."""
    lines = {}
    for name in ids:
        if (proposal := memory.proposal(name)) and proposal.state is not State.PUBLISHED:
            lines[name] = wording.of_proposal(proposal, memory.objections.get(proposal.number, ()))
        elif name[0] == "Q" and (question := memory.pack.find(Kind.QUESTION, int(name[1:]))):
            lines[name] = wording.of_item(question)
    held = {item.id for item in memory.pack.items} | {f"P{each.number}" for each in memory.proposals}
    missing = [name for name in status.cited(words) if name not in held]
    return wording.beneath(lines, missing, memory.pack)


def ahead(words: str, lines: str, most_messages: int) -> str:
    """The end of a very long answer is posted only on request, so its status leads it too."""
    return lines if len(words) > _MESSAGE_CHARACTERS * (most_messages - 1) else ""


def source(memory: Memory, text: str, words: str) -> str:
    """The decisions that the answer cites. If it cites none and yet draws on the pack, only the revision."""
    ids, items = status.cited(words), memory.pack.items
    if decisions := [item for item in memory.pack.section(Kind.DECISION) if item.id in ids]:
        return wording.cited(decisions, memory.pack)
    settled = [item for item in items if item.kind is not Kind.QUESTION]
    drew = matching(words, settled, 0.4) or (matching(text, settled, 0.3) and matching(words, settled, 0.01))
    return pack.source(memory.pack) if drew else ""
