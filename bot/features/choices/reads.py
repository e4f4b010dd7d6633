"""Finding a choice, and where it stands."""

from minutebook.bot.events import Said
from minutebook.bot.features.choices.formats import readings
from minutebook.bot.features.choices.rules import Tally, count
from minutebook.bot.features.choices.wording import cards as card_wording
from minutebook.bot.features.choices.wording import replies
from minutebook.bot.origin import Origin
from minutebook.bot.reads.projects import own_roster, person_of, project_id_of, reads_project, short_roster
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.changes import answered
from minutebook.bot.rules.rights import Roster
from minutebook.storage.records.choices import Choice, ChoiceCard, Stage, Tick
from minutebook.storage.records.pack import ItemChange, Kind
from minutebook.storage.records.places import Account, Channel
from minutebook.storage.records.review import State
from minutebook.storage.tx import Tx


def unsettled(tx: Tx, project_id: int) -> list[Choice]:
    return [each for each in tx.choices.where(project_id=project_id) if each.stage is not Stage.ENDED]


def options_of(tx: Tx, choice: Choice) -> list[str]:
    return [option.text for option in tx.choice_options.where(choice_id=choice.id)]


def tally_of(tx: Tx, choice: Choice) -> Tally:
    ticks = tx.ticks.where(choice_id=choice.id, counts=True)
    people = {account.id: account.person_id for account in tx.accounts.among(tick.account_id for tick in ticks)}
    roster = short_roster(tx, tx.projects.get(choice.project_id), people.values())
    return count(options_of(tx, choice), ticks, roster, people)


def standing_of(tx: Tx, choice: Choice) -> card_wording.Standing:
    owner, proposal = owner_of(tx, choice), tx.proposals.get(choice.proposal_id) if choice.proposal_id else None
    return card_wording.Standing(
        tx.projects.get(choice.project_id),
        choice,
        tally_of(tx, choice),
        owner.name if owner else "",
        zone_of(tx, choice),
        proposal,
        _answer_to(tx, choice) if choice.stage is Stage.ENDED else None,
    )


def _answer_to(tx: Tx, choice: Choice) -> ItemChange | None:
    revisions = tx.revisions.touching(choice.project_id, Kind.QUESTION, choice.number)
    last = max(revisions, key=lambda revision: revision.number, default=None)
    first = last.changes[0] if last and answered(last.changes) else None
    return first if isinstance(first, ItemChange) else None


def zone_of(tx: Tx, choice: Choice) -> str:
    opener = tx.accounts.get(choice.opener_id) if choice.opener_id else None
    return person_of(tx, opener).zone if opener else "UTC"


def owner_of(tx: Tx, choice: Choice) -> Account | None:
    """The question's, or else whoever opened it."""
    named = choice.question.owner
    account = tx.accounts.by_handle(named.handle) if named and named.handle and not named.group else None
    return account or (tx.accounts.get(choice.opener_id) if choice.opener_id else None)


def _own_roster(tx: Tx, choice: Choice, person: Person) -> Roster:
    project = tx.projects.get(choice.project_id)
    return own_roster(tx, project, tx.revisions.pack(project).policy, person.id)


def is_member(tx: Tx, choice: Choice, person: Person) -> bool:
    return person.id in _own_roster(tx, choice, person).voters


def require_member(tx: Tx, choice: Choice, person: Person) -> None:
    if not is_member(tx, choice, person):
        raise Refused(replies.not_a_member(choice))


def require_closer(tx: Tx, choice: Choice, person: Person) -> None:
    """Its owner and its opener may, and so that none is stuck when they leave, the project's owners."""
    owner, roster = owner_of(tx, choice), _own_roster(tx, choice, person)
    accounts = tx.accounts.among(filter(None, (choice.opener_id, owner.id if owner else None)))
    theirs = person.id in roster.voters and any(account.person_id == person.id for account in accounts)
    if not (theirs or roster.owns(person.id)):
        raise Refused(replies.only_its_owner(standing_of(tx, choice)))


