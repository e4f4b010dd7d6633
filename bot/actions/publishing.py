"""From approvals to a revision. This is the only way into the pack, and from chat into facts and skills."""

from collections.abc import Container, Sequence
from dataclasses import replace
from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.actions.cards import refresh_cards, under_card
from minutebook.bot.actions.digests import follow_owners_zone
from minutebook.bot.actions.facts import record_approved
from minutebook.bot.actions.lockout import watch_policy
from minutebook.bot.actions.posting import post
from minutebook.bot.actions.proposals import (
    close,
    new_proposal,
    open_proposal,
    replace_text,
    stop_timers,
)
from minutebook.bot.actions.queues import log, queue, set_timer
from minutebook.bot.actions.sides import admit
from minutebook.bot.formats.pack import pack_hash
from minutebook.bot.formats.revision import FORMAT
from minutebook.bot.jobs import EndWait, SyncRepository
from minutebook.bot.origin import Origin
from minutebook.bot.reads.facts import knowledge_of
from minutebook.bot.reads.lockout import has_lasted
from minutebook.bot.reads.projects import homes, owner_of
from minutebook.bot.reads.proposals import is_workable, roster_for, tallied, tally
from minutebook.bot.reply import Rehearsed, Reply
from minutebook.bot.rules import changes as rules
from minutebook.bot.rules import review
from minutebook.bot.rules.actors import Person, System
from minutebook.bot.rules.facts import branch_change, rebased
from minutebook.bot.rules.lockout import only_policy
from minutebook.bot.rules.rebase import rebase
from minutebook.bot.rules.review import Tally, changes_policy
from minutebook.bot.rules.rights import named_sides
from minutebook.bot.wording import proposals as wording
from minutebook.bot.wording.facts import announcement
from minutebook.bot.wording.lockout import cause
from minutebook.bot.wording.projects import naming
from minutebook.storage.records.facts import BranchChange
from minutebook.storage.records.pack import Change, Revision, Who
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal, State, Vote
from minutebook.storage.tx import Tx


def settle(tx: Tx, proposal: Proposal, origin: Origin | None = None, *, waited: bool = False) -> Tally:
    """Publish the proposal if it has what it needs now. `origin` is where the last vote was cast."""
    project = tx.projects.get(proposal.project_id)
    voters = roster_for(tx, project, [proposal])
    standing = tally(tx, proposal, voters)
    wait = timedelta(seconds=0 if proposal.by_act else voters.policy.wait_seconds)
    if rules.stale(tx.revisions.pack(project), proposal.changes):
        _send_back(tx, project, proposal)
    elif not standing.passed:
        tx.timers.delete(key=f"wait:{proposal.id}")
        refresh_cards(tx, tx.proposals.update(proposal, passed_at=None))
    else:
        passed_at = proposal.passed_at or tx.now
        if standing.mending and not has_lasted(tx, project, voters):
            # It is looked at again once the channels have been read anew.
            watch_policy(tx, project.id)
            refresh_cards(tx, tx.proposals.update(proposal, passed_at=passed_at))
        elif project.holding or (wait and not (waited and passed_at + wait <= tx.now)):
            # One that is held is looked at again when the hold ends.
            if not project.holding:
                set_timer(tx, f"wait:{proposal.id}", passed_at + wait, EndWait(project.id, proposal.id))
            refresh_cards(tx, tx.proposals.update(proposal, passed_at=passed_at))
        elif is_workable(tx, project, proposal):
            _publish(tx, project, _as_mending(proposal, standing), [v.who for v in standing.approvals], origin)
        else:
            under_card(tx, proposal, wording.unworkable(proposal))
            close(tx, System(), proposal, State.WITHDRAWN)
    return standing


def _as_mending(proposal: Proposal, standing: Tally) -> Proposal:
    """The revision says for good that it was not published under the policy before it, and why."""
    if standing.mending and standing.lockout and (change := only_policy(proposal)):
        return replace(proposal, changes=(replace(change, lockout=cause(standing.lockout)),))
    return proposal


def settle_project(tx: Tx, project_id: int, *, but: Container[int] = ()) -> None:
    """Look at every waiting proposal again, after the rules or the pack have changed under them."""
    # A side's leaving goes first, since it clears the others' votes.
    for each in sorted(tx.proposals.waiting(project_id), key=lambda each: not each.by_act):
        # Publishing one may have closed the next.
        proposal = tx.proposals.get(each.id)
        if proposal.state is State.WAITING and proposal.id not in but:
            settle(tx, proposal)


def unconfirmed(tx: Tx, project: Project) -> set[int]:
    """The proposals that have enough only because an objection went. Each waits for an approver to confirm it."""
    waiting = [each for each in tx.proposals.waiting(project.id) if not (each.passed_at or each.by_act)]
    return {proposal.id for proposal, standing in tallied(tx, project, waiting) if standing.passed}


def _objected_to(tx: Tx, project: Project) -> set[int]:
    """The waiting proposals that anyone objects to, whether or not they are still here."""

    def has_objection(votes: Sequence[Vote]) -> bool:
        own = ([vote for vote in votes if vote.account_id == each] for each in {vote.account_id for vote in votes})
        return any(vote and not vote.approve for vote in map(review.standing, own))

    return {each.id for each in tx.proposals.waiting(project.id) if has_objection(tx.votes.on(each))}


def resume_project(tx: Tx, project_id: int) -> None:
    """After a hold, as at every start. What waits for an approver to confirm it goes on waiting."""
    for each in sorted(tx.proposals.waiting(project_id), key=lambda each: not each.by_act):
        proposal, project = tx.proposals.get(each.id), tx.projects.get(project_id)
        if proposal.state is not State.WAITING:
            continue
        if proposal.passed_at or proposal.by_act or rules.stale(tx.revisions.pack(project), proposal.changes):
            settle(tx, proposal)
        else:
            refresh_cards(tx, proposal)


