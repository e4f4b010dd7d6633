"""The platform port, for Slack."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import aiohttp
import structlog
from cachetools import LRUCache

from minutebook.adapters.platform_clock import PlatformClock
from minutebook.adapters.reading_turns import ReadingTurns
from minutebook.adapters.slack import files, layout
from minutebook.adapters.slack.connection import Connection
from minutebook.adapters.slack.directory import Directory
from minutebook.adapters.slack.history import History, marker
from minutebook.adapters.slack.listeners import Listeners
from minutebook.adapters.slack.messages import VOTES, Reader, emoji_of, moment
from minutebook.adapters.slack.status import StatusLine
from minutebook.adapters.slack.web import BadToken, Json, RateLimited, Web, proxy, unreachable
from minutebook.adapters.slack.webhook import Webhook
from minutebook.bot.events import Attachment, Event, Said
from minutebook.bot.ports.platform import Capabilities, ChannelInfo, File, Gone, Inbox, Member, Need, Place, Rejected
from minutebook.bot.reply import Reply
from minutebook.storage.records.places import Role

log = structlog.get_logger()

# Half of the 50 calls that Slack allows each of conversations.history and conversations.info.
_QUIET_READINGS_A_MINUTE = 25


class SlackPlatform:
    def __init__(
        self,
        bot_token: str,
        app_token: str,
        api_url: str | None = None,
        *,
        over_http: bool = False,
        now: Callable[[], float] = time.time,
        ping_seconds: float = 10,
        timeout_seconds: float = 20,
    ) -> None:
        """A silent socket is pinged after `ping_seconds`, and given up after half as long again."""
        self._over_http = over_http
        self._now = now
        self._clock = PlatformClock(lambda: datetime.fromtimestamp(now(), UTC))
        self._ping_seconds = ping_seconds
        self._web = Web(bot_token, app_token, api_url, now, timeout_seconds)
        self._directory = Directory(self._web, now)
        self._history = History(self._web, Reader(self._web, self._directory))
        self._status = StatusLine(self._web, now)
        self._turns = ReadingTurns(now, _QUIET_READINGS_A_MINUTE, 60)
        # The threads known to have replies.
        self._threads: LRUCache[Place, bool] = LRUCache(2000)
        self._socket_url: str | None = None
        self._connection: Connection | Webhook | None = None

    @property
    def installation(self) -> str:
        return f"slack:{self._directory.team}"

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities(address=f"@{self._directory.bot_name} ", by_invitation=True)

    @property
    def healthy(self) -> bool:
        return self._connection is not None and self._connection.up and not self._web.locked_out

    async def open(self) -> None:
        try:
            await self._directory.sign_in()
            if not self._over_http:
                with suppress(RateLimited):
                    # Asked for now so that a wrong app token stops the start.
                    self._socket_url = await self._web.socket_url()
        except BadToken as error:
            raise Rejected(str(error)) from None
        if remedy := self._web.missing_scopes():
            log.warning("slack_scopes_missing", remedy=remedy)

    async def listen(self, inbox: Inbox) -> None:
        async def connected() -> None:
            self._directory.forget()
            await inbox.connected()

        listeners = Listeners(self._web, self._directory, inbox, self._threads, self._now, self._clock)
        if self._over_http:
            self._connection = Webhook(connected, listeners.handle)
            await self._connection.run()
            return
        self._connection = Connection(self._web, connected, listeners.handle, self._ping_seconds)
        url, self._socket_url = self._socket_url, None
        await self._connection.run(url)

    async def take(self, payload: Json) -> bool | Json:
        """In HTTP mode, store what a verified request carried. False if it must not be acknowledged."""
        return isinstance(self._connection, Webhook) and await self._connection.take(payload)

    async def close(self) -> None:
        await self._web.close()

    def parts(self, reply: Reply) -> Sequence[Reply]:
        return layout.parts(reply)

    async def post(self, place: Place, part: Reply, key: str) -> str:
        return await self._post(place, layout.message(part, place.thread) | {"metadata": marker(key)})

    async def find(self, place: Place, key: str, since: datetime) -> str | None:
        return await self._history.find(place, key, since)

    async def posted_at(self, place: Place, message: str) -> datetime:
        return moment(message)

    async def edit(self, place: Place, message: str, part: Reply) -> None:
        # Metadata that is left out stays, so the post keeps its key. Blocks may too, unless emptied.
        content: Json = {"blocks": [], **layout.message(part, place.thread)}
        # Unlike a post, an update is by default read as if typed, which turns links and mentions into their markup.
        await self._web.write("chat.update", channel=place.channel, ts=message, parse="none", **content)

    async def delete(self, place: Place, message: str) -> None:
        with suppress(Gone):
            await self._web.write("chat.delete", channel=place.channel, ts=message)

    def can_stream(self, place: Place) -> bool:
        return self._web.budget.can_stream(place.channel, place)

    async def show_status(self, place: Place, status: str) -> bool:
        return await self._status.show(place, status)

    async def attach(self, place: Place, file: File, key: str) -> None:
        await files.upload(self._web, place, file)

    async def has_attached(self, place: Place, name: str, key: str, since: datetime) -> bool:
        return await self._history.has_file(place, name, since)

    async def whisper(self, place: Place, account: str, reply: Reply, token: str | None = None) -> None:
        # Slack takes a private message for a thread that has no replies yet, and never shows it.
        thread = place.thread if place in self._threads else None
        for part in self.parts(reply):
            content = layout.message(part, place.thread)
            try:
                await self._web.write(
                    "chat.postEphemeral", channel=place.channel, user=account, thread_ts=thread, **content
                )
            except Rejected:
                # The bot or the person is not in the channel.
                if not (token and await self._respond(token, content)):
                    await self._post(Place(await self._directory.direct(account)), content)

    async def direct(self, account: str, beside: str) -> str:
        # A direct message outlives its account, and may be remembered from before.
        if await self._directory.role(account) in (None, Role.BOT):
            raise Rejected("The Slack account is deactivated, or is a bot's.")
        return await self._directory.direct(account)

    async def show_home(self, account: str, reply: Reply) -> None:
        await self._web.write("views.publish", user_id=account, view=layout.home(reply))

    async def channels(self) -> Sequence[str]:
        return await self._directory.channels()

    def line_up(self, channels: Sequence[str]) -> None:
        self._turns.line_up(channels)

    def reading_wait(self, channel: str, need: Need) -> float:
        return self._turns.wait_seconds(channel, need)

    async def channel(self, channel: str) -> ChannelInfo | None:
        return await self._directory.channel(channel)

    async def member(self, channel: str, account: str) -> Member | None:
        return await self._directory.member(account)

    async def thread(self, place: Place, limit: int) -> Sequence[Said]:
        return await self._history.thread(place, limit)

    async def history(self, channel: str, since: datetime, threads: Sequence[str]) -> Sequence[Event]:
        return await self._history.since(channel, since, threads)

    async def reactions(self, place: Place, message: str) -> Mapping[str, frozenset[str]]:
        found = await self._web.read("reactions.get", channel=place.channel, timestamp=message, full=True)
        people: dict[str, set[str]] = {emoji: set() for emoji in VOTES.values()}
        for item in found.get("message", {}).get("reactions") or ():
            if emoji := emoji_of(item["name"]):
                people.setdefault(emoji, set()).update(item.get("users") or ())
        return {emoji: frozenset(accounts - {self._directory.bot}) for emoji, accounts in people.items()}

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await files.download(self._web, attachment, max_bytes)

    def permalink(self, place: Place, message: str) -> str | None:
        if not self._directory.url:
            return None
        link = f"{self._directory.url.rstrip('/')}/archives/{place.channel}/p{message.replace('.', '')}"
        in_thread = place.thread not in (None, "", message)
        return f"{link}?thread_ts={place.thread}&cid={place.channel}" if in_thread else link

    async def _post(self, place: Place, content: Json) -> str:
        posted = await self._web.write(
            "chat.postMessage",
            channel=place.channel,
            thread_ts=place.thread or None,
            # Fetching a link that the model wrote could carry the conversation to a stranger.
            unfurl_links=False,
            unfurl_media=False,
            **content,
        )
        self._threads[place] = True
        self._web.budget.posted(place)
        self._clock.posted(moment(posted["ts"]))
        return str(posted["ts"])

    async def _respond(self, url: str, content: Json) -> bool:
        """Answer a command at its own address, which works anywhere, but five times and for half an hour."""
        if not self._web.trusts(url):
            return False
        body = content | {"response_type": "ephemeral", "replace_original": False}
        try:
            async with self._web.session.post(url, json=body, proxy=proxy(url), allow_redirects=False) as answer:
                return answer.status == 200
        except (aiohttp.ClientError, OSError) as error:
            raise unreachable("a private reply", error) from None
