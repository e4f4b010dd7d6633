"""Which of a person's daemons counts, and which branch a message is on."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from minutebook.storage.records.daemons import Daemon
from minutebook.storage.records.talk import Session

HEARTBEAT = timedelta(seconds=30)


def is_connected(daemon: Daemon, now: datetime) -> bool:
    """A replica that is killed cannot say that its sockets have gone, so they must keep saying that they have not."""
    return bool(daemon.connection and daemon.seen_at and now - daemon.seen_at < 3 * HEARTBEAT)


def foremost(daemons: Iterable[Daemon]) -> Daemon | None:
    """The one that last started or changed branch. Reconnecting does not count, so worktrees never take turns."""
    return max(daemons, key=lambda daemon: (daemon.active_at, daemon.id), default=None)


def follows(session: Session, account_id: int, daemon: Daemon, last_spoke_at: datetime | None) -> bool:
    """Whether a thread's session gives way to the speaker's branch. Joining someone else's is no switch."""
    if session.branch_of == account_id:
        return True
    switched = bool(daemon.switched_at and last_spoke_at and last_spoke_at < daemon.switched_at)
    return switched and session.branch != daemon.branch
