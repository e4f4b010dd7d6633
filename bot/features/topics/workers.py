"""Suggesting topics, a batch at a time."""

from dataclasses import replace

import structlog

from minutebook.bot.features.topics import actions, persona, wording
from minutebook.bot.features.topics.jobs import SuggestTopics
from minutebook.bot.features.topics.reads import wanting_a_topic
from minutebook.bot.features.topics.rules import counts, topics_in
from minutebook.bot.hooks import handles
from minutebook.bot.ports.model import ModelFailed
from minutebook.bot.wording import talk
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.pack import Item
from minutebook.storage.tx import Tx

logger = structlog.get_logger()


def _apologise(tx: Tx, job: SuggestTopics) -> None:
    actions.answer(tx, job, talk.went_wrong())


@handles(SuggestTopics, apologise=_apologise)
async def suggest_topics(work: Attempt, job: SuggestTopics) -> None:
    model, options = work.services.model, work.services.options
    decisions, known = await work.services.store.read(_to_do, job)
    if not decisions:
        await work.finish(actions.go_on, job)
    elif model is None:
        await work.finish(actions.answer, job, wording.needs_a_model(decisions[0]))
    elif not job.begun:
        await work.finish(actions.begin, job, len(decisions))
    else:
        batch = persona.next_batch(decisions, known, options)
        try:
            found = await persona.suggest(model, batch, known, options)
            job = replace(job, found=(*job.found, *found.items()))
        except ModelFailed as error:
            logger.error("the model failed", cause=str(error))
            job = replace(job, failures=(*job.failures, error.failure))
        await work.finish(actions.go_on, replace(job, after=batch[-1].number))


def _to_do(tx: Tx, job: SuggestTopics) -> tuple[list[Item], list[str]]:
    """The decisions still to be asked about, and the topics in use or suggested so far."""
    project = tx.projects.get(job.project_id)
    known = counts([*topics_in(tx.revisions.pack(project)), *(topic for _, topic in job.found)])
    return [each for each in wanting_a_topic(tx, project) if each.number > job.after], [topic for topic, _ in known]
