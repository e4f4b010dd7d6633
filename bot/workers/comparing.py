"""Comparing a new proposal with the nearest decisions. Its card is up already, and is edited if there is news."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest

import structlog

from minutebook.bot.actions.cards import save_hints
from minutebook.bot.hooks import handles
from minutebook.bot.persona.comparing import compare
from minutebook.bot.ports.model import Failure, ModelFailed
from minutebook.bot.reads.comparing import any_is_near, as_hint, compared_in, nearest
from minutebook.bot.reads.decisions import Found
from minutebook.bot.search_jobs import Compare
from minutebook.bot.workers.attempts import Attempt, Later
from minutebook.bot.workers.embedding import embed_decisions
from minutebook.bot.workers.recalling import meaning_of
from minutebook.storage.records.pack import Item
from minutebook.storage.records.review import Proposal, State

logger = structlog.get_logger()
_MOST_SHOWN, _TRIES, _PAUSE_SECONDS = 24, 3, 60


@handles(Compare)
async def compare_proposal(work: Attempt, job: Compare) -> None:
    services = work.services
    if (model := services.small_model or services.model) is None:
        return
    proposal = await services.store.read(lambda tx: tx.proposals.get(job.proposal_id))
    if proposal.state is not State.WAITING or proposal.version != job.version:
        return
    # What was agreed a moment ago has no embedding yet. The background job reports a failure.
    with suppress(ModelFailed):
        await embed_decisions(work, proposal.project_id)
    near = [(item, await _nearest(work, proposal, item)) for item in compared_in(proposal)]
    # Nobody asked for this, so the main model is spent only where there is cause.
    if not services.small_model and not any(any_is_near(*each, services.options.embedding_similarity) for each in near):
        return
    if not (shown := _in_turn([found for _, found in near])):
        return
    try:
        relations = await compare(model, [item.text for item, _ in near], {k: v.item.text for k, v in shown.items()})
    except ModelFailed as error:
        if error.failure is Failure.UNAVAILABLE and work.entry.attempts < _TRIES - 1:
            raise Later(_PAUSE_SECONDS) from None
        logger.warning("a proposal was not compared; its card lists only close matches", cause=str(error))
        return
    await work.finish(save_hints, proposal, [as_hint(proposal, shown[name], each) for name, each in relations.items()])


async def _nearest(work: Attempt, proposal: Proposal, item: Item) -> list[Found]:
    meaning = await meaning_of(work.services, item.text)
    # The model does the judging, so it gets the nearest however far they are.
    anywhere = meaning and replace(meaning, close_from=0)
    return await work.services.store.read(lambda tx: nearest(tx, proposal, item, anywhere))


def _in_turn(lists: Sequence[Sequence[Found]]) -> dict[str, Found]:
    """The best of each list, then the second of each, and so on."""
    shown: dict[str, Found] = {}
    for each in chain(*zip_longest(*lists)):
        if each and len(shown) < _MOST_SHOWN:
            shown.setdefault(each.id, each)
    return shown