def record(tx: Tx, actor: Person | System, project: Project, changes: Sequence[Change], origin: Origin | None) -> None:
    """Publish what a person's own act approves. The caller has checked that it is such a change."""
    proposal = replace(new_proposal(tx, actor, project, changes, origin), by_act=True)
    if project.holding:
        open_proposal(tx, actor, proposal)
    else:
        _publish(tx, project, tx.proposals.add(proposal), [], origin)


def _publish(tx: Tx, project: Project, proposal: Proposal, approvers: list[Who], origin: Origin | None) -> None:
    if tx.rehearsing:
        # It would be undone, but what the model prepares must not come even this near to publication.
        raise Rehearsed("")
    if change := branch_change(proposal.changes):
        _publish_to_branch(tx, project, proposal, change, approvers, origin)
        return
    held = unconfirmed(tx, project) if changes_policy(proposal) else set()
    if (of_policy := only_policy(proposal)) and of_policy.lockout:
        held |= _objected_to(tx, project)
    changes, counters = rules.numbered(proposal.changes, project.counters)
    before = tx.revisions.pack(project)
    pack = rules.apply(before, changes, tx.now.date())
    hosts_first = sorted(tx.sides.where(project_id=project.id), key=lambda side: side.former_id is not None)
    founder = next((owner_of(tx, side) for side in hosts_first), None)
    owner = ", ".join(who.name for who in pack.policy.owners) or (founder.name if founder else before.owner)
    pack = replace(pack, revision=project.revision + 1, published=tx.now.date(), owner=owner, format=FORMAT)
    handle = tx.accounts.get(proposal.proposer_id).handle if proposal.proposer_id else ""
    proposer = Who(proposal.proposer_name, handle)
    revision = tx.revisions.append(
        Revision(
            project_id=project.id,
            number=pack.revision,
            changes=changes,
            title=pack.title,
            purpose=pack.purpose,
            owner=pack.owner,
            policy=pack.policy,
            hash=pack_hash(pack),
            proposal=proposal.number,
            proposer=proposer,
            approvers=tuple(approvers) or (proposer,),
            at=tx.now,
            counters=counters,
            format=pack.format,
        )
    )
    project = tx.projects.update(project, revision=revision.number, counters=counters)
    proposal = tx.proposals.update(proposal, state=State.PUBLISHED, revision=revision.number)
    stop_timers(tx, proposal)
    log(tx, System(), "RevisionPublished", project.id, revision=revision.number, hash=revision.hash)
    queue(tx, SyncRepository(project.id))
    refresh_cards(tx, proposal)
    carded = not revision.proposal and any(has(tx, revision) for has in hooks.has_own_card)
    say = wording.card_is_in_the_channel if carded and origin and not origin.channel.direct else wording.announcement
    _announce(tx, project, proposal, say(revision), origin, carded=carded)
    for follow in hooks.published:
        follow(tx, proposal, revision)
    # What a side held up must not pass merely because it has gone.
    departed = named_sides(before.policy) - named_sides(pack.policy)
    for other in tx.proposals.waiting(project.id):
        if departed or rules.stale(pack, other.changes):
            _send_back(tx, project, other)
    if proposal.joining_id:
        admit(tx, tx.sides.get(proposal.joining_id), project)
    if changes_policy(proposal):
        follow_owners_zone(tx)
        watch_policy(tx, project.id)
        settle_project(tx, project.id, but=held)
        for other in tx.proposals.waiting(project.id):
            if other.id in held:
                refresh_cards(tx, other)


def _publish_to_branch(
    tx: Tx, project: Project, proposal: Proposal, change: BranchChange, approvers: list[Who], origin: Origin | None
) -> None:
    present = rebased(knowledge_of(tx, project.id, change.branch), change)
    if present is None:
        close(tx, System(), tx.proposals.update(proposal, sent_back_by=None), State.OVERTAKEN)
    elif present != change:
        replace_text(tx, proposal, [present])
        log(tx, System(), "ProposalSentBack", project.id, proposal=proposal.number)
    else:
        approved = record_approved(tx, proposal, change, [who.name for who in approvers] or [proposal.proposer_name])
        proposal = tx.proposals.update(proposal, state=State.PUBLISHED)
        stop_timers(tx, proposal)
        refresh_cards(tx, proposal)
        _announce(tx, project, proposal, announcement(approved), origin)


def _announce(
    tx: Tx, project: Project, proposal: Proposal, reply: Reply, origin: Origin | None, *, carded: bool = False
) -> None:
    """Once where it was decided, and once in every home channel besides. `carded` if a feature's card says it there."""
    # Such a card is not seen from a direct message, or from a thread where no confirmed card says "Done".
    if origin and (not carded or origin.channel.direct or (origin.thread and not origin.previewed)):
        post(tx, origin.channel, origin.reply_thread, naming(project, origin.channel, reply))
    told = origin.channel if origin else under_card(tx, proposal, reply)
    for home in () if carded else homes(tx, proposal.project_id):
        if not (told and told.id == home.id):
            post(tx, home, None, reply)
    for follow in hooks.review_ended:
        follow(tx, proposal, None, told)


def _send_back(tx: Tx, project: Project, proposal: Proposal) -> None:
    if changes := rebase(tx.revisions.pack(project), proposal.changes):
        replace_text(tx, proposal, changes, by=project.revision)
        log(tx, System(), "ProposalSentBack", project.id, proposal=proposal.number)
    else:
        close(tx, System(), tx.proposals.update(proposal, sent_back_by=project.revision), State.OVERTAKEN)
