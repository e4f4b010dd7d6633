"""The Matrix adapter against a real Synapse."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import ClassVar

from minutebook.bot.ports.platform import Place
from tests.contracts.rig import Shown
from tests.kit.matrix.world import matrix_world


@asynccontextmanager
async def rig(folder):
    async with matrix_world(folder) as world:
        bot, alice, bob = [await world.person(name) for name in ("Alex", "Alice", "Bob")]
        channel = await alice.create_room(bot, bob, name="Team")
        for guest in (bot, bob):
            await guest.join(channel)
        yield MatrixRig(world, channel, bot, alice, bob)


class MatrixRig:
    lacks: ClassVar = {
        "buttons": "Matrix has no buttons",
        "commands": "Matrix has no slash commands for bots",
        "home": "Matrix has no page for a bot",
    }

    def __init__(self, world, channel, bot, alice, bob):
        self.platform, self.channel = world.platform(bot), channel
        self.alice, self.bob = alice.id, bob.id
        self._proxy = world.proxy
        self._bot, self._alice, self._bob = bot, alice, bob
        self._people = {alice.id: alice, bob.id: bob}
        self._directs = {}
        self._reactions = {}
        self._texts = {}

    def now(self):
        return datetime.now(UTC)

    def mention(self, account):
        return (self._people[account] if account else self._bot).name

    async def _invite(self, host, **options):
        room = await host.create_room(self._bot, **options)

        async def joined():
            return self._bot.id in (await host.call("GET", "rooms", room, "joined_members"))["joined"]

        await host.until(joined)
        return room

    async def direct(self, account=None):
        account = account or self.alice
        if account not in self._directs:
            self._directs[account] = await self._invite(self._people[account], is_direct=True)
        return self._directs[account]

    async def accept(self, channel):
        await self._alice.join(channel)

    async def close_direct(self, channel):
        await self._bob.leave(channel)

    async def invite_bot(self):
        return await self._invite(self._alice)

    async def say(self, place, text, *, by=None, to_bot=False):
        person = self._people[by or self.alice]
        naming = [each for each in (self._bob, self._bot) if each.name in text]
        message = await person.say(place.channel, text, to=[self._bot] * to_bot, naming=naming, thread=place.thread)
        self._texts[message] = text
        return message

    async def bot_says(self, place, text, *, to_bot=False):
        await self._bob.say(place.channel, text, to=[self._bot] * to_bot, thread=place.thread, msgtype="m.notice")

    async def react(self, place, message, emoji, *, removed=False):
        if removed:
            await self._alice.redact(place.channel, self._reactions.pop((message, emoji)))
        else:
            self._reactions[message, emoji] = await self._alice.react(place.channel, message, emoji)

    async def posts(self, place):
        pings = {account: await person.pings() for account, person in self._people.items()}
        return [
            Shown(
                message,
                shown["body"],
                frozenset(account for account, events in pings.items() if events & {message, *shown["edits"]}),
            )
            for message, shown in (await self._bot.sees(place.channel, self._bot)).items()
            if shown["thread"] == place.thread
        ]

    async def whispers(self, account):
        person = self._people[account]
        for room in await person.invitations():
            await person.join(room)
        rooms = (await person.call("GET", "joined_rooms"))["joined_rooms"]
        return [shown for room in rooms if room != self.channel for shown in await self.posts(Place(room))]

    async def files(self, place):
        posts = (await self._alice.sees(place.channel, self._bot)).values()
        files = [each for each in posts if each["msgtype"] == "m.file" and each["thread"] == place.thread]
        return [(each["body"], await self._alice.download(each["url"])) for each in files]

    async def attach(self, place, name, content):
        await self._alice.attach(place.channel, name, content)

    async def delete(self, place, message):
        await self._alice.redact(place.channel, message)

    async def edit(self, place, message, text):
        await self._alice.edit(place.channel, message, text)

    async def preview(self, place, message):
        # Most clients draw previews themselves. Some attach them, by an edit that changes no word.
        if message in self._texts:
            previews = {"com.beeper.linkpreviews": [{"og:title": "Example"}]}
            await self._alice.edit(place.channel, message, self._texts[message], **previews)

    async def remove(self, account):
        await self._alice.call("POST", "rooms", self.channel, "kick", body={"user_id": account or self._bot.id})

    def fail_next_post(self, how):
        self._proxy.fail_next("/send/", how)

    async def drop_connection(self):
        self._proxy.cut_polls()

    async def redeliver(self):
        self._proxy.repeat_messages()

    def refuse_downloads(self):
        self._proxy.fail_next("/media/download/", "sign-in page")
