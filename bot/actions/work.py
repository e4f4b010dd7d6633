"""Changing a project's work: by a person in chat, or by their agent."""

import hashlib
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from pydantic import TypeAdapter

from minutebook.bot import hooks
from minutebook.bot.actions.handoffs import tell_other_party
from minutebook.bot.actions.posting import say, whisper
from minutebook.bot.actions.queues import log, queue, set_timer
from minutebook.bot.actions.work_files import save_files
from minutebook.bot.formats.board import Board
from minutebook.bot.jobs import Job, SyncRepository
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.projects import access_project
from minutebook.bot.reads.work import access_hand, board_of, may_write, seats_of
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.rules.actors import Agent, Person
from minutebook.bot.rules.hands import Hand
from minutebook.bot.rules.work import decide, words_in
from minutebook.bot.rules.work_requests import GiveCard, Outcome, Request
from minutebook.bot.wording import handoffs as card_wording
from minutebook.bot.wording import work as wording
from minutebook.bot.wording.drafts import Readers
from minutebook.storage.records.projects import Project
from minutebook.storage.records.work import Tie, WorkDraft
from minutebook.storage.tx import Tx

_DRAFT_LIFETIME = timedelta(days=1)


@dataclass(frozen=True)
class DropWorkDraft(Job):
    draft_id: int


@dataclass(frozen=True, slots=True)
class Result:
    outcome: Outcome
    # As it is afterwards.
    board: Board
    # For whoever asked.
    reply: Reply


def perform(
    tx: Tx, agent: Agent, project: Project, request: Request, options: Options, *, under: str = "", name: str = ""
) -> Result:
    """For an agent's own words. Those that come from chat go by `send`, which asks their author first.

    With `under`, the agent is held to that card. Raises `Refused`.
    """
    result = _try(tx, access_hand(tx, project, agent, under, name), project, request, options)
    _write(tx, agent, project, result, None)
    return result


def send(tx: Tx, person: Person, project: Project, request: Request, origin: Origin, options: Options) -> None:
    result = _try(tx, access_hand(tx, project, person), project, request, options)
    readers = wider_readers(tx, project, origin.channel) if any(words_in(request)) else None
    if readers is None:
        _write(tx, person, project, result, origin)
        return
    where = (origin.channel.id, origin.thread, origin.message)
    held = _requests().dump_json(request).decode()
    draft = tx.work_drafts.add(WorkDraft(project.id, person.id, held, _fingerprint(readers), *where))
    set_timer(tx, f"work-draft:{draft.id}", tx.now + _DRAFT_LIFETIME, DropWorkDraft(draft.id))
    words = wording.in_full(request, result.outcome, result.board)
    whisper(tx, origin, person.account, wording.held(draft.id, words, readers))


def access_draft(tx: Tx, person: Person, origin: Origin, number: int | None) -> WorkDraft:
    """With no number, one's latest here. A private notice may have come by direct message, and be answered there."""
    for draft in reversed(tx.work_drafts.where(person_id=person.id)):
        here = draft.channel_id == origin.channel.id
        if (draft.id == number and (here or origin.channel.direct)) or (number is None and here):
            return draft
    raise Refused(wording.no_such_draft())


def submit(tx: Tx, person: Person, draft: WorkDraft, origin: Origin, options: Options) -> None:
    made_in = Origin(tx.channels.get(draft.channel_id), origin.at, draft.thread, draft.message)
    project = access_project(tx, made_in.channel, person, tx.projects.get(draft.project_id).slug)
    if _fingerprint(wider_readers(tx, project, made_in.channel)) != draft.readers:
        raise Refused(wording.readers_changed())
    request = _requests().validate_json(draft.request)
    _write(tx, person, project, _try(tx, access_hand(tx, project, person), project, request, options), made_in)
    drop_draft(tx, draft.id)


def drop_draft(tx: Tx, draft_id: int) -> None:
    tx.work_drafts.delete(id=draft_id)
    tx.timers.delete(key=f"work-draft:{draft_id}")


def tie(tx: Tx, project: Project, origin: Origin, number: int) -> None:
    """A thread is about the item that was last worked on in it."""
    if (thread := origin.thread_key) is not None:
        tx.ties.delete(channel_id=origin.channel.id, thread=thread)
        tx.ties.add(Tie(origin.channel.id, thread, project.id, number, tx.now))


def _try(tx: Tx, hand: Hand, project: Project, request: Request, options: Options) -> Result:
    board = board_of(tx, project.id)
    outcome = decide(board, hand, request, tx.now, options.item_characters)
    board = board.changed(outcome.files)
    if isinstance(request, GiveCard):
        receiver = board.cards[outcome.card].terms.receiver
        seats = seats_of(tx, project.id, receiver)
        if (receiver.handle or seats) and not (seats and may_write(tx, project, seats[0].person_id)):
            raise Refused(card_wording.cannot_receive(receiver.name))
    return Result(outcome, board, wording.done(request, outcome, board, hand.who.name))


def _write(tx: Tx, actor: Person | Agent, project: Project, result: Result, origin: Origin | None) -> None:
    outcome = result.outcome
    save_files(tx, project.id, outcome.files)
    log(tx, actor, outcome.event, project.id, item=outcome.number, card=outcome.card or None)
    if outcome.files:
        queue(tx, SyncRepository(project.id))
    told_here = bool(outcome.card) and tell_other_party(tx, project, result.board.cards[outcome.card], origin)
    if origin and not told_here:
        say(tx, origin, result.reply)
    if origin and outcome.number:
        tie(tx, project, origin, outcome.number)


def _fingerprint(readers: Readers | None) -> str:
    return hashlib.sha256(repr(readers and (readers.sides, readers.boundaries)).encode()).hexdigest()


@cache
def _requests() -> TypeAdapter[Request]:
    return TypeAdapter(Request)


@hooks.command_erased
def erase_drafts(tx: Tx, origin: Origin) -> None:
    tx.scrub |= bool(tx.work_drafts.delete(channel_id=origin.channel.id, message=origin.message))


@hooks.restored
def skip_numbers(tx: Tx) -> None:
    tx.work_drafts.skip_ids()
