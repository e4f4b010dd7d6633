"""What a turn fetches from the platform first: the thread so far, and attachments."""

from collections.abc import Sequence

import structlog

from minutebook.bot.actions import answers, sessions
from minutebook.bot.earlier import as_context
from minutebook.bot.events import WORDLESS, Attachment, Said
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.jobs import Answer
from minutebook.bot.options import Options
from minutebook.bot.ports import Platform
from minutebook.bot.ports.platform import PlatformError, TooLarge, Unavailable
from minutebook.bot.reads.sessions import MOST_MESSAGES
from minutebook.bot.wording import talk
from minutebook.bot.wording.memory import credential_in_file
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.places import Thread
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
_NEVER_TEXT = ("image/", "audio/", "video/", "application/pdf", "application/zip", WORDLESS)
_MOST_FILES = 10
# How often a turn waits for the platform before it goes on without.
_TRIES = 2


async def read_thread(work: Attempt, turn: Answer, thread: Thread) -> None:
    if thread.complete:
        return
    try:
        found = await work.services.platform(turn.installation).thread(turn.place, MOST_MESSAGES)
    except PlatformError as error:
        _retry_or_log(work, error, "cannot read the thread")
    else:
        await work.write(_fill, thread, found, work.services.options)


def _fill(tx: Tx, thread: Thread, found: Sequence[Said], options: Options) -> None:
    channel = tx.channels.get(thread.channel_id)
    sessions.fill_thread(tx, thread, filter(None, (as_context(tx, channel, thread, said, options) for said in found)))


async def read_attachments(work: Attempt, turn: Answer) -> list[str]:
    """Store the text of the message's files. Returns a notice for each one that could not be read."""
    if not turn.attachments:
        return []
    platform, files, notices = work.services.platform(turn.installation), [], []
    for attachment in turn.attachments[:_MOST_FILES]:
        text, cause = await _read(work, platform, attachment)
        name = one_line(attachment.name, 100)
        if cause:
            notices.append(talk.unreadable(name, cause))
        else:
            if (kept := redact(text)) != text:
                notices.append(credential_in_file(name))
            files.append(f"<file name={name!r}>\n{kept}\n</file>")
    notices += [talk.unreadable(each.name, talk.too_many_files(_MOST_FILES)) for each in turn.attachments[_MOST_FILES:]]
    await work.write(answers.save_files, turn.message_id, "\n".join(files))
    return notices


async def _read(work: Attempt, platform: Platform, attachment: Attachment) -> tuple[str, str | None]:
    limit = work.services.options.attachment_bytes
    if attachment.media_type.startswith(_NEVER_TEXT):
        return "", talk.NOT_TEXT
    if attachment.size > limit:
        return "", talk.too_large(limit)
    try:
        return clean(decode(await platform.download(attachment, limit))), None
    except TooLarge:
        return "", talk.too_large(limit)
    except NotText:
        return "", talk.NOT_TEXT
    except PlatformError as error:
        _retry_or_log(work, error, "cannot download an attachment")
        return "", talk.NOT_FETCHED


def _retry_or_log(work: Attempt, error: PlatformError, event: str) -> None:
    if isinstance(error, Unavailable) and work.entry.attempts < _TRIES:
        raise error
    logger.warning(event, cause=str(error))
