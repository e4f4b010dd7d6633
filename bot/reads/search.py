"""Finding talk. A scope comes from `reads.audience`, and nothing outside it is read."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from minutebook.bot.reads.audience import may_repeat
from minutebook.bot.rules import ranking
from minutebook.bot.rules.covering import covering
from minutebook.bot.rules.excerpts import Part, best_part, held
from minutebook.bot.rules.hits import Hit
from minutebook.storage.records.places import Channel
from minutebook.storage.records.search import Indexed
from minutebook.storage.records.talk import Message
from minutebook.storage.search.index import Scope
from minutebook.storage.tx import Tx

_END = 2**31 - 1


class Outdated(Exception):
    """Something that a reply rests on has been erased since it was read, or may no longer be shown here."""


@dataclass(frozen=True, slots=True)
class Meaning:
    """A question's embedding."""

    model: str
    values: Sequence[float]
    close_from: float


@dataclass(frozen=True, slots=True)
class Depth:
    """Limits that keep a search's time the same however long the history grows."""

    per_word: int
    vectors: int
    ranked: int


# For every turn, and for a search that someone asked for.
QUICK, THOROUGH = Depth(100, 5_000, 40), Depth(2_000, 200_000, 200)


def find_talk(
    tx: Tx,
    scope: Scope,
    words: Sequence[str],
    meaning: Meaning | None,
    depth: Depth,
    limit: int,
    keep: Callable[[Indexed], bool] = lambda entry: True,
    *,
    amid: bool = False,
    cover_after: int | None = None,
    look_up: Callable[[Sequence[Indexed]], None] = lambda entries: None,
) -> list[Hit]:
    """`amid` lets in what was said in the middle of a run of matches.

    After the best `cover_after`, the rest are chosen for the words that those leave out.
    `look_up` gets the candidates before `keep` does, so that one query can serve for them all.
    """
    if not scope.channel_ids:
        return []
    rarities, candidates = _by_words(tx, scope, words, depth)
    if meaning:
        candidates |= {*tx.vectors.nearest(meaning.model, meaning.values, scope, depth.vectors, depth.ranked // 2)}
    look_up(entries := tx.index.among(candidates))
    entries = [entry for entry in entries if keep(entry)]
    closeness = {}
    if meaning:
        embedded = [entry.id for entry in entries if entry.embedded_by == meaning.model]
        closeness = tx.vectors.similarities(meaning.values, embedded)
    rest = (rarities, closeness, meaning.close_from if meaning else 1, int(tx.now.timestamp() // 60))
    ranked = ranking.rank(entries, *rest)
    if amid:
        near = (tx.index.stretch(scope.project_id, r.entry.channel_id, r.entry.position + 3, 5) for r in ranked[:limit])
        ranked = ranking.rank(list({*entries, *filter(keep, chain(*near))}), *rest, amid=True)
    in_turn = iter(ranked) if cover_after is None else covering(ranked, rarities, cover_after)

    def take(count: int) -> list[Hit]:
        taken = list(islice(in_turn, count))
        return hits_for(tx, [each.entry for each in taken], {each.entry.id: each.share for each in taken}, words)

    hits = take(limit)
    # A question that the bot is often asked matches itself best, and would crowd out its answer.
    if any(hit.asks_the_bot for hit in hits):
        hits += take(2 * limit if cover_after is None else limit)
    return sorted(hits, key=lambda hit: hit.asks_the_bot)[:limit]


def _by_words(tx: Tx, scope: Scope, words: Sequence[str], depth: Depth) -> tuple[dict[str, float], set[int]]:
    holding = {word: tx.index.holding([word], scope, depth.per_word) for word in words}
    newest = max((ids[0] for ids in holding.values() if ids), default=0)
    if not newest:
        return dict.fromkeys(words, 0.0), set()
    size, rarities = tx.index.size(scope), {}
    weights: dict[int, int] = defaultdict(int)
    for word, ids in holding.items():
        # Where the limit cut a list short, how far back it got tells how common the word is.
        count = len(ids) * newest / (newest - ids[-1] + 1) if len(ids) == depth.per_word else len(ids)
        rarities[word] = ranking.rarity(count, size)
        weight = round(1000 * rarities[word])
        for row_id in ids:
            weights[row_id] += weight
    # Of equal weights, the newer.
    candidates = set(sorted(sorted(weights), key=weights.__getitem__)[-depth.ranked :])
    cut = sorted((word for word in words if len(holding[word]) == depth.per_word), key=lambda word: -rarities[word])
    # Common words may still be rare together, further back than their own lists reach.
    for together in {tuple(cut[:2]), tuple(cut)} if len(cut) > 1 else ():
        candidates.update(tx.index.holding(together, scope, depth.ranked // 4))
    return rarities, candidates


def latest(tx: Tx, scope: Scope, channel_id: int, limit: int) -> list[Indexed]:
    return tx.index.stretch(scope.project_id, channel_id, _END, limit) if channel_id in scope.channel_ids else []


def around(tx: Tx, scope: Scope, message_id: int, before: int, after: int) -> list[Indexed]:
    """A message amid its thread, or else amid what its channel said at about that time. Empty if out of scope."""
    for entry in tx.index.within([message_id], scope):
        thread = tx.index.within(tx.messages.ids_in(entry.thread_id), scope)
        if len(thread) > 1:
            at = thread.index(entry)
            return thread[max(at - before, 0) : at + after + 1]
        near = tx.index.stretch(scope.project_id, entry.channel_id, entry.position + after + 1, before + after + 1)
        return [each for each in near if each.position >= entry.position - before and ranking.same_talk(entry, each)]
    return []


def still_usable(tx: Tx, channel: Channel, project_id: int | None, messages: Sequence[Message]) -> bool:
    """Whether nothing has been erased since the messages were read, and no new reader has come who may not see them."""
    now = {each.id: each for each in tx.messages.among({message.id for message in messages})}
    for message in messages:
        stored = now.get(message.id)
        if stored is None or stored.text != message.text or (message.answer and not stored.answer):
            return False
    sources = drawn_from(channel, messages)
    return not sources or sources <= may_repeat(tx, tx.channels.get(channel.id), project_id, sources)


def drawn_from(channel: Channel, messages: Sequence[Message]) -> set[int]:
    """The other channels that these messages are from, or that the answers to this channel's own drew on."""
    inherited = (each.drawn_from for each in messages if each.channel_id == channel.id and each.answer)
    return {each.channel_id for each in messages}.union(*inherited) - {channel.id}


def hits_for(
    tx: Tx, entries: Sequence[Indexed], shares: dict[int, float] | None = None, words: Sequence[str] = ()
) -> list[Hit]:
    """Only what the person said or attached. The bot's answer to it was for that channel alone."""
    if not entries:
        return []
    said = tx.messages.among(entry.id for entry in entries)
    messages = {each.id: replace(each, answer="", files="") if each.answer or each.files else each for each in said}
    parts = {each.id: _attached(each, words) for each in said}
    channels = {each.id: each for each in tx.channels.among({entry.channel_id for entry in entries})}
    threads = tx.threads.external_ids({entry.thread_id for entry in entries})
    return [
        Hit(
            messages[each.id],
            channels[each.channel_id],
            threads[each.thread_id],
            (shares or {}).get(each.id, 0),
            parts[each.id],
        )
        for each in entries
    ]


def _attached(message: Message, words: Sequence[str]) -> Part | None:
    part = best_part(message.files, words) if message.files and words else None
    # "What does this say about parking?" holds the word too, and is of less use than the file's answer.
    return part if part and held(part.text, words) >= held(message.text, words) else None
