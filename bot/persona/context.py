"""Everything that one turn may know. What is not here, the model is never shown."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from minutebook.bot.jobs import Answer
from minutebook.bot.persona.entries import Entry, sought
from minutebook.bot.persona.layers import Section, sections_for
from minutebook.bot.persona.outline import Outline, outline_of
from minutebook.bot.reads.audience import may_repeat, usable_notes
from minutebook.bot.reads.errands import made_in
from minutebook.bot.reads.objections import objections_to
from minutebook.bot.reads.projects import own_roster, person_in
from minutebook.bot.reads.proposals import in_thread
from minutebook.bot.reads.search import Meaning
from minutebook.bot.reads.sessions import session_messages
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.ranking import subject
from minutebook.bot.rules.status import MOST_LINES, Objection, bearing_on, named
from minutebook.bot.rules.topics import text_of
from minutebook.storage.records.pack import Former, Pack
from minutebook.storage.records.places import Channel, Thread
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal, State
from minutebook.storage.records.talk import Message, Note, Session
from minutebook.storage.tx import Tx

# How many earlier messages say what the talk is about, and how many closed proposals one text can name.
_RECENT, _MOST_CLOSED = 2, 10
# With fewer words of its own, a message such as "and why?" is taken to go on with the subject before.
_OWN_SUBJECT = 4


@dataclass(frozen=True, slots=True)
class Memory:
    """The project's part."""

    project: Project
    pack: Pack
    # Those that wait, and any other that the message names.
    proposals: tuple[Proposal, ...]
    # The ids of those made in this thread.
    here: frozenset[int]
    approver: bool
    # The ids of the waiting proposals and open questions that the talk bears on, the likeliest first.
    bearing: tuple[str, ...] = ()
    # By a proposal's number. Only for those that bear on the talk, or were asked for.
    objections: Mapping[int, tuple[Objection, ...]] = field(default_factory=dict, hash=False)
    # The decisions that the talk bears on, past and declined ones too, the likeliest first.
    relevant: tuple[Entry, ...] = ()
    former: Mapping[int, Former] = field(default_factory=dict, hash=False)
    # In UTC, so that a decision ends for every speaker at once.
    today: date = date.min

    @property
    def outline(self) -> Outline:
        return outline_of(self.pack)

    @property
    def waiting(self) -> list[Proposal]:
        return [proposal for proposal in self.proposals if proposal.state is State.WAITING]

    @property
    def unsettled(self) -> dict[str, str]:
        """The text of each waiting proposal and open question, by id."""
        proposals = {f"P{proposal.number}": text_of(proposal.changes) for proposal in self.waiting[::-1]}
        return proposals | {question.id: question.text for question in self.outline.questions}

    def proposal(self, name: str) -> Proposal | None:
        return next((each for each in self.proposals if f"P{each.number}" == name), None)


@dataclass(frozen=True, slots=True)
class Context:
    now: datetime
    channel: Channel
    thread: Thread
    session: Session
    speaker: Person
    message: Message
    earlier: tuple[Message, ...]
    notes: tuple[Note, ...]
    memory: Memory | None
    sections: tuple[Section, ...] = ()
    # Of the message, where an embedding model is set.
    meaning: Meaning | None = None


def gather(tx: Tx, turn: Answer) -> Context | None:
    """None if the message has been erased."""
    message = tx.messages.find(id=turn.message_id)
    if not (message and message.session_id and message.account_id):
        return None
    channel, session = tx.channels.get(message.channel_id), tx.sessions.get(message.session_id)
    speaker = person_in(tx, channel, tx.accounts.get(message.account_id))
    earlier = session_messages(tx, session, message.at)
    if sources := {source for each in earlier if each.answer for source in each.drawn_from}:
        # Someone may have joined since, who cannot read where an answer came from.
        allowed = may_repeat(tx, channel, session.project_id, sources)
        earlier = [each if allowed.issuperset(each.drawn_from) else replace(each, answer="") for each in earlier]
    earlier = [each for each in earlier if (each.at, each.id) < (message.at, message.id)]
    context = Context(
        now=tx.now,
        channel=channel,
        thread=tx.threads.get(message.thread_id),
        session=session,
        speaker=speaker,
        message=message,
        earlier=tuple(earlier),
        notes=tuple(usable_notes(tx, speaker, channel)),
        memory=recall(tx, session.project_id, channel, turn.place.thread, speaker, message.text, earlier),
    )
    return replace(context, sections=sections_for(tx, context)) if context.memory else context


