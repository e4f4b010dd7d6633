"""An author's edit or deletion reaches everything that was stored from the message."""

from minutebook.bot import hooks
from minutebook.bot.actions.cards import refresh_cards
from minutebook.bot.actions.errands import erase_errands
from minutebook.bot.actions.forgetting import erase_proposal, erase_what_was_derived
from minutebook.bot.actions.memory import erase_note, source_of
from minutebook.bot.actions.sessions import cancel_turns, open_turns, restart_turns
from minutebook.bot.jobs import Answer, Turn
from minutebook.bot.origin import Origin
from minutebook.bot.persona.context import Context, gather
from minutebook.storage.records.review import State
from minutebook.storage.tx import Tx


def retract_message(tx: Tx, origin: Origin, text: str | None) -> None:
    """`text` is the new wording, or None if the message was deleted. The stored answer goes either way."""
    message = tx.messages.find(channel_id=origin.channel.id, external_id=origin.message)
    if message is None or message.text == text:
        return
    # Context carries over between threads, so any turn in the channel may have read it.
    turns = [(entry, turn) for entry, turn in open_turns(tx) if turn.place.channel == origin.channel.external_id]
    shown = [_shown_to(tx, turn) for _, turn in turns]
    if text is None:
        tx.messages.delete(id=message.id)
    else:
        tx.messages.update(message, text=text, answer="", note_ids=())
    erase_what_was_derived(tx)
    # Talk that a turn searched for is not in its context. That is checked whenever its answer is shown.
    turns = [each for each, before in zip(turns, shown, strict=True) if _shown_to(tx, each[1]) != before]
    gone = [t for t in turns if text is None and isinstance(t[1], Answer) and t[1].message_id == message.id]
    cancel_turns(tx, gone)
    restart_turns(tx, [each for each in turns if each not in gone])
    tx.scrub = True


def _shown_to(tx: Tx, turn: Turn) -> Context | None:
    return gather(tx, turn) if isinstance(turn, Answer) else None


def retract_command(tx: Tx, origin: Origin) -> None:
    """Erase the notes, drafts, reasons and unpublished proposals that the message made."""
    source = {"channel_id": origin.channel.id, "message": origin.message}
    for note in tx.notes.where(message=source_of(origin)):
        erase_note(tx, note)
    for erase in hooks.command_erased:
        erase(tx, origin)
    tx.scrub |= bool(tx.drafts.delete(**source))
    erase_errands(tx, **source)
    for vote in tx.votes.where(**source):
        if vote.reason:
            tx.votes.update(vote, reason="")
            refresh_cards(tx, tx.proposals.get(vote.proposal_id))
            tx.scrub = True
    for proposal in tx.proposals.where(**source):
        if proposal.state is not State.PUBLISHED:
            erase_proposal(tx, proposal)
