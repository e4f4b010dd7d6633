"""Requests to the homeserver, and what their failures mean.

They go through nio's client, but as plain JSON. Its typed calls depend on what its own sync loop has
seen, which a replica that only posts never runs, and they hide a failure to share room keys.
"""

import io
import json
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import aiohttp

from minutebook.adapters.cli.extras import needs_extra
from minutebook.bot.ports.platform import Rejected, Unavailable

Json = dict[str, Any]

REQUEST_SECONDS = 30.0
# These stop the whole account until an administrator acts. They say nothing of a room, so its posts are kept.
_BLOCKED = {
    "M_RESOURCE_LIMIT_EXCEEDED": "The Matrix homeserver has reached a resource limit. Tell its administrator.",
    "M_USER_LOCKED": "The bot's Matrix account is locked. Ask the homeserver's administrator to unlock it.",
    "M_USER_SUSPENDED": "The bot's Matrix account is suspended. Ask the homeserver's administrator to lift that.",
}


class TokenRefused(Unavailable):
    def __init__(self) -> None:
        super().__init__(
            "The Matrix access token was rejected. Log the bot in again and update MATRIX_ACCESS_TOKEN.",
            unsure=False,
        )


class Misdirected(Unavailable):
    """Something other than a homeserver answered. After signing in, that is a proxy's bad moment."""

    def __init__(self) -> None:
        super().__init__(
            "MATRIX_HOMESERVER does not answer as a Matrix homeserver. Set it to the server's client "
            "address, such as https://matrix.example.org, which may differ from the name in user ids."
        )


class Declined(Rejected):
    """The homeserver understood a request, and said no."""

    def __init__(self, status: int, code: str) -> None:
        remedy = " Check that the bot is in the room, and that its power level lets it post."
        super().__init__(f"The Matrix homeserver refused a request ({code})." + remedy * (status == 403))
        self.status = status
        self.code = code


class Unconfirmed(Declined):
    """The token is good, but the server wants the account's owner to confirm this request."""

    def __init__(self) -> None:
        super().__init__(401, "interactive authentication")


def path(*segments: str, version: str = "v3") -> str:
    return f"/_matrix/client/{version}/" + "/".join(quote(segment, safe="") for segment in segments)


class Homeserver:
    def __init__(self, url: str, access_token: str) -> None:
        self._url = url.strip().rstrip("/") if "://" in url else f"https://{url.strip().rstrip('/')}"
        self._token = access_token.strip()
        self._client: Any = None
        self.user = ""
        self.device = ""

    async def sign_in(self) -> None:
        self._check_settings()
        try:
            import nio
        except ImportError:
            remedy = needs_extra("Matrix", "e2e")
            raise Rejected(f"{remedy} If you need no encrypted rooms, the `matrix` extra is enough.") from None
        # Its warnings quote whole events.
        logging.getLogger("nio").setLevel(logging.CRITICAL)
        self._client = self._client or nio.AsyncClient(self._url)
        try:
            who = await self.call("GET", path("account", "whoami"))
            self.user, self.device = who["user_id"], who.get("device_id") or ""
        except TokenRefused as error:
            raise Rejected(str(error)) from None
        except (Misdirected, Declined, KeyError, TypeError):
            raise Rejected(str(Misdirected())) from None

    def _check_settings(self) -> None:
        try:
            url = urlsplit(self._url)
            usable = url.scheme in ("http", "https") and url.hostname and url.port != 0 and not url.username
        except ValueError:
            usable = False
        if not usable:
            raise Rejected("MATRIX_HOMESERVER is not a web address. Set it like https://matrix.example.org.")
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise Rejected("MATRIX_ACCESS_TOKEN does not hold a token. Copy it again, on one line.")

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def call(
        self,
        method: str,
        target: str,
        body: Json | None = None,
        query: Mapping[str, str | int | None] | None = None,
        seconds: float = REQUEST_SECONDS,
    ) -> Any:
        given = {name: value for name, value in (query or {}).items() if value is not None}
        target += f"?{urlencode(given)}" if given else ""
        async with self.request(method, target, body, seconds) as response:
            try:
                return json.loads(await response.read())
            except ValueError:
                raise Misdirected from None

    async def look_up(self, target: str) -> Any:
        """A thing, or None if it does not exist or is hidden from the bot."""
        try:
            return await self.call("GET", target)
        except Declined:
            return None

    @asynccontextmanager
    async def request(
        self,
        method: str,
        target: str,
        body: Json | bytes | None = None,
        seconds: float = REQUEST_SECONDS,
        media_type: str = "application/json",
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media_type}
        data = json.dumps(body) if isinstance(body, dict) else body and io.BytesIO(body)
        try:
            async with await self._client.send(method, target, data, headers, timeout=seconds) as response:
                if response.status >= 300:
                    raise await _failure(response)
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unavailable(
                f"The Matrix homeserver did not answer ({type(error).__name__}). "
                "Check MATRIX_HOMESERVER and the network.",
                unsure=not isinstance(error, aiohttp.ClientConnectorError),
            ) from None


async def _failure(response: aiohttp.ClientResponse) -> Exception:
    try:
        details = dict(json.loads(await response.read()))
    except (ValueError, TypeError):
        details = {}
    status, code = response.status, details.get("errcode")
    if status == 429:
        header = response.headers.get("Retry-After", "")
        # The field is deprecated but finer, and a server may send it as null.
        if not isinstance(wait := details.get("retry_after_ms"), int | float):
            wait = 1000 * int(header) if header.isdecimal() else 5000
        return Unavailable(
            "The Matrix homeserver is limiting the bot's rate. Its administrator can exempt the account.",
            retry_seconds=wait / 1000,
            unsure=False,
        )
    if code in _BLOCKED:
        return Unavailable(_BLOCKED[code], unsure=False)
    if status == 401 and "flows" in details:
        return Unconfirmed()
    if status == 401 and code:
        return TokenRefused()
    if status >= 500 or status == 408:
        return Unavailable(f"The Matrix homeserver failed (HTTP {status}). The bot will try again.")
    if status == 413:
        return Declined(status, str(code or "M_TOO_LARGE"))
    # Without a Matrix error code the answer is a proxy's, and says nothing of the room or the event.
    return Declined(status, str(code)) if code else Misdirected()
