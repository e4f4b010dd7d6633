"""Keeping cards true when people come and go."""

from minutebook.bot.actions.cards import RenewCards, renew_cards
from minutebook.bot.hooks import handles
from minutebook.bot.workers.attempts import Attempt


@handles(RenewCards)
async def renew(work: Attempt, job: RenewCards) -> None:
    await work.finish(renew_cards, job.project_id)
