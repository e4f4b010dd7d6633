"""A turn: read what is needed, ask the model, and queue the answer."""

import asyncio
import html
import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import TypeVar

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions import answers, drafts
from minutebook.bot.actions.answers import Basis
from minutebook.bot.commands import grammar
from minutebook.bot.formats.quotations import apart
from minutebook.bot.hooks import handles
from minutebook.bot.jobs import Answer, CheckDraft
from minutebook.bot.persona import drafting, framing, usable
from minutebook.bot.persona.attention import topic_of, where_to_look
from minutebook.bot.persona.context import Context, Prepared, for_the_project, gather, with_meaning, with_status
from minutebook.bot.persona.other_packs import without_their_ids
from minutebook.bot.ports.model import Failure, Model, ModelFailed
from minutebook.bot.reads.audience import other_packs
from minutebook.bot.reads.proposals import pending
from minutebook.bot.reply import Reply
from minutebook.bot.rules.hits import drawn_on
from minutebook.bot.rules.ranking import subject
from minutebook.bot.rules.status import asks_for_more, sections_asked
from minutebook.bot.rules.topics import text_of
from minutebook.bot.wording import drafts as draft_wording
from minutebook.bot.wording import errands as errand_wording
from minutebook.bot.wording import pack, projects, talk
from minutebook.bot.wording.search import from_talk
from minutebook.bot.wording.text import paragraphs
from minutebook.bot.workers.asking import Asking
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.errands import Outcome, put_up
from minutebook.bot.workers.outbox import finish_with_post
from minutebook.bot.workers.reading import read_attachments, read_thread
from minutebook.bot.workers.recalling import afresh_if_outdated, linker, meaning_of
from minutebook.bot.workers.skills import offer_skill, skill_to_save, write_skill
from minutebook.bot.workers.status_line import StatusLine
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind
from minutebook.storage.tx import Tx

T = TypeVar("T")
logger = structlog.get_logger()
_SECONDS_BETWEEN_EDITS = 1.5


def _apologise(tx: Tx, turn: Answer) -> None:
    answers.show(tx, turn, tx.channels.get(tx.threads.get(turn.thread_id).channel_id), talk.went_wrong())


@handles(Answer, apologise=_apologise)
@afresh_if_outdated
async def answer(work: Attempt, turn: Answer) -> None:
    store = work.services.store
    context = await store.glance(gather, turn)
    notices: list[str] = []
    if context and (turn.attachments or (work.services.model and not context.thread.complete)):
        if work.services.model:
            await read_thread(work, turn, context.thread)
        # With no model too, so that they can be searched.
        notices = await read_attachments(work, turn)
        context = await store.read(gather, turn)
    if context is None or (not turn.drafting and await take_shortcut(work, turn, context)):
        return
    try:
        await (_draft(work, turn, context) if turn.drafting else _answer(work, turn, context, notices))
    except ModelFailed as error:
        logger.error("the model failed", cause=str(error))
        if error.failure is Failure.REFUSED:
            work.services.refusals.note_told(context.message)
        await work.finish(answers.show, turn, context.channel, talk.model_failed(error.failure))
    finally:
        # Only now, so that the answer does not wait for it.
        if work.status_line:
            await work.status_line.clear()


async def _answer(work: Attempt, turn: Answer, context: Context, notices: list[str]) -> None:
    model, memory, text = work.services.model, context.memory, context.message.text
    basis, footer = Basis(earlier=context.earlier), ""
    prepared, outcome = Prepared(context), Outcome()
    if memory and (asked := sections_asked(text)) and not (model and asks_for_more(text)):
        waiting = await work.services.store.read(pending, memory.project)
        others = await work.services.store.read(other_packs, context.channel)
        today = context.speaker.local(context.now).date()
        words = pack.sections(asked, memory.pack, waiting, today)
        footer = pack.also_readable([each.project for each in others])
    elif memory and not turn.attachments and (stored := framing.from_storage(memory, text, context.earlier)):
        words, footer = stored, framing.reasons(memory, text)
    elif notices and not text and not context.message.files:
        words = ""
    elif model is None:
        understood = await _understood(work, context)
        words = framing.without_model(understood.memory, text, context.earlier, grammar.hint_for(text))
    else:
        for prepare in hooks.prepares:
            prepared = await prepare(work, prepared)
        words, status, footer, basis, outcome = await _ask(work, turn, await _understood(work, prepared.context), model)
        notices = [framing.ahead(words, status, work.services.options.reply_messages), *notices]
        footer = paragraphs(status, footer)
        words = paragraphs(words, outcome.reply.text if outcome.reply else None)
    # A card says all that is needed, unless the model spoke too.
    card_alone = outcome.preview is not None and not (words or any(notices))
    if memory and context.channel.direct and context.session.started_at == context.message.at:
        footer = paragraphs(footer, projects.in_use(memory.project))
    reply = Reply(paragraphs(*notices, words, prepared.notice, footer))

    def save(tx: Tx, kept: str) -> None:
        answers.save_answer(tx, turn, context.channel, context.message, None if card_alone else reply, kept, basis)
        put_up(tx, context, outcome, turn.key if card_alone else None)

    card = errand_wording.remembered(outcome.preview.commands, None) if outcome.preview else None
    await finish_answer(work, turn, prepared, paragraphs(talk.remembered(words), card), save)


