"""A daemon's part in a turn, and the jobs of daemons and tokens."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from minutebook.bot import hooks
from minutebook.bot.actions.delivery import try_again
from minutebook.bot.actions.posting import new_key
from minutebook.bot.actions.queues import queue
from minutebook.bot.features.agents import wording
from minutebook.bot.features.agents.actions.runs import check_run, offer_run
from minutebook.bot.features.agents.actions.tokens import HandToken, make_secret
from minutebook.bot.features.agents.formats import Borrow, Hold, Lent, suggestion_in
from minutebook.bot.features.agents.jobs import CheckRun, Ring, Scrub, topic_of
from minutebook.bot.features.agents.reads import PAIRING_TIME, key_of, lenders, reachable_daemon
from minutebook.bot.formats.addresses import server_url
from minutebook.bot.formats.text import clean
from minutebook.bot.hooks import handles
from minutebook.bot.jobs import Answer
from minutebook.bot.origin import Origin
from minutebook.bot.persona.context import Context, Prepared
from minutebook.bot.persona.layers import Section
from minutebook.bot.ports.platform import Unavailable
from minutebook.bot.wording.text import addressed
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.tx import Tx

_PATIENCE_SECONDS = 3
_HOW_TO_SUGGEST = (
    "You cannot run anything. If a shell command in their checkout would help, end your answer with one line, "
    "`run: COMMAND`. They decide whether it runs, and you see its output only if they share it."
)


@dataclass(frozen=True, slots=True)
class Loan:
    # With the text of the notes that were lent, and without those that were not.
    context: Context
    # The topics of the daemons that lent anything.
    topics: frozenset[str] = frozenset()
    notice: str | None = None


async def borrow_notes(work: Attempt, context: Context) -> Loan:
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


async def _gather(
    work: Attempt, ask: Borrow, topics: frozenset[str], count: int
) -> tuple[dict[str, str], dict[int, str]]:
    bus = work.services.bus
    texts: dict[str, str] = {}
    answers: dict[int, str] = {}
    async with bus.listening(ask.loan) as heard:
        for topic in topics:
            await bus.send(topic, ask.model_dump_json())
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                while count and len(texts) < len(ask.notes):
                    if said := await heard.get():
                        lent, count = Lent.model_validate_json(said), count - 1
                        texts |= {key: clean(lent.notes[key]) for key in ask.notes if key in lent.notes}
                        answers |= {key: clean(lent.answers[key]) for key in ask.answers if key in lent.answers}
    return texts, answers


@hooks.prepares
async def lend_notes(work: Attempt, prepared: Prepared) -> Prepared:
    return with_loan(work, prepared, await borrow_notes(work, prepared.context))


def with_loan(work: Attempt, prepared: Prepared, loan: Loan) -> Prepared:
    """An answer that drew on lent notes goes to the daemons that lent them."""

    async def keep(answer: str) -> None:
        hold = Hold(message=loan.context.message.id, answer=answer).model_dump_json()
        for topic in loan.topics:
            await work.services.bus.send(topic, hold)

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


@handles(Ring)
async def ring(work: Attempt, job: Ring) -> None:
    await work.services.bus.send(topic_of(job.account_id))


@handles(CheckRun)
async def check(work: Attempt, job: CheckRun) -> None:
    await work.finish(check_run, job.run_id)


@handles(Scrub)
async def scrub(work: Attempt, job: Scrub) -> None:
    await work.finish(lambda tx: setattr(tx, "scrub", True))


@hooks.contributes
def suggesting(tx: Tx, context: Context) -> Section | None:
    if reachable_daemon(tx, context.speaker, context.session.project_id):
        return Section("The person you are answering has a terminal connected.", [_HOW_TO_SUGGEST], share=0.04)
    return None


@handles(HandToken)
async def hand_token(work: Attempt, job: HandToken) -> None:
    """Like any private notice it is sent at most once. If it certainly did not arrive, a new secret is made."""
    platform, options = work.services.platform(job.installation), work.services.options
    if made := await work.finish(make_secret, job.token_id):
        reply = wording.handed(*made, server_url(options.listen, options.public_url), PAIRING_TIME)
        try:
            await platform.whisper(job.place, job.account, addressed(reply, ""), job.reply_token)
        except Unavailable as error:
            if error.unsure:
                raise
            await work.services.store.write(try_again, work.entry, job, error.retry_seconds)
