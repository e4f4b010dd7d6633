"""Discord's REST API, with the port's errors."""

import asyncio
import json
import logging
import re
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import aiohttp
import discord
from discord.http import Route

from minutebook.bot.ports.platform import File, Gone, PlatformError, Rejected, Unavailable

Json = dict[str, Any]

BAD_TOKEN = (
    "Discord rejected the bot token. Choose Reset Token on the application's Bot page at "
    "https://discord.com/developers/applications, and update DISCORD_TOKEN."
)
UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, THREAD_ARCHIVED, THREAD_EXISTS = 10003, 10008, 50083, 160004
PAGE = 100

_TIMEOUT_SECONDS = 45
# A longer rate limit goes back to the outbox, which has other work to get on with.
_PATIENCE_SECONDS = 2
_TRIES = 3
# A limit on opening direct messages, which comes as a refusal and does not say for how long.
_OPENING_TOO_FAST, _OPENING_PAUSE_SECONDS = 40003, 60
# Requests that streaming leaves in a channel's bucket for final answers.
_RESERVE = 2
_MESSAGES = re.compile(r"/channels/(\d+)/messages")
_INTERACTIONS = ("/interactions/", "/webhooks/")
_ALLOW = "Give the bot's role the permissions that `minutebook doctor` names, in this channel too."
_REMEDIES = {
    40067: "The forum requires a tag on each post. Switch that off, or use a text channel as the home channel.",
    50001: f"The bot cannot see the channel. {_ALLOW}",
    50013: f"The bot lacks a permission. {_ALLOW}",
    50007: "The person takes no direct messages from this server. They can allow them in Privacy Settings.",
    160002: f"The bot lacks Read Message History, which a reply needs. {_ALLOW}",
    200000: "The server's AutoMod blocked the message. Exempt the bot's role from that rule.",
}


class Denied(Rejected):
    """Discord answered with a 4xx status."""

    def __init__(self, status: int, code: int, request: str) -> None:
        super().__init__(f"Discord refused {request} ({status}, code {code}). {_REMEDIES.get(code, '')}".strip())
        self.status, self.code = status, code


class _Limited(Unavailable):
    def __init__(self, seconds: float) -> None:
        super().__init__("Discord is rate limiting the bot.", retry_seconds=seconds, unsure=False)
        self.seconds = seconds


