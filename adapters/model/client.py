"""Calls to the model, each bounded in time."""

import asyncio
import json
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from urllib.request import getproxies

import structlog

from minutebook.adapters.model import written_calls
from minutebook.adapters.model.answer import Answer, storable
from minutebook.adapters.model.errors import Broken, Refusal, explain, quirk_in
from minutebook.adapters.model.request import Quirk, uses_responses, write_body, writes_calls
from minutebook.adapters.model.responses import ResponsesAnswer, as_responses
from minutebook.adapters.model.thinking import has_closed, so_far, starts_unopened
from minutebook.bot.ports.model import Completion, Failure, ModelFailed, Request

if TYPE_CHECKING:
    import httpx2
    import openai

log = structlog.get_logger()

_RETRIES = 2
_CONNECT_SECONDS = 5
# Asked to wait for longer, it is kinder to tell the person now.
_LONGEST_WAIT_SECONDS = 20
# How long a finished answer waits for its usage, and for the close that frees the connection.
_LINGER_SECONDS = 1
# Real text stays well under this, so fewer tokens than it implies mean that some were dropped.
_MOST_CHARACTERS_PER_TOKEN = 8
# Even deeply indented code stays under this, so a longer answer has run past its limit.
_OVERRUN_CHARACTERS_PER_TOKEN = 12
# Room for thinking is halved for a server that refuses it, down to this.
_LEAST_THINKING_TOKENS = 500
_WARNINGS = {
    Quirk.NO_TOOLS: "The model server refuses tools, so the model is asked for structured answers instead.",
    Quirk.NO_EFFORT: "The model refuses MINUTEBOOK_REASONING_EFFORT, so it is asked without it.",
    Quirk.TOOLS_WITHOUT_THINKING: (
        "This API does not let the model both think and use tools, so its thinking is off. "
        "For both, try MINUTEBOOK_MODEL_API=responses."
    ),
}


@dataclass(frozen=True, slots=True)
class Server:
    url: str
    key: str = field(default="", repr=False)
    silence_seconds: float = 90
    deadline_seconds: float = 300
    temperature: float | None = None
    max_tokens_field: str = "max_tokens"
    reasoning_effort: str = ""
    thinking_tokens: int = 8000
    api: str = "chat"


