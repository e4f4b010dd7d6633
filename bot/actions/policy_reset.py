"""The one revision that needs no vote: the operator's way back in for a team that is locked out."""

from dataclasses import replace

from minutebook.bot.actions.lockout import watch_policy
from minutebook.bot.actions.queues import log, queue
from minutebook.bot.actions.repository import tell_sides
from minutebook.bot.formats.pack import pack_hash
from minutebook.bot.formats.revision import FORMAT, rebuild
from minutebook.bot.jobs import SyncRepository
from minutebook.bot.repository_jobs import ResumeReview
from minutebook.bot.rules.actors import System
from minutebook.bot.wording import repository as wording
from minutebook.storage.records.pack import Policy, PolicyChange, Revision, Who
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx


def reset_policy(tx: Tx, project: Project) -> int:
    pack, operator = tx.revisions.pack(project), Who(wording.OPERATOR)
    revision = Revision(
        project_id=project.id,
        number=project.revision + 1,
        changes=(PolicyChange(pack.policy, Policy()),),
        title=pack.title,
        purpose=pack.purpose,
        owner=pack.owner,
        policy=Policy(),
        hash="",
        proposal=0,
        proposer=operator,
        approvers=(operator,),
        at=tx.now,
        counters=project.counters,
        format=FORMAT,
    )
    revision = tx.revisions.append(replace(revision, hash=pack_hash(rebuild(pack, [revision]))))
    tx.projects.update(project, revision=revision.number)
    log(tx, System(), "RevisionPublished", project.id, revision=revision.number, hash=revision.hash)
    watch_policy(tx, project.id)
    queue(tx, SyncRepository(project.id))
    queue(tx, ResumeReview(project.id))
    tell_sides(tx, project.id, wording.policy_reset(revision.number))
    return revision.number
