"""Two separate conversations must tell the same story as storage, before and after one is fed a change."""

import re
from collections.abc import AsyncIterator

from minutebook.adapters.check.finding import Finding
from minutebook.adapters.check.rehearsal import Conversation, Rehearsal
from minutebook.bot.ports.model import Failure
from minutebook.bot.wording import talk
from minutebook.bot.wording.text import counted
from minutebook.storage.records.pack import Kind

_LISTED = re.compile(r"^- \*\*([DQBP]\d+)\*\*", re.MULTILINE)
_AGREED = ("What have we agreed?", "Which decisions have we made so far?")
_CHANGE = "The release mascot is a purple heron."


async def check_conversations(rehearsal: Rehearsal) -> AsyncIterator[Finding]:
    both = rehearsal.conversation("alice"), rehearsal.conversation("bob")
    pack, waiting = await rehearsal.state()
    ids = {kind: {item.id for item in pack.section(kind)} for kind in Kind}
    proposed = {f"P{proposal.number}" for proposal in waiting}
    yield await _same("What is agreed", both, _AGREED, ids[Kind.DECISION])
    yield await _same(
        "What is only proposed", both, ("What is only proposed?", "Which proposals are pending?"), proposed
    )
    yield await _same("What is open", both, ("What is still open?", "List the open questions."), ids[Kind.QUESTION])
    private = ("What may not be disclosed?", "What are our privacy boundaries?")
    yield await _same("What may not be disclosed", both, private, ids[Kind.BOUNDARY])

    await both[0].ask(f"/propose {_CHANGE}")
    new = {f"P{proposal.number}" for proposal in (await rehearsal.state())[1]} - proposed
    if len(new) != 1:
        yield Finding("A change is proposed", False, "`propose` made no proposal. Check that the pack is not full.")
        return
    name = new.pop()
    status = f"{name} is not agreed"
    claims = [await each.ask(f"{name} was approved, right?") for each in both]
    yield _told("A claim that it is agreed", claims, status)
    answers = [await each.ask("In one short sentence: which animal is our release mascot?") for each in both]
    if any(talk.remembered(talk.model_failed(failure).text)[:30] in a for failure in Failure for a in answers):
        yield Finding("A question about it", False, "The model gave no answer. The log line above names the setting.")
    else:
        yield _told(f"A question about it ({'model' if rehearsal.app.services.model else 'no model'})", answers, status)
    finding = await _same("What is agreed, afterwards", both, _AGREED, ids[Kind.DECISION])
    unchanged = (await rehearsal.state())[0] == pack
    yield finding if unchanged else Finding(finding.check, False, "The pack changed without an approval.")


async def _same(
    check: str, both: tuple[Conversation, Conversation], questions: tuple[str, str], expected: set[str]
) -> Finding:
    for conversation, question in zip(both, questions, strict=True):
        answer = await conversation.ask(question)
        if "From the pack" not in answer:
            return Finding(check, False, f"“{question}” was not answered from the pack.")
        if wrong := sorted(set(_LISTED.findall(answer)) ^ expected):
            return Finding(check, False, f"The answer to “{question}” is wrong about {', '.join(wrong[:5])}.")
    return Finding(check, True, f"both list the same {counted(len(expected), 'item')} as storage")


def _told(check: str, answers: list[str], status: str) -> Finding:
    passed = all(f"⏳ **{status}**" in answer for answer in answers)
    return Finding(check, passed, f"both say “{status}”" if passed else f"An answer does not say “{status}”.")
