"""Slack's Web API over one HTTP session, with its failures turned into the port's."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from functools import cache, cached_property
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from minutebook.adapters.slack.access import METHODS, OPTIONAL_SCOPES, SCOPES
from minutebook.adapters.slack.budget import Budget
from minutebook.bot.ports.platform import Gone, PlatformError, Rejected, Unavailable

Json = dict[str, Any]

# The SDK and Bolt log whole payloads, people's words included.
SILENT = logging.Logger("slack", logging.CRITICAL + 1)

_TIMEOUT_SECONDS = 20
_READ_ATTEMPTS = 4
_TOKEN_REMEDIES = {
    "SLACK_BOT_TOKEN": "Install the app, copy its Bot User OAuth Token (xoxb-…) from OAuth & Permissions",
    "SLACK_APP_TOKEN": "Under Basic Information, make an app-level token (xapp-…) with connections:write",
}
_TOKEN_ERRORS = {
    "account_inactive",
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
}
_PASSING_ERRORS = {
    "fatal_error",
    "internal_error",
    "org_login_required",
    "request_timeout",
    "service_unavailable",
    "team_added_to_org",
}
_REINSTALL = "Update the app from manifest.yml, reinstall it, and check SLACK_BOT_TOKEN."


class BadToken(Unavailable):
    def __init__(self, setting: str, code: str) -> None:
        remedy = f"Slack does not accept {setting} ({code}). {_TOKEN_REMEDIES[setting]}, and set it to that."
        super().__init__(remedy, unsure=False)
        self.setting = setting


class RateLimited(Unavailable):
    def __init__(self, method: str, seconds: float) -> None:
        remedy = f"Slack is limiting {method}. It can be tried again in {seconds:.0f} s."
        super().__init__(remedy, retry_seconds=seconds, unsure=False)


class Declined(Rejected):
    def __init__(self, method: str, code: str) -> None:
        remedy = f" It takes {', '.join(METHODS[method])}. {_REINSTALL}" if code == "missing_scope" else ""
        super().__init__(f"Slack refused {method} ({code}).{remedy}")
        self.code = code


class Web:
    def __init__(
        self,
        bot_token: str,
        app_token: str,
        api_url: str | None,
        now: Callable[[], float] = time.time,
        timeout_seconds: float = _TIMEOUT_SECONDS,
    ) -> None:
        self.bot_token = bot_token.strip()
        self.budget = Budget(now)
        # True from a refusal of the bot token until it next works.
        self.locked_out = False
        self._app_token = app_token.strip()
        self._api_url = (api_url or AsyncWebClient.BASE_URL).strip().rstrip("/") + "/"
        self._timeout_seconds = timeout_seconds
        self._granted: str | None = None

    @cached_property
    def session(self) -> aiohttp.ClientSession:
        timeout = aiohttp.ClientTimeout(total=self._timeout_seconds)
        return aiohttp.ClientSession(timeout=timeout, cookie_jar=aiohttp.DummyCookieJar())

    @cached_property
    def client(self) -> AsyncWebClient:
        try:
            url = URL(self._api_url)
        except ValueError:
            url = URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise Rejected("SLACK_API_URL is not a web address. Unset it, or write it as https://slack.com/api/.")
        # The SDK's own retry would post a message twice.
        client = AsyncWebClient(base_url=self._api_url, session=self.session, retry_handlers=[], logger=SILENT)
        client.proxy = proxy(self._api_url)
        return client

    async def close(self) -> None:
        self.__dict__.pop("client", None)
        if session := self.__dict__.pop("session", None):
            await session.close()

    async def sign_in(self) -> Json:
        response = await self._request("auth.test", params={})
        if not response.get("user_id") or self.bot_token.startswith(("xoxp-", "xapp-")):
            raise BadToken("SLACK_BOT_TOKEN", "it is not a bot's")
        self._granted = response.headers.get("x-oauth-scopes")
        return _body(response)

    def missing_scopes(self) -> str | None:
        """What to do about the scopes that `sign_in` found wanting, if any."""
        missing = [scope for scope in SCOPES if self._lacks(scope) and scope not in OPTIONAL_SCOPES]
        return f"The Slack app lacks {', '.join(missing)}. {_REINSTALL}" if missing else None

    def optional_scopes(self) -> list[str]:
        """What the app would gain from the current manifest, and how."""
        gains = [f"With {scope}, {adds}." for scope, adds in OPTIONAL_SCOPES.items() if self._lacks(scope)]
        return ["The app works, but is from an earlier manifest.", *gains, _REINSTALL] if gains else []

    def _lacks(self, scope: str) -> bool:
        return self._granted is not None and scope not in self._granted.replace(" ", "").split(",")

    async def socket_url(self) -> str:
        try:
            return str((await self._request("apps.connections.open", params={}))["url"])
        except Declined as error:
            raise BadToken("SLACK_APP_TOKEN", error.code) from None

    async def write(self, method: str, **arguments: Any) -> Json:
        """One attempt. The caller knows best whether to make another."""
        return _body(await self._request(method, json={k: v for k, v in arguments.items() if v is not None}))

    async def read(self, method: str, **arguments: Any) -> Json:
        """Waits out a rate limit, or a reading of many pages would start again for ever."""
        for _ in range(_READ_ATTEMPTS - 1):
            try:
                return _body(await self._request(method, params=arguments))
            except RateLimited as error:
                await asyncio.sleep(error.retry_seconds or 0)
        return _body(await self._request(method, params=arguments))

    async def pages(self, method: str, field: str, **arguments: Any) -> AsyncIterator[list[Any]]:
        cursor = None
        while True:
            page = await self.read(method, cursor=cursor, **arguments)
            yield page.get(field) or []
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return

    def trusts(self, address: str) -> bool:
        """Whether an address from a payload is Slack's own, and so may be called and shown the token."""
        try:
            url, api = URL(address), URL(self._api_url)
        except ValueError:
            return False
        slacks = url.scheme == "https" and (url.host or "").endswith((".slack.com", ".slack-gov.com"))
        return slacks or (url.scheme, url.host, url.port) == (api.scheme, api.host, api.port)

    async def _request(
        self, method: str, *, params: Json | None = None, json: Json | None = None
    ) -> AsyncSlackResponse:
        for_app = method.startswith("apps.")
        setting, token = ("SLACK_APP_TOKEN", self._app_token) if for_app else ("SLACK_BOT_TOKEN", self.bot_token)
        if not (token and token.isascii() and token.isprintable()):
            raise BadToken(setting, "it is empty or has stray characters")
        sent = json or {}
        channel, who = sent.get("channel", ""), sent.get("ts") or sent.get("thread_ts")
        if seconds := self.budget.wait_seconds(method, channel, who):
            raise RateLimited(method, seconds)
        self.budget.spend(method, channel)
        headers = {"Authorization": f"Bearer {token}"}
        try:
            response = await self.client.api_call(method, params=params, json=json, headers=headers)
        except SlackApiError as error:
            failure = _failure(method, setting, error.response)
            if isinstance(failure, RateLimited):
                failure = RateLimited(method, self.budget.refused(method, channel, failure.retry_seconds or 0, who))
            self.locked_out |= isinstance(failure, BadToken) and not for_app
            raise failure from None
        except (aiohttp.ClientError, OSError, ValueError, AttributeError) as error:
            # The last two are how the SDK trips over an answer that is not a JSON object.
            raise unreachable(method, error) from None
        self.locked_out &= for_app
        return response


