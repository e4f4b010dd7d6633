"""Messages that wait to be handled, since their sender cannot be looked up. Edits and erasures reach them too."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from minutebook.bot.events import Command, Deleted, Edited, Event, Said
from minutebook.bot.jobs import ChannelJob, Job, Received
from minutebook.storage.records.places import Account
from minutebook.storage.records.queues import Entry, Timer
from minutebook.storage.tx import Tx


def follow_change(tx: Tx, installation: str, change: Edited | Deleted) -> None:
    lane = ChannelJob(installation, change.channel).lane
    # The other rows of the lane are handled in the order in which they happened.
    late = [entry for entry in tx.inbox.unfinished(lane=lane) if entry.attempts or entry.subject]
    for row, said in _events(installation, [*late, *tx.timers.where(kind=Received.__name__)]):
        if not (isinstance(said, Said) and (said.channel, said.id) == (change.channel, change.message)):
            continue
        tx.scrub = True
        if isinstance(change, Deleted):
            _drop(tx, row)
            continue
        payload = Received.of(installation, replace(said, text=change.text, caption=change.caption)).dump()
        if isinstance(row, Timer):
            tx.timers.update(row, payload=payload)
        else:
            tx.inbox.update(row, payload=payload)


def drop_put_off(tx: Tx, account: Account, until: datetime) -> None:
    for row, event in _events(account.installation, [*tx.timers.where(kind=Received.__name__)]):
        if isinstance(event, Said | Command) and event.sender == account.external_id and event.at < until:
            _drop(tx, row)


def _events(installation: str, rows: list[Entry | Timer]) -> Iterator[tuple[Entry | Timer, Event]]:
    for row in rows:
        # A row that cannot be read is reported when its turn comes.
        with suppress(KeyError, ValueError):
            job = Job.load(row.kind, row.payload or "")
            if isinstance(job, Received) and job.installation == installation:
                yield row, job.event


def _drop(tx: Tx, row: Entry | Timer) -> None:
    if isinstance(row, Timer):
        tx.timers.delete(id=row.id)
    else:
        tx.inbox.cancel(row)
