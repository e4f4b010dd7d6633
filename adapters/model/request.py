"""The body of a request, in the dialect that one server understands."""

import json
from enum import Enum, auto
from typing import Any

from minutebook.adapters.model.written_tools import has_written_calls, in_writing
from minutebook.bot.ports.model import Line, Request, ToolCall


class Quirk(Enum):
    """A way in which a server differs from the common form. Its refusals tell which it has."""

    MAX_COMPLETION_TOKENS = auto()
    NO_STREAM_OPTIONS = auto()
    NO_STREAM = auto()
    NO_TOOLS = auto()
    NO_JSON_SCHEMA = auto()
    NO_JSON_OBJECT = auto()
    NO_TEMPERATURE = auto()
    ROLES_ALTERNATE = auto()
    # Its thinking counts against the limit. An answer that was cut by it tells this one.
    THINKS = auto()
    NO_EFFORT = auto()
    TOOLS_WITHOUT_THINKING = auto()
    # It failed over tools without saying that it has none, so the next request offers them again.
    NO_TOOLS_THIS_TIME = auto()
    THINKING_ON_EVERY_ANSWER = auto()
    NO_ATTACHMENTS = auto()
    RESPONSES = auto()
    # It pointed to the Responses API, which a gateway in between does not serve.
    NO_RESPONSES = auto()
    NO_ENCRYPTED_THINKING = auto()


_NO_TOOLS = frozenset({Quirk.NO_TOOLS, Quirk.NO_TOOLS_THIS_TIME})


def write_body(
    request: Request, model: str, temperature: float | None, quirks: frozenset[Quirk], effort: str = ""
) -> dict[str, Any]:
    limit = "max_completion_tokens" if Quirk.MAX_COMPLETION_TOKENS in quirks else "max_tokens"
    if written := writes_calls(request, quirks):
        request = in_writing(request)
    messages = [_message(line, quirks) for line in request.lines]
    body: dict[str, Any] = {"model": model, limit: request.max_tokens}
    if Quirk.NO_STREAM not in quirks:
        body["stream"] = True
        if Quirk.NO_STREAM_OPTIONS not in quirks:
            body["stream_options"] = {"include_usage": True}
    if temperature is not None and Quirk.NO_TEMPERATURE not in quirks:
        body["temperature"] = temperature
    if effort and Quirk.NO_EFFORT not in quirks:
        body["reasoning_effort"] = effort
    if request.tools and not quirks & _NO_TOOLS:
        if Quirk.TOOLS_WITHOUT_THINKING in quirks and not uses_responses(quirks):
            body["reasoning_effort"] = "none"
        body["tools"] = [
            {
                "type": "function",
                "function": {"name": t.name, "description": t.description, "parameters": dict(t.parameters)},
            }
            for t in request.tools
        ]
    if request.schema is not None:
        schema = dict(request.schema)
        if Quirk.NO_JSON_SCHEMA not in quirks:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": schema} | ({"strict": True} if _closed(schema) else {}),
            }
        else:
            if not written:
                messages[-1]["content"] += f"\n\nAnswer only with JSON in this schema: {json.dumps(schema)}"
            if Quirk.NO_JSON_OBJECT not in quirks:
                body["response_format"] = {"type": "json_object"}
    body["messages"] = _alternating(messages) if Quirk.ROLES_ALTERNATE in quirks else messages
    return body


def writes_calls(request: Request, quirks: frozenset[Quirk]) -> bool:
    """An answer has only one structure, so a request with a schema of its own goes without its tools."""
    return bool(request.tools) and request.schema is None and (bool(quirks & _NO_TOOLS) or has_written_calls(request))


def uses_responses(quirks: frozenset[Quirk]) -> bool:
    return Quirk.RESPONSES in quirks and Quirk.NO_RESPONSES not in quirks


def _closed(schema: dict[str, Any]) -> bool:
    """Some providers enforce a schema only if it is marked strict, which is allowed only with every field required."""
    required = set(schema.get("required", ()))
    return schema.get("additionalProperties") is False and required == set(schema.get("properties", ()))


def _message(line: Line, quirks: frozenset[Quirk]) -> dict[str, Any]:
    def attached(call: ToolCall, to: str) -> dict[str, Any]:
        return {} if Quirk.NO_ATTACHMENTS in quirks else dict(call.attached.get(to, {}))

    message: dict[str, Any] = {"role": line.role, "content": line.text}
    if line.role == "assistant" and Quirk.THINKING_ON_EVERY_ANSWER in quirks:
        message["reasoning_content"] = ""
    if line.calls:
        message |= attached(line.calls[0], "message")
        message["tool_calls"] = [
            {
                **attached(call, "call"),
                "id": call.id,
                "type": "function",
                "function": {**attached(call, "function"), "name": call.name, "arguments": call.arguments or "{}"},
            }
            for call in line.calls
        ]
    if line.role == "tool":
        message["tool_call_id"] = line.call_id
    return message


def _alternating(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Some chat templates take only a user and an assistant, strictly in turn."""
    merged: list[dict[str, Any]] = []
    for message in messages:
        role = "user" if message["role"] == "system" else message["role"]
        if merged and merged[-1]["role"] == role != "tool" and "tool_calls" not in message:
            merged[-1]["content"] += "\n\n" + message["content"]
        else:
            merged.append(message | {"role": role})
    return merged
