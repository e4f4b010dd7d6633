"""Ticks, and the options that people add. Nothing here proposes or publishes."""

from collections.abc import Collection, Iterable

from minutebook.bot.actions.queues import log
from minutebook.bot.features.choices.actions.cards import show
from minutebook.bot.features.choices.formats import LONGEST, MOST, folded
from minutebook.bot.features.choices.reads import options_of, require_member, require_open, ticks_of
from minutebook.bot.features.choices.wording import replies
from minutebook.bot.formats.credentials import has_credential
from minutebook.bot.origin import Origin
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording.memory import credential_refused
from minutebook.storage.records.choices import Choice, ChoiceCard, Option, Tick
from minutebook.storage.tx import Tx


def tick(tx: Tx, person: Person, choice: Choice, places: Iterable[int], origin: Origin, card: str = "") -> None:
    require_open(tx, choice, origin)
    require_member(tx, choice, person)
    for place in places:
        tx.ticks.delete(choice_id=choice.id, account_id=person.account.id, place=place, card=card)
        where = origin.channel.id, origin.message
        tx.ticks.add(Tick(choice.id, person.account.id, place, card, origin.at, True, bool(card), *where))
    show(tx, choice)


def untick(tx: Tx, person: Person, choice: Choice, places: Collection[int], origin: Origin) -> None:
    """However each was ticked, and from whichever of their accounts."""
    require_open(tx, choice, origin)
    for each in ticks_of(tx, choice, person.id):
        if each.place in places:
            tx.ticks.update(each, counts=False, message=None)
    show(tx, choice)


def note_reaction(tx: Tx, person: Person, card: ChoiceCard, place: int, origin: Origin, *, present: bool) -> bool:
    """Kept even if it comes to count for nothing, so that no catch-up finds it anew. False if it is old news."""
    which = {"choice_id": card.choice_id, "account_id": person.account.id, "place": place, "card": card.key}
    known = tx.ticks.find(**which)
    if known is None:
        tx.ticks.add(
            Tick(card.choice_id, person.account.id, place, card.key, origin.at, False, present, origin.channel.id)
        )
        return present
    if origin.at < known.at:
        return False
    tx.ticks.update(known, present=present, at=origin.at)
    return known.present != present


def check_options(options: Iterable[str]) -> None:
    seen = set()
    for text in filter(None, options):
        if has_credential(text):
            raise Refused(credential_refused())
        if len(text) > LONGEST:
            raise Refused(replies.too_long(text))
        if folded(text) in seen:
            raise Refused(replies.twice(text))
        seen.add(folded(text))


def require_room(tx: Tx, person: Person, choice: Choice, text: str, origin: Origin) -> None:
    require_open(tx, choice, origin)
    require_member(tx, choice, person)
    options = options_of(tx, choice)
    if len(options) >= MOST:
        raise Refused(replies.full(choice))
    check_options([*options, text])


def add_option(tx: Tx, person: Person, choice: Choice, text: str, origin: Origin) -> None:
    """The caller has seen to it that its author knows the readers."""
    require_room(tx, person, choice, text, origin)
    place = len(options_of(tx, choice))
    tx.choice_options.add(Option(choice.id, place, text, person.account.id, origin.channel.id, origin.message))
    log(tx, person, "OptionAdded", choice.project_id, question=choice.number, place=place)
    show(tx, choice)
