"""How far the bot has heard each platform."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from minutebook.bot.events import Event
from minutebook.bot.jobs import CatchUp, ChannelJob, Discover, Job, Received, RereadCard
from minutebook.storage.tx import Tx

HEARD, BEGAN, LEAPS = "heard", "began", "leaps"
# A platform that has been silent for this long is no longer in use.
_GIVEN_UP = timedelta(days=365)
_READINGS = (CatchUp.__name__, Discover.__name__)


def inbox_key(installation: str, event: Event) -> str:
    return f"{installation}/{event.key}"


def unseen(tx: Tx, installation: str, events: Sequence[Event]) -> list[Event]:
    by_key = {inbox_key(installation, event): event for event in events}
    return [event for key, event in by_key.items() if not tx.inbox.find(key=key)]


def heard_at(tx: Tx, installation: str) -> datetime | None:
    """Everything before this is in the inbox, or a queued catch-up will put it there."""
    return _moment(tx, installation, HEARD)


def began_at(tx: Tx, installation: str) -> datetime | None:
    """The very first connection. Nothing said before it is answered."""
    return _moment(tx, installation, BEGAN)


def leaps(tx: Tx, installation: str) -> list[tuple[datetime, datetime]]:
    """The latest long spans between two notes of hearing, oldest first: outages, or jumps of the clock."""
    spans = (each.split("/") for each in (tx.marks.value(installation, LEAPS) or "").split())
    return [(datetime.fromisoformat(start), datetime.fromisoformat(end)) for start, end in spans]


def _moment(tx: Tx, installation: str, name: str) -> datetime | None:
    value = tx.marks.value(installation, name)
    return datetime.fromisoformat(value) if value else None


def settled_until(tx: Tx) -> datetime | None:
    """How far every platform has been heard, or None while there is catching up to do."""
    if any(tx.inbox.unfinished(kind=kind) or tx.timers.find(kind=kind) for kind in _READINGS):
        return None
    heard = (datetime.fromisoformat(mark.value) for mark in tx.marks.where(name=HEARD))
    return min((at for at in heard if tx.now - at < _GIVEN_UP), default=None)


def all_heard(tx: Tx, project_id: int, until: datetime) -> bool:
    """Whether every side's platform has been listened to up to a moment, with no reading left to try again."""
    installations = _installations(tx, project_id)
    if any((heard_at(tx, installation) or until) < until for installation in installations):
        return False
    owed = [(timer.kind, timer.payload) for timer in tx.timers.where(kind=CatchUp.__name__)]
    owed += [(entry.kind, entry.payload or "") for entry in tx.outbox.unfinished(kind=RereadCard.__name__)]
    jobs = (Job.load(*each) for each in owed)
    return not any(isinstance(job, CatchUp | RereadCard) and job.installation in installations for job in jobs)


def lane_behind(tx: Tx, project_id: int, rank: int) -> ChannelJob | None:
    """A lane of any side's platform that has yet to reach a rank. Votes come by direct message too."""
    lanes = tuple(ChannelJob(installation, "").lane for installation in _installations(tx, project_id))
    for entry in tx.inbox.unfinished():
        if entry.kind in (*_READINGS, Received.__name__) and entry.lane.startswith(lanes) and entry.rank <= rank:
            _, installation, channel = entry.lane.split("/", 2)
            return ChannelJob(installation, channel)
    return None


def _installations(tx: Tx, project_id: int) -> set[str]:
    return {channel.installation for channel in tx.channels.of_project(project_id)}
