"""OpenAI's Responses API, which some models need. The provider is asked to store nothing."""

from typing import Any

from minutebook.adapters.model.answer import Answer, Call
from minutebook.adapters.model.errors import Refusal
from minutebook.adapters.model.request import Quirk
from minutebook.bot.ports.model import Request

_LEAST_TOKENS = 16
_PASSING_ERRORS = ("server_error", "server_is_overloaded", "rate_limit_exceeded", None)


def as_responses(chat: dict[str, Any], request: Request, quirks: frozenset[Quirk]) -> dict[str, Any]:
    """The body that asks what the Chat Completions body `chat` does."""
    body: dict[str, Any] = {name: chat[name] for name in ("model", "stream", "temperature") if name in chat}
    body |= {"store": False, "max_output_tokens": max(request.max_tokens, _LEAST_TOKENS), "input": []}
    if Quirk.NO_ENCRYPTED_THINKING not in quirks:
        body["include"] = ["reasoning.encrypted_content"]
    if effort := chat.get("reasoning_effort"):
        body["reasoning"] = {"effort": effort}
    if tools := chat.get("tools"):
        body["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in tools]
    if form := chat.get("response_format"):
        schema = {"strict": False, **form["json_schema"]} if "json_schema" in form else {}
        body["text"] = {"format": {"type": form["type"], **schema}}
    calls = iter(call for line in request.lines for call in line.calls)
    for message in chat["messages"]:
        if message["role"] == "tool":
            result = {"call_id": message["tool_call_id"], "output": message["content"]}
            body["input"].append({"type": "function_call_output", **result})
        elif "tool_calls" not in message:
            body["input"].append({"role": message["role"], "content": message["content"]})
        for call in message.get("tool_calls", ()):
            bare = {"type": "function_call", "call_id": call["id"], **call["function"]}
            body["input"] += next(calls).attached.get("items") or [bare]
    return body


class ResponsesAnswer(Answer):
    def _read(self, chunk: dict[str, Any]) -> bool:
        kind = chunk.get("type", "")
        if kind == "error":
            raise _refusal(chunk)
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            self.text += chunk["delta"]
        elif kind in ("response.completed", "response.incomplete", "response.failed"):
            self._conclude(chunk["response"])
        elif self._plain:
            self._conclude(chunk)
        return kind.startswith("response.") or self.finished

    def _conclude(self, response: dict[str, Any]) -> None:
        if error := response.get("error"):
            raise _refusal(error)
        words, items = "", []
        for item in response["output"]:
            self._thought |= item["type"] == "reasoning"
            # Thinking that has only an id would be looked for in storage.
            if item["type"] != "reasoning" or item.get("encrypted_content") or item.get("content"):
                items.append(item)
            if item["type"] == "message":
                words += "".join(part.get("text") or part.get("refusal") or "" for part in item["content"])
            elif item["type"] == "function_call":
                # Each call takes what led up to it, so that later calls can be left out.
                self._calls.append(Call(item["call_id"], item["name"], item["arguments"], {"items": items}))
                items = []
        self.text = words or self.text
        usage = response.get("usage") or {}
        self._usage = (int(usage.get("input_tokens") or 0), int(usage.get("output_tokens") or 0))
        if response["status"] == "incomplete":
            filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
            self._finish = "content_filter" if filtered else "length"
        else:
            self._finish = "stop" if response["status"] == "completed" else "error"


def _refusal(error: dict[str, Any]) -> Refusal:
    return Refusal(500 if error.get("code") in _PASSING_ERRORS else 400, error)
