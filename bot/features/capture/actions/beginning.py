"""From a request to a source that is ready to be read."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, tzinfo

from minutebook.bot.actions import answers, sessions
from minutebook.bot.actions.posting import new_key
from minutebook.bot.actions.queues import log, queue, set_timer
from minutebook.bot.earlier import as_context
from minutebook.bot.events import Said
from minutebook.bot.features.capture.actions.cards import end, show
from minutebook.bot.features.capture.jobs import CaptureJob, Carrier, ExpireCapture, GatherSource, ReadPiece, lane_of
from minutebook.bot.features.capture.reads import twin_of
from minutebook.bot.features.capture.rules.checklist import LIFETIME, LONG_RUN, fingerprint, letters, passage_of
from minutebook.bot.features.capture.rules.excerpts import Stretch, name_of, of_document, of_talk
from minutebook.bot.features.capture.rules.pieces import estimate_tokens
from minutebook.bot.features.capture.wording import replies
from minutebook.bot.formats.documents.passages import Document
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.reads.forgetting import is_forgotten
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.captures import Capture, Phase
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx

# The excerpts stored in one transaction, so that no answer waits behind a long source.
BATCH = 500
_MOST_AT_ONCE = 3


def begin(
    tx: Tx,
    person: Person,
    project: Project,
    origin: Origin,
    name: str,
    *,
    source: Channel | None = None,
    since: datetime | None = None,
    carrier: Carrier | None = None,
    pinned: str | None = None,
) -> None:
    own = tx.captures.where(account_id=person.account.id)
    if len(running := [each for each in own if each.phase in (Phase.GATHERING, Phase.READING)]) >= _MOST_AT_ONCE:
        raise Refused(replies.too_many(running))
    channel = origin.channel
    where = (person.account.id, channel.id, origin.reply_thread, origin.message)
    capture = Capture(project.id, tx.now, *where, new_key(), pinned, channel.direct, (source or channel).id, name=name)
    capture = _add(tx, replace(capture, carriers=((carrier.message, carrier.sender),) if carrier else ()))
    log(tx, person, "CaptureBegun", project.id, capture=capture.id)
    queue(tx, GatherSource(capture.id, person.id, carrier, since))


def begin_offline(
    tx: Tx,
    project: Project,
    documents: Sequence[Document] = (),
    *,
    channel: Channel | None = None,
    since: datetime | None = None,
    with_model: bool,
    options: Options,
) -> Capture:
    """For the command line, which does the steps itself. The same source again goes on where it stopped."""
    name = ", ".join(name_of(each.name) for each in documents) or (channel.name if channel else "")
    capture = _add(tx, Capture(project.id, tx.now, source_id=channel.id if channel else None, name=name))
    for document in documents:
        capture = add_stretch(tx, capture.id, of_document(capture.id, capture.total, document), options)
    ids = tx.captures.talk(channel.id, since) if channel else []
    for at in range(0, len(ids), BATCH):
        capture = add_talk(tx, capture.id, ids[at : at + BATCH], UTC, options)
    capture = tx.captures.update(capture, with_model=with_model, phase=Phase.READING)
    if twin := twin_of(tx, capture):
        end(tx, capture, None)
        return twin
    if tx.settled.find(project_id=project.id, place=capture.digest):
        known = tx.candidates.delete(capture_id=capture.id)
        return tx.captures.update(capture, done=capture.total, tokens=0, known=max(known, 1))
    return capture


def _add(tx: Tx, capture: Capture) -> Capture:
    capture = tx.captures.add(capture)
    set_timer(tx, lane_of(capture.id), tx.now + LIFETIME, ExpireCapture(capture.id))
    return capture


def start_over(tx: Tx, capture: Capture, options: Options) -> None:
    """A gathering that was cut short may have stored part of the source."""
    tx.excerpts.delete(capture_id=capture.id)
    tx.candidates.delete(capture_id=capture.id)
    tx.captures.update(capture, total=0, tokens=0, digest="")
    if options.retention and options.retention < LIFETIME:
        set_timer(tx, lane_of(capture.id), capture.created_at + options.retention, ExpireCapture(capture.id))


def keep_thread(tx: Tx, capture: Capture, root: str, found: Sequence[Said], options: Options) -> int:
    """Store what the platform shows of a thread and the bot lacks. Returns the thread's id."""
    assert capture.channel_id is not None
    channel = tx.channels.get(capture.channel_id)
    thread = sessions.open_thread(tx, Origin(channel, tx.now, root))
    if found:
        sessions.fill_thread(tx, thread, filter(None, (as_context(tx, channel, thread, s, options) for s in found)))
    return thread.id


