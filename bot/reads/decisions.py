"""The one search for decisions: those that stand, those that have left the pack, and those that were declined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b

from minutebook.bot.reads.search import Meaning
from minutebook.bot.rules.catalogue import Catalogue, by_words, fused, searched_text
from minutebook.bot.rules.topics import ids_in, without_ids
from minutebook.storage.records.pack import Former, Item, ItemChange, Kind, Pack
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal
from minutebook.storage.search.vectors import cosines, roughly_nearest
from minutebook.storage.search.words import sought
from minutebook.storage.tx import Tx

_LONGEST_QUERY, _PROJECTS_KEPT = 4000, 64
# Exact cosines are worked out for this many: of the best by words, and of the nearest by bits.
_BY_WORDS, _BY_BITS = 20, 60
_NO_PROJECT = -1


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
class Embeddable:
    fingerprint: str
    text: str
    # The id of the proposal, if it was declined.
    proposal_id: int | None


@dataclass(frozen=True, slots=True)
class _Vectors:
    model: str = ""
    # All by name. `lacking` has the fingerprints of those that were not stored yet.
    signs: Mapping[str, int] = field(default_factory=dict)
    levels: Mapping[str, bytes] = field(default_factory=dict)
    lacking: Mapping[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class _Shelf:
    # What it was made from.
    source: object
    entries: Mapping[str, Found]
    catalogue: Catalogue
    # Replaced whole, since searches run side by side.
    vectors: _Vectors = field(default_factory=_Vectors)


# By project and part. Each is made again only when its source has changed.
_shelves: dict[tuple[int, str], _Shelf] = {}


def find_decisions(
    tx: Tx, project: Project, text: str, meaning: Meaning | None = None, limit: int = 10, *, past: bool = False
) -> list[Found]:
    """The best first, after any that the text names by id. `past` adds former decisions and declined proposals.

    One shared word is enough, so the last may have little to do with the text.
    """
    shelves = _shelves_of(tx, project, past)
    words = _by_words(shelves, text)
    closeness = _by_meaning(tx, project, shelves, meaning, words) if meaning else {}
    scores = fused(words, closeness, meaning.close_from if meaning else 1)
    return _best(shelves, text, scores, closeness, limit)


def find_in_pack(pack: Pack, former: dict[int, Former], text: str, limit: int = 10) -> list[Found]:
    """The same search with no database, and so by words alone."""
    shelves = [_shelf((_NO_PROJECT, "standing"), pack), _shelf((_NO_PROJECT, "former"), former)]
    return _best(shelves, text, _by_words(shelves, text), {}, limit)


def _by_words(shelves: Sequence[_Shelf], text: str) -> dict[str, float]:
    return by_words(sought(without_ids(text[:_LONGEST_QUERY])), [shelf.catalogue for shelf in shelves])


def _best(
    shelves: Sequence[_Shelf], text: str, scores: Mapping[str, float], closeness: Mapping[str, float], limit: int
) -> list[Found]:
    named = ids_in(text)
    found = {name: shelf.entries[name] for shelf in shelves for name in (*scores, *named) if name in shelf.entries}

    def order(name: str) -> tuple[bool, float, bool, int, str]:
        each = found[name]
        return name not in named, -scores.get(name, 0), bool(each.former or each.declined), -each.item.number, name

    return [replace(found[name], cosine=closeness.get(name, 0)) for name in sorted(found, key=order)[:limit]]


def _by_meaning(
    tx: Tx, project: Project, shelves: Sequence[_Shelf], meaning: Meaning, words: Mapping[str, float]
) -> dict[str, float]:
    stored = [_vectors(tx, project, shelf, meaning.model) for shelf in shelves]
    names = roughly_nearest(meaning.values, (pair for each in stored for pair in each.signs.items()), _BY_BITS)
    names += sorted(words, key=lambda name: (-words[name], name))[:_BY_WORDS]
    return cosines(meaning.values, {name: v.levels[name] for v in stored for name in names if name in v.levels})


def _vectors(tx: Tx, project: Project, shelf: _Shelf, model: str) -> _Vectors:
    vectors = shelf.vectors
    if vectors.model != model:
        vectors = _Vectors(model, lacking={k: fingerprint(model, text) for k, text in shelf.catalogue.texts.items()})
    if vectors.lacking and (stored := tx.decision_vectors.of(project.id, vectors.lacking.values())):
        new = {name: stored[key] for name, key in vectors.lacking.items() if key in stored and stored[key].signs}
        vectors = _Vectors(
            model,
            {**vectors.signs, **{name: int.from_bytes(each.signs) for name, each in new.items()}},
            {**vectors.levels, **{name: each.levels for name, each in new.items()}},
            {name: key for name, key in vectors.lacking.items() if key not in stored},
        )
    shelf.vectors = vectors
    return vectors


def embeddable(tx: Tx, project: Project, model: str) -> dict[str, Embeddable]:
    """By fingerprint: all that search wants a vector for. What stands comes first, the newest ahead."""
    wanted: dict[str, Embeddable] = {}
    for shelf in _shelves_of(tx, project, past=True):
        for name, text in reversed([*shelf.catalogue.texts.items()]):
            key, declined = fingerprint(model, text), shelf.entries[name].declined
            wanted.setdefault(key, Embeddable(key, text, declined.id if declined else None))
    return wanted


def embedded_mark(project_id: int) -> tuple[str, str]:
    """Its value names the model and the revision for which nothing is left to embed."""
    return "decisions embedded", str(project_id)


def embedded_up_to(project: Project, model: str) -> str:
    return f"{model} r{project.revision}"


def behind_in_embedding(tx: Tx, model: str) -> list[Project]:
    done = {mark.name: mark.value for mark in tx.marks.where(installation=embedded_mark(0)[0])}
    return [each for each in tx.projects.where() if done.get(str(each.id)) != embedded_up_to(each, model)]


def fingerprint(*texts: str) -> str:
    return blake2b("\0".join(texts).encode(errors="replace"), digest_size=12).hexdigest()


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
