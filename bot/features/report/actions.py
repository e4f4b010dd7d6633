"""The record of each report that is attached, kept so that none is sent twice."""

from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.actions.queues import queue
from minutebook.bot.features.report.jobs import AttachReport
from minutebook.bot.features.report.reads import may_attach
from minutebook.bot.features.report.wording import replies
from minutebook.bot.origin import Origin
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Reply
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.projects import Project
from minutebook.storage.records.queues import Posted
from minutebook.storage.tx import Tx


def ask_for_report(tx: Tx, asker: Person, project: Project, origin: Origin) -> None:
    channel, place = origin.channel, Place(origin.channel.external_id, origin.reply_thread)
    # With the time, since some platforms can find a file again only by its name.
    name = f"{project.slug}-report-{asker.local(tx.now):%Y-%m-%d-%H%M%S}.html"
    ids = channel.id, project.id, asker.account.id
    queue(tx, AttachReport(channel.installation, place, *ids, new_key(), name, asker.zone))


def begin_try(tx: Tx, job: AttachReport) -> None:
    """Written before the file is sent. Found later, it means that the file's fate is unknown."""
    drop_try(tx, job)
    tx.posts.add(Posted(job.key, 0, job.channel_id, tx.now))


def drop_try(tx: Tx, job: AttachReport) -> None:
    tx.posts.delete(key=job.key)


def say_attached(tx: Tx, job: AttachReport) -> None:
    asker = tx.accounts.find(id=job.account_id)
    _end(tx, job, replies.attached(tx.projects.get(job.project_id), asker.name if asker else ""))


def give_up(tx: Tx, job: AttachReport, cause: str = replies.FAILED) -> None:
    _end(tx, job, replies.not_attached(tx.projects.get(job.project_id), cause))


def _end(tx: Tx, job: AttachReport, reply: Reply) -> None:
    drop_try(tx, job)
    post(tx, tx.channels.get(job.channel_id), job.place.thread, reply if may_attach(tx, job) else replies.LEFT)
