"""What a turn recalls of the talk elsewhere, without being asked twice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from minutebook.bot.formats.text import terms
from minutebook.bot.persona.context import Context
from minutebook.bot.persona.entries import Entry
from minutebook.bot.reads import search
from minutebook.bot.reads.audience import sources_for
from minutebook.bot.rules.hits import Hit, distinct
from minutebook.bot.rules.ranking import asks_what_was_said, subject
from minutebook.storage.records.places import Channel
from minutebook.storage.records.review import Proposal
from minutebook.storage.records.search import Indexed
from minutebook.storage.search.index import Scope
from minutebook.storage.tx import Tx

_PICKED, _FOLLOWED, _LATEST = 5, 2, 8
# A question of `_PICKED` words or more may ask several things, and gets this many more messages for each.
_PER_WORD, _MOST_MORE = 4, 16
_WIDER = replace(search.QUICK, ranked=2 * search.QUICK.ranked)
_HERE = re.compile(r"\bthis channel\b|\bcatch me up\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Recalled:
    # The best first.
    hits: tuple[Hit, ...] = ()
    # What was looked up, so that a long message can be shown at the right part.
    words: tuple[str, ...] = ()
    # There is talk beyond this conversation that the model could search.
    more: bool = False
    # What a tool fetched besides talk.
    entries: tuple[Entry, ...] = ()
    proposal: Proposal | None = None


def topic_of(context: Context) -> str:
    """A follow-up such as "and when?" has its subject in the message before."""
    text = context.message.text[:2000]
    brief = context.earlier and text.endswith(("?", "？")) and len(subject(text)) < 2
    return f"{text} {context.earlier[-1].text[:500]}" if brief else text


def where_to_look(tx: Tx, context: Context) -> list[Channel]:
    """Other threads of the same channel come in only when the message asks what was said."""
    channels = sources_for(tx, context.channel, context.session.project_id)
    return [*channels, context.channel] if _looks_here(context) else channels


def may_look(tx: Tx, context: Context) -> bool:
    """False only if `where_to_look` would be empty. It does not ask who reads what, and so costs far less."""
    project_id = context.session.project_id
    return _looks_here(context) or (project_id is not None and tx.channels.any_besides(context.channel.id, project_id))


def _looks_here(context: Context) -> bool:
    text, here = topic_of(context), context.channel
    return not here.direct and bool(asks_what_was_said(text) or named_in(text, [here]))


def attend(tx: Tx, context: Context, meaning: search.Meaning | None) -> Recalled:
    text, here, channels = topic_of(context), context.channel, where_to_look(tx, context)
    if not channels:
        return Recalled()
    named = named_in(text, channels) or ([here] if here in channels and _HERE.search(text) else [])
    text = without_names(text, named)
    scope, words = Scope(context.session.project_id, tuple(each.id for each in named or channels)), subject(text)
    keep = apart_from(tx, context, asked=here.direct or bool(named) or asks_what_was_said(text))
    more, meaning = min(_PER_WORD * max(len(words) - _PICKED + 1, 0), _MOST_MORE), meaning if words else None
    depth, cover_after = (_WIDER, _FOLLOWED) if more else (search.QUICK, None)
    found = search.find_talk(
        tx, scope, words, meaning, depth, 2 * _PICKED + more, keep, cover_after=cover_after, look_up=keep.look_up
    )
    # To match only on its author's name is too little, unless that is all there is to go on.
    hits = [hit for hit in found if meaning or len(words) == 1 or _on_subject(hit, words)][: _PICKED + more]
    # What answers a question often shares no word with it.
    followed = [e for hit in hits[:_FOLLOWED] for e in search.around(tx, scope, hit.message.id, 0, 2) if keep(e)]
    recent = [e for channel in named[:3] for e in search.latest(tx, scope, channel.id, _LATEST)[::-1] if keep(e)]
    hits += search.hits_for(tx, followed + recent, {each.id: 0 if hits else 0.5 for each in recent})
    return Recalled(tuple(distinct(hits)), tuple(words), more=True)


@dataclass(slots=True)
class _Apart:
    tx: Tx
    channel_id: int
    asked: bool
    # By a thread's id: whether it is talk among people, and no conversation with the bot.
    overheard: dict[int, bool] = field(default_factory=dict)

    def __call__(self, entry: Indexed) -> bool:
        if self.asked and entry.channel_id != self.channel_id:
            return True
        if entry.thread_id not in self.overheard:
            self.look_up([entry])
        return self.overheard[entry.thread_id]

    def look_up(self, entries: Sequence[Indexed]) -> None:
        ids = {entry.thread_id for entry in entries}
        with_the_bot = self.tx.threads.with_sessions(ids)
        self.overheard |= {thread_id: thread_id not in with_the_bot for thread_id in ids}


def apart_from(tx: Tx, context: Context, *, asked: bool = True) -> _Apart:
    """A channel's conversations with the bot never mix, and what `new` put behind it stays there.

    Another channel's come in only when they are asked for.
    """
    return _Apart(tx, context.channel.id, asked)


def named_in(text: str, channels: Sequence[Channel]) -> list[Channel]:
    return (
        [each for each in channels if each.name and re.search(_name(each), text, re.IGNORECASE)] if "#" in text else []
    )


def without_names(text: str, channels: Sequence[Channel]) -> str:
    return re.sub("|".join(map(_name, channels)), " ", text, flags=re.IGNORECASE) if channels else text


def _name(channel: Channel) -> str:
    return rf"#{re.escape(channel.name.removeprefix('#'))}(?![A-Za-z0-9_-])"


def _on_subject(hit: Hit, words: Sequence[str]) -> bool:
    return not terms(hit.message.author).issuperset(terms(hit.text).intersection(words))
