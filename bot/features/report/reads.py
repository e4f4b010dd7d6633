"""What a report is made from. It is the same for every reader of the pack, so it takes nothing from any channel."""

from collections.abc import Callable
from functools import partial
from zoneinfo import ZoneInfo

from minutebook.bot.features.report.jobs import AttachReport
from minutebook.bot.features.report.wording.page import write_report
from minutebook.bot.reads.projects import reads_project
from minutebook.bot.reads.proposals import pending, tallied
from minutebook.bot.reads.upkeep import noted
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx


def report_of(tx: Tx, project: Project, zone: str = "UTC", *, proposed: bool = True) -> Callable[[], str]:
    """Call the result for the page. That can take seconds, so do it outside the transaction."""
    standing = tallied(tx, project, tx.proposals.waiting(project.id)) if proposed else []
    return partial(
        write_report,
        tx.revisions.pack(project),
        tx.revisions.after(project.id, 0),
        pending(tx, project) if proposed else None,
        tx.now.astimezone(ZoneInfo(zone)).date(),
        blocked={each.number for each, tally in standing if tally.objections or (tally.lockout and not tally.mending)},
        noted=noted(tx, project),
    )


def may_attach(tx: Tx, job: AttachReport) -> bool:
    """The channel may have left the project since the report was asked for."""
    channel = tx.channels.get(job.channel_id)
    return channel.present and reads_project(tx, channel, job.project_id)


def report_for(tx: Tx, job: AttachReport) -> Callable[[], str] | None:
    return report_of(tx, tx.projects.get(job.project_id), job.zone) if may_attach(tx, job) else None
