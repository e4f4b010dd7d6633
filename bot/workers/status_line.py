"""The platform's own sign that an answer is coming, which leaves no post behind."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

from minutebook.bot.ports.platform import Place, Platform, ShowsStatus

_RENEWAL = timedelta(minutes=1)
_STATUS = "is thinking…"
# The thread's next turn waits no longer for the line to go.
_CLEARING_SECONDS = 1


class StatusLine:
    def __init__(self, platform: Platform | None, place: Place) -> None:
        self._platform = platform if isinstance(platform, ShowsStatus) else None
        self._place = place
        self._set_at: datetime | None = None

    async def keep_up(self, now: datetime) -> bool:
        """False where there is none, and a post must do."""
        if self._platform and (self._set_at is None or now - self._set_at >= _RENEWAL):
            self._set_at = now
            if not await self._platform.show_status(self._place, _STATUS):
                self._platform = None
        return self._platform is not None

    async def clear(self) -> None:
        """Not every turn ends with a post in its thread, which would."""
        if self._platform and self._set_at:
            with suppress(TimeoutError):
                async with asyncio.timeout(_CLEARING_SECONDS):
                    await self._platform.show_status(self._place, "")
