"""What a turn leaves behind."""

from collections.abc import Sequence
from dataclasses import dataclass

from minutebook.bot.actions.drafts import add_draft
from minutebook.bot.actions.posting import post
from minutebook.bot.jobs import Answer, Turn
from minutebook.bot.origin import Origin
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.search import Outdated, drawn_from, still_usable
from minutebook.bot.reply import Reply
from minutebook.bot.wording import drafts
from minutebook.storage.records.pack import Change
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.records.talk import Message, Note
from minutebook.storage.tx import Tx


@dataclass(frozen=True, slots=True)
class Basis:
    """What the model was shown for an answer."""

    project_id: int | None = None
    # The conversation so far, and the talk from elsewhere.
    earlier: Sequence[Message] = ()
    recalled: Sequence[Message] = ()
    # The ids of the messages behind what other modules contributed.
    behind: Sequence[int] = ()
    notes: Sequence[Note] = ()
    # The ids of the proposals and questions.
    unsettled: Sequence[str] = ()


def show(tx: Tx, turn: Turn, channel: Channel, reply: Reply, *, partial: bool = False) -> None:
    asked = turn.message_id if isinstance(turn, Answer) and not partial else None
    post(tx, channel, turn.place.thread, reply, key=turn.key, partial=partial, answers=asked)


def show_so_far(tx: Tx, turn: Turn, channel: Channel, reply: Reply, basis: Basis) -> None:
    if _sources(tx, channel, basis) is not None:
        show(tx, turn, channel, reply, partial=True)


def save_answer(
    tx: Tx, turn: Turn, channel: Channel, message: Message, reply: Reply | None, answer: str, basis: Basis
) -> None:
    """`answer` is what later turns get to read. A notice of failure is not. With no `reply`, the caller posts."""
    sources = _sources(tx, channel, basis)
    if sources is None:
        raise Outdated
    channels = drawn_from(channel, sources)
    if not channel.direct:
        channels |= {note.channel_id for note in basis.notes if note.channel_id and not note.everywhere}
    note_ids = tuple(note.id for note in basis.notes)
    tx.messages.update(
        message,
        answer=answer,
        shown=" ".join(basis.unsettled),
        note_ids=note_ids,
        drawn_from=tuple(sorted(channels - {channel.id})),
    )
    tx.derivations.link(message.id, {each.id for each in (*sources, *_not_yet_linked(basis.earlier))})
    if reply:
        show(tx, turn, channel, reply)


def _sources(tx: Tx, channel: Channel, basis: Basis) -> list[Message] | None:
    """What came from outside the conversation. None if, while the model worked, some of it ceased to be usable."""
    behind = tx.messages.among(set(basis.behind))
    sources = [*basis.recalled, *(each for each in basis.earlier if each.answer and each.drawn_from), *behind]
    whole = len(behind) == len(set(basis.behind))
    return sources if whole and still_usable(tx, channel, basis.project_id, sources) else None


def _not_yet_linked(earlier: Sequence[Message]) -> Sequence[Message]:
    """The last stored answer is linked to all that came before it, and erasing follows the links."""
    last = max((at for at, each in enumerate(earlier) if each.answer), default=0)
    # A thread that was read from the platform afterwards has older messages that are stored later.
    return [each for at, each in enumerate(earlier) if at >= last or each.id > earlier[last].id]


def save_files(tx: Tx, message_id: int, files: str) -> None:
    tx.messages.update_where({"id": message_id}, files=files)


def offer_draft(
    tx: Tx, turn: Turn, channel: Channel, project: Project, message: Message, changes: Sequence[Change]
) -> None:
    origin = Origin(channel, tx.now, turn.place.thread, message.external_id)
    draft = add_draft(tx, turn.person_id, project, changes, origin, by_model=True)
    show(tx, turn, channel, drafts.shown(draft, wider_readers(tx, project, channel)))
