"""The whole bot on the loopback Discord, with real storage and Git."""

import asyncio
import subprocess
from contextlib import suppress
from types import SimpleNamespace

from minutebook.adapters.discord.platform import DiscordPlatform
from minutebook.bot.app import App
from minutebook.bot.events import Deleted
from minutebook.bot.options import Options
from minutebook.storage.store import Store
from tests.kit.discord.server import WAIT_SECONDS

_LAST = "1"


class Watched(DiscordPlatform):
    """Notices a last event, sent after all the others, and keeps it from the core."""

    async def listen(self, inbox):
        async def receive(*events, **notes):
            if [event.message for event in events if isinstance(event, Deleted)] == [_LAST]:
                self.heard.set()
            else:
                await inbox.receive(*events, **notes)

        methods = {name: getattr(inbox, name) for name in ("recall", "connected", "suggest", "form_for", "refusal_of")}
        await super().listen(SimpleNamespace(receive=receive, **methods))


class Team:
    def __init__(self, server, model, folder):
        self.server, self.world, self._model, self._folder = server, server.world, model, folder
        self._serving = None

    async def start(self):
        self.store = Store(f"sqlite:///{self._folder}/minutebook.db")
        clock = SimpleNamespace(now=self.world.time.now, sleep=asyncio.sleep)
        self.app = App(
            store=self.store,
            options=Options(),
            clock=clock,
            repos=self._folder / "repos",
            model=self._model,
            small_model=None,
        )
        self.platform = Watched(self.server.token, clock=clock)
        sessions = self.server.gateway.identifies
        await self.app.start()
        self._serving = asyncio.create_task(self.app.serve(self.platform))
        await self.server.until(lambda: self.server.gateway.identifies > sessions)
        await self.server.registered()
        await self.settle()

    async def stop(self):
        self._serving.cancel()
        with suppress(asyncio.CancelledError):
            await self._serving
        await self.app.stop()
        await self.platform.close()
        self.store.close()

    async def delivered(self):
        """Until the inbox has all that has happened."""
        self.platform.heard = asyncio.Event()
        self.server.gateway.emit("MESSAGE_DELETE", {"id": _LAST, "channel_id": self.world.direct(self.world.owner)})
        await asyncio.wait_for(self.platform.heard.wait(), WAIT_SECONDS)

    async def settle(self):
        """Twice, since Discord echoes what the bot does."""
        for _ in range(2):
            await self.delivered()
            await self.app.settle()

    async def ask(self, author, channel, text, **more):
        """Mention the bot, wait for all that follows, and return the message's id."""
        message = self.world.ask(author, channel, text, **more)
        await self.settle()
        return message

    async def propose(self, author, text):
        """The card's id."""
        thread = await self.ask(author, self.world.general, f"propose {text}")
        return str(self.world.posts(thread)[0].id)

    def git(self, *arguments):
        """What Git says in the project's repository. Nothing, if there is none yet."""
        return "".join(
            subprocess.run(["git", "-C", repository, *arguments], capture_output=True, text=True, check=True).stdout
            for repository in (self._folder / "repos").glob("*.git")
        )

    def published(self):
        """The path of each revision's file, once for each commit that touched it."""
        return [
            path
            for path in self.git("log", "--all", "--format=", "--name-only").split()
            if "/revisions/r" in path and not path.endswith("r0.md")
        ]