class Rest:
    def __init__(self, token: str) -> None:
        self._token = token.strip()
        self._strained: dict[str, float] = {}
        self._all_limited_until = 0.0
        # The library would log message text, and warn that it cannot do voice.
        logging.getLogger("discord").setLevel(logging.ERROR)
        trace = aiohttp.TraceConfig()
        trace.on_request_end.append(self._inspect)
        self.client = discord.Client(
            intents=discord.Intents(guilds=True, members=True, messages=True, reactions=True, message_content=True),
            max_messages=None,
            member_cache_flags=discord.MemberCacheFlags.none(),
            chunk_guilds_at_startup=False,
            max_ratelimit_timeout=30,
            http_trace=trace,
        )

    async def sign_in(self) -> tuple[Json, Json]:
        """The bot's user and its application."""
        if not re.fullmatch(r"[!-~]+", self._token):
            raise Rejected(BAD_TOKEN)
        try:
            await self.client.__aenter__()
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                user = await self.client.http.static_login(self._token)
            return dict(user), await self.call("GET", "/oauth2/applications/@me")
        except BaseException as error:
            await self.close()
            if isinstance(error, discord.LoginFailure):
                raise Rejected(BAD_TOKEN) from None
            if isinstance(error, _FAILURES):
                raise _translate(error, "the sign-in") from None
            raise

    async def close(self) -> None:
        await self.client.http.close()
        # The connector closes with its session, and the next sign-in needs a new one.
        self.client.http.connector = discord.utils.MISSING

    async def call(
        self,
        method: str,
        path: str,
        body: object = None,
        query: Json | None = None,
        *,
        file: File | None = None,
        **ids: str,
    ) -> Any:
        """`path` is a template. Rate limits are kept by `channel_id`, `guild_id` and `webhook_token`."""
        options: Json = {name: value for name, value in (("json", body), ("params", query)) if value is not None}
        if file:
            options["form"] = [
                {"name": "payload_json", "value": json.dumps(options.pop("json"))},
                {"name": "files[0]", "value": file.content, "filename": file.name, "content_type": file.media_type},
            ]

        async def once() -> Any:
            # Refused requests count towards a ban of the address. Interactions are outside the global limit.
            if (left := self._all_limited_until - time.monotonic()) > 0 and not path.startswith(_INTERACTIONS):
                raise _Limited(left)
            try:
                async with asyncio.timeout(_TIMEOUT_SECONDS):
                    return await self.client.http.request(Route(method, path, **ids), **options)
            except _FAILURES as error:
                raise _translate(error, f"{method} {path}") from None

        for _ in range(_TRIES - 1):
            try:
                return await once()
            except _Limited as limit:
                if limit.seconds > _PATIENCE_SECONDS:
                    raise
                await asyncio.sleep(limit.seconds)
        return await once()

    async def get(self, path: str, query: Json | None = None, **ids: str) -> Any:
        """The thing, or None if it does not exist or is hidden from the bot."""
        try:
            return await self.call("GET", path, query=query, file=None, **ids)
        except Gone:
            return None
        except Denied as denied:
            if denied.status in (403, 404):
                return None
            raise

    async def message(self, channel: str, message: str) -> Json | None:
        found: Json | None = await self.get(
            "/channels/{channel_id}/messages/{message}", channel_id=channel, message=message
        )
        return found

    async def messages(self, channel: str, after: int = 0) -> AsyncIterator[Json]:
        """A channel's messages whose ids are above `after`, newest first."""
        query: Json = {"limit": PAGE}
        while True:
            page = await self.call("GET", "/channels/{channel_id}/messages", query=query, channel_id=channel)
            for message in page:
                if int(message["id"]) <= after:
                    return
                yield message
            if len(page) < PAGE:
                return
            query["before"] = page[-1]["id"]

    async def pages(self, path: str, size: int, query: Json | None = None, **ids: str) -> AsyncIterator[Json]:
        """Everything in a list that is paged upwards by id."""
        query = {**(query or {}), "limit": size}
        while True:
            page = await self.call("GET", path, query=query, file=None, **ids)
            for item in page:
                yield item
            if len(page) < size:
                return
            query["after"] = page[-1].get("user", page[-1])["id"]

    def has_room(self, channel: str) -> bool:
        return max(self._strained.get(channel, 0), self._all_limited_until) <= time.monotonic()

    async def _inspect(self, _: object, __: object, ended: aiohttp.TraceRequestEndParams) -> None:
        """Sees each response before the library, which would resend after a 5xx and sit out any 429."""
        response, wait = ended.response, 0.0
        if response.status == 429:
            wait = _seconds(response.headers.get("Retry-After"), 5)
            with suppress(ValueError, KeyError, aiohttp.ClientError):
                wait = float((await response.json())["retry_after"])
            if response.headers.get("X-RateLimit-Global") and "/webhooks/" not in ended.url.path:
                self._all_limited_until = time.monotonic() + wait
        elif _seconds(response.headers.get("X-RateLimit-Remaining"), _RESERVE + 1) <= _RESERVE:
            wait = _seconds(response.headers.get("X-RateLimit-Reset-After"), 0)
        if wait and ended.method in ("POST", "PATCH") and (match := _MESSAGES.search(ended.url.path)):
            now = time.monotonic()
            self._strained = {channel: until for channel, until in self._strained.items() if until > now}
            self._strained[match[1]] = now + wait
        if response.status == 429 or response.status >= 500:
            response.close()
            raise _Limited(wait) if response.status == 429 else _trouble(response.status)


_FAILURES = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError, ValueError)


def _seconds(header: str | None, default: float) -> float:
    try:
        return float(header or default)
    except ValueError:
        return default


def _trouble(status: int) -> Unavailable:
    return Unavailable(f"Discord answered with status {status}. See https://discordstatus.com if it lasts.")


def _translate(error: Exception, request: str) -> PlatformError:
    # The library's own text can hold a URL with an interaction's token, so none of it is passed on.
    if isinstance(error, discord.RateLimited):
        return _Limited(error.retry_after)
    if not isinstance(error, discord.HTTPException):
        return Unavailable(
            f"Discord could not be reached ({type(error).__name__}). Check the network.",
            unsure=not isinstance(error, aiohttp.ClientConnectorError),
        )
    if error.status >= 500:
        return _trouble(error.status)
    if error.status == 401 and "/webhooks/" not in request:
        return Unavailable(BAD_TOKEN, unsure=False)
    if error.code == _OPENING_TOO_FAST:
        return _Limited(_OPENING_PAUSE_SECONDS)
    if error.code == UNKNOWN_MESSAGE:
        return Gone("The Discord message has been deleted.")
    return Denied(error.status, error.code, request)