def require_unproposed(tx: Tx, choice: Choice) -> None:
    if choice.stage is Stage.ENDED:
        raise Refused(replies.outcome(standing_of(tx, choice)))
    if is_proposed(tx, choice):
        raise Refused(replies.in_review(standing_of(tx, choice)))


def require_open(tx: Tx, choice: Choice, origin: Origin) -> None:
    if choice.stage is not Stage.OPEN or (choice.closes_at and origin.at >= choice.closes_at):
        raise Refused(replies.closed(standing_of(tx, choice)))


def is_proposed(tx: Tx, choice: Choice) -> bool:
    """False again once the winner's proposal has been withdrawn or has expired."""
    return bool(choice.proposal_id and tx.proposals.get(choice.proposal_id).state is State.WAITING)


def ticks_of(tx: Tx, choice: Choice, person_id: int) -> list[Tick]:
    """Those that count, from all of the person's accounts."""
    accounts = tx.accounts.where(person_id=person_id)
    return [t for each in accounts for t in tx.ticks.where(choice_id=choice.id, account_id=each.id, counts=True)]


def places_named(tx: Tx, choice: Choice, text: str) -> list[int]:
    options = options_of(tx, choice)
    places: list[int] = []
    for name, fits in readings(text, options):
        if len(fits) != 1:
            raise Refused(replies.which_option(choice, name, options, fits))
        places += fits
    return list(dict.fromkeys(places))


def card_at(tx: Tx, channel: Channel, message: str) -> ChoiceCard | None:
    posted = tx.posts.find(channel_id=channel.id, external_id=message)
    return tx.choice_cards.find(key=posted.key) if posted else None


def is_shown_in(tx: Tx, choice: Choice, channel: Channel) -> bool:
    return tx.choice_cards.find(choice_id=choice.id, channel_id=channel.id, asked_id=None) is not None


def shown_over(tx: Tx, channel: Channel, said: Said) -> Choice | None:
    """The open choice whose card the message is under. A reply to a colleague is about what the colleague said."""
    above = said.reply_to.id if said.reply_to else said.thread
    card = card_at(tx, channel, above) if above else None
    choice = tx.choices.get(card.choice_id) if card and card.asked_id is None else None
    return choice if choice and choice.stage is Stage.OPEN and reads_project(tx, channel, choice.project_id) else None


def opened_over(tx: Tx, channel: Channel, said: Said) -> Choice | None:
    """The newest open choice that was asked for in the message's thread. Its card is in the channel, out of sight."""
    project_id = project_id_of(tx, channel)
    if not (project_id and said.thread) or (said.reply_to and not said.reply_to.own):
        return None
    for choice in reversed(tx.choices.where(project_id=project_id, stage=Stage.OPEN)):
        for opening in tx.revisions.touching(project_id, Kind.QUESTION, choice.number)[:1]:
            if tx.proposals.find(
                project_id=project_id, revision=opening.number, channel_id=channel.id, thread=said.thread
            ):
                return choice
    return None


def implied(tx: Tx, project_id: int, origin: Origin, above: str | None = None) -> list[Choice]:
    """With no id: those that are shown here, or else all that are open."""
    return shown_at(tx, project_id, origin, above) or tx.choices.where(project_id=project_id, stage=Stage.OPEN)


def shown_at(tx: Tx, project_id: int, origin: Origin, above: str | None) -> list[Choice]:
    """Those with a card in this thread, or with the card that is `above`."""
    channel, thread = origin.channel, origin.thread
    cards = tx.choice_cards.where(channel_id=channel.id, thread=thread) if thread else []
    heads = (card_at(tx, channel, each) for each in (thread, above) if each)
    found = tx.choices.among(card.choice_id for card in (*cards, *heads) if card)
    return [each for each in found if each.project_id == project_id]
