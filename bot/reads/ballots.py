"""What a voter could have seen. A vote counts only for a text whose card was up before it was cast."""

from datetime import datetime

from minutebook.bot.origin import Origin
from minutebook.bot.reads.proposals import card_message, live_cards
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.places import Channel, Role, Visibility
from minutebook.storage.records.review import Card, Proposal
from minutebook.storage.tx import Tx

RESTORED = "restored"


class Undated(Exception):
    """Only the platform can say when this card went up. The event is routed again once it has."""

    def __init__(self, card: Card, channel: Channel) -> None:
        super().__init__()
        self.card, self.channel = card, channel


def cards_in_sight(tx: Tx, actor: Person, proposal: Proposal, origin: Origin) -> list[tuple[Card, Channel]]:
    """The present text's cards that this person can read, the nearest first."""
    here, cards = origin.channel, live_cards(tx, proposal)
    if origin.thread and may_hold_a_lost_card(tx, here, origin.thread):
        # Any other card here may show another text under the same number.
        return [(card, at) for card, at in cards if (card.channel_id, card.thread) == (here.id, origin.thread)]
    seats = tx.memberships.of_person(actor.id)
    joined = {here.id, *(seat.channel_id for seat in seats)}
    open_to = {seat.installation for seat in seats if seat.role not in (Role.GUEST, Role.BOT)}
    seen = [
        (card, at)
        for card, at in cards
        if at.id in joined or (at.visibility is Visibility.PUBLIC and at.installation in open_to)
    ]
    return sorted(seen, key=lambda each: (each[1].id != here.id, each[1].installation != here.installation))


def was_up(tx: Tx, card: Card, channel: Channel, origin: Origin) -> bool:
    posted = tx.posts.find(key=card.key, part=0)
    if posted is None:
        return False
    if origin.cards_up is None:
        return bool(posted.external_id) and posted.tried_at < origin.at
    if card.id not in origin.cards_up:
        raise Undated(card, channel)
    up_at = origin.cards_up[card.id]
    return up_at is not None and up_at <= origin.at


def is_up_or_coming(tx: Tx, card: Card) -> bool:
    return bool(card_message(tx, card) or tx.outbox.unfinished(subject=card.key))


def restored_at(tx: Tx) -> datetime | None:
    """When the database last went back to a backup, and so lost what had happened since."""
    value = tx.marks.value("", RESTORED)
    return datetime.fromisoformat(value) if value else None


def was_restored(tx: Tx, proposal: Proposal) -> bool:
    at = restored_at(tx)
    return at is not None and proposal.amended_at <= at


def lost_card_mark(channel: str, message: str) -> str:
    """Names a card that a restore lost, or the thread that it stands in."""
    return f"lost card:{channel}/{message}"


def is_lost_post(tx: Tx, channel: Channel, message: str, *, own: bool) -> bool:
    """Whether the bot made this post and has no record of it. `own` is what the platform says of its author."""
    if tx.posts.find(channel_id=channel.id, external_id=message):
        return False
    if tx.marks.value(channel.installation, lost_card_mark(channel.external_id, message)) == "card":
        return True
    # Private notices go to a direct message unrecorded, and a post on its way has no id yet.
    return own and not channel.direct and not tx.posts.find(channel_id=channel.id, external_id=None)


def may_hold_a_lost_card(tx: Tx, channel: Channel, thread: str) -> bool:
    if tx.marks.value(channel.installation, lost_card_mark(channel.external_id, thread)):
        return True
    if channel.direct or tx.posts.find(channel_id=channel.id, external_id=thread):
        return False
    known = tx.threads.find(channel_id=channel.id, external_id=thread)
    head = tx.messages.find(channel_id=channel.id, external_id=thread)
    if known and known.complete and not (head and head.own):
        return False
    return bool(restored_at(tx) or tx.events.find(name="RevisionRecovered"))
