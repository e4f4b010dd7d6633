"""Carrying a message: hearing the request in plain words, and sending once its author has confirmed."""

from dataclasses import replace

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions import answers
from minutebook.bot.actions.posting import whisper
from minutebook.bot.features.tell import actions, wording
from minutebook.bot.features.tell.formats import Errand, read_errand, says_yes
from minutebook.bot.features.tell.jobs import DropRelay, SendRelay
from minutebook.bot.features.tell.reads import access_destination
from minutebook.bot.formats.text import clean
from minutebook.bot.hooks import handles
from minutebook.bot.jobs import Answer
from minutebook.bot.origin import Origin
from minutebook.bot.persona import prompt, usable
from minutebook.bot.persona.context import Context, for_the_project
from minutebook.bot.ports.model import ModelFailed, Request
from minutebook.bot.ports.platform import PlatformError
from minutebook.bot.reads.projects import person_in, project_id_of
from minutebook.bot.reply import Refused
from minutebook.bot.wording import talk
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.places import Channel
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
_WRITE = (
    "Write the message that the last speaker wants passed on: a few plain sentences in their language, for readers "
    "who have not seen this conversation. Reply with that message and nothing else."
)


def _origin(turn: Answer, context: Context) -> Origin:
    message = context.message.external_id
    return Origin(context.channel, context.now, None if turn.place.thread == message else turn.place.thread, message)


@hooks.shortcut
async def carry_in_plain_words(work: Attempt, turn: Answer, context: Context) -> None:
    errand = read_errand(context.message.text)
    if errand is None:
        return
    try:
        text = await _written(work, context, errand.place) if errand.to_write else errand.text
    except ModelFailed as error:
        logger.error("the model failed", cause=str(error))
        await work.finish(answers.show, turn, context.channel, talk.by_hand(error.failure, wording.needs_the_words()))
        return
    if not text:
        await work.finish(answers.show, turn, context.channel, wording.needs_the_words())
        return

    def offer(tx: Tx, errand: Errand) -> None:
        origin = _origin(turn, context)
        try:
            actions.offer_relay(tx, context.speaker, origin, errand.place, text, work.services.link)
        except Refused as refusal:
            whisper(tx, origin, context.speaker.account, refusal.reply)

    await work.finish(offer, errand)


async def _written(work: Attempt, context: Context, place: str) -> str:
    def stays_in_the_project(tx: Tx) -> bool:
        try:
            to, _ = access_destination(tx, context.speaker, context.channel, place, work.services.link)
        except Refused:
            return False
        return project_id_of(tx, to) == context.session.project_id

    if (model := work.services.model) is None:
        return ""
    shared = for_the_project(context)
    if not await work.services.store.read(stays_in_the_project):
        shared = replace(shared, memory=None)
    lines = prompt.build(shared, work.services.options, _WRITE).lines
    return clean(usable.whole(await model.complete(Request(lines, max_tokens=400))).text)


@hooks.shortcut
async def confirm_in_plain_words(work: Attempt, turn: Answer, context: Context) -> None:
    def just_shown(tx: Tx) -> int | None:
        """A yes counts only in the same thread, with nothing said in between that it could be meant for."""
        waiting = tx.relays.where(
            person_id=turn.person_id, channel_id=context.channel.id, thread=context.thread.external_id
        )
        at = actions.offered_at(tx, waiting[-1]) if waiting else None
        since = [each for each in context.earlier if at and each.at > at and each.external_id != waiting[-1].message]
        return waiting[-1].id if at and not since else None

    if says_yes(context.message.text) and (number := await work.services.store.read(just_shown)):
        await work.finish(actions.confirm_relay, context.speaker, _origin(turn, context), number)


@handles(SendRelay)
async def send(work: Attempt, job: SendRelay) -> None:
    def read(tx: Tx) -> tuple[Channel | None, set[str]]:
        if (relay := tx.relays.find(id=job.relay_id)) is None:
            return None, set()
        to = tx.channels.get(relay.to_channel_id)
        accounts = tx.accounts.where(person_id=relay.person_id, installation=to.installation)
        return to, {account.external_id for account in accounts}

    to, accounts = await work.services.store.read(read)
    try:
        info = await work.services.platform(to.installation).channel(to.external_id) if to else None
    except PlatformError as error:
        logger.warning("cannot check who may post", cause=str(error))
        await work.finish(_conclude, job, None)
        return
    await work.finish(_conclude, job, info is not None and any(map(info.may_post, accounts)))


def _conclude(tx: Tx, job: SendRelay, allowed: bool | None) -> None:
    origin = Origin(tx.channels.get(job.channel_id), tx.now, job.thread, token=job.token)
    person = person_in(tx, origin.channel, tx.accounts.get(job.account_id))
    if allowed is None:
        whisper(tx, origin, person.account, wording.cannot_check())
    else:
        actions.send_relay(tx, person, origin, job.relay_id, allowed=allowed)


@handles(DropRelay)
async def drop(work: Attempt, job: DropRelay) -> None:
    await work.finish(actions.drop_relay, job.relay_id)
