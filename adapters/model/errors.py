"""What a server's refusal means. Its own words may quote the key or the prompt, so they go no further."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from minutebook.adapters.model.request import Quirk
from minutebook.bot.ports.model import Failure, ModelFailed

_NO_CREDIT = re.compile(r"insufficient.(quota|balance|credit)|credit.balance|billing_(hard|not)")
_SPEND_LIMIT = re.compile(r"(spend|usage)_limit_(exceeded|reached)")
_WRONG_PLACE = re.compile(r"unsupported_country|territory not supported|ip.not.authorized")
_TOO_LONG = re.compile(
    r"context.(length|size|window)|(prompt|input) is too long|too many tokens|request too large"
    r"|input token count"
)
_BAD_KEY = re.compile(r"api.key.(not valid|invalid|expired)|(invalid|incorrect).api.key")
_NO_MODEL = re.compile(r"(invalid|unknown|not a valid).model|model.{0,100}(not.found|not exist|decommissioned)")
_FILTERED = re.compile(r"content.(filter|policy|management)|moderation|flagged|invalid_prompt")
_ROLES = re.compile(r"must alternate|system (role|message).{0,40}(not supported|beginning)")
_LIMIT = re.compile(r"max_(completion_|output_)?tokens")
_LIMIT_REACHED = re.compile(r"output limit was reached")
_NEEDS_RESPONSES = re.compile(r"/responses|responses api|chatcompletion operation does not work|not a chat model")
_EFFORT = re.compile(r"reasoning.effort|think(ing)?.(level|value|budget)|support thinking")
_TOOLS = re.compile(r"tool|function.call|--jinja")
_UNSUPPORTED = re.compile(r"support|unrecognized|unknown|not (permitted|allowed)|--enable|--jinja")


class Refusal(Exception):
    """An error that the server sent, as a status or in the middle of a stream."""

    def __init__(self, status: int, error: object, wait_seconds: float | None = None) -> None:
        super().__init__(status)
        self.status = status
        self.words = json.dumps(error, default=str)[:2000].lower()
        self.wait_seconds = wait_seconds

    @property
    def limit_reached(self) -> bool:
        """OpenAI's way of saying that thinking left no room for a word."""
        return self.status == 400 and bool(_LIMIT_REACHED.search(self.words))

    @property
    def limit_too_high(self) -> bool:
        return self.status in (400, 413, 422) and bool(_LIMIT.search(self.words) or _TOO_LONG.search(self.words))


class Broken(Exception):
    """The connection failed, or the answer stopped before its end."""


def quirk_in(refusal: Refusal, body: Mapping[str, Any], known: frozenset[Quirk] = frozenset()) -> Quirk | None:
    """The part of the request that the server objects to, if the request can do without it."""
    if refusal.status not in (400, 404, 405, 422, 500, 501) or _TOO_LONG.search(refusal.words):
        return None
    return next((quirk for quirk in _suspects(refusal, body) if quirk not in known), None)


