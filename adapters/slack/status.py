"""Slack's own line under a thread: "Alex is thinking…"."""

import warnings
from collections.abc import Callable

from cachetools import TTLCache

from minutebook.adapters.slack.web import Web
from minutebook.bot.ports.platform import Place, PlatformError, Rejected

# Its successor is only for apps that are declared as agents. If it goes, posts take its place.
warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")

# An admin may allow it later.
_REFUSED_SECONDS = 3600


class StatusLine:
    def __init__(self, web: Web, now: Callable[[], float]) -> None:
        self._web = web
        self._refused_in: TTLCache[str, bool] = TTLCache(1000, _REFUSED_SECONDS, now)

    async def show(self, place: Place, status: str) -> bool:
        # Only a thread has one.
        if not place.thread or place.channel in self._refused_in:
            return False
        try:
            await self._web.write(
                "assistant.threads.setStatus", channel_id=place.channel, thread_ts=place.thread, status=status
            )
        except PlatformError as error:
            if isinstance(error, Rejected):
                self._refused_in[place.channel] = True
            return False
        return True
