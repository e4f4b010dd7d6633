"""A choice's life: it opens with its question, closes into a proposal, and ends when the question leaves the pack."""

import secrets
from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.actions.proposals import propose
from minutebook.bot.actions.queues import log, queue, rank_at, set_timer
from minutebook.bot.features.choices import rules
from minutebook.bot.features.choices.actions.cards import ask_owner, live_cards, show
from minutebook.bot.features.choices.formats import options_in
from minutebook.bot.features.choices.jobs import CloseChoice, DropChoice, RenewChoices
from minutebook.bot.features.choices.reads import options_of, tally_of, unsettled, zone_of
from minutebook.bot.jobs import Behind
from minutebook.bot.origin import Origin
from minutebook.bot.reads.connection import all_heard, lane_behind
from minutebook.bot.reads.projects import person_of
from minutebook.bot.rules.actors import Actor, Person, System
from minutebook.storage.records.choices import Choice, Option, Stage
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind, Revision
from minutebook.storage.records.places import Channel
from minutebook.storage.records.review import Proposal
from minutebook.storage.tx import Tx

# How long ticks and added options outlive their question.
_KEPT = timedelta(days=30)
_AGAIN = timedelta(seconds=5)
# A little more than the time between two notes of how far a platform has been heard.
_LAG = timedelta(seconds=20)


def _opens(change: Change) -> bool:
    if not isinstance(change, ItemChange) or change.before:
        return False
    return change.item.kind is Kind.QUESTION and bool(options_in(change.item.criteria))


@hooks.has_own_card
def only_opens_choices(tx: Tx, revision: Revision) -> bool:
    return all(map(_opens, revision.changes))


@hooks.published
def follow_revision(tx: Tx, proposal: Proposal, revision: Revision) -> None:
    questions = [c for c in revision.changes if isinstance(c, ItemChange) and c.item.kind is Kind.QUESTION]
    for change in questions:
        if choice := tx.choices.find(project_id=revision.project_id, number=change.item.number):
            follow_question(tx, choice)
        elif _opens(change):
            made_in = tx.channels.get(proposal.channel_id) if proposal.channel_id else None
            begin(tx, revision.project_id, change.item, proposal.proposer_id, made_in)


def begin(tx: Tx, project_id: int, question: Item, opener_id: int | None, made_in: Channel | None) -> Choice:
    choice = tx.choices.add(Choice(project_id, question, question.number, secrets.token_hex(4), opener_id, None))
    for place, text in enumerate(options_in(question.criteria)):
        tx.choice_options.add(Option(choice.id, place, text))
    choice = _schedule(tx, choice)
    show(tx, choice, None if made_in and made_in.direct else made_in)
    return choice


@hooks.review_ended
def follow_proposal(tx: Tx, proposal: Proposal, actor: Actor | None, told: Channel | None) -> None:
    if choice := tx.choices.find(project_id=proposal.project_id, proposal_id=proposal.id):
        show(tx, choice)


def _schedule(tx: Tx, choice: Choice) -> Choice:
    closes_at = rules.closing_time(choice.question.due, zone_of(tx, choice), tx.now)
    choice = tx.choices.update(choice, closes_at=closes_at)
    tx.timers.delete(key=_timer_of(choice.id))
    if closes_at and choice.stage is Stage.OPEN:
        set_timer(tx, _timer_of(choice.id), closes_at, CloseChoice(choice.project_id, choice.id))
    return choice


def _timer_of(choice_id: int) -> str:
    return f"choice:{choice_id}"


def follow_question(tx: Tx, choice: Choice) -> Choice:
    """Not every revision is published here: after a restore, some are read from Git."""
    question = tx.revisions.pack(tx.projects.get(choice.project_id)).find(Kind.QUESTION, choice.number)
    if choice.stage is Stage.ENDED or question == choice.question:
        return choice
    before = choice.question
    if question is None:
        choice = tx.choices.update(choice, stage=Stage.ENDED)
        set_timer(tx, _timer_of(choice.id), tx.now + _KEPT, DropChoice(choice.project_id, choice.id))
    else:
        choice = tx.choices.update(choice, question=question)
        if question.due != before.due and choice.stage is Stage.OPEN:
            choice = _schedule(tx, choice)
    show(tx, choice)
    if question and question.owner != before.owner and choice.stage is Stage.TIED:
        ask_owner(tx, choice)
    return choice


