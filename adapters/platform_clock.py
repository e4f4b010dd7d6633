"""A platform's time, for the events that it sends without one. The bot's own clock may be minutes away from it."""

from collections.abc import Callable
from datetime import datetime, timedelta


class PlatformClock:
    """Never earlier than a time that the platform has stamped on something since the bot last posted."""

    def __init__(self, own: Callable[[], datetime]) -> None:
        self._own = own
        self._ahead = timedelta(0)

    def now(self) -> datetime:
        return self._own() + self._ahead

    def posted(self, at: datetime) -> None:
        """A post of the bot's has just gone up, so its time is the platform's present."""
        self._ahead = at - self._own()

    def heard(self, at: datetime) -> None:
        """An event may have been long on its way, so its time can only move the clock on."""
        self._ahead = max(self._ahead, at - self._own())
