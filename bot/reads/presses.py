"""Which card a "yes" or a reaction presses. Neither names a text, so that card must have been there to read."""

from datetime import timedelta

from minutebook.bot.events import Said
from minutebook.bot.origin import Origin
from minutebook.bot.reads.ballots import Undated
from minutebook.bot.reads.errands import errand_at, errands_in, origin_of
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.review import Card
from minutebook.storage.records.talk import Errand
from minutebook.storage.tx import Tx


def answered_by_yes(
    tx: Tx, person: Person, origin: Origin, follow_up: timedelta, reply_to: Said | None = None
) -> Errand | None:
    """The card that they reply to, or else their latest, unless they have asked something else since."""
    if reply_to:
        errand = errand_at(tx, origin.channel, reply_to.id)
        return errand if errand and errand.account_id == person.account.id and was_up(tx, errand, origin) else None
    waiting, where = errands_in(tx, person, origin), {"account_id": person.account.id, "channel_id": origin.channel.id}
    if waiting:
        thread = tx.threads.find(channel_id=origin.channel.id, external_id=origin_of(tx, waiting[-1]).thread_key)
        said = tx.messages.where(thread_id=thread.id, **where) if thread else []
    elif origin.thread is None:
        # Where people do not use threads, the answer comes as a new message, and so does any other request.
        waiting = [each for each in tx.errands.where(thread=None, **where) if tx.now - each.created_at < follow_up]
        said = [each for each in tx.messages.where(**where) if each.session_id] if waiting else []
    if not waiting:
        return None
    errand = waiting[-1]
    # A correction may have been sent while the card was being made.
    asked_at = next((each.at for each in said if each.external_id == errand.message), errand.created_at)
    return errand if all(each.at <= asked_at for each in said) and was_up(tx, errand, origin) else None


def was_up(tx: Tx, errand: Errand, origin: Origin) -> bool:
    """Raises `Undated` if the platform must first say when, since its clock may differ from the bot's."""
    if errand.key is None:
        return errand.created_at <= origin.at
    posted = tx.posts.find(key=errand.key, part=0)
    if not (posted and posted.external_id) or tx.outbox.unfinished(subject=errand.key):
        return False
    # Negative, to be apart from the ids of proposals' cards.
    card = Card(0, 0, errand.channel_id, origin_of(tx, errand).reply_thread, errand.key, -errand.id)
    if origin.cards_up is not None and card.id not in origin.cards_up:
        raise Undated(card, origin.channel)
    up_at = posted.tried_at if origin.cards_up is None else origin.cards_up[card.id]
    # The post may have begun as a sign of work.
    return up_at is not None and up_at + max(errand.created_at - posted.tried_at, timedelta(0)) <= origin.at