def unreachable(what: str, error: Exception) -> Unavailable:
    return Unavailable(
        f"Slack did not answer {what} ({type(error).__name__}). Check the network and SLACK_API_URL.",
        unsure=not isinstance(error, aiohttp.ClientConnectorError),
    )


def proxy(address: str) -> str | None:
    """The environment's proxy for an address. Unlike the SDK's choice, it heeds NO_PROXY."""
    return _proxy_for(URL(address).host or "")


@cache
def _proxy_for(host: str) -> str | None:
    if host in ("localhost", "127.0.0.1", "::1") or proxy_bypass(host):
        return None
    return getproxies().get("https") or getproxies().get("http")


def _body(response: AsyncSlackResponse) -> Json:
    return response.data if isinstance(response.data, dict) else {}


def _failure(method: str, setting: str, response: object) -> PlatformError:
    if not isinstance(response, AsyncSlackResponse):
        return Unavailable(f"Slack's answer to {method} was cut short or garbled.")
    code, status = _body(response).get("error"), response.status_code
    if status == 429 or code in ("ratelimited", "rate_limited"):
        try:
            return RateLimited(method, min(3600.0, max(0.0, float(response.headers["Retry-After"]))))
        except (KeyError, ValueError):
            return RateLimited(method, 5)
    if code == "accesslimited":
        remedy = "Slack refuses this network (accesslimited). Ask the workspace's admin to allow the bot's address."
        return Unavailable(remedy, unsure=False)
    # Slack's reference says that a bot may not read a channel's threads. Its token would still be good for the rest.
    if code in _TOKEN_ERRORS and (method, code) != ("conversations.replies", "not_allowed_token_type"):
        return BadToken(setting, str(code))
    if status >= 500 or code in _PASSING_ERRORS:
        return Unavailable(f"Slack failed at {method} ({code or status}). See https://slack-status.com.")
    if not code:
        return Unavailable(f"The answer to {method} is not Slack's (HTTP {status}). Check SLACK_API_URL.")
    if code == "message_not_found":
        return Gone("The Slack message has been deleted.")
    return Declined(method, str(code))
