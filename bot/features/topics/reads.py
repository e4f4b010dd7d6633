"""The decisions that want a topic."""

from minutebook.storage.records.pack import Item, ItemChange, Kind
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx


def wanting_a_topic(tx: Tx, project: Project) -> list[Item]:
    """Not those that have ended or are under review: a proposal lapses when one of its decisions leaves the pack."""
    changes = (change for proposal in tx.proposals.waiting(project.id) for change in proposal.changes)
    busy = {change.before.id for change in changes if isinstance(change, ItemChange) and change.before}
    decisions = tx.revisions.pack(project).section(Kind.DECISION)
    return [each for each in decisions if not (each.record.topic or each.id in busy or each.has_ended(tx.now.date()))]
