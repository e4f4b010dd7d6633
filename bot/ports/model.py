"""The language model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, Protocol


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    # A JSON Schema.
    parameters: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    # JSON, as the model wrote it, so possibly broken.
    arguments: str
    # What the provider sent with the call and wants back, such as signed thinking. Only the adapter reads it.
    attached: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Line:
    """One message of a prompt."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""


@dataclass(frozen=True, slots=True)
class Request:
    lines: tuple[Line, ...]
    # For the answer itself. The adapter adds room for a model's thinking.
    max_tokens: int
    # An offer. Where a server has no tools, the adapter may have the model write its calls instead.
    tools: tuple[Tool, ...] = ()
    # A JSON Schema for the answer. Not every server obeys it, so the caller still validates.
    schema: Mapping[str, Any] | None = None
    # It only asks whether the prompt is taken, so no answer is needed.
    probe: bool = False


@dataclass(frozen=True, slots=True)
class Completion:
    # Without the model's thinking.
    text: str
    # The answer reached `max_tokens`.
    cut: bool = False
    calls: tuple[ToolCall, ...] = ()
    # 0 if the server does not say.
    prompt_tokens: int = 0
    answer_tokens: int = 0
    # The server has just refused the tools that were offered, and nothing took their place.
    without_tools: bool = False
    # The tools were offered as a structured answer, which the model gave.
    written_calls: bool = False


class Failure(StrEnum):
    # Down, overloaded, too slow, or the stream broke off. Worth trying later.
    UNAVAILABLE = "unavailable"
    # A wrong key, URL or model name, or no credit. Only the operator can help.
    MISCONFIGURED = "misconfigured"
    TOO_LONG = "too long"
    # The provider will not take this prompt.
    REFUSED = "refused"
    # The answer was empty, cut short, or not in the form that was asked for.
    UNUSABLE = "unusable"
    # The core's own: today's tokens are spent, the installation's or the asker's.
    BUDGET = "budget"
    OWN_BUDGET = "own budget"


class ModelFailed(Exception):
    """The text is for the operator: the cause and the setting to change, and never a key or a prompt."""

    def __init__(self, failure: Failure, remedy: str) -> None:
        super().__init__(remedy)
        self.failure = failure


class Model(Protocol):
    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        """Answer, or raise `ModelFailed`, within a bounded time. `on_text` gets all the text so far."""
