"""Clones: hearing the request, taking their steps, and merging what they found."""

from dataclasses import replace

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions import answers
from minutebook.bot.features.clones import actions, persona, wording
from minutebook.bot.features.clones.formats import Wish, calls_it_off, options_in, read_wish
from minutebook.bot.features.clones.jobs import CloneStep, ExpireCloneNotes, ForkJob, ForkUnderPost, MergeClones
from minutebook.bot.features.clones.persona import FEWEST_MESSAGES, compose
from minutebook.bot.features.clones.reads import citable, in_its_project, may_be_told, running_for
from minutebook.bot.features.clones.rules import cards
from minutebook.bot.features.clones.rules.merging import gathered
from minutebook.bot.features.work.rules.permissions import Act
from minutebook.bot.formats.text import terms
from minutebook.bot.hooks import handles
from minutebook.bot.jobs import Answer
from minutebook.bot.persona import tools, usable
from minutebook.bot.persona.context import Context, gather
from minutebook.bot.ports.model import Completion, Failure, ModelFailed, Request
from minutebook.bot.rules.hits import Hit
from minutebook.bot.wording import talk
from minutebook.bot.wording.search import Link
from minutebook.bot.workers.attempts import Attempt, Later
from minutebook.bot.workers.recalling import linker, meaning_of, unconfirmed
from minutebook.storage.records.clones import Clone, Fork, Stage
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
# Nobody is waiting on a step, so it can sit out a short outage of the model.
_RETRIES = 2
_SECONDS_FOR_A_LIST = 2
# How far back a list is taken for "these options" without asking the model.
_RECENT = 6


@hooks.shortcut
async def fork_in_plain_words(work: Attempt, turn: Answer, context: Context) -> None:
    if (wish := read_wish(context.message.text)) is None:
        return
    if work.services.model is None:
        await work.finish(answers.show, turn, context.channel, wording.needs_a_model())
        return
    try:
        subjects = wish.subjects or await _meant(work, context, wish)
    except ModelFailed as error:
        logger.error("the model failed", cause=str(error))
        await work.finish(answers.show, turn, context.channel, talk.by_hand(error.failure, wording.which_options()))
        return
    if subjects:
        await work.finish(actions.start, turn, context, subjects, work.services.options)
    else:
        await work.finish(answers.show, turn, context.channel, wording.which_options())


@handles(ForkUnderPost)
async def fork_from_slash_command(work: Attempt, job: ForkUnderPost) -> None:
    await work.finish(actions.ask_under_post, job, work.services.options)


async def _meant(work: Attempt, context: Context, wish: Wish) -> tuple[str, ...]:
    said = [text for each in context.earlier for text in (each.text, each.answer) if text]
    texts = [context.message.files, *said[: -_RECENT - 1 : -1]]
    if listed := next(filter(None, (options_in(text, wish.count) for text in texts)), None):
        return listed
    stored = replace(context, notes=())
    listed = persona.read_listing(usable.whole(await _ask(work, persona.listing(stored, work.services.options))))
    # A model that finds no options may make some up.
    words = terms(" ".join([context.message.text, context.message.files, *said]))
    return listed if wish.count in (None, len(listed)) and all(words & terms(each) for each in listed) else ()


@hooks.shortcut
async def cancel_in_plain_words(work: Attempt, turn: Answer, context: Context) -> None:
    def latest(tx: Tx) -> Fork | None:
        forks = running_for(tx, context.speaker.id)[::-1]
        return next((each for each in forks if tx.messages.get(each.message_id).thread_id == turn.thread_id), None)

    def cancel(tx: Tx) -> None:
        if fork := latest(tx):
            actions.cancel(tx, context.speaker, fork)
        answers.show(tx, turn, context.channel, wording.cancelled(fork) if fork else wording.no_such_fork())

    if not calls_it_off(context.message.text):
        return
    if await work.services.store.read(latest):
        await work.finish(cancel)


async def _ask(work: Attempt, request: Request) -> Completion:
    if work.services.model is None:
        raise ModelFailed(Failure.MISCONFIGURED, "Clones need a model. Set MINUTEBOOK_MODEL.")
    return usable.begun(await work.services.model.complete(request))


def _read(tx: Tx, job: ForkJob) -> tuple[Context, list[Clone]] | None:
    """The asking turn's context, with the pack as it was at the fork. None if the fork cannot go on."""
    fork = tx.forks.find(id=job.fork_id)
    context = gather(tx, job.turn) if fork and in_its_project(tx, fork) and may_be_told(tx, fork) else None
    if not (fork and context):
        return None
    if memory := context.memory:
        context = replace(context, memory=replace(memory, pack=tx.revisions.pack(memory.project, fork.revision)))
    return context, tx.clones.where(fork_id=fork.id)


