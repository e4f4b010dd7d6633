"""Turns at catching up, so that quiet channels leave most of a rate limit to those where someone waits."""

from collections import deque
from collections.abc import Callable, Iterable

from minutebook.bot.ports.platform import Need

# Channels with talk that asks for nothing may fill a window this far beyond the quiet ones' share.
_TALK = 1.4


class ReadingTurns:
    def __init__(self, now: Callable[[], float], readings: int, seconds: float) -> None:
        """So many quiet channels are read at once. From `seconds` later the rest follow evenly, at that rate."""
        self._now, self._readings, self._seconds = now, readings, seconds
        self._turns: dict[str, float] = {}
        self._given: deque[float] = deque(maxlen=readings)
        self._begun: deque[float] = deque(maxlen=round(readings * _TALK))
        self._asked_at = now()

    def line_up(self, channels: Iterable[str]) -> None:
        now = self._time()
        for channel in channels:
            self._turn(channel, now)

    def wait_seconds(self, channel: str, need: Need) -> float:
        now = self._time()
        full = len(self._begun) == self._begun.maxlen and self._begun[0] > now - self._seconds
        if need is Need.NONE or (need is Need.TALK and full):
            if (wait := self._turn(channel, now) - now) > 0:
                return wait
            if full:
                del self._turns[channel]
                return max(self._turn(channel, now), self._begun[0] + self._seconds) - now
        self._turns.pop(channel, None)
        self._begun.append(now)
        return 0

    def _turn(self, channel: str, now: float) -> float:
        if channel not in self._turns:
            at = now
            if len(self._given) == self._readings and self._given[0] + self._seconds > now:
                at = max(self._given[0] + self._seconds, self._given[-1] + self._seconds / self._readings)
            self._given.append(at)
            self._turns[channel] = at
        return self._turns[channel]

    def _time(self) -> float:
        now = self._now()
        if now < self._asked_at - self._seconds:
            # The clock has been put back, and every turn would be that much too far off.
            self._turns.clear()
            self._given.clear()
            self._begun.clear()
        self._asked_at = now
        return now
