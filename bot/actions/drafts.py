"""Text that goes nowhere until a person sends it."""

from collections.abc import Sequence
from datetime import timedelta

from minutebook.bot.actions.posting import whisper
from minutebook.bot.actions.queues import queue
from minutebook.bot.jobs import CheckDraft
from minutebook.bot.origin import Origin
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording import drafts as wording
from minutebook.storage.records.pack import Change, Item
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Draft
from minutebook.storage.tx import Tx

LIFETIME = timedelta(days=1)


def add_draft(
    tx: Tx,
    person_id: int,
    project: Project,
    changes: Sequence[Change],
    origin: Origin,
    *,
    by_model: bool = False,
    asking: bool = False,
) -> Draft:
    where = (origin.channel.id, origin.thread, origin.message)
    return tx.drafts.add(Draft(project.id, tuple(changes), person_id, *where, tx.now, by_model, asking=asking))


def ask_first(tx: Tx, actor: Person, draft: Draft, origin: Origin, readers: wording.Readers) -> None:
    """Show an author their words, and who would read them."""
    if readers.boundaries:
        tx.drafts.update(draft, shown=False)
        queue(tx, CheckDraft(draft.id, origin.token))
    else:
        whisper(tx, origin, actor.account, wording.shown(draft, readers))


def show_draft(tx: Tx, job: CheckDraft, broken: Sequence[Item], *, unchecked: bool = False) -> None:
    if draft := tx.drafts.find(id=job.draft_id):
        tx.drafts.update(draft, shown=True)
        channel = tx.channels.get(draft.channel_id)
        seat = next((s for s in tx.memberships.in_channel(channel.id) if s.person_id == draft.person_id), None)
        readers = wider_readers(tx, tx.projects.get(draft.project_id), channel)
        if seat:
            origin = Origin(channel, tx.now, draft.thread, draft.message, job.token)
            whisper(
                tx, origin, tx.accounts.get(seat.account_id), wording.shown(draft, readers, broken, unchecked=unchecked)
            )


def discard(tx: Tx, draft: Draft) -> None:
    tx.drafts.delete(id=draft.id)