async def _begin(work: Attempt, job: ForkJob) -> tuple[Context, list[Clone]] | None:
    def settle(tx: Tx) -> None:
        if actions.standing(tx, job):
            raise Later

    if (found := await work.services.store.read(_read, job)) is None:
        await work.finish(settle)
    return found


@handles(CloneStep, apologise=actions.give_up)
async def take_step(work: Attempt, job: CloneStep) -> None:
    if (begun := await _begin(work, job)) is None:
        return
    context, clone = begun[0], next(each for each in begun[1] if each.id == job.clone_id)
    found, hits = await _look_up(work, context, clone)
    if (step := persona.next_step(clone, found, work.services.options)) is None:
        await work.finish(actions.save_step, job, replace(clone, stage=Stage.OUT_OF_TOKENS))
        return
    stage, request = step
    try:
        completion = await _ask(work, request)
        # Working notes may break off. A report that does would pass for all that was found.
        if stage is Stage.REPORTING:
            usable.whole(completion)
    except ModelFailed as error:
        logger.error("the model failed", cause=str(error))
        if error.failure is Failure.UNAVAILABLE and work.entry.attempts < _RETRIES:
            raise Later from None
        await work.finish(actions.save_step, job, replace(clone, stage=Stage.FAILED, failure=error.failure.value))
        return
    shown = tuple(hit.message for hit in hits)
    clone = replace(clone, seen=tuple(dict.fromkeys([*(each.id for each in shown), *clone.seen])))
    if stage is Stage.LOOKING:
        clone = persona.after_looking(clone, completion)
    else:
        seen = await work.services.store.read(lambda tx: tx.messages.among(clone.seen))
        items = await work.services.store.read(citable, job.fork_id, at_the_fork=True)
        clone = persona.after_reporting(clone, completion, items, seen)
    clone = replace(clone, steps=clone.steps + 1, spent=clone.spent + persona.cost(request, completion))
    await work.finish(actions.save_step, job, clone, shown)


async def _look_up(work: Attempt, context: Context, clone: Clone) -> tuple[str, tuple[Hit, ...]]:
    if not clone.query:
        return "", ()
    cards.require(clone.card, Act.SEARCH)
    asked, meaning = tools.Asked(tools.SEARCH, clone.query), await meaning_of(work.services, clone.query)
    found = await work.services.store.read(tools.fetch, context, asked, meaning)
    doubted = {hit.channel for hit in found.hits if unconfirmed(work.services, context.channel, hit)}
    just_asked = await work.write(actions.ask_who_reads, doubted, work.entry.id) if doubted else False
    if just_asked:
        raise Later(_SECONDS_FOR_A_LIST)
    found = replace(found, hits=tuple(hit for hit in found.hits if hit.channel not in doubted))
    room = persona.room_for_found(clone, work.services.options)
    return tools.result(context, asked, found, room, clone.subject), found.hits


def _post_merged(
    tx: Tx, job: MergeClones, advice: persona.Advice, link: Link, most_messages: int = FEWEST_MESSAGES
) -> None:
    """All that decides what may be said is read in the transaction that says it."""
    if (fork := actions.standing(tx, job)) and (context := gather(tx, job.turn)):
        answer = compose(tx, context, fork, advice, link, most_messages)
        actions.conclude(tx, fork, answer.texts, answer.reply, talk.remembered(answer.words))


@handles(MergeClones, apologise=lambda tx, job: _post_merged(tx, job, persona.Advice(), lambda hit: None))
async def merge(work: Attempt, job: MergeClones) -> None:
    if (begun := await _begin(work, job)) is None:
        return
    advice = persona.Advice()
    if findings := gathered(begun[1]):
        try:
            request = persona.merging(begun[0], work.services.options, findings)
            advice = persona.read_advice(usable.whole(await _ask(work, request)))
        except ModelFailed as error:
            logger.warning("merging without the model", cause=str(error))
            advice = persona.Advice(failed=True)
    await work.finish(_post_merged, job, advice, linker(work.services), work.services.options.reply_messages)


@handles(ExpireCloneNotes)
async def expire_notes(work: Attempt, job: ExpireCloneNotes) -> None:
    await work.finish(actions.expire_notes, job.clone_id)
