"""Storing talk, and giving it a session and a turn."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.actions.posting import new_key, post, whisper
from minutebook.bot.actions.queues import log, queue, rank_at
from minutebook.bot.events import Attachment, Said
from minutebook.bot.jobs import Answer, Job, Turn
from minutebook.bot.options import Options
from minutebook.bot.origin import Origin
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.reads.sessions import branch_of_message, session_messages
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.sessions import Situation, opening
from minutebook.bot.wording.usage import too_fast
from minutebook.storage.records.places import Account, Channel, Thread
from minutebook.storage.records.queues import Entry
from minutebook.storage.records.talk import Message, Opening, Session
from minutebook.storage.tx import Tx

_MOST_CARRIED = 12
_MINUTE = timedelta(minutes=1)


def open_thread(tx: Tx, origin: Origin) -> Thread:
    key = origin.thread_key
    assert key is not None
    complete = origin.thread is None or origin.channel.direct
    found = tx.threads.find(channel_id=origin.channel.id, external_id=key)
    return found or tx.threads.add(Thread(origin.channel.id, key, origin.at, complete=complete))


def new_message(thread: Thread, said: Said, account: Account | None, author: str = "") -> Message:
    name = account.name if account else author or "a bot"
    return Message(
        thread.channel_id, thread.id, said.id, account.id if account else None, name, said.text, said.at, said.own
    )


def overhear(tx: Tx, channel: Channel, thread: Thread, said: Said, account: Account | None) -> None:
    """Keep what was not said to the bot, as context. Once someone else speaks, it waits to be called."""
    keep = channel.listening or thread.session_id
    if said.text and keep and not tx.messages.find(channel_id=channel.id, external_id=said.id):
        tx.messages.add(new_message(thread, said, account))
    answering_id = thread.answering_id if said.from_bot else None
    complete = thread.complete and bool(keep)
    tx.threads.update(thread, last_at=max(thread.last_at, said.at), answering_id=answering_id, complete=complete)


def begin_turn(
    tx: Tx,
    person: Person,
    origin: Origin,
    thread: Thread,
    message: Message,
    options: Options,
    *,
    attachments: tuple[Attachment, ...] = (),
    drafting: bool = False,
    replied: Message | None = None,
    quoting: bool = False,
) -> None:
    channel, limit = origin.channel, options.turns_per_minute
    # By the platform's clock, so that questions which waited out an outage are not taken for a flood.
    if limit and tx.messages.count_asked(person.id, origin.at - _MINUTE, origin.at + _MINUTE) >= limit:
        whisper(tx, origin, person.account, too_fast(limit))
        return
    session = _session_for(tx, person, origin, thread, options, replied)
    # Reading a thread from its start may have stored the message ahead of its own event.
    stored = tx.messages.find(channel_id=channel.id, external_id=message.external_id)
    if stored:
        message = tx.messages.update(stored, session_id=session.id)
    else:
        message = tx.messages.add(replace(message, session_id=session.id))
    streak = thread.streak + 1 if (thread.answering_id, thread.session_id) == (person.id, session.id) else 1
    last_at = max(thread.last_at, origin.at)
    tx.threads.update(
        thread, session_id=session.id, last_at=last_at, answering_id=person.id, streak=streak, quiet=False
    )
    place = Place(channel.external_id, origin.reply_thread)
    turn = Answer(thread.id, person.id, channel.installation, place, new_key(), message.id, attachments, drafting)
    queue(tx, replace(turn, quoting=quoting), rank=rank_at(origin.at))


def _session_for(
    tx: Tx, person: Person, origin: Origin, thread: Thread, options: Options, replied: Message | None
) -> Session:
    channel = origin.channel
    current = tx.sessions.get(thread.session_id) if thread.session_id else None
    outside = origin.thread is None and not channel.direct
    recent = tx.sessions.last_started(channel.id, person.id) if outside and not current else None
    in_thread = origin.thread is not None and not channel.direct
    project_id = project_id_of(tx, channel, person)
    branch, branch_of = branch_of_message(tx, person, channel, project_id, current)
    situation = Situation(origin.at, thread, project_id, branch, in_thread, current, None if replied else recent)
    why = opening(situation, idle=options.idle, follow_up=options.follow_up)
    if why is None:
        assert current is not None
        if current.starter_id == person.id and not channel.direct:
            tx.sessions.update(current, starter_spoke_at=origin.at)
        return current
    session = Session(thread.id, channel.id, project_id, branch, why, origin.at, branch_of=branch_of)
    for tell in hooks.session_started:
        tell(tx, origin, session, current or recent)
    if not in_thread:
        session = replace(session, starter_id=person.id, starter_spoke_at=origin.at)
    if why is Opening.CARRIED and recent:
        earlier = session_messages(tx, recent, origin.at)[-_MOST_CARRIED:]
        session = replace(session, carried=tuple(message.id for message in earlier))
    elif why is Opening.FRESH and replied:
        session = replace(session, carried=(replied.id,))
    elif why is Opening.IDLE and current:
        spoke_at = origin.at if current.starter_id == person.id else current.starter_spoke_at
        session = replace(current, opening=why, started_at=origin.at, starter_spoke_at=spoke_at)
    elif current:
        session = replace(session, floor=origin.at - timedelta(microseconds=1))
    return _start(tx, person, current, session)


def _start(tx: Tx, person: Person, old: Session | None, session: Session) -> Session:
    if old:
        # Without a starter it carries over to nothing.
        tx.sessions.update(old, archived=True, starter_id=None, starter_spoke_at=None)
    session = tx.sessions.add(session)
    log(tx, person, "SessionStarted", session.project_id, session=session.id, opening=session.opening.value)
    return session


def under_post(tx: Tx, origin: Origin, post: str) -> Origin:
    """For a turn that stands under a post of the bot's, which the platform may have echoed."""
    tx.messages.delete(channel_id=origin.channel.id, external_id=post)
    return replace(origin, thread=origin.reply_thread, message=post)


