"""How a proposal stands to what has been decided or declined before."""

from collections.abc import Sequence

from minutebook.bot.reads.decisions import Found, find_decisions, fingerprint, proposed_decisions
from minutebook.bot.reads.search import Meaning
from minutebook.bot.rules.relevance import is_close, is_variant, ranked
from minutebook.storage.records.pack import Item, ItemChange
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Hint, Proposal, Relation
from minutebook.storage.tx import Tx

# Of a long list, such as an import, only the first decisions are compared.
_MOST_COMPARED, _NEAREST, _BY_WORDS_ALONE = 5, 20, 4


def compared_in(proposal: Proposal) -> list[Item]:
    return proposed_decisions(proposal)[:_MOST_COMPARED]


def nearest(tx: Tx, proposal: Proposal, item: Item, meaning: Meaning | None = None) -> list[Found]:
    """Decisions that hold today and declined proposals, apart from what the proposal changes outright."""
    project = tx.projects.get(proposal.project_id)
    changed = {each.before.id for each in proposal.changes if isinstance(each, ItemChange) and each.before}
    found = find_decisions(tx, project, item.text, meaning, 3 * _NEAREST, past=True)
    kept = [each for each in found if not (each.former or each.id in changed or _is_over(tx, each))][:_NEAREST]
    # An embedding model may not know the language.
    by_words = nearest(tx, proposal, item)[:_BY_WORDS_ALONE] if meaning else []
    return kept + [each for each in by_words if each.id not in {other.id for other in kept}]


def _is_over(tx: Tx, found: Found) -> bool:
    return not found.declined and found.item.has_ended(tx.now.date())


def any_is_near(item: Item, found: Sequence[Found], close_from: float) -> bool:
    """Whether more than a chance word ties the item to one of these."""
    if any(each.cosine >= close_from > 0 or is_variant(item.text, each.item.text) for each in found):
        return True
    return bool(ranked(item.text, [each.item.text for each in found]))


def as_hint(proposal: Proposal, found: Found, relation: Relation) -> Hint:
    return Hint(proposal.id, found.id, "" if found.declined else fingerprint(found.item.text), relation)


def bearing_on(tx: Tx, project: Project, proposal: Proposal) -> list[tuple[Found, Relation | None]]:
    """What the model flagged, and then, with no relation, close matches that it has not judged."""
    hints = tx.hints.where(proposal_id=proposal.id)
    flagged = " ".join(hint.about for hint in hints if hint.relation is not Relation.COMPATIBLE)
    named = find_decisions(tx, project, flagged, limit=len(hints), past=True) if flagged else []
    named.sort(key=lambda each: flagged.split().index(each.id))
    close = [
        each
        for item in compared_in(proposal)
        for each in nearest(tx, proposal, item)
        if is_close(item.text, each.item.text)
    ]
    relations = {(hint.about, hint.fingerprint): hint.relation for hint in hints}
    bearing: dict[str, tuple[Found, Relation | None]] = {}
    for each in (*named, *close):
        relation = relations.get((each.id, "" if each.declined else fingerprint(each.item.text)))
        if each.former or _is_over(tx, each):
            continue
        # To conflict with what was declined is no fault.
        if relation is Relation.REPEATS or (relation is Relation.CONFLICTS and not each.declined):
            bearing.setdefault(each.id, (each, relation))
        # The same words again are worth a line, whatever a model thinks.
        elif each in close and (relation is None or each.item.text in {item.text for item in compared_in(proposal)}):
            bearing.setdefault(each.id, (each, None))
    return list(bearing.values())