def _suspects(refusal: Refusal, body: Mapping[str, Any]) -> Iterator[Quirk]:
    """Those that lose the least come first."""
    words, chat, tools = refusal.words, "messages" in body, "tools" in body
    said = body.get("messages") or body.get("input") or ()
    calling = [each for each in said if "tool_calls" in each or each.get("type") == "function_call"]
    if not chat and refusal.status in (404, 405, 501) and not _NO_MODEL.search(words):
        yield Quirk.NO_RESPONSES
    if "stream_options" in body and re.search(r"stream_options|include_usage", words):
        yield Quirk.NO_STREAM_OPTIONS
    if "max_tokens" in body and "max_completion_tokens" in words:
        yield Quirk.MAX_COMPLETION_TOKENS
    if "include" in body and re.search(r"encrypted.content", words):
        yield Quirk.NO_ENCRYPTED_THINKING
    if chat and re.search(r"reasoning_content.{0,60}(passed back|missing)|missing.{0,5}reasoning_content", words):
        yield Quirk.THINKING_ON_EVERY_ANSWER
    added = {name for each in calling for name in each} - {"role", "content", "tool_calls"}
    if chat and _UNSUPPORTED.search(words) and any(name.lower() in words for name in added):
        yield Quirk.NO_ATTACHMENTS
    if chat and tools and _EFFORT.search(words) and _TOOLS.search(words):
        # An effort that the operator has chosen is kept if the other API allows it.
        both = (Quirk.TOOLS_WITHOUT_THINKING, Quirk.RESPONSES)
        yield from reversed(both) if "reasoning_effort" in body else both
    if chat and _NEEDS_RESPONSES.search(words):
        yield Quirk.RESPONSES
    if body.keys() & {"reasoning_effort", "reasoning"} and _EFFORT.search(words) and not _TOOLS.search(words):
        if chat and tools and body["reasoning_effort"] == "none":
            yield Quirk.RESPONSES
        yield Quirk.NO_EFFORT
    # A server that has made a call has tools, whatever else is wrong.
    if tools and not calling and (_TOOLS.search(words) or (_EFFORT.search(words) and chat)):
        yield Quirk.NO_TOOLS if _UNSUPPORTED.search(words) else Quirk.NO_TOOLS_THIS_TIME
    form = body.get("response_format") or body.get("text", {}).get("format")
    if form and re.search(r"(response|text).format|json.(schema|object|mode)", words):
        yield Quirk.NO_JSON_SCHEMA if form["type"] == "json_schema" else Quirk.NO_JSON_OBJECT
    if "temperature" in body and "temperature" in words:
        yield Quirk.NO_TEMPERATURE
    if "stream" in body and refusal.status != 500 and re.search(r"\bstream(ing)?\b", words):
        yield Quirk.NO_STREAM
    if _ROLES.search(words):
        yield Quirk.ROLES_ALTERNATE


def explain(refusal: Refusal, model: str, setting: str) -> ModelFailed:
    status, words = refusal.status, refusal.words
    if _SPEND_LIMIT.search(words):
        failure = Failure.MISCONFIGURED
        remedy = "The model account has reached a spending limit. Raise it, or change OPENAI_API_KEY."
    elif _WRONG_PLACE.search(words):
        failure = Failure.MISCONFIGURED
        remedy = "The provider refuses this machine's address or country. Check its allowlist, or OPENAI_BASE_URL."
    elif status == 402 or _NO_CREDIT.search(words):
        failure = Failure.MISCONFIGURED
        remedy = "The model account has no credit left. Add some, or change OPENAI_API_KEY."
    elif status == 413 or _TOO_LONG.search(words):
        failure = Failure.TOO_LONG
        remedy = f"The prompt is too long for {model}. Lower MINUTEBOOK_PROMPT_TOKENS."
    elif _FILTERED.search(words):
        failure, remedy = Failure.REFUSED, "The provider's content filter refused the prompt."
    elif status == 401 or _BAD_KEY.search(words):
        failure = Failure.MISCONFIGURED
        remedy = "The model server rejected the key. Update OPENAI_API_KEY."
    elif status == 403:
        failure = Failure.MISCONFIGURED
        remedy = f"The key may not use {model}. Check OPENAI_API_KEY and {setting}."
    elif status < 429 and _NO_MODEL.search(words):
        failure = Failure.MISCONFIGURED
        remedy = f"The server has no model named {model}. Set {setting} to one that it has."
    elif status in (404, 405) or 300 <= status < 400:
        failure = Failure.MISCONFIGURED
        remedy = f"The model server answered {status}. Check OPENAI_BASE_URL (most end in /v1) and {setting}."
    elif status in (408, 409, 429) or status >= 500:
        failure = Failure.UNAVAILABLE
        remedy = f"The model server is busy or failing ({status}). If it lasts, check OPENAI_BASE_URL."
    elif _LIMIT.search(words):
        failure = Failure.MISCONFIGURED
        remedy = (
            "The model server refused the limit on the answer's length. "
            "Check MINUTEBOOK_ANSWER_TOKENS and MINUTEBOOK_MAX_TOKENS_FIELD."
        )
    else:
        failure = Failure.REFUSED
        remedy = f"The model server refused the request ({status}). Check that {setting} names a chat model."
    return ModelFailed(failure, remedy)