def note_carriers(tx: Tx, capture: Capture, found: Sequence[Said], options: Options) -> list[Carrier]:
    """Before their files are fetched, so that a deletion meanwhile is heard."""
    assert capture.channel_id is not None
    installation, carriers = tx.channels.get(capture.channel_id).installation, []
    for said in found:
        account = tx.accounts.find(installation=installation, external_id=said.sender)
        expired = options.retention and tx.now - said.at > options.retention
        if said.attachments and not (said.own or expired or (account and is_forgotten(tx, account, said.at))):
            carriers.append(Carrier(said.id, said.sender, said.attachments))
    tx.captures.update(capture, carriers=tuple((each.message, each.sender) for each in carriers))
    return carriers


def keep_files(tx: Tx, capture_id: int, message: str, files: str) -> None:
    """With their message, so that search finds them. A capture that has gone may mean that the message has too."""
    capture = tx.captures.find(id=capture_id)
    if not (capture and capture.channel_id and capture.account_id):
        return
    if stored := tx.messages.find(channel_id=capture.channel_id, external_id=message):
        answers.save_files(tx, stored.id, files)
    elif message == capture.message:
        # The request was a command, and those are not stored.
        channel, account = tx.channels.get(capture.channel_id), tx.accounts.get(capture.account_id)
        thread = sessions.open_thread(tx, Origin(channel, capture.created_at, capture.thread, message))
        request = Message(channel.id, thread.id, message, account.id, account.name, "capture", capture.created_at)
        answers.save_files(tx, tx.messages.add(request).id, files)


def add_talk(tx: Tx, capture_id: int, ids: Sequence[int], zone: tzinfo, options: Options) -> Capture:
    found = {each.id: each for each in tx.messages.among(ids)}
    stretch = of_talk(capture_id, tx.captures.get(capture_id).total, [found[i] for i in ids if i in found], zone)
    return add_stretch(tx, capture_id, stretch, options)


def add_stretch(tx: Tx, capture_id: int, stretch: Stretch, options: Options) -> Capture:
    capture, excerpts = tx.captures.get(capture_id), stretch.excerpts
    tx.excerpts.add_all(excerpts)
    for row in stretch.marked:
        tx.candidates.add(row)
    digest = capture.digest
    for each in excerpts:
        digest = fingerprint(digest, each.place, letters(each.text))
    tokens = capture.tokens + estimate_tokens([passage_of(each) for each in excerpts], options.prompt_tokens)
    return tx.captures.update(capture, total=capture.total + len(excerpts), tokens=tokens, digest=digest)


def gathered(tx: Tx, job: CaptureJob, files: Sequence[str], notices: Sequence[str], *, with_model: bool) -> None:
    capture = tx.captures.get(job.capture_id)
    name = replies.source_name(capture.name, files)
    capture = tx.captures.update(capture, name=name, notices="\n".join(notices), with_model=with_model)
    if not capture.total:
        end(tx, capture, replies.nothing_to_read(capture))
    elif not capture.pinned and (twin := twin_of(tx, capture)):
        end(tx, capture, replies.has_a_checklist(twin))
    elif not capture.pinned and tx.settled.find(project_id=capture.project_id, place=capture.digest):
        end(tx, capture, replies.captured_before(capture))
    elif with_model and capture.tokens >= LONG_RUN:
        show(tx, tx.captures.update(capture, phase=Phase.HELD))
    else:
        go_on(tx, capture, job.person_id, with_model=with_model)


def go_on(tx: Tx, capture: Capture, person_id: int, *, with_model: bool, anew: bool = False) -> None:
    was_held = capture.phase is Phase.HELD
    capture = tx.captures.update(capture, phase=Phase.READING, with_model=with_model, trouble="")
    queue(tx, ReadPiece(capture.id, person_id))
    if was_held or (with_model and not capture.pinned):
        show(tx, capture, anew=anew)
