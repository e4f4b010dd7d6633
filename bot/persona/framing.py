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
from minutebook.storage.records.review import State
from minutebook.storage.records.talk import Message

_MOST_ASKED = 5
# An answer that cites nothing is compared with this many of the newest decisions, besides those that bear on the talk.
_NEWEST = 60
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
    items, past = memory.outline.by_id, _past(memory, ids)
    # "Is Q3 closed?" may be about a quarter.
    if (
        not ids
        or len(ids) > _MOST_ASKED
        or any(name[0] != "P" and name not in items and name not in past for name in ids)
    ):
        return None
    lines, advice = [], ""
    for name in ids:
        if name in past:
            lines.append(past[name])
        elif name in items:
            lines.append(wording.of_item(items[name]))
        elif proposal := memory.proposal(name):
            objections = memory.objections.get(proposal.number, ())
            lines.append(wording.of_proposal(proposal, objections))
            advice = advice or wording.what_next(proposal, objections)
        else:
            lines.append(proposals.no_such_proposal(int(name[1:]), memory.waiting).text)
    return paragraphs("\n".join(lines), advice, pack.source(memory.pack))


def _past(memory: Memory, ids: Iterable[str]) -> dict[str, str]:
    """A line for each of `ids` that is a decision and no longer holds."""
    lines = {}
    for name in (name for name in ids if name[0] == "D"):
        if former := memory.former.get(int(name[1:])):
            lines[name] = wording.of_former(former)
        elif (item := memory.outline.by_id.get(name)) and item.record.until and item.has_ended(memory.today):
            lines[name] = wording.of_ended(item, item.record.until)
    return lines


def reasons(memory: Memory, text: str) -> str:
    """The objectors' own words. They are kept out of the stored answer, which prompts and drafts are made from."""
    asked = filter(None, map(memory.proposal, status.items_asked(text)))
    return wording.reasons((each, memory.objections.get(each.number, ())) for each in asked)


def without_model(memory: Memory | None, text: str, earlier: Sequence[Message] = (), hint: str = "") -> str:
    """`hint` is given only if the pack has no answer."""
    if memory is None:
        return paragraphs(hint, talk.no_model(None, ()))
    # This is a look-up, and one word finds a decision, so it finds a proposal too.
    words = terms(text)
    found = [name for name, other in memory.unsettled.items() if name[0] == "P" and closeness(words, other)]
    ids = touched(memory, text, "", [*memory.bearing, *found])
    past = _past(memory, (entry.id for entry in memory.relevant))
    standing = [entry.item for entry in memory.relevant if not entry.declined and entry.id not in past]
    others = matching(text, (*memory.outline.questions, *memory.outline.boundaries), 0.01)
    # An item that is asked for by its id comes first.
    matches = sorted([*standing, *others], key=lambda item: item.id not in status.named(text))
    matches = [item for item in matches if item.id not in ids]
    earlier_ones = "\n".join(list(past.values())[: status.MOST_LINES])
    hint = "" if matches or past else hint
    return paragraphs(status_of(memory, ids, ""), earlier_ones, hint, talk.no_model(memory.pack, matches[:5]))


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
    declined = {entry.id: entry.item.text for entry in memory.relevant if entry.declined}
    raised = [*status.restated_in(words, declined), *status.sought_in(text, declined)]
    return list(dict.fromkeys([*names, *status.restated_in(words, unsettled), *seen, *raised]))


def status_of(memory: Memory, ids: Iterable[str], words: str) -> str:
    """A line for each of `ids` that is not agreed, and for what `words` cite that no longer holds or does not exist."""
    cited, items = status.cited(words), memory.outline.by_id
    declined = {entry.id: entry.declined for entry in memory.relevant if entry.declined}
    lines = _past(memory, cited)
    for name in ids:
        if (proposal := memory.proposal(name) or declined.get(name)) and proposal.state is not State.PUBLISHED:
            lines[name] = wording.of_proposal(proposal, memory.objections.get(proposal.number, ()))
        elif name[0] == "Q" and name in items:
            lines[name] = wording.of_item(items[name])
    missing = [name for name in cited if not (name in items or name in lines or memory.proposal(name))]
    return wording.beneath(lines, missing, memory.pack)


def ahead(words: str, lines: str, most_messages: int) -> str:
    """The end of a very long answer is posted only on request, so its status leads it too."""
    return lines if len(words) > _MESSAGE_CHARACTERS * (most_messages - 1) else ""


def source(memory: Memory, text: str, words: str) -> str:
    """The decisions that the answer cites. If it cites none and yet draws on the pack, only the revision."""
    outline = memory.outline
    cited = [outline.by_id[name] for name in status.cited(words) if name[0] == "D" and name in outline.by_id]
    if decisions := [item for item in cited if not item.has_ended(memory.today)]:
        return wording.cited(decisions, memory.pack, words)
    relevant = (entry.item for entry in memory.relevant if not (entry.former or entry.declined))
    settled = [*relevant, *outline.decisions[:_NEWEST], *outline.boundaries]
    drew = matching(words, settled, 0.4) or (matching(text, settled, 0.3) and matching(words, settled, 0.01))
    return pack.source(memory.pack) if drew else ""