async def _understood(work: Attempt, context: Context) -> Context:
    """The message is embedded once, for decisions and talk alike, and only if there is something to search."""
    services, topic = work.services, topic_of(context)
    if not (services.embedder and context.memory and subject(topic)):
        return context
    if context.memory.pack.revision == 0 and not await services.store.glance(where_to_look, context):
        return context
    meaning = await meaning_of(services, topic)
    return await services.store.read(with_meaning, context, meaning) if meaning else context


async def finish_answer(
    work: Attempt, turn: Answer, prepared: Prepared, answer: str, save: Callable[[Tx, str], None]
) -> None:
    """`save` stores the answer as it is given, and queues the reply."""
    if prepared.keep:
        await prepared.keep(answer)

    def finish(tx: Tx) -> None:
        save(tx, "" if prepared.keep else answer)
        for tell in hooks.answered:
            tell(tx, turn, prepared)

    await finish_with_post(work, turn, prepared.context.channel.id, finish)


async def _ask(work: Attempt, turn: Answer, context: Context, model: Model) -> tuple[str, str, str, Basis, Outcome]:
    """The model's words, the status of what they bear on, the other notes, what it was shown, and what it prepared."""
    services, text, so_far = work.services, context.message.text, [""]
    watched = framing.Watched(model)
    asking = Asking(work, watched, context)

    async def status(words: str) -> str:
        """Read afresh, since people may vote while the model writes."""
        if not ((memory := context.memory) and words):
            return ""
        words = without_their_ids(context, words)
        ids = framing.touched(memory, text, words, watched.shown)
        if any(name[0] == "P" for name in ids):
            memory = await services.store.glance(with_status, memory, context.channel, ids)
        return framing.status_of(memory, ids, words)

    def written() -> str:
        return framing.as_written(so_far[0], services.options.name)

    def basis() -> Basis:
        behind = [source for section in context.sections for source in section.sources]
        recalled = [hit.message for hit in asking.seen]
        return Basis(
            context.session.project_id,
            context.earlier,
            recalled,
            behind,
            context.notes,
            tuple(dict.fromkeys(watched.shown)),
        )

    call = asking.answer(lambda words: so_far.__setitem__(0, words))
    completion = await _showing_work(work, turn, context, call, written, basis, status)
    said = completion.text if asking.outcome else usable.begun(completion).text
    words = framing.fenced(framing.as_written(said, services.options.name))
    if not (words or asking.outcome):
        raise usable.misshapen()
    source = framing.source(context.memory, text, without_their_ids(context, words)) if context.memory else ""
    cited = drawn_on(asking.seen, text, completion.text) if asking.seen else []
    untold = asking.left_out - {
        each.id for each in context.earlier if each.id in asking.left_out and services.refusals.told_of(each)
    }
    notes = (
        errand_wording.only_words() if errand_wording.DONE_MARK in html.unescape(words) else None,
        talk.cut_short() if completion.cut else None,
        talk.partly_read() if asking.clipped else None,
        talk.out_of_steps(services.options.tool_steps) if asking.out_of_steps else None,
        talk.thread_left_out(asking.lost_thread) if asking.lost_thread else None,
        talk.refused_left_out(len(untold)) if untold and not asking.lost_thread else None,
        talk.without_tools() if asking.lost_tools else None,
    )
    footer = paragraphs(*notes, from_talk(cited, linker(services), context.now), source)
    return words, await status(words), footer, basis(), asking.outcome or Outcome()


