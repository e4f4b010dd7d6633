from contextlib import asynccontextmanager

from simcord.backend import serializers

from tests.contracts.rig import Shown
from tests.kit.discord.server import POST, running
from tests.kit.discord.world import buttons_of, notified_by, text_of


@asynccontextmanager
async def rig(folder):
    async with running() as server:
        yield DiscordRig(server)


class DiscordRig:
    def __init__(self, server):
        self.server, self.world = server, server.world
        self.platform = server.platform()
        self.channel, self.alice, self.bob = self.world.general, self.world.alice, self.world.bob
        self.world.guild.owner_id = int(self.alice)
        self.lacks = {"home": "A bot has no page of its own on Discord."}

    def now(self):
        return self.world.time.now()

    def let_limits_lapse(self):
        """Catching up is paced by Discord's time, which stays behind when a test moves the bot's."""
        self.world.time.advance(11)

    def mention(self, account):
        return f"<@{account or self.world.bot}>"

    async def direct(self, account=None):
        return self.world.direct(account or self.alice)

    async def say(self, place, text, *, by=None, to_bot=False):
        room = self.world.thread(place.channel, place.thread) if place.thread else place.channel
        self._latest = (self.world.ask if to_bot else self.world.say)(by or self.alice, room, text)
        return self._latest

    async def react(self, place, message, emoji, *, removed=False):
        self.world.react(self.alice, message, emoji, removed=removed)

    async def posts(self, place):
        return list(map(_shown, self.world.posts(place.thread or place.channel)))

    async def whispers(self, account):
        return list(map(_shown, self.world.whispers(account)))

    async def files(self, place):
        posts = self.world.posts(place.thread or place.channel)
        return [
            (file["filename"], self.world.state.cdn.get(file["url"])) for post in posts for file in post.attachments
        ]

    async def attach(self, place, name, content):
        self.world.ask(self.alice, place.channel, "here", files=[(name, content)])

    async def bot_says(self, place, text, *, to_bot=False):
        await self.say(place, text, by=self.world.join("CI", bot=True), to_bot=to_bot)

    async def press(self, place, message, label):
        self.world.press(self.alice, message, label)

    async def accept(self, channel):
        """There is no invitation."""

    async def close_direct(self, channel):
        self.server.rules.closed_to_direct.add(self.bob)

    async def command(self, channel, text):
        await self.server.registered()
        self.world.slash(self.alice, channel, "minutebook", text)

    async def delete(self, place, message):
        self.world.delete(message)

    async def edit(self, place, message, text):
        self.world.edit(message, text)

    def fail_next_post(self, how):
        status = {"rate limit": 429, "server error": 500, "answer lost": None}[how]
        self.server.fail(POST, status, done=status is None)

    async def invite_bot(self):
        return self.world.channel("leads", only=[self.alice, self.world.bot_role])

    async def remove(self, account):
        self.world.overwrite(self.channel, account or self.world.bot, view_channel=False)

    async def preview(self, place, message):
        self.world.preview(message)

    async def drop_connection(self):
        self.server.gateway.drop(resumable=False)

    async def redeliver(self):
        payload = serializers.message_payload(self.world.state, self.world.message(self._latest))
        self.server.gateway.emit("MESSAGE_CREATE", payload)

    def refuse_downloads(self):
        self.server.sign_in_page = True


def _shown(message):
    labels = tuple(button["label"] for button in buttons_of(message))
    return Shown(str(message.id), text_of(message), notified_by(message), labels)
