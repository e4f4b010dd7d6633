"""The whole bot on a real Synapse, and a team that talks to it. Only the model and the clock are fakes."""

import asyncio
import re
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime, timedelta

from minutebook.bot.app import App
from minutebook.bot.options import Options
from minutebook.bot.ports.model import Completion
from minutebook.storage.store import Store
from tests.kit.matrix.world import in_background


class ServerClock:
    """Synapse stamps events with the real time, so this one keeps up with it, and can jump ahead."""

    def __init__(self):
        self.ahead = timedelta()

    def now(self):
        return datetime.now(UTC) + self.ahead

    async def sleep(self, seconds):
        await asyncio.sleep(seconds)


class AnsweringModel:
    """Answers by the last of its cues that the question holds. An answer may be a future."""

    def __init__(self):
        self.answers = {}
        self.prompts = []

    async def complete(self, request, on_text=None):
        self.prompts.append("\n".join(line.text for line in request.lines))
        question = request.lines[-1].text
        answer = self.answers[max(self.answers, key=question.rfind)]
        return Completion(answer if isinstance(answer, str) else await asyncio.shield(answer))


class Team:
    """Alice made the room, and Bob is a moderator of it."""

    def __init__(self, world, bot, folder):
        self.world, self.bot, self._folder = world, bot, folder
        self.model, self.clock = AnsweringModel(), ServerClock()

    async def gather(self, *, encrypted=False):
        """Do this while the bot runs: it has to accept the invitation."""
        self.alice, self.bob = [await self.world.person(name, encrypting=encrypted) for name in ("Alice", "Bob")]
        self.room = await self.alice.create_room(self.bob, name="Launch", encrypted=encrypted)
        await self.bob.join(self.room)
        await self.alice.promote(self.room, self.bob, 50)
        await self.alice.invite(self.room, self.bot)
        await self.reads("Alex")

    @asynccontextmanager
    async def running(self, **options):
        async with AsyncExitStack() as stack:
            store = Store(f"sqlite:///{self._folder}/minutebook.db")
            stack.callback(store.close)
            self.app = App(
                store=store,
                options=Options(patience="1h"),
                clock=self.clock,
                repos=self._folder / "repos",
                model=self.model,
                small_model=None,
            )
            await self.app.start()
            stack.push_async_callback(self.app.stop)
            self.platform = self.world.platform(self.bot, **options)
            await stack.enter_async_context(in_background(self.app.serve(self.platform)))
            await self.world.proxy.next_poll()
            yield

    async def posts(self, room=None):
        return await self.alice.sees(room or self.room, self.bot)

    async def reads(self, words, *, room=None, reader=None, **fields):
        """Wait for a post of the bot's with these words, and return its id."""
        reader = reader or self.alice

        async def look():
            await self.app.tick()
            for message, shown in (await reader.sees(room or self.room, self.bot)).items():
                # A link's random ids may hold the words.
                if words in re.sub(r"https://matrix\.to/\S+", "", shown["body"]) and fields.items() <= shown.items():
                    return message
            return None

        try:
            return await reader.until(look)
        except TimeoutError:
            seen = [shown["body"] for shown in (await reader.sees(room or self.room, self.bot)).values()]
            raise AssertionError(f"No post says {words!r}: {seen}") from None

    async def accepts(self, person):
        """Wait for the bot's invitation to a direct room, and join it."""

        async def look():
            await self.app.tick()
            return await person.invitations()

        [room] = await person.until(look)
        await person.join(room)
        return room

    async def offers(self, message, *emoji, room=None, reader=None):
        """Wait until just these reactions of the bot's are under a message."""
        reader = reader or self.alice

        async def look():
            own = [event for event in await reader.stored(room or self.room) if event["sender"] == self.bot.id]
            relations = [event["content"].get("m.relates_to", {}) for event in own if event["type"] == "m.reaction"]
            return tuple(each["key"] for each in relations if each.get("event_id") == message) == emoji

        await reader.until(look)

    async def quiet(self):
        """Wait until the bot has dealt with everything so far."""
        await self.reads("", thread=await self.alice.say(self.room, "!questions"))
        await self.app.settle()

    def git(self, *arguments):
        [repository] = (self._folder / "repos").glob("*.git")
        return subprocess.check_output(["git", "-C", repository, *arguments], text=True)
