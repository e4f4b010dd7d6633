"""What goes with a message, or with a person. Options that were published with the question are the pack's."""

from dataclasses import replace

from minutebook.bot import hooks
from minutebook.bot.actions.forgetting import erase_proposal
from minutebook.bot.actions.posting import whisper
from minutebook.bot.actions.proposals import replace_text
from minutebook.bot.actions.queues import log
from minutebook.bot.features.choices.actions.cards import show
from minutebook.bot.features.choices.formats import decides_for
from minutebook.bot.features.choices.wording import replies
from minutebook.bot.origin import Origin
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.changes import answered
from minutebook.bot.rules.topics import ids_in
from minutebook.storage.records.choices import Choice, Option, Stage
from minutebook.storage.records.pack import ItemChange
from minutebook.storage.records.queues import Logged
from minutebook.storage.records.review import State
from minutebook.storage.tx import Tx


def erase_option(tx: Tx, option: Option) -> None:
    choice = tx.choices.get(option.choice_id)
    tx.choice_options.update(option, text="", account_id=None, channel_id=None, message=None)
    tx.ticks.update_where({"choice_id": choice.id, "place": option.place}, counts=False)
    # An answer may repeat the options of a question that it names, or that the model was shown.
    for message in tx.history.answered_with(choice.question.id, choice.project_id):
        if choice.question.id in ids_in(f"{message.answer} {message.shown}"):
            tx.messages.update(message, answer="", note_ids=())
    _erase_from_review(tx, choice, option.text)
    choice = tx.choices.get(choice.id)
    if choice.stage is Stage.PROPOSED and choice.winner == option.place:
        choice = tx.choices.update(choice, stage=Stage.TIED, winner=None, proposal_id=None)
    show(tx, choice)
    tx.scrub = True


def remove_option(tx: Tx, person: Person, option: Option) -> None:
    log(tx, person, "OptionRemoved", choice=option.choice_id, place=option.place, author=option.account_id)
    erase_option(tx, option)


@hooks.repeats("OptionRemoved")
def remove_again(tx: Tx, event: Logged) -> None:
    details = event.details
    which = {"choice_id": details["choice"], "place": details["place"], "account_id": details["author"]}
    for option in tx.choice_options.where(**which):
        erase_option(tx, option)


def _erase_from_review(tx: Tx, choice: Choice, text: str) -> None:
    """A close copies the options into a proposal, and a choice may have been closed more than once."""
    for proposal in tx.proposals.where(project_id=choice.project_id):
        question = answered(proposal.changes)
        if proposal.state is State.PUBLISHED or not (question and question.number == choice.number):
            continue
        first, removal = proposal.changes
        assert isinstance(first, ItemChange)
        decision, others = first.item, first.item.record.instead_of
        if text in others and proposal.state is State.WAITING:
            record = replace(decision.record, instead_of=tuple(each for each in others if each != text))
            replace_text(tx, proposal, [ItemChange(None, replace(decision, record=record)), removal])
        elif text in others or decides_for(decision.text, text):
            erase_proposal(tx, proposal)


@hooks.command_erased
def follow_message(tx: Tx, origin: Origin) -> None:
    source = {"channel_id": origin.channel.id, "message": origin.message}
    for option in tx.choice_options.where(**source):
        erase_option(tx, option)
        if (choice := tx.choices.get(option.choice_id)).stage is Stage.OPEN and option.account_id:
            whisper(tx, origin, tx.accounts.get(option.account_id), replies.option_withdrawn(choice, option.place))
    ticks = tx.ticks.where(**source, counts=True)
    for choice in tx.choices.among(each.choice_id for each in ticks):
        if choice.stage is Stage.OPEN:
            tx.ticks.delete(**source, choice_id=choice.id)
            show(tx, choice)
            whisper(tx, origin, tx.accounts.get(ticks[0].account_id), replies.ticks_withdrawn(choice))
            # This has the erasure logged, so that a restore repeats it.
            tx.scrub = True


@hooks.person_erased
def forget(tx: Tx, person: Person) -> None:
    for account in tx.accounts.where(person_id=person.id):
        for option in tx.choice_options.where(account_id=account.id):
            erase_option(tx, option)
        ticked = tx.choices.among(each.choice_id for each in tx.ticks.where(account_id=account.id, counts=True))
        tx.ticks.delete(account_id=account.id, present=False)
        # A reaction that is still on its card stays known, or the next catch-up would count it again.
        tx.ticks.update_where({"account_id": account.id}, counts=False)
        for choice in ticked:
            show(tx, choice)