def close(tx: Tx, actor: Person, choice: Choice, place: int | None) -> Choice:
    """With no place there is no winner, and it waits for its owner to pick."""
    return _tie(tx, actor, choice) if place is None else _propose(tx, actor, choice, place)


def close_on_time(tx: Tx, job: CloseChoice) -> None:
    found = tx.choices.find(id=job.choice_id)
    choice = found and follow_question(tx, found)
    if not (choice and choice.stage is Stage.OPEN and choice.closes_at and choice.closes_at <= tx.now):
        return
    # Ticks that were made in time may still be on their way, after an outage above all.
    rank = rank_at(choice.closes_at)
    if behind := lane_behind(tx, choice.project_id, rank):
        queue(tx, Behind(behind.installation, behind.channel, type(job).__name__, job.dump()), rank=rank + 1)
    elif not all_heard(tx, choice.project_id, choice.closes_at - _LAG):
        set_timer(tx, _timer_of(choice.id), tx.now + _AGAIN, job)
    elif (winner := tally_of(tx, choice).winner) is None:
        ask_owner(tx, _tie(tx, System(), choice))
    else:
        _propose(tx, _author(tx, choice, winner), choice, winner)


def _author(tx: Tx, choice: Choice, place: int) -> Actor:
    """The proposal is theirs whose words it has, so that a clock cannot let anyone approve their own."""
    option = tx.choice_options.where(choice_id=choice.id)[place]
    if (account_id := option.account_id or choice.opener_id) is None:
        return System()
    return person_of(tx, tx.accounts.get(account_id))


def _propose(tx: Tx, actor: Actor, choice: Choice, place: int) -> Choice:
    """Every side has read these words already, so nobody is asked about their readers."""
    project, changes = tx.projects.get(choice.project_id), rules.answer(choice.question, options_of(tx, choice), place)
    origin = next((Origin(channel, tx.now, card.thread) for card, channel in live_cards(tx, choice)), None)
    proposal = propose(tx, actor, project, changes, origin)
    return _stop(tx, actor, tx.choices.update(choice, stage=Stage.PROPOSED, winner=place, proposal_id=proposal.id))


def _tie(tx: Tx, actor: Actor, choice: Choice) -> Choice:
    return _stop(tx, actor, tx.choices.update(choice, stage=Stage.TIED, winner=None, proposal_id=None))


def _stop(tx: Tx, actor: Actor, choice: Choice) -> Choice:
    tx.timers.delete(key=_timer_of(choice.id))
    log(tx, actor, "ChoiceClosed", choice.project_id, question=choice.number, winner=choice.winner)
    show(tx, choice)
    return choice


def reopen(tx: Tx, actor: Person, choice: Choice) -> None:
    choice = _schedule(tx, tx.choices.update(choice, stage=Stage.OPEN, winner=None, proposal_id=None))
    log(tx, actor, "ChoiceReopened", choice.project_id, question=choice.number)
    show(tx, choice)


def drop(tx: Tx, job: DropChoice) -> None:
    for rows in (tx.ticks, tx.choice_options, tx.choice_cards):
        rows.delete(choice_id=job.choice_id)
    tx.scrub |= bool(tx.choices.delete(id=job.choice_id))


@hooks.people_changed
def renew_soon(tx: Tx, project_id: int) -> None:
    if unsettled(tx, project_id):
        queue(tx, RenewChoices(project_id))


def renew(tx: Tx, job: RenewChoices) -> None:
    for choice in unsettled(tx, job.project_id):
        show(tx, follow_question(tx, choice))


@hooks.restored
def after_restore(tx: Tx) -> None:
    """A card may show ticks and options that the backup lacks."""
    for choice in tx.choices.where():
        for card in tx.choice_cards.where(choice_id=choice.id):
            tx.posts.update_where({"key": card.key}, checksum="")
        # So that the button of a lost option cannot tick whichever takes its place.
        show(tx, tx.choices.update(choice, seal=secrets.token_hex(4)))
