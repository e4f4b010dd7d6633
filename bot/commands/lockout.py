"""Mending a policy that can no longer be met."""

from dataclasses import replace

from minutebook.bot.actions import votes
from minutebook.bot.actions.proposals import propose
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import END, PERSONAL, command
from minutebook.bot.hooks import waits_for
from minutebook.bot.reads.changes import check_changes
from minutebook.bot.reads.lockout import notice, offer
from minutebook.bot.reads.projects import access_project, roster, short_roster
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.lockout import with_stand_ins
from minutebook.bot.wording import lockout as wording
from minutebook.bot.wording.projects import naming
from minutebook.bot.wording.votes import vote_counted
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import State
from minutebook.storage.tx import Tx

TOPIC = "Deciding"


@command(
    "mend policy",
    "Propose the least change to a policy that can no longer be met",
    rf"(?:the\s+)?policy(?:\s+(?P<slug>[a-z0-9-]{{1,50}})/(?P<seal>[0-9a-f]{{8}}))?{END}",
    effect=PERSONAL,
)
def mend(call: Call, slug: str | None, seal: str | None) -> None:
    """Only a button has the seal. It stood under the very change, so pressing it approves that too."""
    tx, channel = call.tx, call.origin.channel
    project = access_project(tx, channel, call.actor, slug)
    voters = with_stand_ins(roster(tx, project))
    if (told := notice(project, voters)) is None:
        raise Refused(wording.nothing_to_mend())
    if (offered := offer(voters)) is None:
        raise Refused(told)
    if not voters.owns(call.actor.id):
        raise Refused(wording.owners_only(voters))
    change, present_seal = offered
    if seal and seal.lower() != present_seal:
        raise Refused(wording.remedy_has_changed(told))
    proposal = next((each for each in tx.proposals.waiting(project.id) if each.changes == (change,)), None)
    if proposal and not seal:
        raise Refused(wording.proposed_already(proposal))
    if proposal is None:
        check_changes(tx, project, [change], call.options)
        # Its words are no message's, so no edit may reword them. From a direct message, its cards go to the homes.
        where = None if channel.direct else replace(call.origin, message=None)
        proposal = propose(tx, call.actor, project, [change], where)
    if seal:
        tally = votes.vote(tx, call.actor, proposal, call.origin, True)
        if (proposal := tx.proposals.get(proposal.id)).state is State.WAITING:
            call.answer(naming(project, channel, vote_counted(proposal, tally, tx.revisions.pack(project))))
    elif channel.direct:
        call.answer(naming(project, channel, wording.proposed(proposal)))


@waits_for
def mending(tx: Tx, person: Person, project: Project | None) -> Reply | None:
    if project is None or short_roster(tx, project, ()).satisfiable:
        return None
    voters = with_stand_ins(roster(tx, project))
    return notice(project, voters) if voters.owns(person.id) else None
