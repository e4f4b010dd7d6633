"""Fetching a source from the platform, and storing it to be read."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from minutebook.bot.events import WORDLESS, Attachment, Said
from minutebook.bot.features.capture.actions import beginning, reading
from minutebook.bot.features.capture.actions.beginning import BATCH
from minutebook.bot.features.capture.jobs import Carrier, GatherSource
from minutebook.bot.features.capture.reads import is_in_doubt, rests_on
from minutebook.bot.features.capture.rules.excerpts import in_batches, name_of, of_document
from minutebook.bot.features.capture.wording import replies
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.documents import causes
from minutebook.bot.formats.documents.passages import Document, Unreadable
from minutebook.bot.formats.documents.reading import as_text
from minutebook.bot.hooks import handles
from minutebook.bot.ports.platform import Place, PlatformError, TooLarge
from minutebook.bot.reads.projects import person_in
from minutebook.bot.rules.excerpts import as_file
from minutebook.bot.workers.attempts import Attempt, Later
from minutebook.bot.workers.confirming import read_again
from minutebook.bot.workers.documents import read_document
from minutebook.bot.workers.reading import download, retry_or_log
from minutebook.storage.records.captures import Capture
from minutebook.storage.records.places import Channel
from minutebook.storage.tx import Tx

_MOST_FILES, _MOST_MESSAGES = 10, 1000
# Around a pinned message: how many before it are read, and how many after.
_BEFORE_A_PIN, _AFTER_A_PIN = 30, 10
# A direct message is one endless thread, so only its end counts. A file counts if it is among the last few messages.
_LATELY, _LAST_FEW = timedelta(days=1), 4
_PICTURES = ("image/", "audio/", "video/", WORDLESS)


@handles(GatherSource, apologise=reading.give_up)
async def gather(work: Attempt, job: GatherSource) -> None:
    store, options = work.services.store, work.services.options
    if not (found := await store.read(_request, job)):
        return
    capture, channel, source, zone = found
    await work.write(beginning.start_over, capture, options)
    notices: list[str] = []
    carriers: Sequence[Carrier] = [job.carrier] if job.carrier else []
    ids: Sequence[int] = []
    if job.since:
        await confirm_readers(work, capture)
        ids = await store.read(lambda tx: tx.captures.talk(source.id, job.since))
    elif not job.carrier:
        ids, carriers = await _thread(work, capture, channel, notices)
    files = await _store_files(work, capture, channel, carriers, notices, asked_for=job.carrier is not None)
    for at in range(0, len(ids), BATCH):
        await work.write(beginning.add_talk, capture.id, ids[at : at + BATCH], zone, options)
    await work.finish(beginning.gathered, job, files, notices, with_model=work.services.model is not None)


async def confirm_readers(work: Attempt, capture: Capture) -> None:
    """Before another channel's talk is read or shown here."""
    for channel in await work.services.store.read(rests_on, capture):
        await read_again(work, channel)
    if await work.services.store.read(is_in_doubt, capture):
        raise Later


def _request(tx: Tx, job: GatherSource) -> tuple[Capture, Channel, Channel, ZoneInfo] | None:
    capture = tx.captures.find(id=job.capture_id)
    if not (capture and capture.channel_id and capture.source_id and capture.account_id):
        return None
    channel = tx.channels.get(capture.channel_id)
    zone = ZoneInfo(person_in(tx, channel, tx.accounts.get(capture.account_id)).zone)
    return capture, channel, tx.channels.get(capture.source_id), zone


async def _thread(
    work: Attempt, capture: Capture, channel: Channel, notices: list[str]
) -> tuple[Sequence[int], Sequence[Carrier]]:
    """The ids of its stored messages, and those of its messages that have files."""
    services, root = work.services, None if channel.direct else capture.thread
    platform, lately = services.platform(channel.installation), capture.created_at - _LATELY
    try:
        if root:
            said = list(await platform.thread(Place(channel.external_id, root), _MOST_MESSAGES))
        else:
            said = [each for each in await platform.history(channel.external_id, lately, ()) if isinstance(each, Said)]
    except PlatformError as error:
        retry_or_log(work, error, "cannot read the thread")
        said = []
        notices.append(replies.THREAD_UNREAD)
    if len(said) > _MOST_MESSAGES:
        notices.append(replies.thread_cut(_MOST_MESSAGES))
    if capture.pinned:
        with_files = [each for each in said if each.id == capture.pinned and _documents(each.attachments)]
    else:
        with_files = [each for each in (said if root else said[-_LAST_FEW:]) if _documents(each.attachments)]
    carriers = await work.write(beginning.note_carriers, capture, with_files[0 if root else -1 :], services.options)
    thread_id = await work.write(beginning.keep_thread, capture, root, said, services.options) if root else None
    if carriers and not root:
        return [], carriers
    since = None if root or capture.pinned else lately
    return await services.store.read(_talk, capture, channel, since, thread_id), carriers


def _talk(tx: Tx, capture: Capture, channel: Channel, since: datetime | None, thread_id: int | None) -> Sequence[int]:
    ids = tx.captures.talk(channel.id, since, thread_id)
    if not capture.pinned:
        return ids
    pinned = tx.messages.find(channel_id=channel.id, external_id=capture.pinned)
    if pinned is None or pinned.id not in ids:
        return []
    at = ids.index(pinned.id)
    return ids[max(at - _BEFORE_A_PIN, 0) : at + _AFTER_A_PIN + 1]


def _documents(attachments: Sequence[Attachment]) -> list[Attachment]:
    return [each for each in attachments if not each.media_type.startswith(_PICTURES)]


async def _store_files(
    work: Attempt,
    capture: Capture,
    channel: Channel,
    carriers: Sequence[Carrier],
    notices: list[str],
    *,
    asked_for: bool,
) -> list[str]:
    """One at a time. Returns the names of those that could be read. A thread's pictures are passed over in silence."""
    attachments = [
        (carrier.message, each)
        for carrier in carriers
        for each in (carrier.attachments if asked_for else _documents(carrier.attachments))
    ]
    names, position = [], 0
    texts: dict[str, list[str]] = defaultdict(list)
    for message, attachment in attachments[:_MOST_FILES]:
        try:
            document = await _fetch(work, channel, attachment)
        except Unreadable as error:
            notices.append(replies.unreadable(name_of(attachment.name), str(error)))
            continue
        if document.warning:
            notices.append(replies.partly_read(name_of(attachment.name), document.warning))
        stretch = await asyncio.to_thread(of_document, capture.id, position, document)
        for batch in in_batches(stretch, BATCH):
            await work.write(beginning.add_stretch, capture.id, batch, work.services.options)
        position += len(stretch.excerpts)
        names.append(name_of(attachment.name))
        texts[message].append(as_file(names[-1], await asyncio.to_thread(redact, as_text(document))))
    for message, files in texts.items():
        await work.write(beginning.keep_files, capture.id, message, "\n".join(files))
    if len(attachments) > _MOST_FILES:
        notices.append(replies.too_many_files(_MOST_FILES))
    return names


async def _fetch(work: Attempt, channel: Channel, attachment: Attachment) -> Document:
    options = work.services.options
    limit = options.document_bytes
    try:
        data = await download(work, channel.installation, attachment, limit)
    except TooLarge:
        raise Unreadable(causes.too_large(limit)) from None
    if data is None:
        raise Unreadable(replies.NOT_FETCHED)
    return await read_document(attachment.name, data, options)
