"""HTTP mode: Slack posts to the HTTP server what it would otherwise send over a socket."""

import asyncio
import hmac
import json
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from urllib.parse import parse_qsl

import structlog
from slack_sdk.signature import SignatureVerifier

from minutebook.adapters.slack.web import Json

log = structlog.get_logger()

# An older request may be a recording, played again.
_FRESH_SECONDS = 300
# Once an app passes its allowance of events, Slack drops them for the rest of the minute.
_MINUTE_SECONDS = 60


def fault_in(secret: str, headers: Mapping[str, str], body: bytes, now: datetime) -> str | None:
    """Why a request is not to be taken for Slack's, with the remedy in case it was."""
    stamp, signature = headers.get("x-slack-request-timestamp", ""), headers.get("x-slack-signature", "")
    if not (stamp.isascii() and stamp.isdecimal() and len(stamp) < 12 and signature):
        return "It is not signed. A proxy must pass on Slack's headers."
    try:
        expected = SignatureVerifier(secret).generate_signature(timestamp=stamp, body=body) or ""
    except UnicodeDecodeError:
        expected = ""
    if not hmac.compare_digest(expected.encode(), signature.encode()):
        return "Its signature is wrong. Copy the Signing Secret from Basic Information to SLACK_SIGNING_SECRET."
    if abs(now.timestamp() - int(stamp)) > _FRESH_SECONDS:
        return "Its timestamp is more than five minutes off. Check this machine's clock."
    return None


def read_payload(body: bytes) -> Json:
    """Events are JSON, commands a form, and presses JSON in a form. Raises `ValueError` for anything else."""
    text = body.decode()
    if not text.lstrip().startswith("{"):
        form = dict(parse_qsl(text, keep_blank_values=True, strict_parsing=True))
        if "payload" not in form:
            return form
        text = form["payload"]
    if not isinstance(payload := json.loads(text), dict):
        raise ValueError("not an object")
    return payload


class Webhook:
    def __init__(
        self, connected: Callable[[], Awaitable[None]], handle: Callable[[Json], Awaitable[bool | Json]]
    ) -> None:
        self.up = False
        self._connected = connected
        self._handle = handle
        self._dropped = asyncio.Event()

    async def run(self) -> None:
        """Take requests until cancelled."""
        try:
            while True:
                await self._connected()
                self.up = True
                await self._dropped.wait()
                await asyncio.sleep(_MINUTE_SECONDS)
                self._dropped.clear()
        finally:
            self.up = False

    async def take(self, payload: Json) -> bool | Json:
        """Whether it is stored, and so may be acknowledged, or what to answer a form with."""
        if not self.up:
            return False
        if payload.get("type") == "app_rate_limited":
            log.warning("slack_events_dropped", remedy="Slack is limiting events. They will be read from history.")
            self._dropped.set()
            return True
        return await self._handle(payload)
