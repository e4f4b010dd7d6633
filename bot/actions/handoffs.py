"""Telling a card's receiver of it, and its giver of the answer."""

from minutebook.bot.actions.posting import post
from minutebook.bot.formats.handoffs import Handoff, State
from minutebook.bot.origin import Origin
from minutebook.bot.reads.projects import homes
from minutebook.bot.reads.work import seats_of
from minutebook.bot.wording import handoffs as handoff_wording
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx


def tell_other_party(tx: Tx, project: Project, card: Handoff, origin: Origin | None, *, from_git: bool = False) -> bool:
    """Where it was said, if they are there; else in their side's home. True if it was where it was said."""
    to_receiver = card.state in (State.OFFERED, State.WITHDRAWN)
    seats = seats_of(tx, project.id, card.terms.receiver if to_receiver else card.terms.giver)
    ids = {seat.channel_id: seat.external_id for seat in seats}
    here = [origin.channel] if origin and not origin.channel.direct else []
    places = [*here, *homes(tx, project.id), *tx.channels.among(ids)]
    channel = next((each for each in places if each.id in ids or not ids), None)
    if channel is None:
        return False
    if card.state is State.OFFERED:
        reply = handoff_wording.shown(card, project.slug, ids.get(channel.id), from_git=from_git)
    else:
        reply = handoff_wording.answered(card, ids.get(channel.id))
    post(tx, channel, origin.reply_thread if origin and channel in here else None, reply)
    return channel in here
