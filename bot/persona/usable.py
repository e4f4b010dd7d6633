"""An answer that is empty, cut short or in the wrong form is a failure, and never means "nothing found"."""

import json
from typing import Any

from minutebook.bot.ports.model import Completion, Failure, ModelFailed

_MORE_ROOM = "If it thinks first, lower MINUTEBOOK_REASONING_EFFORT or raise MINUTEBOOK_THINKING_TOKENS."


def begun(completion: Completion) -> Completion:
    """For a caller that can use the start of an answer, and says so if that is all there is."""
    if not completion.text.strip():
        raise ModelFailed(Failure.UNUSABLE, f"The model's answer was empty. {_MORE_ROOM}")
    return completion


def whole(completion: Completion) -> Completion:
    if begun(completion).cut:
        raise ModelFailed(Failure.UNUSABLE, f"The model's answer was cut short. {_MORE_ROOM}")
    return completion


def fields(completion: Completion, **kinds: type) -> dict[str, Any]:
    """The JSON object in an answer, which must have these fields."""
    text = whole(completion).text
    try:
        found: dict[str, Any] = json.loads(text[text.find("{") : text.rfind("}") + 1])
    except (ValueError, RecursionError):
        raise misshapen() from None
    if not all(isinstance(found.get(name), kind) for name, kind in kinds.items()):
        raise misshapen()
    return found


def misshapen() -> ModelFailed:
    return ModelFailed(Failure.UNUSABLE, "The model did not answer in the form asked for. If it lasts, try another.")
