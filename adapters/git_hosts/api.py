"""One token's requests to one host: its rate limits, conditional requests, paging and errors."""

import asyncio
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlencode, urlsplit

import httpx2
from cachetools import LRUCache

from minutebook.bot.formats.addresses import is_loopback
from minutebook.bot.ports import Clock
from minutebook.bot.ports.git_host import DiffTooLarge, HostError, HostRefused, HostUnavailable, Missing, RateLimited

MAX_BYTES = 10_000_000
_MAX_PAGES = 100
_DEADLINE_SECONDS = 60
_LONGEST_WAIT_SECONDS = 3660


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    headers: httpx2.Headers
    body: bytes
    # The host said that nothing has changed, and the body is the one from before.
    unchanged: bool = False


class Declined(HostRefused):
    """With the host's own words, for an adapter that knows what they mean."""

    def __init__(self, remedy: str, status: int, said: str) -> None:
        super().__init__(remedy)
        self.status, self.said = status, said


class Api:
    """Every address is built here from `root`. Neither a redirect nor a `Link` is followed, so the token stays put."""

    def __init__(self, root: str, token: str, clock: Clock, *, needs: str, write_gap_seconds: float) -> None:
        self._root, self._token, self._clock, self._needs = root, token, clock, needs
        self._host = urlsplit(root).netloc
        self._client: httpx2.AsyncClient | None = None
        self._kept: LRUCache[str, Answer] = LRUCache(2 * MAX_BYTES, lambda answer: len(answer.body) + 2000)
        self._writing, self._write_gap = asyncio.Lock(), timedelta(seconds=write_gap_seconds)
        self._next_write = self._held_until = datetime.min.replace(tzinfo=UTC)
        self._blind_wait_seconds = 60.0

    async def close(self) -> None:
        if client := self._client:
            self._client = None
            await client.aclose()

    async def get(self, path: str) -> Any:
        return self.parse(await self.read(path))

    async def read(self, path: str) -> Answer:
        kept = self._kept.get(path)
        answer = await self._send("GET", path, {"If-None-Match": kept.headers["etag"]} if kept else {})
        if answer.status == 304 and kept:
            return replace(kept, unchanged=True)
        if "etag" in answer.headers:
            self._kept[path] = answer
        return answer

    async def pages(self, path: str, size_name: str, size: int, **query: str) -> list[Any]:
        found: list[Any] = []
        for page in range(1, _MAX_PAGES + 1):
            answer = await self.read(f"{path}?{urlencode({**query, size_name: size, 'page': page})}")
            if not isinstance(items := self.parse(answer), list):
                raise self.strange()
            found += items
            # A full page keeps its ETag when another page appears behind it.
            if 'rel="next"' not in answer.headers.get("link", "") and not (answer.unchanged and len(items) == size):
                return found
        raise HostRefused(
            f"{self._host} lists more than {_MAX_PAGES} pages at {path}, which is all that the bot reads."
        )

    async def diff(self, path: str, accept: str = "*/*") -> str:
        too_large = DiffTooLarge(f"The diff is larger than the {MAX_BYTES // 1_000_000} MB that the bot reads.")
        answer = await self._send("GET", path, {"Accept": accept}, too_large=too_large)
        # A sign-in page must not pass for a change that breaks nothing.
        if answer.body and not answer.body.startswith(b"diff --git "):
            raise self.strange()
        return answer.body.decode(errors="replace")

    async def write(self, method: str, path: str, **fields: str) -> Any:
        async with self._writing:
            if (wait := min(self._next_write - self._clock.now(), self._write_gap)) > timedelta():
                await self._clock.sleep(wait.total_seconds())
            try:
                return self.parse(await self._send(method, path, {}, fields))
            finally:
                self._next_write = self._clock.now() + self._write_gap

    def parse(self, answer: Answer) -> Any:
        try:
            return json.loads(answer.body)
        except ValueError:
            raise self.strange() from None

    def strange(self) -> HostUnavailable:
        return HostUnavailable(
            f"{self._host} did not answer as its API should. Check the address and the kind of host in "
            "MINUTEBOOK_WATCH, and any proxy in between."
        )

    async def _send(
        self,
        method: str,
        path: str,
        headers: Mapping[str, str],
        fields: Mapping[str, str] | None = None,
        too_large: HostError | None = None,
    ) -> Answer:
        if self._clock.now() < self._held_until:
            raise self._limited()
        self._client = self._client or httpx2.AsyncClient(
            headers={
                "Authorization": f"Bearer {self._token}",
                "Accept": "application/json",
                "User-Agent": "minutebook",
            },
            timeout=30,
            follow_redirects=False,
            trust_env=not is_loopback(urlsplit(self._root).hostname or ""),
        )
        body = bytearray()
        # In ASCII, since Gitea garbles a character whose bytes reach it in two reads.
        sent = None if fields is None else json.dumps(fields)
        if sent:
            headers = {**headers, "Content-Type": "application/json"}
        try:
            async with (
                asyncio.timeout(_DEADLINE_SECONDS),
                self._client.stream(method, f"{self._root}/{path}", headers=headers, content=sent) as response,
            ):
                async for piece in response.aiter_bytes():
                    body += piece
                    if len(body) > MAX_BYTES:
                        raise too_large or self.strange()
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
            cause = self._quotable(str(error)) or type(error).__name__
            raise HostUnavailable(
                f"{self._host} cannot be reached: {cause}. Check the network, and its address in MINUTEBOOK_WATCH."
            ) from None
        answer = Answer(response.status_code, response.headers, bytes(body))
        if answer.status >= 300 and answer.status != 304:
            raise self._error(answer, path.partition("?")[0])
        if fields:
            self._blind_wait_seconds = 60
        if _spent(answer.headers):
            self._hold(answer.headers)
        return answer

    def _error(self, answer: Answer, path: str) -> HostError:
        status, said = answer.status, self._said(answer)
        asked_to_wait = "retry-after" in answer.headers
        slowed = asked_to_wait or _spent(answer.headers) or "rate limit" in said.lower()
        if status == 429 or (status == 403 and slowed) or (status == 503 and asked_to_wait):
            self._hold(answer.headers)
            return self._limited()
        cause = f"{self._host} answered {status} at {path}{said and f' ({said})'}."
        if status >= 500 or status in (408, 409):
            return HostUnavailable(f"{cause} If that lasts, ask whoever runs the host.")
        if status < 400:
            return HostRefused(f"{cause} The bot follows no redirect: put the present address in MINUTEBOOK_WATCH.")
        if status in (404, 410):
            return Missing(f"{cause} It is gone, or the token cannot see it. Check MINUTEBOOK_WATCH and its token.")
        remedy = {
            401: " The token is wrong, expired or revoked. Make a new one, and put it in MINUTEBOOK_WATCH_TOKEN.",
            403: f" The token in MINUTEBOOK_WATCH_TOKEN needs {self._needs}.",
        }
        return Declined(cause + remedy.get(status, ""), status, said)

    def _said(self, answer: Answer) -> str:
        try:
            body = json.loads(answer.body)
            words = [str(body[name]) for name in ("message", "error", "errors", "scope") if body.get(name)]
        except (ValueError, AttributeError):
            return ""
        return self._quotable("; ".join(words))

    def _quotable(self, text: str) -> str:
        return "".join(each if each.isprintable() else " " for each in text.replace(self._token, "[hidden]")[:400])

    def _hold(self, headers: httpx2.Headers) -> None:
        if (seconds := _asked_wait(headers, self._clock.now())) is None:
            # GitHub's advice where it names no time: a minute, and longer each time.
            seconds, self._blind_wait_seconds = self._blind_wait_seconds, self._blind_wait_seconds * 2
        self._held_until = self._clock.now() + timedelta(seconds=min(max(seconds, 1), _LONGEST_WAIT_SECONDS))

    def _limited(self) -> RateLimited:
        return RateLimited(
            f"{self._host} limits this token until {self._held_until:%H:%M:%S} UTC. "
            "If that happens often, give the bot a token of its own, or raise MINUTEBOOK_WATCH_EVERY.",
            self._held_until,
        )


def _limit(headers: httpx2.Headers, name: str) -> str:
    """GitHub's header, or GitLab's."""
    return str(headers.get(f"x-ratelimit-{name}") or headers.get(f"ratelimit-{name}", ""))


def _spent(headers: httpx2.Headers) -> bool:
    return _limit(headers, "remaining") == "0"


def _asked_wait(headers: httpx2.Headers, now: datetime) -> float | None:
    # A time that the host names is by the host's clock.
    with suppress(ValueError):
        now = parsedate_to_datetime(headers.get("date", ""))
    after = headers.get("retry-after", "")
    with suppress(ValueError):
        return int(after) if after.isdigit() else parsedate_to_datetime(after).timestamp() - now.timestamp()
    with suppress(ValueError):
        return int(_limit(headers, "reset")) - now.timestamp() if _spent(headers) else None
    return None
