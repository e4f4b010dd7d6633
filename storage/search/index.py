"""The full-text index: FTS5 on SQLite, a GIN index on PostgreSQL. Triggers empty it as messages go."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Executable, Integer, Select, bindparam, column, func, or_, select, table, text

from minutebook.storage.queries import prepared
from minutebook.storage.queries.rows import Rows, table_of
from minutebook.storage.records.search import Indexed
from minutebook.storage.records.talk import Message
from minutebook.storage.search.words import indexed
from minutebook.storage.tables.places import ChannelRow
from minutebook.storage.tables.projects import SideRow
from minutebook.storage.tables.search import IndexedRow

_VOCABULARY_BYTES = 400_000


@dataclass(frozen=True, slots=True)
class Scope:
    """Where a search may look."""

    project_id: int | None
    channel_ids: tuple[int, ...]

    @property
    def bound(self) -> dict[str, object]:
        return {"project": self.project_id, "channels": self.channel_ids}


class Index(Rows[Indexed], row=IndexedRow, record=Indexed):
    # Set by the transaction that ends a merge, so that its scrub asks for no other.
    merged = False

    def enter(self, messages: Sequence[Message], *, past: bool = False) -> None:
        """The bot's own posts stay out, or what it recalled would come back as something new."""
        rows = [
            {
                "id": message.id,
                "channel": message.channel_id,
                "thread_id": message.thread_id,
                "minute": int(message.at.timestamp() // 60),
                "words": _words(message),
            }
            for message in messages
            if not message.own
        ]
        prepared.for_each(self.connection, _ENTER_PAST if past else _ENTER, rows)

    def reword(self, message: Message) -> None:
        self.update_where({"id": message.id}, words=_words(message), embedded_by="")

    def holding(self, words: Sequence[str], scope: Scope, limit: int) -> Sequence[int]:
        """The ids of the newest messages that hold all the words. The limit bounds the time, too."""
        on_sqlite = self.connection.dialect.name == "sqlite"
        # A word has no quotes in it, and quoting keeps it from being read as an operator.
        query = " ".join(f'"{w}"' for w in words) if on_sqlite else " & ".join(f"'{w}'" for w in words)
        return prepared.column(self.connection, _holding(on_sqlite), scope.bound | {"query": query, "limit": limit})

    def size(self, scope: Scope) -> int:
        """How many messages have been entered. Those deleted since may still count."""
        return int(prepared.column(self.connection, _SIZE, {"channels": scope.channel_ids})[0] or 0)

    def stretch(self, project_id: int | None, channel_id: int, before: int, limit: int) -> list[Indexed]:
        """A channel's last entries before a position, oldest first."""
        span = {"project": project_id, "channel": channel_id, "before": before, "limit": limit}
        return self.fetch(_STRETCH, span)[::-1]

    def within(self, ids: Collection[int], scope: Scope) -> list[Indexed]:
        return [
            each
            for each in self.among(ids)
            if each.channel_id in scope.channel_ids and each.project_id in (None, scope.project_id)
        ]


def _words(message: Message) -> str:
    said = indexed(f"{message.author}\n{message.text}")
    return f"{said} {_vocabulary(message.files)}" if message.files else said


def _vocabulary(files: str) -> str:
    """Each word once, so that a long file neither outweighs talk nor passes PostgreSQL's limit of 1 MB."""
    untagged = files.replace("<file name=", " ").replace("</file>", " ")
    # One at a time, since a list of a long file's words takes many times its size.
    distinct = dict.fromkeys(word[0] for word in re.finditer(r"\S+", untagged))
    once = " ".join(dict.fromkeys(indexed(" ".join(distinct)).split())).encode()
    return (once if len(once) <= _VOCABULARY_BYTES else once[:_VOCABULARY_BYTES].rpartition(b" ")[0]).decode()


_i, _channels, _sides = Index.table.c, table_of(ChannelRow), table_of(SideRow)
_IN_PROJECT = or_(_i.project_id.is_(None), _i.project_id == bindparam("project"))
# Adding 0 keeps a planner from starting at the channel's index, and so reading all of the channel.
IN_SCOPE: tuple[ColumnElement[bool], ...] = (
    (_i.channel_id + 0).in_(bindparam("channels", expanding=True)),
    _IN_PROJECT,
)


def _last_position(channel: Any, past: bool) -> Any:
    """What the bot heard counts up from 0. Imported history comes before it, counting up from far below."""
    last = func.coalesce(func.max(_i.position), _LONG_AGO if past else 0)
    return select(last).where(_i.channel_id == channel, _i.position < 0 if past else _i.position > 0).scalar_subquery()


def _entering(past: bool) -> Executable:
    channel = bindparam("channel", type_=Integer)
    project = select(_sides.c.project_id).join_from(_channels, _sides, _sides.c.id == _channels.c.side_id)
    return Index.table.insert().values(
        channel_id=channel,
        project_id=project.where(_channels.c.id == channel).scalar_subquery(),
        position=_last_position(channel, past) + 1,
        embedded_by="",
    )


_LONG_AGO = -1_000_000_000
_ENTER, _ENTER_PAST = _entering(past=False), _entering(past=True)
_ENTERED = _last_position(_channels.c.id, past=False) + (_last_position(_channels.c.id, past=True) - _LONG_AGO)
_SIZE = select(func.sum(_ENTERED)).where(_channels.c.id.in_(bindparam("channels", expanding=True)))
_STRETCH = (
    Index.selection()
    .where(_i.channel_id == bindparam("channel"), _i.position < bindparam("before"), _IN_PROJECT)
    .order_by(_i.position.desc())
    .limit(bindparam("limit"))
)


@cache
def _holding(on_sqlite: bool) -> Executable:
    found: Select[Any]
    if on_sqlite:
        rowid = table("search_words", column("rowid")).c.rowid
        found = select(rowid).join(Index.table, _i.id == rowid).order_by(rowid.desc())
        match = "search_words MATCH :query"
    else:
        found = select(_i.id).order_by(_i.id.desc())
        match = "array_to_tsvector(string_to_array(words, ' ')) @@ CAST(:query AS tsquery)"
    return found.where(text(match), *IN_SCOPE).limit(bindparam("limit"))
