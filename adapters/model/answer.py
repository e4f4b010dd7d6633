"""An answer, put together from the bytes that a server sends: a stream of events, or plain JSON."""

import json
from dataclasses import dataclass, field
from typing import Any

from minutebook.adapters.model.attachments import gather
from minutebook.adapters.model.errors import Broken, Refusal
from minutebook.adapters.model.thinking import call_at_the_end, has_closed, without_thinking
from minutebook.bot.ports.model import Completion, Failure, ModelFailed, ToolCall

# Far above any real answer. It stops a server that ignores the token limit from filling memory.
_MOST_BYTES = 64_000_000
# Some servers leave thinking out of their count, so thinking and tool calls may be this many times the limit.
_UNSEEN_TIMES = 10
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
_AT_THE_LIMIT = ("length", "max_tokens", "model_length", "model_context_window_exceeded")


@dataclass(slots=True)
class Call:
    id: str = ""
    name: str = ""
    arguments: str = ""
    attached: dict[str, Any] = field(default_factory=dict)


class Answer:
    def __init__(
        self, most_characters: int = _MOST_BYTES, *, thinks_unopened: bool = False, most_tokens: int = 0
    ) -> None:
        """`most_characters` holds a server that ignores `most_tokens`. `thinks_unopened`: it began as thinking."""
        self._most_tokens = most_tokens
        # The message's fields beyond the standard ones.
        self._attached: dict[str, Any] = {}
        self._thought = False
        self._most, self._thinks_unopened = most_characters, thinks_unopened
        self.text = ""
        # The server has said that nothing more is coming.
        self.done = False
        self._finish = ""
        self._calls: list[Call] = []
        self._indexed: dict[object, Call] = {}
        self._usage = (0, 0)
        self._unread = bytearray()
        self._bytes = 0
        self._plain: bool | None = None

    @property
    def finished(self) -> bool:
        return bool(self._finish)

    @property
    def cut_by_thinking(self) -> bool:
        """The server stopped at the limit, and not all of it had gone on the answer."""
        if not self._at_the_limit or self.overrun:
            return False
        words = without_thinking(self.text)
        written = words + "".join(call.name + call.arguments for call in self._calls)
        # No token is shorter than a byte, so a higher count has unseen thinking in it.
        return self._thought or not written or words != self.text.strip() or self._usage[1] > len(written.encode())

    @property
    def _at_the_limit(self) -> bool:
        return self._finish in _AT_THE_LIMIT if self._finish else 0 < self._most_tokens <= self._usage[1]

    @property
    def overrun(self) -> bool:
        """It has passed the limit, so reading on is pointless."""
        most_unseen = max(self._most, self._most_tokens) * _UNSEEN_TIMES
        if len(self.text) + sum(len(call.arguments) for call in self._calls) > most_unseen:
            return True
        thinking = self._thinks_unopened and not self.finished and not has_closed(self.text)
        return len(self.text) > self._most and not thinking and len(without_thinking(self.text)) > self._most

    def feed(self, data: bytes) -> bool:
        """Whether the bytes brought more of the answer, as a keep-alive does not."""
        self._bytes += len(data)
        if self._bytes > _MOST_BYTES:
            raise ModelFailed(
                Failure.MISCONFIGURED, "The model's answer ran far past its limit. Check MINUTEBOOK_MAX_TOKENS_FIELD."
            )
        self._unread += data
        # Servers and proxies mislabel the content type, so the first character decides.
        if self._plain is None and (first := data.lstrip()[:1]):
            self._plain = first in b"{[<"
        if self._plain or b"\n" not in data:
            return False
        *lines, self._unread = self._unread.split(b"\n")
        return sum(self._line(line) for line in lines) > 0

    def end(self) -> None:
        """The server has closed the response."""
        if not self._plain:
            self._line(self._unread)
        elif self._unread.lstrip().startswith(b"{"):
            self._take(self._unread)
        else:
            raise ModelFailed(
                Failure.MISCONFIGURED,
                "OPENAI_BASE_URL answers with a page, not with a model. Most such URLs end in /v1.",
            )

    def completion(self) -> Completion:
        overrun = self.overrun
        # A stream that closes early but cleanly raises nothing by itself.
        if not (self._finish or self.done or overrun) or self._finish in _BROKEN_OFF:
            raise Broken
        if self._finish == "content_filter":
            raise ModelFailed(Failure.REFUSED, "The provider's content filter stopped the answer.")
        cut = overrun or self._at_the_limit
        message = {"message": self._attached | ({"content": storable(self.text)} if self.text else {})}
        words = without_thinking(storable(self.text))
        calls = self._calls if words or self._calls else self._calls_in_thought()
        return Completion(
            text=words[: self._most],
            cut=cut,
            calls=tuple(
                ToolCall(call.id or f"call_{number}", call.name, storable(call.arguments), call.attached | message)
                for number, call in enumerate(() if cut else calls)
            ),
            prompt_tokens=self._usage[0],
            # A stream that is left early never gets to its count, and what was cut off is paid for too.
            answer_tokens=self._usage[1] or (len(self.text) // 4 if overrun else 0),
        )

    def _calls_in_thought(self) -> list[Call]:
        thought = self._attached.get("reasoning") or self._attached.get("reasoning_content") or self.text
        found = call_at_the_end(thought) if isinstance(thought, str) else None
        return [Call("", storable(found[0]), found[1])] if found else []

    def _line(self, line: bytearray) -> bool:
        if not line.startswith(b"data:") or not (data := line[5:].strip()):
            return False
        if data == b"[DONE]":
            self.done = True
            return True
        return self._take(data)

    def _take(self, data: bytearray) -> bool:
        try:
            chunk = json.loads(data)
            if error := chunk.get("error"):
                code = error.get("code") if isinstance(error, dict) else None
                raise Refusal(code if isinstance(code, int) and 400 <= code < 600 else 500, error)
            return self._read(chunk)
        except (ValueError, TypeError, AttributeError, LookupError):
            raise Broken from None

    def _read(self, chunk: dict[str, Any]) -> bool:
        if usage := chunk.get("usage"):
            prompt, written = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
            # Gemini counts thinking only in the total.
            unseen = max(0, int(usage.get("total_tokens") or 0) - prompt - written) if prompt else 0
            self._usage = (prompt, written + unseen)
            self._thought |= bool(unseen or (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
        if not chunk.get("choices"):
            return False
        choice = chunk["choices"][0]
        delta = choice.get("delta") or choice.get("message") or {}
        self._add(delta)
        self._finish = choice.get("finish_reason") or ("stop" if self._plain else self._finish)
        return any(delta.values())

    def _add(self, delta: dict[str, Any]) -> None:
        gather(self._attached, delta, but=("role", "content", "refusal", "tool_calls"))
        self._thought |= any(value for name, value in delta.items() if name.startswith("reasoning"))
        content = delta.get("content") or delta.get("refusal") or ""
        if isinstance(content, list):
            self._thought |= any(part.get("type") == "thinking" for part in content)
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        self.text += content
        for piece in delta.get("tool_calls") or ():
            index, call_id = piece.get("index"), piece.get("id") or ""
            call = self._indexed.get(index)
            # Some servers give every call the same index, or none.
            if call is None or self._plain or (call_id and call.id and call_id != call.id):
                call = self._indexed[index] = Call()
                self._calls.append(call)
            function = piece.get("function") or {}
            arguments = function.get("arguments") or ""
            call.id = call.id or call_id
            call.name = call.name or function.get("name") or ""
            call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
            gather(call.attached.setdefault("call", {}), piece, ("index", "id", "type", "function"), joining=False)
            gather(call.attached.setdefault("function", {}), function, ("name", "arguments"), joining=False)


def storable(text: str) -> str:
    """JSON can carry NULs and halves of an emoji, which no database or platform takes."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\x00", "")
