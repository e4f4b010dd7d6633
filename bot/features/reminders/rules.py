"""The limits on reminders."""

from datetime import timedelta

MOST_WAITING = 50
LONGEST_TEXT = 1000
_FURTHEST = timedelta(days=731)
# How long one that was sent can still be listed, and put off.
KEPT = timedelta(days=7)


def furthest(retention: timedelta) -> timedelta:
    """A reminder holds someone's words, so it may not outlast stored talk."""
    return min(retention or _FURTHEST, _FURTHEST)
