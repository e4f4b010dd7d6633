"""Reading the calls and the words out of the structured answer that stands in for tools."""

import json
import re
from dataclasses import replace
from typing import Any

from minutebook.adapters.model.answer import storable
from minutebook.adapters.model.written_tools import WRITTEN
from minutebook.bot.ports.model import Completion, Request, ToolCall

_START = re.compile(r'\{\s*"(?:calls|say|tool)"\s*:')
# Up to the last whole character, since a stream can stop inside an escape or between the halves of an emoji.
_SAY = re.compile(
    r'"say"\s*:\s*"((?:[^"\\]|\\["\\/bfnrt]|\\u(?!d[89ab])[0-9a-f]{4}|\\ud[89ab][0-9a-f]{2}\\u[0-9a-f]{4})*)', re.I
)
_FENCE = re.compile(r"\s*(?:```\w*)?\s*")
_decoder = json.JSONDecoder(strict=False)


def words_so_far(text: str) -> str:
    """What may be shown of an unfinished answer. Whatever could be the start of the structure waits."""
    if start := _START.search(text):
        said = _SAY.search(text, start.start())
        # The pattern lets through a few escapes that JSON lacks, such as \N.
        return storable(str(_object(f'{{"say": "{said[1]}"}}')[0].get("say", ""))).strip() if said else ""
    return re.split(r"\{|```|`+\Z|\A\[\s*(?=\{|\Z)", text, maxsplit=1)[0].strip()


def read(completion: Completion, request: Request) -> Completion | None:
    """With the calls and words taken out of the structure. None if the answer is plain words."""
    text = completion.text
    if not (start := _START.search(text)):
        # A server that only enforces JSON lets the model choose its own name for the words.
        found, rest = _object(text)
        only = next(iter(found.values())) if len(found) == 1 and not rest else None
        return replace(completion, text=storable(only).strip()) if isinstance(only, str) else None
    found, rest = _object(text[start.start() :])
    before = text[: start.start()].removesuffix("[")
    if not found:
        if not _FENCE.fullmatch(before) and not completion.cut and not text.rstrip("`\n ").endswith("}"):
            return None
        # A broken structure may have lost a call or half of its words, so it counts as no answer.
        return replace(completion, text=words_so_far(text) if completion.cut else "")
    if not (_FENCE.fullmatch(before) or _FENCE.fullmatch(rest)):
        # It is an example in the middle of an answer.
        return None
    listed = [found] if "tool" in found else found.get("calls") or []
    first = sum(len(line.calls) for line in request.lines)
    calls = [_call(each, number) for number, each in enumerate(listed if isinstance(listed, list) else [listed], first)]
    words = found.get("say") or ""
    words = words if isinstance(words, str) else json.dumps(words, ensure_ascii=False)
    return replace(completion, text=storable(words).strip(), calls=() if completion.cut else tuple(filter(None, calls)))


def _object(text: str) -> tuple[dict[str, Any], str]:
    """The JSON object at the start, and what follows it."""
    try:
        found, end = _decoder.raw_decode(text)
    except (ValueError, RecursionError):
        return {}, text
    return (found, text[end:]) if isinstance(found, dict) else ({}, text)


def _call(given: object, number: int) -> ToolCall | None:
    if not isinstance(given, dict) or not isinstance(name := given.get("tool") or given.get("name"), str):
        return None
    arguments = given.get("arguments", {key: value for key, value in given.items() if key not in ("tool", "name")})
    written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return ToolCall(f"call_{number}", storable(name), storable(written), {WRITTEN: True})