async def _draft(work: Attempt, turn: Answer, context: Context) -> None:
    model, memory = work.services.model, context.memory
    if name := skill_to_save(apart(context.message.text)[0] if turn.quoting else context.message.text):
        skill = await _showing_work(work, turn, context, write_skill(work, context, name), str)
        await work.finish(offer_skill, turn, context, skill, model is not None)
        return
    changes: Sequence[Change] = ()
    if memory and (context.earlier or turn.quoting):
        changes = await _showing_work(work, turn, context, _write_up(work, turn, for_the_project(context)), str)
    if changes and memory:
        await work.finish(answers.offer_draft, turn, context.channel, memory.project, context.message, changes)
    else:
        reply = draft_wording.nothing_to_draft() if model else draft_wording.needs_a_model()
        await work.finish(answers.show, turn, context.channel, reply if memory else projects.no_project())


async def _write_up(work: Attempt, turn: Answer, context: Context) -> Sequence[Change]:
    # With a forward, it is that which is to be drafted.
    for draft in () if turn.quoting else hooks.drafts_thread:
        if changes := await draft(work, context):
            return changes
    # An idea that nobody has agreed to yet is still worth proposing.
    model = work.services.model
    text = await drafting.write_up(model, context, work.services.options) if model else None
    return [ItemChange(None, Item(Kind.DECISION, 0, text))] if text else ()


async def _showing_work(
    work: Attempt,
    turn: Answer,
    context: Context,
    call: Awaitable[T],
    so_far: Callable[[], str],
    basis: Callable[[], Basis] = Basis,
    status: Callable[[str], Awaitable[str]] | None = None,
) -> T:
    """Once an answer is slow, show that it is coming, and then its text as it grows."""
    services = work.services
    due_at = services.clock.now() + services.options.patience

    async def show() -> None:
        if (early := due_at - services.clock.now()) > timedelta(0):
            await services.clock.sleep(early.total_seconds())
        line = work.status_line = StatusLine(services.platforms.get(turn.installation), turn.place)
        shown = None
        while True:
            platform = services.platforms.get(turn.installation)
            text = so_far()
            has_line = shown is None and await line.keep_up(services.clock.now())
            if (text or not has_line) and text != shown and platform and platform.can_stream(turn.place):
                reply = talk.working(text, await status(text) if status else "")
                await work.write(answers.show_so_far, turn, context.channel, reply, basis())
                shown = text
            # Those still waiting for their first sign ask sooner, and not all at the same moment.
            await services.clock.sleep(random.uniform(0.25, 0.75) if shown is None else _SECONDS_BETWEEN_EDITS)

    showing = asyncio.create_task(show())
    # The final write meets whatever stopped the showing, and deals with it there.
    showing.add_done_callback(lambda task: task.cancelled() or task.exception())
    try:
        return await call
    finally:
        showing.cancel()


@handles(CheckDraft)
async def check_draft(work: Attempt, job: CheckDraft) -> None:
    def read(tx: Tx) -> tuple[str, tuple[Item, ...]]:
        draft = tx.drafts.find(id=job.draft_id)
        if draft is None:
            return "", ()
        return text_of(draft.changes), tx.revisions.pack(tx.projects.get(draft.project_id)).section(Kind.BOUNDARY)

    text, boundaries = await work.services.store.read(read)
    broken: list[Item] = []
    unchecked = False
    if text and boundaries and (model := work.services.model):
        # The warning is a help. Without it the author still sees the boundaries.
        try:
            broken = await drafting.broken_boundaries(model, text, boundaries)
        except ModelFailed as error:
            logger.error("the model failed", cause=str(error))
            unchecked = True
    await work.finish(drafts.show_draft, job, broken, unchecked=unchecked)


async def take_shortcut(work: Attempt, turn: Answer, context: Context) -> bool:
    if turn.quoting:
        # Someone else's words ask for nothing. They are at hand, as a file's are.
        words, quotation = apart(context.message.text)
        files = f"{context.message.files}\n{quotation}".strip()
        context = replace(context, message=replace(context.message, text=words, files=files))
    for handler in hooks.shortcut:
        await handler(work, turn, context)
        if work.finished:
            return True
    return False
