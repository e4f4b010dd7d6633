"""What waits for one person, in every project that they may read. Show it to nobody else."""

from minutebook.bot import hooks
from minutebook.bot.reads.projects import project_id_of, visible_projects
from minutebook.bot.reads.proposals import tallied
from minutebook.bot.reply import Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.digest import by_urgency
from minutebook.bot.wording.waiting import Desk, page_for_one
from minutebook.storage.records.pack import Kind
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx


def waiting_for(tx: Tx, person: Person, channel: Channel | None = None, *, home: bool = False) -> Reply:
    """In a channel, only its own project's buttons work, and that project comes first."""
    anywhere = channel is None or channel.direct
    here = None if channel is None or anywhere else project_id_of(tx, channel)
    projects = sorted(tx.projects.among(visible_projects(tx, person.id)), key=lambda each: each.id != here)
    desks = [_desk(tx, person, each, at_hand=anywhere or each.id == here) for each in projects]
    busy = [desk for desk in desks if desk.needs_them or desk.own]
    return page_for_one(busy, _added(tx, person, None), tx.now, home=home)


def _desk(tx: Tx, person: Person, project: Project, *, at_hand: bool) -> Desk:
    accounts = tx.accounts.where(person_id=person.id)
    ids, handles = {each.id for each in accounts}, {each.handle for each in accounts}
    to_vote, objected, own = [], [], []
    for proposal, tally in tallied(tx, project, tx.proposals.waiting(project.id), person.id):
        if tally.objects(person.id):
            objected.append((proposal, tally))
        elif any(voter.person_id == person.id for voter in tally.awaited):
            to_vote.append((proposal, tally))
        elif proposal.proposer_id in ids:
            own.append((proposal, tally))
    open_now = by_urgency(tx.revisions.pack(project).section(Kind.QUESTION))
    questions = [each for each in open_now if each.owner and each.owner.handle in handles]
    return Desk(
        project, to_vote, objected, own, questions, _added(tx, person, project), at_hand, "nudge" in hooks.COMMANDS
    )


def _added(tx: Tx, person: Person, project: Project | None) -> list[Reply]:
    return [part for add in hooks.waits_for if (part := add(tx, person, project))]
