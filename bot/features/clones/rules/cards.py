"""A clone's hand-off card. It passes the rules of any other, on a board that no repository gets."""

from datetime import datetime, timedelta

from minutebook.bot.features.clones import wording
from minutebook.bot.features.work.formats.board import Board, card_path
from minutebook.bot.features.work.formats.handoffs import State, read_handoff
from minutebook.bot.features.work.rules.deciding import decide
from minutebook.bot.features.work.rules.hands import Hand, require_action
from minutebook.bot.features.work.rules.permissions import Act
from minutebook.bot.features.work.rules.requests import AnswerCard, GiveCard
from minutebook.bot.formats import layout
from minutebook.bot.formats.pack_text import write_who
from minutebook.storage.records.clones import Stage
from minutebook.storage.records.pack import Who

_ANSWERS = {
    Stage.LOOKING: State.ACCEPTED,
    Stage.DONE: State.DONE,
    Stage.OUT_OF_TOKENS: State.DECLINED,
    Stage.FAILED: State.DECLINED,
    Stage.CANCELLED: State.WITHDRAWN,
}


def give(asker: Who, number: int, subject: str, basis: str, slug: str | None, now: datetime) -> str:
    """An accepted card. It grants only what the asker's own question would: to read the project, and to search."""
    fields = {
        "id": f"C{number}",
        "to": write_who(Who(wording.clone_name(number))),
        "task": wording.task(subject),
        "basis": basis,
        "done criteria": wording.DONE_CRITERIA,
        "deadline": str(now.date() + timedelta(days=1)),
        "permissions": f"read {layout.folder(slug)}; actions {Act.SEARCH}" if slug else f"actions {Act.SEARCH}",
    }
    (card,) = decide(Board({}), Hand(asker), GiveCard(fields), now).files.values()
    return answered(card, Stage.LOOKING, now)


def answered(card: str, stage: Stage, now: datetime) -> str:
    """The card of a clone that has come to this stage."""
    if stage not in _ANSWERS:
        return card
    terms, state = read_handoff(card).terms, _ANSWERS[stage]
    hand = Hand(terms.giver if state is State.WITHDRAWN else terms.receiver)
    request = AnswerCard(terms.id, state, stage.value if state is State.DECLINED else "")
    (card,) = decide(_board(card), hand, request, now).files.values()
    return card


def require(card: str, action: Act) -> None:
    terms = read_handoff(card).terms
    require_action(_board(card), Hand(terms.receiver, agent=True, under=terms.id), action)


def _board(card: str) -> Board:
    return Board({card_path(read_handoff(card).id, None): card})
