"""Reading a free reply under the digest. It ends in a card for its author, or in silence."""

from contextlib import suppress

import structlog

from minutebook.bot.actions.digests import ReadReply
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.digest_replies import offer
from minutebook.bot.commands.rehearsal import NoSuchForm
from minutebook.bot.hooks import handles
from minutebook.bot.origin import Origin
from minutebook.bot.persona.digest_replies import command_meant
from minutebook.bot.ports.model import ModelFailed
from minutebook.bot.reads.projects import person_in, project_id_of
from minutebook.bot.reply import Refused
from minutebook.bot.rules.digest import by_urgency
from minutebook.bot.rules.relevance import ranked
from minutebook.bot.rules.topics import ids_in
from minutebook.bot.services import Services
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.pack import Item, Kind
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
_MOST_SHOWN = 10


@handles(ReadReply)
async def read_reply(work: Attempt, job: ReadReply) -> None:
    services = work.services
    if (model := services.small_model or services.model) is None:
        return
    if (found := await services.store.read(_to_read, services, job)) is None:
        return
    call, likely, others = found
    # Nobody asked for this, so the main model is spent only where there is cause.
    if not (likely or (others and services.small_model)):
        return
    try:
        command = await command_meant(model, [*likely, *others][:_MOST_SHOWN], call.actor.name, call.text, call.today)
    except ModelFailed as error:
        logger.warning("a reply under the digest was not read", cause=str(error))
        return
    if command:
        await work.finish(_offer, services, job, call.text, command)


def _as_said(tx: Tx, services: Services, job: ReadReply) -> Call | None:
    """None if the message has been erased, or the channel has moved to another project."""
    message = tx.messages.find(id=job.message_id)
    if not (message and message.account_id):
        return None
    channel = tx.channels.get(message.channel_id)
    if project_id_of(tx, channel) != job.project_id:
        return None
    person = person_in(tx, channel, tx.accounts.get(message.account_id))
    origin = Origin(channel, message.at, job.thread, message.external_id)
    return Call(tx, services.options, person, origin, message.text, job.mentions, True, services.link)


def _to_read(tx: Tx, services: Services, job: ReadReply) -> tuple[Call, list[Item], list[Item]] | None:
    """With the questions that it names, shares words with or whose owner wrote it; and the other open ones."""
    if (call := _as_said(tx, services, job)) is None:
        return None
    questions, named = by_urgency(call.pack.section(Kind.QUESTION)), ids_in(call.text)
    handles = {account.handle for account in tx.accounts.where(person_id=call.actor.id)}
    likely = [each for each in questions if each.id in named]
    likely += [questions[match.position] for match in ranked(call.text, [each.text for each in questions])]
    likely += [each for each in questions if each.owner and each.owner.handle in handles]
    by_id = {each.id: each for each in likely}
    return call, list(by_id.values()), [each for each in questions if each.id not in by_id]


def _offer(tx: Tx, services: Services, job: ReadReply, text: str, command: str) -> None:
    call = _as_said(tx, services, job)
    if call and call.text == text:
        # It is a guess, so a wrong one is not worth a word.
        with suppress(Refused, NoSuchForm):
            offer(call, [command], private=job.private)
