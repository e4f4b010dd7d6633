"""Erasing a person, and letting old talk go."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import ClassVar

from minutebook.bot import hooks
from minutebook.bot.actions.cards import follow_dropped, refresh_cards
from minutebook.bot.actions.direct import WriteTo
from minutebook.bot.actions.errands import erase_errands, erase_errands_showing
from minutebook.bot.actions.preferences import keep_for_undo
from minutebook.bot.actions.proposals import close
from minutebook.bot.actions.put_off import drop_put_off
from minutebook.bot.actions.queues import log, queue, set_timer
from minutebook.bot.actions.sessions import cancel_turns, open_turns, restart_turns
from minutebook.bot.events import Command, Edited, Said
from minutebook.bot.jobs import Job, Post, Received, ShowHome, Whisper
from minutebook.bot.reads.forgetting import forgotten_mark, is_forgotten
from minutebook.bot.reads.proposals import lineage
from minutebook.bot.rules.actors import Person, System
from minutebook.bot.rules.topics import ids_in
from minutebook.storage.queries import personal
from minutebook.storage.queries.retention import delete_posts, delete_sessions, delete_threads
from minutebook.storage.records.places import Account, Channel
from minutebook.storage.records.review import Proposal, State
from minutebook.storage.tx import Tx

_PRUNED_AT_ONCE = 500
_BETWEEN_PRUNINGS = timedelta(hours=1)


@dataclass(frozen=True)
class ForgetAccount(Job):
    outbound: ClassVar[bool] = True
    installation: str
    account: str
    until: datetime

    @property
    def lane(self) -> str:
        return f"forgetting/{self.installation}/{self.account}"


@dataclass(frozen=True)
class Prune(Job):
    pass


@dataclass(frozen=True)
class RewriteFile(Job):
    """A job, so that a crash just after an erasure does not leave its bytes behind."""


def forget_person(tx: Tx, person: Person, asked_at: datetime) -> None:
    """What they send after `asked_at` is new, and is handled as ever."""
    turns, accounts = open_turns(tx), tx.accounts.where(person_id=person.id)
    for account in accounts:
        _empty_queues(tx, account, asked_at)
        drop_put_off(tx, account, asked_at)
        _erase_from_review(tx, account)
        erase_errands(tx, account_id=account.id)
        if not is_forgotten(tx, account, asked_at):
            tx.marks.set("", forgotten_mark(account), asked_at.isoformat())
        queue(tx, ForgetAccount(account.installation, account.external_id, asked_at))
    cancel_turns(tx, [(entry, turn) for entry, turn in turns if turn.person_id == person.id])
    restart_turns(tx, [(entry, turn) for entry, turn in turns if turn.person_id != person.id])
    for erase in hooks.person_erased:
        erase(tx, person)
    personal.erase_rows(tx.connection, person.id, [account.id for account in accounts])
    erase_what_was_derived(tx)
    keep_for_undo(tx, person, None)
    tx.people.update(person.profile, language="", length="", zone="", project_id=None)
    log(tx, person, "PersonErased", person=person.id, accounts=" ".join(str(account.id) for account in accounts))
    tx.scrub = True
    queue(tx, RewriteFile())


def erase_what_was_derived(tx: Tx) -> None:
    """After stored messages have gone."""
    for erase in hooks.messages_erased:
        erase(tx)


def rewrite_file(tx: Tx) -> None:
    tx.scrub = tx.rewrite = True


def _empty_queues(tx: Tx, account: Account, asked_at: datetime) -> None:
    """Their words may wait in another channel's lane, and private replies to them for a platform that is down."""
    waiting = tx.inbox.unfinished(kind=Received.__name__)
    received = [(entry, Job.load(entry.kind, entry.payload or "")) for entry in waiting]
    events = [(e, j.event) for e, j in received if isinstance(j, Received) and j.installation == account.installation]
    written = {
        (each.channel, each.id) for _, each in events if isinstance(each, Said) and each.sender == account.external_id
    }
    for entry, event in events:
        theirs = isinstance(event, Said | Command) and event.sender == account.external_id
        if (
            theirs or (isinstance(event, Edited) and (event.channel, event.message) in written)
        ) and event.at < asked_at:
            tx.inbox.cancel(entry)
    seats = {seat.channel_id for seat in tx.memberships.where(account_id=account.id)}
    for entry in tx.outbox.unfinished():
        match Job.load(entry.kind, entry.payload or ""):
            case Whisper() | ShowHome() | WriteTo() as job if account.handle == f"{job.installation}/{job.account}":
                tx.outbox.cancel(entry)
            case Post() as post if post.direct and post.reply and post.channel_id in seats:
                tx.outbox.cancel(entry)


def _erase_from_review(tx: Tx, account: Account) -> None:
    """Their votes stand, and so does what the team has approved."""
    for vote in tx.votes.where(account_id=account.id):
        if vote.reason:
            tx.votes.update(vote, reason="")
            refresh_cards(tx, tx.proposals.get(vote.proposal_id))
    for proposal in tx.proposals.where(proposer_id=account.id):
        if proposal.changes and proposal.state is not State.PUBLISHED:
            erase_proposal(tx, proposal)


def prune(tx: Tx, retention: timedelta) -> None:
    """In small steps, so that no vote waits behind a year of history."""
    if not retention:
        tx.timers.delete(key="prune")
        return
    old = tx.history.older_than(tx.now - retention, _PRUNED_AT_ONCE + 1)
    for message in old[:_PRUNED_AT_ONCE]:
        tx.messages.delete(id=message.id)
    if old:
        erase_what_was_derived(tx)
        log(tx, System(), "HistoryPruned", messages=len(old[:_PRUNED_AT_ONCE]))
    if len(old) > _PRUNED_AT_ONCE:
        queue(tx, Prune())
        return
    tx.scrub |= bool(old)
    busy = [turn.thread_id for _, turn in open_turns(tx)]
    steps: tuple[Callable[..., int], ...] = (partial(delete_threads, busy=busy), delete_sessions, delete_posts)
    if any(delete(tx.connection, tx.now - retention, _PRUNED_AT_ONCE) == _PRUNED_AT_ONCE for delete in steps):
        queue(tx, Prune())
    else:
        set_timer(tx, "prune", tx.now + _BETWEEN_PRUNINGS, Prune())


def erase_proposal(tx: Tx, proposal: Proposal) -> None:
    # An answer may repeat a proposal that it names, or that the model was shown.
    for name in (f"P{number}" for number in lineage(tx, proposal)):
        for message in tx.history.answered_with(name, proposal.project_id):
            if name in ids_in(f"{message.answer} {message.shown}"):
                tx.messages.update(message, answer="", note_ids=())
    erase_errands_showing(tx, proposal.changes)
    proposal = tx.proposals.update(proposal, changes=(), bare=False)
    if proposal.state is State.WAITING:
        close(tx, System(), proposal, State.WITHDRAWN)
    else:
        refresh_cards(tx, proposal)
        follow_dropped(tx, proposal)
    tx.scrub = True


def set_listening(tx: Tx, person: Person, channel: Channel, on: bool) -> None:
    tx.channels.update(channel, listening=on)
    log(tx, person, "ListeningSwitched", channel=channel.id, on=int(on))
    for stop in () if on else hooks.stopped_listening:
        stop(tx, channel)
