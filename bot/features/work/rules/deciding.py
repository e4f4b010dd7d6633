"""From a request and the files as they are, to the files as they should be. The bot and a plain clone share it."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, replace
from datetime import datetime

from minutebook.bot.features.work.formats.board import CLAIMS, Board, card_path, item_path, log_path, number_of
from minutebook.bot.features.work.formats.handoffs import Handoff, Incomplete, State, read_terms, write_handoff
from minutebook.bot.features.work.formats.items import (
    DONE,
    STATUS,
    Field,
    Stretch,
    WorkItem,
    append_to_log,
    blank,
    normal,
    write_item,
)
from minutebook.bot.features.work.formats.labelled import Unreadable, write_time
from minutebook.bot.features.work.rules import claims
from minutebook.bot.features.work.rules.hands import Hand, access_card, bounds, chain, held_by, require_action
from minutebook.bot.features.work.rules.permissions import Act
from minutebook.bot.features.work.rules.requests import (
    AnswerCard,
    ClaimPaths,
    GiveCard,
    OpenItem,
    Outcome,
    ReleasePaths,
    Request,
    UpdateItem,
)
from minutebook.bot.features.work.wording import handoffs as card_wording
from minutebook.bot.features.work.wording import items as wording
from minutebook.bot.formats.pack_text import write_who
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.reply import Refused

LONGEST_TEXT = 2000
_LONGEST_TITLE = 200
# Each state that a card can be put in: the states from which, and whether by its receiver or its giver.
ANSWERS = {
    State.ACCEPTED: ((State.OFFERED,), True),
    State.DECLINED: ((State.OFFERED, State.ACCEPTED), True),
    State.DONE: ((State.ACCEPTED,), True),
    State.WITHDRAWN: ((State.OFFERED, State.ACCEPTED), False),
}


def decide(board: Board, hand: Hand, request: Request, now: datetime, longest: int = LONGEST_TEXT) -> Outcome:
    """Raises `Refused`. `longest` is the most characters in one field."""
    now = now.replace(microsecond=0)
    if (length := max(map(len, words_in(request)), default=0)) > longest:
        raise Refused(wording.too_long(length, longest))
    try:
        match request:
            case OpenItem():
                require_action(board, hand, Act.WORK)
                return _open(board, hand, request.values, f"{hand.who.name}, {write_time(now)}", now)
            case UpdateItem():
                return _update(board, hand, request, now)
            case GiveCard():
                return _give(board, hand, request)
            case AnswerCard():
                return _answer(board, hand, request, now)
            case ClaimPaths() | ReleasePaths():
                _require_usable(board, CLAIMS)
                return claims.decide(board, hand, request, now)
    except Incomplete as error:
        raise Refused(card_wording.incomplete(error.missing)) from None
    except Unreadable as error:
        raise Refused(wording.unreadable(str(error))) from None


def words_in(request: Request) -> Iterable[str]:
    """What its author wrote, which the repository's readers will see."""
    match request:
        case OpenItem():
            return request.values.values()
        case UpdateItem():
            typed = [text for name, text in request.values.items() if name is not Field.STATE]
            return [*typed, *(astuple(request.stretch) if request.stretch else ())]
        case GiveCard():
            return request.fields.values()
        case AnswerCard():
            return [request.reason]
        case ClaimPaths():
            return request.paths
    return ()


def access_item(board: Board, number: int) -> WorkItem:
    if number not in board.items:
        _require_usable(board, item_path(number))
        raise Refused(wording.no_such_item(number))
    return board.items[number]


def _require_usable(board: Board, path: str) -> None:
    """Writing to it would lose what somebody typed there."""
    if path in board.problems and not board.files.get(path):
        raise Refused(wording.unusable_file(path, board.problems[path]))


def _values(typed: Mapping[Field, str]) -> dict[Field, str]:
    values = {name: normal(name, clean(text)) for name, text in typed.items()}
    if not 0 < len(values.get(Field.TITLE, "?")) <= _LONGEST_TITLE:
        raise Refused(wording.needs_a_title(_LONGEST_TITLE))
    return values


def _open(board: Board, hand: Hand, typed: Mapping[Field, str], origin: str, now: datetime) -> Outcome:
    number = board.next_number
    values = _values({Field.TITLE: "", Field.OWNER: write_who(hand.who), **typed})
    item = WorkItem(number, {**blank(number).values, **values}, one_line(origin), now)
    return Outcome("WorkOpened", {item_path(number): write_item(item)}, number)


