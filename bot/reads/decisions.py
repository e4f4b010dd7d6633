"""The one search for decisions: those that stand, those that have left the pack, and those that were declined."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from minutebook.bot.reads.search import Meaning
from minutebook.bot.rules.catalogue import Catalogue, by_words, fused
from minutebook.bot.rules.topics import ids_in, without_ids
from minutebook.storage.records.pack import Former, Item, ItemChange, Kind, Pack
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal
from minutebook.storage.search.words import sought
from minutebook.storage.tx import Tx

_LONGEST_QUERY, _PROJECTS_KEPT = 4000, 64


@dataclass(frozen=True, slots=True)
class Found:
    item: Item
    # Set if it has left the pack.
    former: Former | None = None
    # Set if it never came in: the proposal was objected to, and then withdrawn or left to expire.
    declined: Proposal | None = None
    # Of its meaning and the query's. 0 without embeddings.
    cosine: float = 0

    @property
    def id(self) -> str:
        return f"P{self.declined.number}" if self.declined else self.item.id


@dataclass(frozen=True, slots=True)
class _Shelf:
    # What it was made from.
    source: object
    entries: Mapping[str, Found]
    catalogue: Catalogue


# By project and part. Each is made again only when its source has changed.
_shelves: dict[tuple[int, str], _Shelf] = {}


def find_decisions(
    tx: Tx, project: Project, text: str, meaning: Meaning | None = None, limit: int = 10, *, past: bool = False
) -> list[Found]:
    """The best first, after any that the text names by id. `past` adds former decisions and declined proposals.

    One shared word is enough, so the last may have little to do with the text.
    """
    shelves = _shelves_of(tx, project, past)
    words = by_words(sought(without_ids(text[:_LONGEST_QUERY])), [shelf.catalogue for shelf in shelves])
    cosines: dict[str, float] = {}
    scores = fused(words, cosines, meaning.close_from if meaning else 1)
    named = ids_in(text)
    found = {name: shelf.entries[name] for shelf in shelves for name in (*scores, *named) if name in shelf.entries}

    def order(name: str) -> tuple[bool, float, bool, int, str]:
        each = found[name]
        return name not in named, -scores.get(name, 0), bool(each.former or each.declined), -each.item.number, name

    return [replace(found[name], cosine=cosines.get(name, 0)) for name in sorted(found, key=order)[:limit]]


def searched_text(item: Item) -> str:
    record = item.record
    parts = (item.text, record.title, record.topic, record.why, *record.instead_of, record.context, *record.paths)
    return "\n".join(filter(None, parts))


def _shelves_of(tx: Tx, project: Project, past: bool) -> list[_Shelf]:
    sources: dict[str, Pack | dict[int, Former] | list[Proposal]] = {"standing": tx.revisions.pack(project)}
    if past:
        # Declined proposals are read every time, so that one that is erased is gone at once.
        sources |= {"former": tx.revisions.former(project), "declined": tx.proposals.declined(project.id)}
    return [_shelf((project.id, part), source) for part, source in sources.items()]


def _shelf(key: tuple[int, str], source: Pack | dict[int, Former] | list[Proposal]) -> _Shelf:
    kept = _shelves.get(key)
    if kept and (kept.source is source or (isinstance(source, list) and kept.source == source)):
        return kept
    if len(_shelves) >= 3 * _PROJECTS_KEPT:
        _shelves.clear()
    entries = _entries(source)
    texts = {name: searched_text(each.item) for name, each in entries.items()}
    shelf = _shelves[key] = _Shelf(source, entries, Catalogue(texts, kept.catalogue if kept else None))
    return shelf


def _entries(source: Pack | dict[int, Former] | list[Proposal]) -> dict[str, Found]:
    if isinstance(source, Pack):
        return {item.id: Found(item) for item in source.section(Kind.DECISION)}
    if isinstance(source, dict):
        return {each.item.id: Found(each.item, former=each) for each in source.values()}
    return {
        f"P{proposal.number}" + (f".{at}" if at else ""): Found(item, declined=proposal)
        for proposal in source
        for at, item in enumerate(proposed_decisions(proposal))
    }


def proposed_decisions(proposal: Proposal) -> list[Item]:
    """Those that it would add or reword."""
    return [
        change.after
        for change in proposal.changes
        if isinstance(change, ItemChange) and change.after and change.after.kind is Kind.DECISION
        if not (change.before and change.before.text == change.after.text)
    ]
