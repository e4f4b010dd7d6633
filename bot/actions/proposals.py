"""A proposal's life short of publication: made, amended, withdrawn, expired."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.actions.cards import (
    compare_soon,
    follow_dropped,
    post_cards,
    refresh_cards,
    retire_cards,
    under_card,
)
from minutebook.bot.actions.posting import post
from minutebook.bot.actions.queues import log, set_timer
from minutebook.bot.actions.remarks import note_wording
from minutebook.bot.jobs import Expire
from minutebook.bot.origin import Origin
from minutebook.bot.reads.projects import roster
from minutebook.bot.reads.proposals import proposer_person_id, require_waiting
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Actor, Agent, Person, System
from minutebook.bot.rules.review import LIFETIME, WARNING
from minutebook.bot.wording import projects, proposals
from minutebook.storage.records.pack import Change
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal, State
from minutebook.storage.tx import Tx


def new_proposal(
    tx: Tx, actor: Actor, project: Project, changes: Sequence[Change], origin: Origin | None = None
) -> Proposal:
    """Not stored yet, and without a number."""
    person = actor.person if isinstance(actor, Agent) else actor
    return Proposal(
        project_id=project.id,
        number=0,
        changes=tuple(changes),
        proposer_id=person.account.id if isinstance(person, Person) else None,
        proposer_name=actor.name,
        created_at=tx.now,
        amended_at=tx.now,
        channel_id=origin.channel.id if origin else None,
        thread=origin.reply_thread if origin else None,
        message=origin.message if origin else None,
    )


def propose(
    tx: Tx, actor: Actor, project: Project, changes: Sequence[Change], origin: Origin | None = None
) -> Proposal:
    """Put changes up for review. The caller has checked them, and that their author knows the readers."""
    return open_proposal(tx, actor, new_proposal(tx, actor, project, changes, origin))


def open_proposal(tx: Tx, actor: Actor, proposal: Proposal) -> Proposal:
    proposal = add_proposal(tx, actor, proposal)
    begin_review(tx, proposal)
    return proposal


def add_proposal(tx: Tx, actor: Actor, proposal: Proposal) -> Proposal:
    """Under the next number, and with no card yet."""
    project = tx.projects.get(proposal.project_id)
    number = project.counters.get("P", 0) + 1
    tx.projects.update(project, counters=project.counters | {"P": number})
    proposal = tx.proposals.add(replace(proposal, number=number))
    log(tx, actor, "ProposalMade", project.id, proposal=number)
    return proposal


def require_amendable(tx: Tx, actor: Person, proposal: Proposal) -> None:
    require_waiting(proposal)
    if proposal.joining_id:
        raise Refused(proposals.cannot_amend_joining(proposal))
    if proposer_person_id(tx, proposal) != actor.id:
        raise Refused(proposals.not_the_proposer(proposal, amending=True))


def amend(tx: Tx, actor: Person, proposal: Proposal, changes: Sequence[Change], origin: Origin) -> None:
    require_amendable(tx, actor, proposal)
    if tuple(changes) == proposal.changes:
        raise Refused(proposals.same_text(proposal))
    note_wording(tx, proposal, changes, origin)
    moved = {"channel_id": origin.channel.id, "thread": origin.reply_thread, "message": origin.message}
    tx.proposals.update(proposal, bare=False, **moved)
    proposal = replace_text(tx, proposal, changes, origin=origin)
    log(tx, actor, "ProposalAmended", proposal.project_id, proposal=proposal.number, version=proposal.version)


def replace_text(
    tx: Tx,
    proposal: Proposal,
    changes: Sequence[Change],
    *,
    origin: Origin | None = None,
    by: int | None = None,
    set_apart: tuple[tuple[int, int], ...] = (),
) -> Proposal:
    """A new version has new cards and no votes. `by` is the revision that sent it back, if one did."""
    retire_cards(tx, proposal)
    before = proposal
    proposal = tx.proposals.update(
        tx.proposals.get(proposal.id),
        changes=tuple(changes),
        version=proposal.version + 1,
        # Nobody can have read the new text before its card is posted, however late that is.
        amended_at=max(tx.now, origin.at) if origin else tx.now,
        passed_at=None,
        by_act=False,
        sent_back_by=by,
        set_apart=set_apart,
    )
    begin_review(tx, proposal, before)
    return proposal


def withdraw(tx: Tx, actor: Person, proposal: Proposal) -> None:
    require_waiting(proposal)
    project = tx.projects.get(proposal.project_id)
    if proposer_person_id(tx, proposal) != actor.id and not roster(tx, project).owns(actor.id):
        raise Refused(proposals.not_the_proposer(proposal))
    close(tx, actor, proposal, State.WITHDRAWN)


def close(tx: Tx, actor: Actor, proposal: Proposal, state: State) -> None:
    proposal = tx.proposals.update(proposal, state=state, passed_at=None)
    stop_timers(tx, proposal)
    log(tx, actor, f"Proposal{state.title()}", proposal.project_id, proposal=proposal.number)
    refresh_cards(tx, proposal)
    follow_dropped(tx, proposal)
    for follow in hooks.review_ended:
        follow(tx, proposal, actor, None)
    if proposal.joining_id and proposal.channel_id:
        post(tx, tx.channels.get(proposal.channel_id), proposal.thread, projects.not_admitted())


def expire(tx: Tx, job: Expire) -> None:
    proposal = tx.proposals.get(job.proposal_id)
    if proposal.state is not State.WAITING:
        return
    day = timedelta(days=1)
    held = max(filter(None, (until(tx, proposal) for until in hooks.holds_expiry)), default=tx.now)
    if proposal.passed_at:
        set_timer(tx, f"expire:{proposal.id}", tx.now + day, job)
    elif held > tx.now + (timedelta(0) if job.warned else WARNING):
        set_timer(tx, f"expire:{proposal.id}", max(tx.now, held - WARNING), replace(job, warned=False))
    elif job.warned:
        close(tx, System(), proposal, State.EXPIRED)
    else:
        # Even a warning that downtime made late leaves a day to act on it.
        deadline = max(proposal.amended_at + LIFETIME, tx.now + day, held)
        set_timer(tx, f"expire:{proposal.id}", deadline, replace(job, warned=True))
        under_card(tx, proposal, proposals.expiring(proposal, deadline.date()))


def stop_timers(tx: Tx, proposal: Proposal) -> None:
    tx.timers.delete(key=f"expire:{proposal.id}")
    tx.timers.delete(key=f"wait:{proposal.id}")


def begin_review(tx: Tx, proposal: Proposal, before: Proposal | None = None) -> None:
    stop_timers(tx, proposal)
    warn_at = proposal.amended_at + LIFETIME - WARNING
    set_timer(tx, f"expire:{proposal.id}", warn_at, Expire(proposal.project_id, proposal.id))
    compare_soon(tx, proposal)
    post_cards(tx, proposal)
    for follow in hooks.review_begun:
        follow(tx, proposal, before)
