"""What a turn fetches from the platform first: the thread so far, and attachments."""

import asyncio
from collections.abc import Sequence

import structlog

from minutebook.bot.actions import answers, sessions
from minutebook.bot.earlier import as_context
from minutebook.bot.events import WORDLESS, Attachment, Said
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.formats.documents import causes
from minutebook.bot.formats.documents.passages import Unreadable
from minutebook.bot.formats.documents.reading import PACKED, TRANSCRIPTS, as_text, is_packed
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.jobs import Answer
from minutebook.bot.options import Options
from minutebook.bot.ports.platform import PlatformError, TooLarge, Unavailable
from minutebook.bot.reads.sessions import MOST_MESSAGES
from minutebook.bot.rules.excerpts import as_file
from minutebook.bot.wording import talk
from minutebook.bot.wording.memory import credential_in_file
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.documents import read_document
from minutebook.storage.records.places import Thread
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
_NEVER_TEXT = ("image/", "audio/", "video/", "application/zip", WORDLESS)
_DOCUMENTS = ("application/pdf", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", "text/vtt")
_MOST_FILES = 10
# How often a job waits for the platform before it goes on without.
_TRIES = 2


async def read_thread(work: Attempt, turn: Answer, thread: Thread) -> None:
    if thread.complete:
        return
    try:
        found = await work.services.platform(turn.installation).thread(turn.place, MOST_MESSAGES)
    except PlatformError as error:
        retry_or_log(work, error, "cannot read the thread")
    else:
        await work.write(_fill, thread, found, work.services.options)


def _fill(tx: Tx, thread: Thread, found: Sequence[Said], options: Options) -> None:
    channel = tx.channels.get(thread.channel_id)
    sessions.fill_thread(tx, thread, filter(None, (as_context(tx, channel, thread, said, options) for said in found)))


async def read_attachments(work: Attempt, turn: Answer) -> list[str]:
    """Store the text of the message's files. Returns a notice for each one that could not be read."""
    if not turn.attachments:
        return []
    files = []
    notices: list[str] = []
    for attachment in turn.attachments[:_MOST_FILES]:
        name = one_line(attachment.name, 100)
        text, notice = await _read(work, turn.installation, attachment, name)
        notices += filter(None, [notice])
        if text is not None:
            if (kept := await asyncio.to_thread(redact, text)) != text:
                notices.append(credential_in_file(name))
            files.append(as_file(name, kept))
    notices += [talk.unreadable(each.name, talk.too_many_files(_MOST_FILES)) for each in turn.attachments[_MOST_FILES:]]
    await work.write(answers.save_files, turn.message_id, "\n".join(files))
    return notices


async def _read(work: Attempt, installation: str, attachment: Attachment, name: str) -> tuple[str | None, str]:
    """The text, if there is any, and a notice."""
    options = work.services.options
    document = attachment.name.lower().endswith((*PACKED, *TRANSCRIPTS)) or attachment.media_type in _DOCUMENTS
    limit = options.document_bytes if document else options.attachment_bytes
    if not document and attachment.media_type.startswith(_NEVER_TEXT):
        return None, talk.unreadable(name, talk.NOT_TEXT)
    try:
        if (data := await download(work, installation, attachment, limit)) is None:
            return None, talk.unreadable(name, talk.NOT_FETCHED)
        if not (document or is_packed(data)):
            # Code and logs keep their layout.
            return clean(decode(data)), ""
        read = await read_document(name, data, options)
    except TooLarge:
        if document:
            return None, talk.unreadable_document(name, causes.too_large(limit))
        return None, talk.unreadable(name, talk.too_large(limit))
    except NotText:
        return None, talk.unreadable(name, talk.NOT_TEXT)
    except Unreadable as error:
        return None, talk.unreadable_document(name, str(error))
    return as_text(read), read.warning and talk.partly_unreadable(name, read.warning)


async def download(work: Attempt, installation: str, attachment: Attachment, limit: int) -> bytes | None:
    """None if the platform would not give it. Raises `TooLarge`."""
    if attachment.size > limit:
        raise TooLarge(limit)
    try:
        return await work.services.platform(installation).download(attachment, limit)
    except TooLarge:
        raise
    except PlatformError as error:
        retry_or_log(work, error, "cannot download an attachment")
        return None


def retry_or_log(work: Attempt, error: PlatformError, event: str) -> None:
    if isinstance(error, Unavailable) and work.entry.attempts < _TRIES:
        raise error
    logger.warning(event, cause=str(error))
