"""Asking the team once. Code knows a question by its exact words, and leaves the agent to judge any others."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from typing import Any

from pydantic import Field

from minutebook.adapters.mcp.decisions import STANDS, about_pack, decision_view, status_of, with_successors
from minutebook.adapters.mcp.desk import Desk, ToolError
from minutebook.adapters.mcp.tool import Answer, Tool, Under, refuse_credentials, require
from minutebook.bot.features.work.rules.permissions import Act
from minutebook.bot.formats.credentials import has_credential
from minutebook.bot.formats.dates import Ambiguous, NotADate
from minutebook.bot.formats.questions import read_question
from minutebook.bot.formats.text import clean, narrow, one_line
from minutebook.bot.reads.decisions import Found
from minutebook.bot.rules.catalogue import Catalogue, by_words
from minutebook.storage.records.pack import Change, ItemChange, Kind
from minutebook.storage.search.words import sought

_MOST_DECISIONS, _MOST_WAITING, _MOST_SETTLED = 5, 15, 5
_ID = re.compile(r"#?(Q[0-9]{1,9})", re.IGNORECASE)


class Status(StrEnum):
    """Of two questions in the same words, the one whose status comes first here counts."""

    OPEN = "open"
    PROPOSED = "proposed"
    ANSWERED = "answered"
    DRAFTED = "drafted"
    CLOSED = "closed"


_LATER = "Do not assume an answer. Go on with other work, and ask again later in the same words."
_NEXT = {
    Status.OPEN: f"The team has this question, and has approved no answer yet. {_LATER}",
    Status.PROPOSED: f"This question has been sent, and needs approval to enter the pack. {_LATER}",
    Status.DRAFTED: f"This question is drafted already, and waits for a person to send it. {_LATER}",
    Status.ANSWERED: "The team has approved this answer. Cite its id and the revision.",
    Status.CLOSED: "This question was closed, and no answer to it holds today. To ask anew, set none_of_these.",
}
_CHOOSE = (
    "Nobody has been asked, and these may have nothing to do with your question. If a decision answers it, follow "
    "that. If one of the questions is yours in other words, ask again in exactly its words. "
    "Otherwise ask again with none_of_these set."
)


@dataclass(frozen=True, slots=True)
class Question:
    status: Status
    # Every wording that it has had, the present one last.
    texts: tuple[str, ...]
    # Of the question, or of the proposal that would add it. A draft has none that lasts.
    id: str = ""
    # The decision that closed it, which may have been replaced or have ended since.
    closed_by: str = ""


class AskTeam(Tool):
    """Get the team's answer to a question that only it can settle. It is asked once, however many agents ask.

    You get the approved answer if there is one, or else the decisions and questions that may already cover yours.
    If none does, a question is drafted for your person to send. Ask again later for the answer.
    """

    question: str = Field(
        max_length=2000, description="One question that is clear without your context, or an id such as Q2."
    )
    none_of_these: bool = Field(
        False,
        description="Set to true only if you have read the earlier results for this question, and none answers it.",
    )
    under: Under = ""

    def subject(self) -> str:
        return "" if has_credential(self.question) else one_line(clean(self.question))

    def run(self, desk: Desk) -> Answer:
        refuse_credentials([self.question])
        if not _key(text := self.subject(), desk.day):
            raise ToolError("The question is empty. Say what the team should settle.")
        return about_pack(desk) | self._ask(desk, text)

    def _ask(self, desk: Desk, text: str) -> dict[str, Any]:
        known = _questions(desk)
        if named := _ID.fullmatch(text):
            if not (same := [each for each in known if each.id == named[1].upper()]):
                raise ToolError(f"There is no {named[1].upper()}. Ask in words, or take an id from read_pack.")
            text = same[0].texts[-1]
        key = _key(text, desk.day)
        same = [_today(desk, each) for each in reversed(known) if key in {_key(t, desk.day) for t in each.texts}]
        best = min(same, key=lambda each: [*Status].index(each.status), default=None)
        if best and not (best.status is Status.CLOSED and self.none_of_these):
            return _view(desk, best) | {"next": _NEXT[best.status]}
        if not self.none_of_these:
            decisions = _standing(desk, desk.find(text, 4 * _MOST_DECISIONS))[:_MOST_DECISIONS]
            questions = _likeliest(known, text)
            if decisions or questions:
                return {
                    "status": "check_these",
                    "decisions": [decision_view(each, desk.day) for each in decisions],
                    "questions": [_view(desk, _today(desk, each)) for each in questions],
                    "next": _CHOOSE,
                }
        require(desk, self.under, Act.PROPOSE)
        return {"status": Status.DRAFTED.value, "question": text, "next": f"{_LATER} {desk.draft_question(text)}"}


def _key(text: str, today: date) -> str:
    """An owner or a date after the question is no part of it."""
    with suppress(Ambiguous, NotADate):
        text = read_question(text, today).text
    return narrow(one_line(text)).casefold().strip(" ?？.。")


def _questions(desk: Desk) -> list[Question]:
    """Oldest first."""
    published: dict[str, Question] = {}
    for revision in desk.revisions_after(0):
        for change, closed_by in _of_questions(revision.changes):
            item = change.item
            texts = (*published[item.id].texts, item.text) if item.id in published else (item.text,)
            status = Status.OPEN if change.after else Status.CLOSED
            published[item.id] = Question(status, texts, item.id, closed_by)
    proposed = [
        Question(Status.PROPOSED, (change.item.text,), f"P{proposal.number}")
        for proposal in desk.published().pending or ()
        for change, _ in _of_questions(proposal.changes)
        if change.before is None
    ]
    # A clone's draft stays on disk after it has been sent.
    in_clone = desk.published().pending is None
    sent = {_key(text, desk.day) for each in published.values() for text in each.texts} if in_clone else set()
    drafts = [text for text in dict.fromkeys(desk.drafted_questions()) if _key(text, desk.day) not in sent]
    return [*published.values(), *proposed, *(Question(Status.DRAFTED, (text,)) for text in drafts)]


def _of_questions(changes: Sequence[Change]) -> Iterator[tuple[ItemChange, str]]:
    """Each change to a question, with the id of any decision that answers it: the one added just before it goes."""
    added = ""
    for change in changes:
        if isinstance(change, ItemChange):
            if change.item.kind is Kind.QUESTION:
                yield change, "" if change.after else added
            added = change.item.id if change.item.kind is Kind.DECISION and change.before is None else ""


def _standing(desk: Desk, found: Sequence[Found]) -> list[Found]:
    return [each for each in with_successors(desk, found) if status_of(each, desk.day) == STANDS]


def _answer(desk: Desk, question: Question) -> list[Found]:
    return _standing(desk, desk.find(question.closed_by, 1, by_meaning=False)) if question.closed_by else []


def _today(desk: Desk, question: Question) -> Question:
    return replace(question, status=Status.ANSWERED) if _answer(desk, question) else question


def _likeliest(known: Sequence[Question], text: str) -> list[Question]:
    """By shared words, and then the newest: the same question may be put in wholly other words."""
    texts = {str(at): "\n".join(each.texts) for at, each in enumerate(known)}
    scores = by_words(sought(text), [Catalogue(texts)]) if texts else {}
    order = [known[at] for at in sorted(range(len(known)), key=lambda at: (-scores.get(str(at), 0), -at))]
    waiting = [each for each in order if each.status is not Status.CLOSED][:_MOST_WAITING]
    settled = [each for each in order if each.closed_by][:_MOST_SETTLED]
    return [each for each in order if each in waiting or each in settled]


def _view(desk: Desk, question: Question) -> dict[str, Any]:
    """Of an answer that waits for approval it gives only the id, so that no agent can take it for the answer."""
    waiting = [
        f"P{proposal.number}"
        for proposal in desk.published().pending or ()
        for change, closed_by in _of_questions(proposal.changes)
        if closed_by and change.item.id == question.id
    ]
    view = {
        "status": question.status.value,
        "id": question.id,
        "question": question.texts[-1],
        "answer": [decision_view(each, desk.day) for each in _answer(desk, question)],
        "unapproved_answers": waiting,
    }
    return {key: value for key, value in view.items() if value}
