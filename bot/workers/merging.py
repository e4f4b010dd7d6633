"""Merging the search index in short steps, between which other writes take their turn."""

from minutebook.bot import hooks
from minutebook.bot.actions.merging import MergeIndex, mend_index, merge_some
from minutebook.bot.hooks import handles
from minutebook.bot.workers.attempts import Attempt

hooks.at_start(mend_index)


@handles(MergeIndex)
async def merge_index(work: Attempt, job: MergeIndex) -> None:
    # The job may have come along in a move to PostgreSQL.
    if work.services.store.shared:
        return
    first = True
    while await work.write(merge_some, first=first):
        first = False