def start_afresh(tx: Tx, person: Person, origin: Origin) -> None:
    channel = origin.channel
    # Nothing may carry over from their earlier threads to their next message, either.
    tx.sessions.update_where(
        {"channel_id": channel.id, "starter_id": person.id}, starter_spoke_at=None, starter_id=None
    )
    if origin.thread_key is None:
        return
    thread = open_thread(tx, origin)
    _cancel_thread(tx, thread)
    old = tx.sessions.get(thread.session_id) if thread.session_id else None
    project_id = project_id_of(tx, channel, person)
    branch, of = branch_of_message(tx, person, channel, project_id)
    session = Session(thread.id, channel.id, project_id, branch, Opening.ASKED, origin.at, origin.at, branch_of=of)
    session = _start(tx, person, old, session)
    tx.threads.update(thread, session_id=session.id, last_at=origin.at, answering_id=person.id, streak=0, quiet=False)


def go_quiet(tx: Tx, origin: Origin) -> None:
    thread = open_thread(tx, origin)
    _cancel_thread(tx, thread)
    tx.threads.update(thread, quiet=True, answering_id=None)


def resume(tx: Tx, person: Person, origin: Origin) -> None:
    tx.threads.update(open_thread(tx, origin), quiet=False, answering_id=person.id, streak=0)


def _cancel_thread(tx: Tx, thread: Thread) -> None:
    cancel_turns(tx, [(entry, turn) for entry, turn in open_turns(tx) if turn.thread_id == thread.id])


def keep(tx: Tx, message: Message) -> Message:
    return tx.messages.add(message)


def fill_thread(tx: Tx, thread: Thread, messages: Iterable[Message]) -> None:
    for message in messages:
        if not tx.messages.find(channel_id=thread.channel_id, external_id=message.external_id):
            tx.messages.add(message)
    tx.threads.update(thread, complete=True)


def open_turns(tx: Tx) -> list[tuple[Entry, Turn]]:
    entries = (entry for entry in tx.inbox.unfinished() if entry.lane.startswith("turns/"))
    jobs = ((entry, Job.load(entry.kind, entry.payload or "")) for entry in entries)
    return [(entry, job) for entry, job in jobs if isinstance(job, Turn)]


def cancel_turns(tx: Tx, turns: Sequence[tuple[Entry, Turn]]) -> None:
    for entry, turn in turns:
        tx.inbox.cancel(entry)
        post(
            tx,
            tx.channels.get(tx.threads.get(turn.thread_id).channel_id),
            turn.place.thread,
            None,
            key=turn.key,
        )


def restart_turns(tx: Tx, turns: Sequence[tuple[Entry, Turn]]) -> None:
    """For turns whose prompt may hold something that has just been erased. They still get their answer."""
    for entry, turn in turns:
        tx.inbox.cancel(entry)
        queue(tx, turn, rank=entry.rank)