def _update(board: Board, hand: Hand, request: UpdateItem, now: datetime) -> Outcome:
    old = access_item(board, request.number)
    # The item that a card opened is its receiver's own.
    if not (bounds(board, hand) and access_card(board, hand.under).opened == old.number):
        require_action(board, hand, Act.WORK)
    if undisputed := [name for name in (*request.taking, *request.keeping) if name not in old.disputes]:
        raise Refused(wording.not_disputed(old, undisputed[0]))
    values = _values(request.values) | {name: old.disputes[name] for name in request.taking}
    settled = {*values, *request.keeping}
    # A new title or owner, or a line in the log, says nothing of whether the status is right.
    fresh = bool(settled & {*STATUS, Field.STATE}) or not (settled or request.stretch)
    item = replace(
        old,
        values={**old.values, **values},
        updated=now if fresh else old.updated,
        disputes={name: value for name, value in old.disputes.items() if name not in settled},
    )
    files = {item_path(item.number): write_item(item)} if item != old else {}
    closing = item.done and not old.done
    if values.get(Field.STATE) == DONE and not closing:
        raise Refused(wording.done_already(old))
    if stretch := request.stretch or (Stretch(wording.FINISHED) if closing else None):
        stretch = Stretch(*map(clean, astuple(stretch)))
        if not stretch.done:
            raise Refused(wording.nothing_to_log(item))
        _require_usable(board, log_path(item.number))
        files[log_path(item.number)] = append_to_log(board.log(item.number), item, stretch, hand.who.name, now)
    return Outcome("WorkClosed" if closing else "WorkUpdated" if settled or fresh else "WorkLogged", files, item.number)


def _give(board: Board, hand: Hand, request: GiveCard) -> Outcome:
    fields = {name: clean(text) for name, text in request.fields.items()}
    filled = {"id": fields.get("id") or board.next_card_id, "from": write_who(hand.who)}
    terms = read_terms(fields | filled | ({"under": hand.under} if hand.under else {}))
    path = card_path(terms.id, request.number and access_item(board, request.number).number)
    if terms.id in board.cards or path.casefold() in map(str.casefold, board.files):
        raise Refused(card_wording.id_taken(terms.id, board.next_card_id))
    if terms.under:
        terms = replace(terms, under=access_card(board, terms.under).id)
        bounds(board, replace(hand, under=terms.under))
    elif hand.agent:
        require_no_card(board, hand)
    chain(board, terms)
    return Outcome("CardGiven", {path: write_handoff(Handoff(terms))}, request.number, terms.id)


def require_no_card(board: Board, agent: Hand) -> None:
    """Otherwise an agent could get round its card by not naming it."""
    if held := held_by(board, agent):
        raise Refused(card_wording.name_the_card(held))


def _answer(board: Board, hand: Hand, request: AnswerCard, now: datetime) -> Outcome:
    card = access_card(board, request.id)
    terms, path = card.terms, board.card_paths[card.id]
    before, by_receiver = ANSWERS.get(request.state, ((), True))
    if not hand.answers_to(terms.receiver if by_receiver else terms.giver):
        raise Refused(card_wording.not_the_receiver(card) if by_receiver else card_wording.not_the_giver(card))
    if card.state not in before:
        raise Refused(card_wording.too_late(card))
    # What the hand does for one card must not be a way to another's permissions, or to end another's work.
    if hand.under and access_card(board, hand.under).id not in (card.id, terms.under):
        raise Refused(card_wording.another_card(hand.under, card))
    files: dict[str, str] = {}
    card = replace(card, state=request.state, reason=clean(request.reason))
    if request.state is State.ACCEPTED:
        chain(board, terms)
        if request.opening:
            values = {
                Field.TITLE: one_line(terms.task, 100),
                Field.NEXT: terms.task,
                Field.DEADLINE: str(terms.deadline),
            }
            opened = _open(board, hand, values, f"card {card.id}, from {terms.giver.name}", now)
            files, card = dict(opened.files), replace(card, opened=opened.number)
    files[path] = write_handoff(card)
    return Outcome(f"Card{request.state.capitalize()}", files, card.opened or number_of(path), card.id)
