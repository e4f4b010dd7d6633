"""From the request for topics to a draft, which only a person can submit."""

from dataclasses import replace

from minutebook.bot.actions.drafts import add_draft
from minutebook.bot.actions.posting import say, whisper
from minutebook.bot.actions.queues import queue
from minutebook.bot.features.topics import wording
from minutebook.bot.features.topics.jobs import SuggestTopics
from minutebook.bot.features.topics.reads import wanting_a_topic
from minutebook.bot.features.topics.rules import gives_up
from minutebook.bot.origin import Origin
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.projects import reads_project
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.pack import ItemChange
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx


def ask_for_topics(tx: Tx, person: Person, project: Project, origin: Origin) -> None:
    job = SuggestTopics(project.id, person.id, origin.channel.id, origin.thread, origin.message, origin.token)
    if not wanting_a_topic(tx, project):
        raise Refused(wording.none_wanted())
    if tx.inbox.front(job.lane):
        raise Refused(wording.under_way())
    queue(tx, job)


def begin(tx: Tx, job: SuggestTopics, count: int) -> None:
    answer(tx, job, wording.begun(count))
    queue(tx, replace(job, begun=True))


def go_on(tx: Tx, job: SuggestTopics) -> None:
    """Queue the next batch, or else offer what has been found."""
    project, origin = tx.projects.get(job.project_id), _origin(tx, job)
    # The channel may have left the project, or the asker been forgotten, while the model was at work.
    if not (reads_project(tx, origin.channel, project.id) and tx.people.find(id=job.person_id)):
        return
    wanting, found = wanting_a_topic(tx, project), dict(job.found)
    if wanting and wanting[-1].number > job.after and not gives_up(job.failures):
        queue(tx, job)
        return
    changes = [
        ItemChange(each, replace(each, record=replace(each.record, topic=found[each.number])))
        for each in wanting
        if each.number in found
    ]
    failure = job.failures[-1] if job.failures else None
    if not changes:
        answer(tx, job, wording.failed(failure, wanting[0]) if failure and wanting else wording.none_wanted())
        return
    # Others may submit it only if they were shown it.
    draft = add_draft(tx, job.person_id, project, changes, origin, by_model=origin.message is not None)
    readers, left = wider_readers(tx, project, origin.channel), len(wanting) - len(changes)
    answer(tx, job, wording.draft(draft.id, [change.item for change in changes], left, failure, readers))


def answer(tx: Tx, job: SuggestTopics, reply: Reply) -> None:
    """In the open if others saw the request, and privately if they did not."""
    origin = _origin(tx, job)
    if origin.message:
        say(tx, origin, reply)
    elif account := tx.accounts.find(person_id=job.person_id, installation=origin.channel.installation):
        whisper(tx, origin, account, reply)


def _origin(tx: Tx, job: SuggestTopics) -> Origin:
    return Origin(tx.channels.get(job.channel_id), tx.now, job.thread, job.message, job.token)
