"""Preferences in plain words, retention, and forgetting on a platform that keeps its history here."""

from datetime import datetime
from typing import Protocol, runtime_checkable

import structlog

from minutebook.bot import hooks
from minutebook.bot.actions import forgetting, preferences
from minutebook.bot.actions.forgetting import ForgetAccount, Prune, RewriteFile
from minutebook.bot.actions.posting import whisper
from minutebook.bot.actions.queues import queue
from minutebook.bot.formats.preferences import read_preferences, takes_it_back
from minutebook.bot.hooks import handles
from minutebook.bot.jobs import Answer
from minutebook.bot.origin import Origin
from minutebook.bot.persona.context import Context
from minutebook.bot.workers.attempts import Attempt, Later
from minutebook.storage.store import StoreUnavailable
from minutebook.storage.tx import Tx

logger = structlog.get_logger()


@runtime_checkable
class KeepsHistory(Protocol):
    """A platform whose messages are in a file of ours, and not on someone else's servers."""

    async def forget(self, account: str, until: datetime) -> None:
        """Erase what the account wrote, and its direct messages with the bot."""


@hooks.shortcut
async def preference(work: Attempt, turn: Answer, context: Context) -> None:
    message, speaker = context.message, context.speaker
    origin = Origin(context.channel, message.at, turn.place.thread, message.external_id)
    if not turn.attachments and (stated := read_preferences(message.text)):
        await (work.write if stated.more else work.finish)(preferences.save_stated, turn, speaker, origin, stated)
    elif takes_it_back(message.text):
        # "Undo that" is about a preference only straight after one.
        last = await work.services.store.read(preferences.last_change, speaker)
        theirs = [each.id for each in context.earlier if each.account_id == speaker.account.id]
        if last and theirs[-1:] == [last.message_id]:
            await work.finish(lambda tx: whisper(tx, origin, speaker.account, preferences.undo(tx, speaker)))


@hooks.at_start
def _start(tx: Tx) -> None:
    queue(tx, Prune())


@handles(Prune, persists=True)
async def prune(work: Attempt, job: Prune) -> None:
    await work.finish(forgetting.prune, work.services.options.retention)


@handles(RewriteFile, persists=True)
async def rewrite_file(work: Attempt, job: RewriteFile) -> None:
    try:
        await work.write(forgetting.rewrite_file)
    except StoreUnavailable as error:
        logger.error("cannot rewrite the database after `forget me`; free twice its size on disk", cause=str(error))
        raise Later(3600) from None


@handles(ForgetAccount, persists=True)
async def forget_account(work: Attempt, job: ForgetAccount) -> None:
    platform = work.services.platforms.get(job.installation)
    if isinstance(platform, KeepsHistory):
        await platform.forget(job.account, job.until)
