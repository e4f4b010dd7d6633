"""Putting a choice's cards up, and keeping them true."""

from minutebook.bot import hooks
from minutebook.bot.actions.direct import write_to
from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.features.choices.reads import owner_of, standing_of
from minutebook.bot.features.choices.wording import cards as card_wording
from minutebook.bot.features.choices.wording import replies
from minutebook.bot.origin import Origin
from minutebook.bot.reads.projects import homes, reads_project, visible_projects
from minutebook.storage.records.choices import Choice, ChoiceCard, Stage
from minutebook.storage.records.places import Account, Channel
from minutebook.storage.tx import Tx


def live_cards(tx: Tx, choice: Choice) -> list[tuple[ChoiceCard, Channel]]:
    cards = (
        (card, tx.channels.get(card.channel_id)) for card in tx.choice_cards.where(choice_id=choice.id, asked_id=None)
    )
    return [(card, at) for card, at in cards if at.present and reads_project(tx, at, choice.project_id)]


def show(tx: Tx, choice: Choice, also_in: Channel | None = None) -> None:
    """Bring its cards up to date. While it is open, each side's home that has none gets one."""
    standing = standing_of(tx, choice)
    covered = {card.channel_id for card in tx.choice_cards.where(choice_id=choice.id, asked_id=None)}
    reply, gone = card_wording.card(standing), card_wording.left_behind(choice)
    for card in tx.choice_cards.where(choice_id=choice.id):
        channel = tx.channels.get(card.channel_id)
        # A side or a person that has left learns nothing more.
        if card.asked_id and not (card.thread or channel.direct):
            account = tx.accounts.get(card.asked_id)
            inside = choice.project_id in visible_projects(tx, account.person_id)
            write_to(
                tx,
                account,
                card_wording.request(standing) if inside else gone,
                beside=channel,
                key=card.key,
                update=True,
            )
        else:
            shown = card_wording.request(standing) if card.asked_id else reply
            inside = reads_project(tx, channel, choice.project_id)
            post(tx, channel, card.thread, shown if inside else gone, key=card.key, update=True)
    for channel in filter(None, (also_in, *homes(tx, choice.project_id))) if choice.stage is Stage.OPEN else ():
        if channel.id not in covered and channel.present and reads_project(tx, channel, choice.project_id):
            covered.add(channel.id)
            card = tx.choice_cards.add(ChoiceCard(choice.id, channel.id, None, new_key()))
            post(tx, channel, None, reply, key=card.key)


def ask_closer(tx: Tx, choice: Choice, account: Account, origin: Origin) -> None:
    """Under the message that closed it. Unlike a private notice, that takes a reaction where there are no buttons."""
    card = tx.choice_cards.add(ChoiceCard(choice.id, origin.channel.id, origin.reply_thread, new_key(), account.id))
    post(tx, origin.channel, card.thread, card_wording.request(standing_of(tx, choice)), key=card.key)


def ask_owner(tx: Tx, choice: Choice) -> None:
    """In a direct message. The cards have the same buttons, for when the owner cannot be reached."""
    owner, standing = owner_of(tx, choice), standing_of(tx, choice)
    seats = {seat.channel_id: seat for seat in tx.memberships.of_person(owner.person_id)} if owner else {}
    places = [*(at for _, at in live_cards(tx, choice)), *tx.channels.of_project(choice.project_id)]
    if beside := next((channel for channel in places if channel.id in seats and channel.present), None):
        account = tx.accounts.get(seats[beside.id].account_id)
        if any(spare(tx, account) for spare in hooks.leaves_alone):
            post(tx, beside, None, replies.outcome(standing))
            return
        card = tx.choice_cards.add(ChoiceCard(choice.id, beside.id, None, new_key(), account.id))
        otherwise = None, card_wording.request_in_the_open(standing, account)
        write_to(tx, account, card_wording.request(standing), beside=beside, key=card.key, otherwise=otherwise)
