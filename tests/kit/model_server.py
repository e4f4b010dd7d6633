"""A strict OpenAI-compatible server on loopback. It needs no pytest, so benchmarks use it too.

async with ModelServer() as server:
    server.script("On Tuesdays.", Error(429), Answer("Half of", fault="cut"))
    ...  # point OPENAI_BASE_URL at server.url, or pass server.environment to a process
    assert server.requests[0]["model"] == server.model

`with server.in_thread():` serves blocking code, and `python -m tests.kit.model_server` another process.
"""

import argparse
import asyncio
import json
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from aiohttp import web

from tests.kit import responses_api

FIELDS = {
    "model",
    "messages",
    "max_tokens",
    "max_completion_tokens",
    "stream",
    "stream_options",
    "temperature",
    "tools",
    "tool_choice",
    "response_format",
    "reasoning_effort",
}
# What real servers say to a part of the protocol that they lack.
LACKS = {
    "tools": "registry.ollama.ai/library/small does not support tools",
    "stream_options": "Unrecognized request argument supplied: stream_options",
    "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
    "temperature": "Unsupported value: 'temperature'. Only the default (1) value is supported.",
    "stream": "Your organization must be verified to stream this model.",
    "json_schema": "This response_format type is unavailable now",
    "json_object": "'response_format.type' must be 'json_schema' or 'text'",
    "system": "Conversation roles must alternate user/assistant/user/assistant/...",
}
TOOLS_NEED_NO_THINKING = (
    "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)
LIMIT_REACHED = "Could not finish the message because max_tokens or model output limit was reached."


@dataclass
class Answer:
    # A list gives the chunks of the stream exactly.
    text: str | list[str] = ""
    # Pairs of a tool's name and its arguments as JSON.
    calls: tuple[tuple[str, str], ...] = ()
    finish: str = "stop"
    # Seconds before the first byte, and between chunks.
    delay: float = 0
    gap: float = 0
    # The last chunk of text is held back until this is set.
    hold: asyncio.Event | None = None
    # After the text: "cut" closes cleanly, "drop" resets, "stall" goes silent, "ping" sends only
    # keep-alives, "trickle" never stops, "garble" sends broken JSON, "error" reports one in the stream,
    # and "linger" finishes but never closes. "hang" sends nothing at all, "plain" answers JSON although
    # asked for a stream, and "page" answers HTML. "unreasoned" ends properly, but gives no finish reason.
    fault: str = ""
    # None counts them from the request; 0 sends no usage.
    prompt_tokens: int | None = None
    # The tokens of thinking that come first. The server sets it.
    thought: int = 0

    @property
    def chunks(self):
        return [self.text] if isinstance(self.text, str) else self.text


@dataclass
class Error:
    status: int
    message: str = "The request failed."
    code: str | None = None
    headers: dict[str, str] = field(default_factory=dict)


class ModelServer:
    def __init__(self, default="Noted.", *, model="test-model", key="sk-test", lacks=(), record=True, port=0):
        """`default` answers once the script has run out. Like a step, it may be a function of the request."""
        self.default = default
        self.model = model
        self.models = {model}
        self.key = key
        self.lacks = set(lacks)
        # Tokens of thinking before each answer. They count against the limit, which is then enforced.
        self.thinks = 0
        # Where the thinking shows: "reasoning", "reasoning_content", "tags", or only in the count, as "usage"
        # (OpenAI) or "total" (Gemini). "error" is "usage", with a 400 when it leaves no room for a word.
        self.thinks_in = "reasoning"
        # Fields put on each tool call, and streamed in pieces for its message. They must come back whole.
        self.on_call, self.on_message, self.message_pieces = {}, {}, None
        self.efforts = {"none", "low", "medium", "high"}
        self.tools_need_no_thinking = False
        self.apis = {"chat"}
        self.most_tokens = None
        self.requests = []
        self.count = 0
        self.port = port
        self._record = record
        self._script = deque()
        self._arrived = asyncio.Event()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    @property
    def environment(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": self.key, "MINUTEBOOK_MODEL": self.model}

    def script(self, *steps):
        """Queue the next answers: text, an `Answer`, an `Error`, or a function of the request giving one."""
        self._script.extend(steps)

    async def asked(self, count=1):
        """Wait until this many requests have come in all."""
        while self.count < count:
            self._arrived.clear()
            await self._arrived.wait()

    async def __aenter__(self):
        app = web.Application(client_max_size=32_000_000)
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/v1/responses", self._complete)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start()
        self.port = self._runner.addresses[0][1]
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    @contextmanager
    def in_thread(self):
        loop = asyncio.new_event_loop()
        loop.run_until_complete(self.__aenter__())
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield self
        finally:
            asyncio.run_coroutine_threadsafe(self.__aexit__(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    async def _complete(self, request):
        body = await request.json()
        self.count += 1
        if self._record:
            self.requests.append(body)
        self._arrived.set()
        responses = request.path.endswith("/responses")
        if responses and "responses" not in self.apis:
            raise web.HTTPNotFound
        step = self._refusal(request, body, responses) or (self._script.popleft() if self._script else self.default)
        step = step(body) if callable(step) else step
        if not isinstance(step, Error):
            step = self._after_thinking(body, step if isinstance(step, Answer) else Answer(step))
        if isinstance(step, Error):
            error = {"message": step.message, "type": "invalid_request_error", "code": step.code}
            return web.json_response({"error": error}, status=step.status, headers=step.headers)
        answer = step
        if responses:
            return await responses_api.respond(request, body, answer)
        if answer.delay:
            await asyncio.sleep(answer.delay)
        if answer.fault == "hang":
            await asyncio.Future()
        if answer.fault == "page":
            return web.Response(text="<!doctype html><title>Sign in</title>", content_type="text/html")
        if body.get("stream") and answer.fault != "plain":
            response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
            with suppress(ConnectionError):
                await response.prepare(request)
                await _stream(request, response, body, answer, self)
            return response
        if answer.hold:
            await answer.hold.wait()
        message = {"role": "assistant", "content": "".join(answer.chunks)}
        for field_name, thought in self.thinking(answer).items():
            message[field_name] = thought + message.get(field_name, "")
        if answer.calls:
            message["tool_calls"] = [_call(number, *call) | self.on_call for number, call in enumerate(answer.calls)]
            message |= self.on_message
        choice = {"index": 0, "message": message, "finish_reason": _finish(answer)}
        return web.json_response(_envelope(body, "chat.completion", [choice], _usage(body, answer, self.thinks_in)))

    def _after_thinking(self, body, answer):
        if not self.thinks or _effort(body) == "none":
            return answer
        left, text = _limit(body) - self.thinks, "".join(answer.chunks)
        if left <= 0 and self.thinks_in == "error":
            return Error(400, LIMIT_REACHED)
        if left * 4 <= len(text):
            thought = min(self.thinks, _limit(body))
            return replace(answer, text=text[: max(left, 0) * 4], calls=(), finish="length", thought=thought)
        return replace(answer, thought=self.thinks)

    def thinking(self, answer):
        """The field of a message that shows it, if any does."""
        if answer.thought and self.thinks_in == "tags":
            return {"content": "<think>" + "hmm " * answer.thought + "</think>" * (answer.thought == self.thinks)}
        return {self.thinks_in: "hmm " * answer.thought} if answer.thought and "reasoning" in self.thinks_in else {}

    def _not_sent_back(self, body):
        for message in body["messages"]:
            for call in message.get("tool_calls", ()):
                if any(call.get(name) != value for name, value in self.on_call.items()):
                    return "Function call is missing a thought_signature in functionCall parts."
                if missing := [name for name, value in self.on_message.items() if message.get(name) != value]:
                    return f"The `{missing[0]}` of a tool call must be passed back to the API."
            deepseek = self.thinks and self.thinks_in == "reasoning_content" and "tools" in body
            if deepseek and message["role"] == "assistant" and "reasoning_content" not in message:
                return "The `reasoning_content` in the thinking mode must be passed back to the API."
        return None

    def _refusal(self, request, body, responses):
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            given = request.headers.get("Authorization", "").removeprefix("Bearer ")
            return Error(401, f"Incorrect API key provided: {given}", "invalid_api_key")
        if body.get("model") not in self.models:
            return Error(404, f"The model `{body.get('model')}` does not exist.", "model_not_found")
        if not responses and "chat" not in self.apis:
            return Error(404, "This model is only supported in v1/responses and not in v1/chat/completions.")
        if _effort(body) not in {None, *self.efforts}:
            return Error(400, f"Unsupported value: 'reasoning_effort' does not support '{_effort(body)}'.")
        if self.most_tokens and _limit(body) > self.most_tokens:
            return Error(400, f"max_tokens is too large: {_limit(body)}. The most is {self.most_tokens}.")
        if responses:
            return Error(400, problem) if (problem := responses_api.malformed(body, self.thinks)) else None
        if problem := _malformed(body) or self._not_sent_back(body):
            return Error(400, problem)
        if self.tools_need_no_thinking and "tools" in body and _effort(body) != "none":
            return Error(400, TOOLS_NEED_NO_THINKING)
        used = {*body, body.get("response_format", {}).get("type"), *(m["role"] for m in body["messages"])}
        if lacking := sorted(self.lacks & used):
            return Error(400, LACKS[lacking[0]])
        return None


def _effort(body):
    return body.get("reasoning_effort") or body.get("reasoning", {}).get("effort")


def _limit(body):
    return body.get("max_tokens") or body.get("max_completion_tokens") or body.get("max_output_tokens") or 100_000


def _malformed(body):
    if unknown := body.keys() - FIELDS:
        return f"Unrecognized request argument supplied: {min(unknown)}"
    if not body.get("messages") or body.get("tools") == []:
        return "An array is empty."
    if "stream_options" in body and not body.get("stream"):
        return "An option is only allowed with another."
    if body.get("response_format", {}).get("type") == "json_object" and "json" not in (
        json.dumps(body["messages"]).lower()
    ):
        return "'messages' must contain the word 'json'."
    unanswered = set()
    for message in body["messages"]:
        role = message.get("role")
        if role not in ("system", "user", "assistant", "tool") or not isinstance(message.get("content"), str):
            return "A message has no valid role or content."
        if role == "tool":
            if message.get("tool_call_id") not in unanswered:
                return "A result answers no call."
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            break
        else:
            unanswered = {call["id"] for call in message.get("tool_calls", ())}
    return "A call has no result." if unanswered else None


async def _stream(request, response, body, answer, server):
    def event(choices, usage=None):
        return f"data: {json.dumps(_envelope(body, 'chat.completion.chunk', choices, usage))}\n\n".encode()

    def delta(finish=None, **fields):
        return event([{"index": 0, "delta": fields, "finish_reason": finish}])

    await response.write(delta(role="assistant", content=""))
    for name, thought in server.thinking(answer).items():
        await response.write(delta(**{name: thought[:9]}) + delta(**{name: thought[9:]}))
    for piece in (server.message_pieces or [server.on_message]) if answer.calls and server.on_message else ():
        await response.write(delta(**piece))
    for number, chunk in enumerate(answer.chunks, 1):
        if answer.hold and number == len(answer.chunks):
            await answer.hold.wait()
        await response.write(delta(content=chunk))
        if answer.gap:
            await asyncio.sleep(answer.gap)
    for number, (name, arguments) in enumerate(answer.calls):
        opening = {"index": number, **_call(number, name, arguments[:3]), **server.on_call}
        await response.write(delta(tool_calls=[opening]))
        await response.write(delta(tool_calls=[{"index": number, "function": {"arguments": arguments[3:]}}]))
    match answer.fault:
        case "cut":
            return
        case "drop":
            request.transport.abort()
            return
        case "stall":
            await asyncio.Future()
        case "ping" | "trickle":
            while True:
                await response.write(b": ping\n\n" if answer.fault == "ping" else delta(content="."))
                await asyncio.sleep(0.01)
        case "garble":
            await response.write(b'data: {"choices": [\n\n')
        case "error":
            await response.write(b'data: {"error": {"message": "Overloaded", "code": 503}}\n\n')
            return
    usage = _usage(body, answer, server.thinks_in) if body.get("stream_options", {}).get("include_usage") else None
    await response.write(delta(_finish(answer)) + (event([], usage) if usage else b"") + b"data: [DONE]\n\n")
    if answer.fault == "linger":
        await asyncio.Future()


def _call(number, name, arguments):
    return {"id": f"call-{number}", "type": "function", "function": {"name": name, "arguments": arguments}}


def _finish(answer):
    if answer.fault == "unreasoned":
        return None
    return "tool_calls" if answer.calls else answer.finish


def _usage(body, answer, thinks_in):
    if answer.prompt_tokens == 0:
        return None
    prompt = answer.prompt_tokens or sum(len(message["content"]) // 4 + 4 for message in body["messages"])
    written = len("".join(answer.chunks)) // 4 + 1
    usage = {"prompt_tokens": prompt, "completion_tokens": written, "total_tokens": prompt + written + answer.thought}
    if thinks_in != "total":
        usage["completion_tokens"] += answer.thought
    if thinks_in in ("usage", "error"):
        usage["completion_tokens_details"] = {"reasoning_tokens": answer.thought}
    return usage


def _envelope(body, kind, choices, usage):
    return {"id": "chatcmpl-1", "object": kind, "created": 0, "model": body["model"]} | {
        "choices": choices,
        "usage": usage,
    }


async def _serve(options):
    answer = Answer(options.text, delay=options.delay)
    async with ModelServer(answer, port=options.port, record=False) as server:
        print(json.dumps(server.environment), flush=True)
        await asyncio.Future()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve one fixed answer, and print the settings to reach it.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0, help="seconds before each answer")
    parser.add_argument("--text", default="Noted.")
    asyncio.run(_serve(parser.parse_args()))