class ChatModel:
    def __init__(
        self,
        server: Server,
        name: str,
        *,
        setting: str = "MINUTEBOOK_MODEL",
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._server = server
        self._name = name
        self._setting = setting
        self._sleep = sleep
        from_settings = {
            Quirk.MAX_COMPLETION_TOKENS: server.max_tokens_field == "max_completion_tokens",
            Quirk.THINKS: server.reasoning_effort not in ("", "none"),
            Quirk.RESPONSES: server.api == "responses",
        }
        self._quirks = frozenset(quirk for quirk, has in from_settings.items() if has)
        self._thinks_unopened = False
        self._client: openai.AsyncOpenAI | None = None
        self._opening = asyncio.Lock()

    async def open(self) -> "openai.AsyncOpenAI":
        """Load the SDK, which takes most of a second. The first call does it if nobody has."""
        async with self._opening:
            if self._client is None:
                self._client = await asyncio.to_thread(_build_client, self._server)
        return self._client

    async def close(self) -> None:
        if self._client is not None:
            await self._client.close()

    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        client = self._client or await self.open()
        try:
            async with asyncio.timeout(self._server.deadline_seconds) as deadline:
                completion = await self._persist(client, request, on_text)
        except TimeoutError:
            cause, setting = (
                ("did not finish in time", "DEADLINE") if deadline.expired() else ("went silent", "TIMEOUT")
            )
            raise ModelFailed(
                Failure.UNAVAILABLE,
                f"The model {cause}. Check its server, or raise MINUTEBOOK_MODEL_{setting} if it is slow.",
            ) from None
        characters = sum(len(line.text) for line in request.lines)
        if characters > 2000 and 0 < completion.prompt_tokens < characters / _MOST_CHARACTERS_PER_TOKEN:
            log.warning(
                "The model server seems to have dropped part of a prompt. Give it a larger context "
                "(OLLAMA_CONTEXT_LENGTH for Ollama), or lower MINUTEBOOK_PROMPT_TOKENS.",
                characters=characters,
                prompt_tokens=completion.prompt_tokens,
            )
        return completion

    async def _persist(
        self, client: "openai.AsyncOpenAI", request: Request, on_text: Callable[[str], None] | None
    ) -> Completion:
        quirks, retries, wasted = self._quirks, 0, Completion("")
        room = 0 if request.probe else self._server.thinking_tokens
        while True:
            thinks = Quirk.THINKS in quirks
            body, answer = self._prepare(request, quirks, room if thinks else 0)
            outcome: Completion | ModelFailed
            wait, starved, written = None, False, writes_calls(request, quirks)
            try:
                outcome = await self._ask(client, body, answer, _only_words(on_text) if written else on_text)
                starved = answer.cut_by_thinking
            except Refusal as refusal:
                if refusal.limit_reached:
                    outcome, starved = Completion("", cut=True), True
                elif quirk := quirk_in(refusal, body, quirks):
                    quirks |= {quirk}
                    continue
                elif thinks and refusal.limit_too_high and room >= 2 * _LEAST_THINKING_TOKENS:
                    room //= 2
                    continue
                else:
                    outcome, wait = explain(refusal, self._name, self._setting), refusal.wait_seconds
            except Broken:
                outcome = ModelFailed(
                    Failure.UNAVAILABLE,
                    "The model server cannot be reached, or broke off its answer. "
                    "Check that it is running, and OPENAI_BASE_URL.",
                )
            if isinstance(outcome, Completion):
                if starved and room and not thinks:
                    quirks, wasted = quirks | {Quirk.THINKS}, outcome
                    continue
                structured = written_calls.read(outcome, request) if written else None
                # A model that never gives the structure is remarked on once, and not under every answer.
                lost = not (structured or (written and Quirk.NO_TOOLS in self._quirks))
                self._learn(quirks)
                return replace(
                    structured or outcome,
                    prompt_tokens=outcome.prompt_tokens + wasted.prompt_tokens,
                    answer_tokens=outcome.answer_tokens + wasted.answer_tokens,
                    without_tools=bool(request.tools) and "tools" not in body and lost,
                    written_calls=structured is not None,
                )
            wait = wait or 2**retries * random.uniform(0.25, 0.5)
            if outcome.failure is not Failure.UNAVAILABLE or retries == _RETRIES or wait > _LONGEST_WAIT_SECONDS:
                raise outcome
            retries += 1
            await self._sleep(wait)

    def _prepare(self, request: Request, quirks: frozenset[Quirk], room: int) -> tuple[dict[str, Any], Answer]:
        roomy = replace(request, max_tokens=request.max_tokens + room)
        body = write_body(roomy, self._name, self._server.temperature, quirks, self._server.reasoning_effort)
        responses = uses_responses(quirks)
        answer = (ResponsesAnswer if responses else Answer)(
            request.max_tokens * _OVERRUN_CHARACTERS_PER_TOKEN,
            thinks_unopened=self._thinks_unopened,
            most_tokens=roomy.max_tokens,
        )
        return as_responses(body, roomy, quirks) if responses else body, answer

    def _learn(self, quirks: frozenset[Quirk]) -> None:
        """Only a request that worked proves a guess right."""
        if learned := quirks - self._quirks - {Quirk.NO_TOOLS_THIS_TIME}:
            self._quirks |= learned
            log.info("Adapted to the model server", quirks=sorted(q.name.lower() for q in learned))
            for quirk in learned & _WARNINGS.keys():
                if not (quirk is Quirk.TOOLS_WITHOUT_THINKING and uses_responses(quirks)):
                    log.warning(_WARNINGS[quirk], model=self._name)

    async def _ask(
        self, client: "openai.AsyncOpenAI", body: dict[str, Any], answer: Answer, on_text: Callable[[str], None] | None
    ) -> Completion:
        import httpx2
        import openai

        try:
            async with asyncio.timeout(self._server.silence_seconds) as silence:
                # The SDK's typed layer would build objects for every chunk, so take the raw response.
                content = json.dumps(body).encode()
                path = "/chat/completions" if "messages" in body else "/responses"
                response = await client.post(path, content=content, cast_to=httpx2.Response, stream=True)
                try:
                    await self._read(response, answer, silence, on_text)
                finally:
                    await response.aclose()
        except openai.APIStatusError as error:
            raise Refusal(error.status_code, error.body, _asked_wait(error.response)) from None
        except TimeoutError:
            if not answer.finished and not answer.done:
                raise
        except connection_errors():
            # An answer that had reached its end is whole. `completion` refuses any other.
            pass
        self._thinks_unopened = starts_unopened(answer.text)
        return answer.completion()

    async def _read(
        self,
        response: "httpx2.Response",
        answer: Answer,
        silence: asyncio.Timeout,
        on_text: Callable[[str], None] | None,
    ) -> None:
        now, shown = asyncio.get_running_loop().time, ""
        async for data in response.aiter_bytes():
            if not answer.feed(data) and not answer.finished:
                continue
            if answer.overrun and not answer.finished:
                return
            if answer.finished or answer.done:
                silence.reschedule(min(silence.when() or 0, now() + _LINGER_SECONDS))
                continue
            silence.reschedule(now() + self._server.silence_seconds)
            if on_text is None or (self._thinks_unopened and not has_closed(answer.text)):
                continue
            if (text := so_far(answer.text)) and text != shown:
                on_text(storable(shown := text))
        answer.end()


def _only_words(on_text: Callable[[str], None] | None) -> Callable[[str], None] | None:
    if on_text is None:
        return None
    return lambda text: on_text(words) if (words := written_calls.words_so_far(text)) else None


def _build_client(server: Server) -> "openai.AsyncOpenAI":
    import openai

    # The default transport takes twice the processor time, but aiohttp would speak plain HTTP to a SOCKS proxy.
    socks = any(proxy.lower().startswith("socks") for proxy in getproxies().values())
    return openai.AsyncOpenAI(
        base_url=server.url,
        # A local server wants no key, but the SDK insists on one.
        api_key=server.key or "none",
        timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
        # The SDK would also retry a spent quota.
        max_retries=0,
        http_client=None if socks else openai.DefaultAioHttpClient(),
    )


def connection_errors() -> tuple[type[Exception], ...]:
    """The SDK lets some of aiohttp's through, as when a server does not speak HTTP."""
    import aiohttp
    import httpx2
    import openai

    return openai.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError, OSError, UnicodeError


def _asked_wait(response: "httpx2.Response") -> float | None:
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(response.headers[header]) * unit)
    return None
