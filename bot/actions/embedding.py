"""Storing embeddings, and coming back for more."""

from collections.abc import Sequence
from datetime import timedelta

from minutebook.bot.actions.queues import queue, set_timer
from minutebook.bot.reads.decisions import Embeddable, embeddable, embedded_mark, embedded_up_to
from minutebook.bot.search_jobs import Embed
from minutebook.storage.records.search import DecisionVector
from minutebook.storage.records.talk import Message
from minutebook.storage.search.vectors import packed
from minutebook.storage.tx import Tx


def embed_soon(tx: Tx, pause: timedelta = timedelta()) -> None:
    set_timer(tx, "embed", tx.now + pause, Embed())


def save_vectors(
    tx: Tx, model: str, vectors: Sequence[tuple[Message, Sequence[float] | None]], pause: timedelta | None
) -> None:
    """With no pause, the next batch follows at once."""
    now = {each.id: each.text for each in tx.messages.among(message.id for message, _ in vectors)}
    for message, values in vectors:
        # It may have been edited or deleted while the model worked.
        if now.get(message.id) == message.text:
            tx.vectors.put(message.id, model, values)
    if pause:
        embed_soon(tx, pause)
    else:
        queue(tx, Embed())


def save_decision_vectors(
    tx: Tx, project_id: int, model: str, vectors: Sequence[tuple[Embeddable, Sequence[float] | None]]
) -> None:
    """Those of earlier wordings and of other models go."""
    project = tx.projects.get(project_id)
    wanted, stored = embeddable(tx, project, model), tx.decision_vectors.fingerprints(project_id)
    for key in stored - wanted.keys():
        tx.decision_vectors.delete(project_id=project_id, fingerprint=key)
    for each, values in vectors:
        # It may have been erased while the model worked.
        if (now := wanted.get(each.fingerprint)) and now.fingerprint not in stored:
            parts = (vector.signs, vector.levels) if (vector := values and packed(0, values)) else (b"", b"")
            tx.decision_vectors.add(DecisionVector(project_id, now.fingerprint, now.proposal_id, *parts))
            stored.add(now.fingerprint)
    if wanted.keys() <= stored:
        tx.marks.set(*embedded_mark(project_id), embedded_up_to(project, model))
