"""The listener's rounds, each of which hears the talk since the last."""

from dataclasses import dataclass
from datetime import timedelta

from minutebook.bot.actions.queues import queue, rank_at, set_timer
from minutebook.bot.events import ChannelChanged
from minutebook.bot.features.blackboard.actions.offers import offer_in_threads, take_back_orphans
from minutebook.bot.features.blackboard.reads import (
    batches,
    sources_to_confirm,
)
from minutebook.bot.features.blackboard.rules import (
    JUDGE_EVERY,
    LIFETIMES,
)
from minutebook.bot.jobs import Job, Received
from minutebook.storage.records.blackboard import Source, Type
from minutebook.storage.tx import Tx

# Marks that belong to no installation. Each holds the id of the last message dealt with.
_HEARD, _JUDGED = "listener:heard", "listener:judged"
_MOST_MESSAGES = 500
_SHORTEST_PAUSE = timedelta(seconds=1)


@dataclass(frozen=True)
class ListenerJob(Job):
    """One lane, so that the model has one call at a time and a slow one is never lapped."""

    @property
    def lane(self) -> str:
        return "listener"


@dataclass(frozen=True)
class Listen(ListenerJob):
    """Begin a round."""


@dataclass(frozen=True)
class Hear(ListenerJob):
    source: Source
    message_ids: tuple[int, ...]


@dataclass(frozen=True)
class Judge(ListenerJob):
    pass


@dataclass(frozen=True)
class Consolidate(ListenerJob):
    """End a round."""


def listen_after(tx: Tx, pause: timedelta) -> None:
    set_timer(tx, "listen", tx.now + max(pause, _SHORTEST_PAUSE), Listen())


def stop_listening(tx: Tx) -> None:
    """Should the listener be switched on later, it starts with what is said from then on."""
    tx.timers.delete(key="listen")
    for name in (_HEARD, _JUDGED):
        tx.marks.set("", name, None)


def begin_round(tx: Tx, pause: timedelta) -> None:
    listen_after(tx, pause)
    _confirm_sources(tx)
    last_id = tx.history.last_id()
    heard, judged = (_position(tx, name, last_id) for name in (_HEARD, _JUDGED))
    # Older talk, as from an import or a long outage, would have expired by now.
    new = tx.history.after(heard, tx.now - LIFETIMES[Type.OBSERVATION], _MOST_MESSAGES)
    if last_id > heard:
        tx.marks.set("", _HEARD, str(new[-1].id if len(new) == _MOST_MESSAGES else last_id))
    for source, batch in batches(tx, new):
        queue(tx, Hear(source, tuple(message.id for message in batch)))
    if tx.history.count_after(judged) >= JUDGE_EVERY:
        tx.marks.set("", _JUDGED, str(last_id))
        queue(tx, Judge())
    if new or tx.findings.count(consolidated=False):
        queue(tx, Consolidate())
    else:
        end_round(tx)


def _confirm_sources(tx: Tx) -> None:
    """A new list of readers can settle a proposal, so the channel's own lane reads and stores it."""
    for channel in sources_to_confirm(tx):
        key = f"listener:{channel.id}:{channel.checked_at}"
        event = ChannelChanged(key=key, channel=channel.external_id, at=tx.now)
        queue(tx, Received.of(channel.installation, event), once=key, rank=rank_at(tx.now))


def end_round(tx: Tx) -> None:
    take_back_orphans(tx)
    offer_in_threads(tx)


def _position(tx: Tx, name: str, start: int) -> int:
    if (value := tx.marks.value("", name)) is None:
        tx.marks.set("", name, value := str(start))
    return int(value)
