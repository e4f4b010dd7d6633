"""Embeddings, kept small and compared in the process: bits choose the candidates, and bytes rank them."""

import heapq
import math
from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import mul
from typing import TypeVar

from sqlalchemy import bindparam, or_, select

from minutebook.storage.queries.rows import Rows
from minutebook.storage.records.search import DecisionVector, Vector
from minutebook.storage.search.index import IN_SCOPE, Index, Scope
from minutebook.storage.tables.search import DecisionVectorRow, VectorRow

K = TypeVar("K", int, str)
# A cosine ignores length, so each vector is scaled until its largest part fills a byte.
_TOP = 127
_FEW = 100


def packed(message_id: int, values: Sequence[float]) -> Vector:
    scale = _TOP / (max(map(abs, values)) or 1)
    signs = int("".join("1" if value > 0 else "0" for value in values), 2).to_bytes((len(values) + 7) // 8)
    return Vector(signs, array("b", (round(value * scale) for value in values)).tobytes(), message_id)


def roughly_nearest(values: Sequence[float], signs: Iterable[tuple[K, int]], limit: int) -> list[K]:
    own = int.from_bytes(packed(0, values).signs)
    return [key for _, key in heapq.nsmallest(limit, (((other ^ own).bit_count(), key) for key, other in signs))]


def cosines(values: Sequence[float], levels: Mapping[K, bytes]) -> dict[K, float]:
    length, found = math.hypot(*values), {}
    for key, stored in levels.items():
        other = array("b", stored)
        if len(other) == len(values):
            found[key] = sum(map(mul, values, other)) / (length * math.hypot(*other) or 1)
    return found


class Vectors(Rows[Vector], row=VectorRow, record=Vector):
    def lacking(self, model: str, limit: int) -> Sequence[int]:
        """The ids of messages that this model has yet to embed."""
        return self.connection.execute(_LACKING, {"model": model, "limit": limit}).scalars().all()

    def put(self, message_id: int, model: str, values: Sequence[float] | None) -> None:
        """None marks a message that the model will not take, so that it is not asked again."""
        self.delete(id=message_id)
        if Index(self.connection).update_where({"id": message_id}, embedded_by=model) and values:
            row = self.values(packed(message_id, values)) | {"id": message_id}
            self.connection.execute(self.table.insert(), row)

    def nearest(self, model: str, values: Sequence[float], scope: Scope, among: int, limit: int) -> list[int]:
        """Roughly the closest, of the newest `among`."""
        rows = self.connection.execute(_SIGNS, scope.bound | {"model": model, "limit": among})
        return roughly_nearest(values, ((row_id, int.from_bytes(signs)) for row_id, signs in rows), limit)

    def similarities(self, values: Sequence[float], ids: Collection[int]) -> dict[int, float]:
        return cosines(values, {vector.id: vector.levels for vector in self.among(ids)})


class DecisionVectors(Rows[DecisionVector], row=DecisionVectorRow, record=DecisionVector):
    def of(self, project_id: int, fingerprints: Collection[str]) -> dict[str, DecisionVector]:
        """By fingerprint. It may hold others too."""
        c = self.table.c
        those = self.selection().where(c.project_id == project_id)
        found = self.fetch(those.where(c.fingerprint.in_(list(fingerprints))) if len(fingerprints) < _FEW else those)
        return {each.fingerprint: each for each in found}

    def fingerprints(self, project_id: int) -> set[str]:
        c = self.table.c
        return set(self.connection.execute(select(c.fingerprint).where(c.project_id == project_id)).scalars())


_i, _v = Index.table.c, Vectors.table.c
# Two ranges can use the index, where "not equal" would read every row each time that there is nothing to do.
_LACKING = (
    select(_i.id)
    .where(or_(_i.embedded_by < bindparam("model"), _i.embedded_by > bindparam("model")))
    .limit(bindparam("limit"))
)
_SIGNS = (
    select(_i.id, _v.signs)
    .join_from(Index.table, Vectors.table, _v.id == _i.id)
    .where(_i.embedded_by == bindparam("model"), *IN_SCOPE)
    .order_by(_i.id.desc())
    .limit(bindparam("limit"))
)
