"""A number under a card ticks that option. Under the request to settle a tie, it picks the winner."""

from minutebook.bot import hooks
from minutebook.bot.actions.direct import channel_of_post
from minutebook.bot.actions.posting import whisper
from minutebook.bot.actions.queues import queue
from minutebook.bot.events import APPROVE, NUMBERS, Reacted
from minutebook.bot.features.choices import reads
from minutebook.bot.features.choices.actions import life, ticks
from minutebook.bot.features.choices.wording import cards as card_wording
from minutebook.bot.features.choices.wording import replies
from minutebook.bot.jobs import RereadPost
from minutebook.bot.origin import Origin
from minutebook.bot.ports.platform import Place
from minutebook.bot.reads.projects import reads_project
from minutebook.bot.reads.watching import Watched
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.choices import ChoiceCard, Stage
from minutebook.storage.records.places import Channel
from minutebook.storage.tx import Tx


@hooks.reacted
def react(tx: Tx, person: Person, channel: Channel, event: Reacted) -> bool:
    card = reads.card_at(tx, channel, event.message)
    if card is None:
        # It may be on a card whose post has arrived, but is not on record yet.
        for unsure in tx.posts.where(channel_id=channel.id, external_id=None) if event.emoji in NUMBERS else ():
            if card := tx.choice_cards.find(key=unsure.key):
                place = Place(channel.external_id, card.thread)
                queue(tx, RereadPost(channel.installation, place, channel.id, card.key))
        return False
    origin = Origin(channel, event.at, card.thread)
    if event.emoji in NUMBERS:
        number = NUMBERS.index(event.emoji)
        if ticks.note_reaction(tx, person, card, number, origin, present=not event.removed):
            try:
                with tx.savepoint():
                    _act(tx, person, card, number, origin, removed=event.removed)
            except Refused as refusal:
                if not event.removed:
                    whisper(tx, origin, person.account, refusal.reply)
    elif event.emoji == APPROVE and not event.removed:
        whisper(tx, origin, person.account, replies.no_vote(tx.choices.get(card.choice_id)))
    return True


def _act(tx: Tx, person: Person, card: ChoiceCard, place: int, origin: Origin, *, removed: bool) -> None:
    choice = tx.choices.get(card.choice_id)
    if not reads_project(tx, origin.channel, choice.project_id):
        raise Refused(card_wording.left_behind(choice))
    choice, options = life.follow_question(tx, choice), reads.options_of(tx, choice)
    if place >= len(options) or not options[place]:
        raise Refused(replies.which_option(choice, NUMBERS[place], options, ()))
    if card.asked_id is None and removed:
        ticks.untick(tx, person, choice, [place], origin)
    elif card.asked_id is None:
        ticks.tick(tx, person, choice, [place], origin, card.key)
    elif not removed:
        if choice.stage is not Stage.TIED:
            raise Refused(replies.not_tied(choice))
        reads.require_closer(tx, choice, person)
        life.close(tx, person, choice, place)


@hooks.watches
def open_cards(tx: Tx, channel: Channel) -> list[Watched]:
    cards = []
    for choice in tx.choices.where(stage=Stage.OPEN):
        cards += tx.choice_cards.where(choice_id=choice.id, channel_id=channel.id, asked_id=None)
    for choice in tx.choices.where(stage=Stage.TIED):
        requests = (card for card in tx.choice_cards.where(choice_id=choice.id) if card.asked_id)
        cards += [card for card in requests if (at := channel_of_post(tx, card.key)) and at.id == channel.id]
    return [_watched(tx, card) for card in cards]


def _watched(tx: Tx, card: ChoiceCard) -> Watched:
    known = tx.ticks.where(choice_id=card.choice_id, card=card.key)
    names = {account.id: account.external_id for account in tx.accounts.among(each.account_id for each in known)}
    heard = {(names[each.account_id], NUMBERS[each.place]): (each.present, each.at) for each in known}
    return Watched(card.key, card.thread, NUMBERS, heard)
