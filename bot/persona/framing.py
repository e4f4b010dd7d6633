"""What code says around the model's words, or in their place."""

import re
from collections.abc import Sequence

from minutebook.bot.formats.text import clean
from minutebook.bot.persona.context import Memory
from minutebook.bot.rules import status
from minutebook.bot.rules.topics import ids_in, matching
from minutebook.bot.wording import pack, proposals, talk
from minutebook.bot.wording.text import paragraphs
from minutebook.storage.records.pack import Kind
from minutebook.storage.records.review import State
from minutebook.storage.records.talk import Message


def bearing(memory: Memory, text: str, earlier: Sequence[Message]) -> status.Bearing:
    if not (memory.proposals or memory.pack.section(Kind.QUESTION)):
        return status.Bearing()
    before = " ".join(f"{message.text[:1000]} {message.answer[:1000]}" for message in earlier[-2:])
    return status.bearing(text, before, memory.pack, memory.proposals, memory.here)


def true_status(touched: status.Bearing) -> str:
    return "\n".join([*map(talk.proposal_status, touched.proposals), *map(talk.question_status, touched.questions)])


def from_storage(memory: Memory, text: str, earlier: Sequence[Message]) -> str | None:
    """The whole answer to "is that approved?", which no model should get the chance to bend."""
    if len(text) > 300 or not status.speaks_of_status(text):
        return None
    known = {f"P{proposal.number}" for proposal in memory.proposals}
    if unknown := [
        name for name in sorted(ids_in(text))[:5] if name[0] == "P" and name not in known and not known & ids_in(text)
    ]:
        return proposals.no_such_proposal(int(unknown[0][1:]), memory.waiting).text
    touched = bearing(memory, text, earlier)
    if not touched.proposals or touched.guessed:
        return None
    agreed = matching(text, memory.pack.section(Kind.DECISION), 0.2)[:3]
    waiting = next((each for each in touched.proposals if each.state is State.WAITING), None)
    return paragraphs(true_status(touched), talk.what_holds(agreed, waiting), pack.source(memory.pack))


def without_model(memory: Memory | None, text: str, earlier: Sequence[Message]) -> str:
    if memory is None:
        return talk.no_model(None, ())
    touched = bearing(memory, text, earlier)
    matches = [item for item in matching(text, memory.pack.items, 0.01) if item not in touched.questions]
    return paragraphs(true_status(touched), talk.no_model(memory.pack, matches[:5]))


def framed(memory: Memory | None, text: str, earlier: Sequence[Message], words: str, name: str) -> tuple[str, str]:
    """The answer with the true status ahead of it, and the line that names the revision if it drew on one."""
    words = re.sub(rf"\A\W{{0,2}}{re.escape(name)}\W{{0,2}}:\W{{0,2}}\s", "", clean(words))
    if memory is None:
        return words, ""
    asked = bearing(memory, text, earlier)
    said = status.bearing(words, text, memory.pack, memory.waiting, memory.here) if words else status.Bearing()
    touched = status.Bearing(asked.proposals or said.proposals, asked.questions or said.questions)
    unsettled = tuple(each for each in touched.proposals if each.state is not State.PUBLISHED)
    said_something = bool(words)
    words = status.without_claims(words, memory.pack, status.Bearing(unsettled, touched.questions))
    items = memory.pack.items
    drew = touched.questions or matching(words, items, 0.4) or (ids_in(text) and matching(text, items, 2))
    drew = drew or (matching(text, items, 0.3) and matching(words, items, 0.01))
    # Small models copy the prompt's labels, with ids of their own making.
    words = re.sub(r"\bD\d+ AGREED: ", "", words)
    unfounded = status.speaks_of_status(text) and status.claims_the_unknown(words, memory.pack)
    caution = f"\n{talk.OUTRANKS}" if words and unsettled else ""
    if said_something and not words:
        words = talk.what_holds((), next((each for each in unsettled if each.state is State.WAITING), None))
    ahead = true_status(touched) + caution or (talk.not_in_the_pack(memory.pack) if unfounded else "")
    return paragraphs(ahead, words), pack.source(memory.pack) if drew else ""
