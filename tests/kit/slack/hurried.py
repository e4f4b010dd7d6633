"""The whole bot on the loopback Slack, with a clock that both share and that can be moved ahead."""

import asyncio
import time
from contextlib import AsyncExitStack, asynccontextmanager, closing
from datetime import UTC, datetime, timedelta

from minutebook.adapters.model.client import ChatModel, Server
from minutebook.adapters.scheduler.clock import SystemClock
from minutebook.adapters.slack.platform import SlackPlatform
from minutebook.bot.app import App
from minutebook.bot.options import Options
from minutebook.storage.store import Store


class MovableClock(SystemClock):
    def __init__(self, ahead=0):
        self.ahead = ahead

    def seconds(self):
        return time.time() + self.ahead

    def now(self):
        return datetime.fromtimestamp(self.seconds(), UTC)


class Hurried:
    def __init__(self, slack, app, clock):
        self.slack, self.app, self.clock = slack, app, clock

    async def settle(self):
        while True:
            await self.slack.until(lambda: not self.slack.sockets.unacknowledged, 120)
            await self.app.settle()
            if not self.slack.sockets.unacknowledged:
                return

    async def catch_up(self, step=12):
        """Move the clock until every channel has had its turn. Returns the seconds that took."""
        began = self.clock.ahead
        await self.settle()
        while await self.app.store.read(lambda tx: tx.inbox.unfinished(kind="CatchUp")):
            self.clock.ahead += step
            await self.app.tick()
            await self.settle()
        return self.clock.ahead - began


@asynccontextmanager
async def hurried(slack, model_server, clock, url, repos):
    async with AsyncExitStack() as running:
        store = running.enter_context(closing(Store(url)))
        model = ChatModel(Server(model_server.url, model_server.key), "test-model")
        platform = SlackPlatform(*slack.settings, now=clock.seconds)
        running.push_async_callback(slack.until, lambda: not slack.sockets.open)
        running.push_async_callback(model.close)
        running.push_async_callback(platform.close)
        app = App(store=store, options=Options(patience=timedelta(hours=1)), clock=clock, repos=repos, model=model)
        running.push_async_callback(app.stop, 0)
        await app.start()
        serving = asyncio.create_task(app.serve(platform))
        running.push_async_callback(asyncio.wait, [serving])
        running.callback(serving.cancel)
        listings = slack.calls["users.conversations"]
        await slack.until(lambda: slack.calls["users.conversations"] > listings and platform.healthy, 60)
        yield Hurried(slack, app, clock)
