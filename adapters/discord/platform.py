"""The platform port for Discord. Only `listen` uses the gateway, so any replica can do the rest."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import partial

from discord.utils import snowflake_time

from minutebook.adapters.discord import files, layout
from minutebook.adapters.discord.directory import Directory
from minutebook.adapters.discord.history import History
from minutebook.adapters.discord.listener import Listener
from minutebook.adapters.discord.permissions import User
from minutebook.adapters.discord.posts import Posts
from minutebook.adapters.discord.reader import Reader
from minutebook.adapters.discord.rest import Rest
from minutebook.adapters.platform_clock import PlatformClock
from minutebook.adapters.reading_turns import ReadingTurns
from minutebook.bot.events import Attachment, Event, Said
from minutebook.bot.ports.clock import Clock
from minutebook.bot.ports.platform import Capabilities, ChannelInfo, File, Inbox, Member, Need, Place
from minutebook.bot.reply import Reply


class DiscordPlatform:
    def __init__(self, token: str, *, clock: Clock | None = None) -> None:
        self._rest = Rest(token)
        now = clock.now if clock else partial(datetime.now, UTC)
        self._clock = PlatformClock(now)
        # Several of a catch-up's requests are about the whole server, so its channels share their limits.
        self._turns = ReadingTurns(lambda: now().timestamp(), 10, 10)
        self._listener: Listener | None = None
        self._bot = User("", "")
        self._open = False

    @property
    def installation(self) -> str:
        return f"discord:{self._bot.id}"

    @property
    def capabilities(self) -> Capabilities:
        # Slash commands work in threads here, and a copied "@Name" is only text.
        return Capabilities(address="/minutebook ", one_listener=True)

    @property
    def healthy(self) -> bool:
        return self._listener is not None and self._listener.healthy

    async def open(self) -> None:
        if self._open:
            return
        user, application = await self._rest.sign_in()
        self._bot, self._application, self._open = User.read(user), application["id"], True
        self._directory = Directory(self._rest, self._bot.id)
        self._reader = Reader(self._directory, self._bot.name)
        self._history = History(self._rest, self._directory, self._reader)
        self._posts = Posts(self._rest, self._directory, self._reader, self._history, self._application)

    async def listen(self, inbox: Inbox) -> None:
        clock = self._clock
        self._listener = Listener(
            self._rest, self._directory, self._reader, inbox, self._application, clock.now, clock.heard
        )
        await self._listener.run()

    async def close(self) -> None:
        self._open = False
        await self._rest.close()

    def parts(self, reply: Reply) -> Sequence[Reply]:
        return layout.parts(reply)

    async def post(self, place: Place, part: Reply, key: str) -> str:
        message = await self._posts.post(place, part, key)
        self._clock.posted(snowflake_time(int(message)))
        return message

    async def attach(self, place: Place, file: File, key: str) -> None:
        await self._posts.attach(place, file, key)

    async def has_attached(self, place: Place, name: str, key: str, since: datetime) -> bool:
        return await self.find(place, key, since) is not None

    async def posted_at(self, place: Place, message: str) -> datetime:
        return snowflake_time(int(message))

    async def find(self, place: Place, key: str, since: datetime) -> str | None:
        return await self._posts.find(place, key, since)

    async def edit(self, place: Place, message: str, part: Reply) -> None:
        await self._posts.edit(place, message, part)

    async def delete(self, place: Place, message: str) -> None:
        await self._posts.delete(place, message)

    def can_stream(self, place: Place) -> bool:
        return self._rest.has_room(place.channel) and self._rest.has_room(place.thread or place.channel)

    async def whisper(self, place: Place, account: str, reply: Reply, token: str | None = None) -> None:
        await self._posts.whisper(account, reply, token)

    async def direct(self, account: str, beside: str) -> str:
        """Discord opens one with anyone. That they take no direct messages shows only when one is sent."""
        return await self._directory.direct_channel(account)

    async def show_home(self, account: str, reply: Reply) -> None:
        """A bot has no page of its own on Discord."""

    async def channels(self) -> Sequence[str]:
        return await self._directory.channels()

    def line_up(self, channels: Sequence[str]) -> None:
        self._turns.line_up(channels)

    def reading_wait(self, channel: str, need: Need) -> float:
        return self._turns.wait_seconds(channel, need)

    async def channel(self, channel: str) -> ChannelInfo | None:
        return await self._directory.channel(channel)

    async def member(self, channel: str, account: str) -> Member | None:
        return await self._directory.member(channel, account)

    async def thread(self, place: Place, limit: int) -> Sequence[Said]:
        return await self._history.thread(place, limit)

    async def history(self, channel: str, since: datetime, threads: Sequence[str]) -> Sequence[Event]:
        # Discord itself lists the threads that have had a message.
        return await self._history.since(channel, since)

    async def reactions(self, place: Place, message: str) -> Mapping[str, frozenset[str]]:
        return await self._history.voters(await self._posts.fetch(place, message))

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await files.download(self._rest, attachment, max_bytes)

    def permalink(self, place: Place, message: str) -> str | None:
        channel = self._directory.known_room(place.channel)
        if channel is None:
            return None
        room = self._posts.room_of(place, message)
        return f"https://discord.com/channels/{channel.guild or '@me'}/{room}/{message}"