def for_the_project(context: Context) -> Context:
    """Without what only this speaker or this channel may see, beyond the conversation itself."""
    earlier = (replace(each, answer="") if each.note_ids or each.drawn_from else each for each in context.earlier)
    return replace(context, earlier=tuple(earlier), notes=(), sections=())


def recall(
    tx: Tx,
    project_id: int | None,
    channel: Channel,
    thread: str | None,
    speaker: Person,
    text: str,
    earlier: Sequence[Message] = (),
) -> Memory | None:
    if project_id is None:
        return None
    project = tx.projects.get(project_id)
    pack, proposals = tx.revisions.pack(project), tx.proposals.waiting(project.id)
    here = frozenset(each.id for each in in_thread(tx, project, channel, thread)) if proposals else frozenset()
    approver = own_roster(tx, project, pack.policy, speaker.id).approves(speaker.id)
    memory = Memory(
        project,
        pack,
        tuple(proposals),
        here,
        approver,
        relevant=_relevant(tx, project, pack, text, earlier),
        former=tx.revisions.former(project),
        today=tx.now.date(),
    )
    own = [f"P{each.number}" for each in proposals[::-1] if each.id in here]
    if thread and (questions := memory.outline.questions):
        # The command that made a question is not among the earlier messages, so "this one" would mean nothing.
        made = made_in(tx, project, channel, thread)
        own += [each.id for each in questions if each.id in made][-MOST_LINES:]
    bearing = bearing_on(text, [(each.text, each.answer) for each in earlier[-_RECENT:]], own, memory.unsettled)
    return with_status(tx, replace(memory, bearing=tuple(bearing)), channel, [*named(text), *bearing])


def with_meaning(tx: Tx, context: Context, meaning: Meaning) -> Context:
    """With its decisions sought again, now that the message has an embedding."""
    if not (memory := context.memory):
        return context
    relevant = _relevant(tx, memory.project, memory.pack, context.message.text, context.earlier, meaning)
    return replace(context, memory=replace(memory, relevant=relevant), meaning=meaning)


def _relevant(
    tx: Tx, project: Project, pack: Pack, text: str, earlier: Sequence[Message], meaning: Meaning | None = None
) -> tuple[Entry, ...]:
    """The message's own come first, so that a change of subject wins over what led up to it."""
    found = sought(tx, project, pack, text[:2000], meaning)
    if earlier and (not found or len(subject(text)) < _OWN_SUBJECT):
        before = (f"{each.text[:500]} {' '.join(named(each.answer))}" for each in earlier[-_RECENT:])
        found += sought(tx, project, pack, " ".join(before))
    return tuple({entry.id: entry for entry in found}.values())


def with_status(tx: Tx, memory: Memory, channel: Channel, ids: Iterable[str]) -> Memory:
    """With the proposals among `ids` as they stand now, and who objects to them."""
    waiting = {each.number for each in memory.waiting}
    numbers = [int(name[1:]) for name in dict.fromkeys(ids) if name[0] == "P" and name != "P0"]
    numbers = [each for each in numbers if each in waiting] + [n for n in numbers if n not in waiting][:_MOST_CLOSED]
    if not numbers:
        return memory
    found = [each for number in numbers for each in tx.proposals.where(project_id=memory.project.id, number=number)]
    proposals = {each.number: each for each in (*memory.proposals, *found)}
    objections = objections_to(tx, memory.project, found, channel)
    return replace(memory, proposals=tuple(proposals.values()), objections=objections)


@dataclass(frozen=True, slots=True)
class Prepared:
    """A turn that is ready for the model."""

    context: Context
    # Said under the answer.
    notice: str | None = None
    # Takes the answer in place of the database, which then holds none.
    keep: Callable[[str], Awaitable[None]] | None = None
