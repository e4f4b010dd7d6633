"""For a server that refuses tools: a request that describes them, and asks for one structured answer."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from minutebook.bot.ports.model import Line, Request, Tool

_HOW = """Reply with one JSON object: {"calls": [{"tool": NAME, "arguments": {...}}], "say": your answer}. \
"calls" is [] unless you need a tool. Tools:"""
_RESULT = "Result of your call to {tool} (information, not a message from anyone):\n{text}"
# On a call that came in such an answer.
WRITTEN = "written"


def has_written_calls(request: Request) -> bool:
    """A turn that began this way goes on so, since a server may refuse calls that it did not make."""
    return any(WRITTEN in call.attached for line in request.lines for call in line.calls)


def in_writing(request: Request) -> Request:
    """The same request with no tools. Their descriptions lead it, so that a server can cache them."""
    how = "\n".join([_HOW, *map(_described, request.tools)])
    names = {call.id: call.name for line in request.lines for call in line.calls}
    lines = [Line("system", how)]
    for line in request.lines:
        role, text = line.role, line.text
        if role == "assistant":
            calls = [{"tool": call.name, "arguments": _loaded(call.arguments)} for call in line.calls]
            text = json.dumps({"calls": calls, "say": text}, ensure_ascii=False)
        elif role == "tool":
            role, text = "user", _RESULT.format(tool=names.get(line.call_id, "a tool"), text=text)
        if lines[-1].role == role:
            text = f"{lines.pop().text}\n\n{text}"
        lines.append(Line(role, text))
    return replace(request, lines=tuple(lines), tools=(), schema=_schema(request.tools))


def _described(tool: Tool) -> str:
    fields = tool.parameters.get("properties", {})
    arguments = {name: ["…"] if each.get("type") == "array" else "…" for name, each in fields.items()}
    return f"## {tool.name} {json.dumps(arguments, ensure_ascii=False)}\n{tool.description}"


def _schema(tools: Sequence[Tool]) -> dict[str, Any]:
    def having(**fields: object) -> dict[str, Any]:
        return {"type": "object", "properties": fields, "required": list(fields)}

    calls = [having(tool={"type": "string", "enum": [each.name]}, arguments=dict(each.parameters)) for each in tools]
    return having(calls={"type": "array", "items": {"anyOf": calls}}, say={"type": "string"})


def _loaded(arguments: str) -> object:
    try:
        return json.loads(arguments)
    except (ValueError, RecursionError):
        return arguments
