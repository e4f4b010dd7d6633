"""What the listeners are given to read, and who may see what they noticed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from functools import cache

from minutebook.bot.features.blackboard import wording
from minutebook.bot.features.blackboard.rules import LIKELY, repeats, worth_hearing
from minutebook.bot.reads.audience import audience
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.audience import TRUSTED_FOR, may_travel
from minutebook.bot.rules.topics import closeness, item_terms, matching, text_of
from minutebook.storage.records.blackboard import Finding, Source, Type
from minutebook.storage.records.pack import Item, Kind, Pack
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx

_BATCH, _CONTEXT, _NOTE_EVERY = 20, 6, 20
_MOST_EARLIER = 8
# Outside threads, talk from longer ago than this is another conversation.
_PAUSE = timedelta(minutes=15)


def batches(tx: Tx, new: Sequence[Message]) -> Iterator[tuple[Source, list[Message]]]:
    """New talk as conversations: one for each thread, and one for each channel's talk outside threads."""
    channels = {each.id: each for each in tx.channels.among({message.channel_id for message in new})}
    by_thread: dict[int, list[Message]] = defaultdict(list)
    for message in new:
        if channels[message.channel_id].listening:
            by_thread[message.thread_id].append(message)
    outside: dict[int, list[Message]] = defaultdict(list)
    for thread in tx.threads.among(by_thread):
        said = by_thread[thread.id]
        if thread.session_id:
            yield from ((Source.SESSION, part) for part in _due_for_notes(tx, said))
        if channels[thread.channel_id].direct:
            continue
        if [message.external_id for message in said] == [thread.external_id]:
            outside[thread.channel_id] += said
        else:
            yield from _in_batches(tx.messages.latest(thread.id, None, said[0].at, _CONTEXT + 1), said)
    for said in outside.values():
        yield from _in_batches(tx.history.outside_threads(said[0], said[0].at - _PAUSE, _CONTEXT), said)


def _in_batches(before: Sequence[Message], new: Sequence[Message]) -> Iterator[tuple[Source, list[Message]]]:
    """Each starts a little early, since "agreed" means nothing without what it answers."""
    new = _by_people(new)
    before = [message for message in _by_people(before) if message not in new]
    for start in range(0, len(new), _BATCH):
        batch = [*[*before, *new[:start]][-_CONTEXT:], *new[start : start + _BATCH]]
        if worth_hearing(batch):
            yield Source.CHANNEL, batch


def _due_for_notes(tx: Tx, new: Sequence[Message]) -> Iterator[list[Message]]:
    """A long session outgrows its prompt, so each full stretch of it gets a working note."""
    total = tx.messages.count(thread_id=new[0].thread_id)
    stretches = total // _NOTE_EVERY - (total - len(new)) // _NOTE_EVERY
    if stretches:
        last = tx.messages.latest(new[0].thread_id, None, tx.now, stretches * _NOTE_EVERY + total % _NOTE_EVERY)
        parts = (_by_people(last[at * _NOTE_EVERY : (at + 1) * _NOTE_EVERY]) for at in range(stretches))
        yield from filter(worth_hearing, parts)


def _by_people(messages: Iterable[Message]) -> list[Message]:
    return [message for message in messages if message.account_id and message.text]


def still_heard(tx: Tx, message_ids: Sequence[int]) -> list[Message]:
    """Those that are left, as they read now. None once listening is off."""
    messages = sorted(tx.messages.among(message_ids), key=lambda message: (message.at, message.id))
    if not messages or not (channel := tx.channels.get(messages[0].channel_id)).listening:
        return []
    # What was said while the channel was in another project stays with that one.
    here = (None, project_id_of(tx, channel))
    elsewhere = {entry.id for entry in tx.index.among(message_ids) if entry.project_id not in here}
    return [message for message in messages if message.id not in elsewhere]


def settled_so_far(tx: Tx, messages: Sequence[Message]) -> list[Finding]:
    """The latest candidates and conflicts of the conversation that these messages go on with."""
    last, ids = messages[-1], {message.id for message in messages}
    project_id = project_id_of(tx, tx.channels.get(last.channel_id))
    return [
        each
        for each in tx.findings.where(channel_id=last.channel_id, project_id=project_id, source=Source.CHANNEL)
        if each.type in (Type.CANDIDATE, Type.CONFLICT)
        and (each.thread_id == last.thread_id or ids & tx.citations.of(each))
    ][-_MOST_EARLIER:]


def visible(tx: Tx, findings: Sequence[Finding], channel: Channel, person: Person | None = None) -> list[Finding]:
    """Those that may be repeated in the channel. A direct message needs its person, to have a project."""
    if not findings:
        return []
    here = audience(tx, channel, person)

    @cache
    def travels(source_id: int | None) -> bool:
        if source_id is None:
            # Who can read the repository is unknown. Guests, and a project's other sides, may well not.
            return here.known and not here.outsiders and tx.sides.count(project_id=here.project_id) == 1
        source = tx.channels.get(source_id)
        confirmed = source.checked_at is not None and tx.now - source.checked_at <= TRUSTED_FOR
        return (confirmed or source_id == channel.id) and may_travel(audience(tx, source), here)

    return [each for each in findings if each.project_id == here.project_id and travels(each.channel_id)]


def sources_to_confirm(tx: Tx) -> list[Channel]:
    """A quiet channel has no event that would have its readers read again, and its findings travel only if they are."""
    channels = tx.channels.among(
        {each.channel_id for each in tx.findings.where(source=Source.CHANNEL) if each.channel_id}
    )
    return [
        each for each in channels if each.present and each.checked_at and tx.now - each.checked_at > TRUSTED_FOR / 2
    ]


def nearest_decision(pack: Pack, text: str) -> Item | None:
    return next(iter(matching(text, pack.section(Kind.DECISION), 0.3)), None)


def contradicted(tx: Tx, finding: Finding, project: Project) -> Item | None:
    """The decision that a conflict goes against, unless it has been reworded or removed since."""
    if finding.against is None:
        return None
    decision = tx.revisions.pack(project).find(Kind.DECISION, finding.against)
    return (
        decision
        if decision == tx.revisions.pack(project, finding.revision).find(Kind.DECISION, finding.against)
        else None
    )


def is_suggestion(tx: Tx, finding: Finding, project: Project) -> bool:
    """Whether it is worth a person's look: likely, and not something that they have dealt with already."""
    if finding.type not in (Type.CANDIDATE, Type.CONFLICT) or not finding.consolidated or finding.confidence < LIKELY:
        return False
    if finding.type is Type.CONFLICT and contradicted(tx, finding, project) is None:
        return False
    thread = tx.threads.get(finding.thread_id).external_id if finding.thread_id else None
    made_here = tx.proposals.where(channel_id=finding.channel_id, thread=thread) if thread else []
    if any(proposal.amended_at >= finding.since for proposal in made_here):
        return False
    words = item_terms(finding.text)
    if any(closeness(words, text_of(each.changes)) >= 0.8 for each in tx.proposals.waiting(project.id)):
        return False
    decisions = tx.revisions.pack(project).section(Kind.DECISION)
    return not any(each.number != finding.against and repeats(finding.text, each.text) for each in decisions)


def access_suggestion(tx: Tx, person: Person, channel: Channel, project: Project, number: int) -> Finding:
    found = visible(tx, tx.findings.where(id=number, source=Source.CHANNEL), channel, person)
    if not (found and is_suggestion(tx, found[0], project)):
        raise Refused(wording.no_such_suggestion(number))
    return found[0]
