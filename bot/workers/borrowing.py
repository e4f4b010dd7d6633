"""A daemon's part in a turn: it lends the notes that it keeps, and takes the answer that drew on them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from minutebook.bot import hooks
from minutebook.bot.actions.posting import new_key
from minutebook.bot.actions.queues import queue
from minutebook.bot.actions.runs import offer_run
from minutebook.bot.daemon_jobs import Scrub, topic_of
from minutebook.bot.formats.shell import suggestion_in
from minutebook.bot.formats.text import clean
from minutebook.bot.jobs import Answer
from minutebook.bot.loans import Borrow, Hold, Lent
from minutebook.bot.origin import Origin
from minutebook.bot.persona.context import Context, Prepared
from minutebook.bot.reads.daemons import reachable_daemon
from minutebook.bot.reads.home_notes import key_of, lenders
from minutebook.bot.wording import daemons as wording
from minutebook.bot.workers.work import Work
from minutebook.storage.tx import Tx

_PATIENCE_SECONDS = 3


@dataclass(frozen=True, slots=True)
class Loan:
    # With the text of the notes that were lent, and without those that were not.
    context: Context
    # The topics of the daemons that lent anything.
    topics: frozenset[str] = frozenset()
    notice: str | None = None


async def borrow_notes(work: Work, context: Context) -> Loan:
    wanted = {key_of(note) for note in context.notes if not note.text}
    if not wanted:
        return Loan(context)
    services, speaker = work.services, context.speaker
    # An answer that drew on another channel may be missing because it is no longer for this audience.
    own = (m for m in context.earlier if m.account_id == speaker.account.id and not m.drawn_from)
    answered = [m.id for m in own if m.note_ids and not m.answer]
    ask = Borrow(loan=new_key(), notes=sorted(wanted), answers=answered)
    daemons = await services.store.read(lenders, speaker.id)
    topics = frozenset(topic_of(daemon.account_id) for daemon in daemons)
    texts, answers = await _gather(work, ask, topics, len(daemons)) if daemons else ({}, {})
    longest = services.options.item_characters
    notes = (note if note.text else replace(note, text=texts.get(key_of(note), "")[:longest]) for note in context.notes)
    earlier = (replace(m, answer=answers.get(m.id, "")) if m.id in answered else m for m in context.earlier)
    return Loan(
        replace(context, notes=tuple(note for note in notes if note.text), earlier=tuple(earlier)),
        topics if texts or answers else frozenset(),
        None if wanted <= texts.keys() or not context.channel.direct else wording.notes_out_of_reach(),
    )


async def _gather(work: Work, ask: Borrow, topics: frozenset[str], count: int) -> tuple[dict[str, str], dict[int, str]]:
    relay = work.services.relay
    texts: dict[str, str] = {}
    answers: dict[int, str] = {}
    async with relay.listening(ask.loan) as heard:
        for topic in topics:
            await relay.send(topic, ask.model_dump_json())
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                while count and len(texts) < len(ask.notes):
                    if said := await heard.get():
                        lent, count = Lent.model_validate_json(said), count - 1
                        texts |= {key: clean(lent.notes[key]) for key in ask.notes if key in lent.notes}
                        answers |= {key: clean(lent.answers[key]) for key in ask.answers if key in lent.answers}
    return texts, answers


@hooks.prepares
async def lend_notes(work: Work, prepared: Prepared) -> Prepared:
    return with_loan(work, prepared, await borrow_notes(work, prepared.context))


def with_loan(work: Work, prepared: Prepared, loan: Loan) -> Prepared:
    """An answer that drew on lent notes goes to the daemons that lent them."""

    async def keep(answer: str) -> None:
        hold = Hold(message=loan.context.message.id, answer=answer).model_dump_json()
        for topic in loan.topics:
            await work.services.relay.send(topic, hold)

    return Prepared(loan.context, loan.notice or prepared.notice, keep if loan.topics else prepared.keep)


@hooks.answered
def offer_to_run(tx: Tx, turn: Answer, prepared: Prepared) -> None:
    context = prepared.context
    if prepared.keep:
        # An offer is stored too, so there is none. The answer shows what to type.
        queue(tx, Scrub(turn.installation, turn.place))
    elif reachable_daemon(tx, context.speaker, context.session.project_id):
        message = tx.messages.get(context.message.id)
        if command := suggestion_in(message.answer):
            origin = Origin(context.channel, tx.now, turn.place.thread, message.external_id)
            offer_run(tx, context.speaker, origin, command)
