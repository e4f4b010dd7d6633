"""Trying each kind of request that the bot makes of a model."""

from collections.abc import AsyncIterator
from dataclasses import replace

from minutebook.adapters.cli.build import build_model
from minutebook.adapters.cli.settings import Settings
from minutebook.bot.persona import tools, usable
from minutebook.bot.ports.model import Line, Model, ModelFailed, Request

_TOKENS = 300
_SCHEMA = {
    "type": "object",
    "properties": {"sum": {"type": "integer"}},
    "required": ["sum"],
    "additionalProperties": False,
}


class Shortcomings(list[str]):
    """What a model cannot do. The bot runs without it, so `doctor` warns and does not fail."""


class _Written(list[str]):
    """No problem, but the server refuses tools and the model writes its calls."""


async def try_answer(model: Model) -> None:
    usable.whole(await model.complete(Request((Line("user", "Say OK."),), _TOKENS)))


async def abilities(settings: Settings, field: str, name: str) -> AsyncIterator[tuple[str, list[str]]]:
    """Beyond a plain answer. The small model is never offered tools."""
    if (model := build_model(settings, field)) is None:
        return
    trials = {"structured answer": _try_structure}
    if field == "model" and settings.tool_steps:
        trials["tool round"] = _try_tools
    try:
        for what, trial in trials.items():
            try:
                problems = await trial(model)
            except ModelFailed as error:
                problems = [str(error)]
            way = ", through structured answers" if isinstance(problems, _Written) else ""
            yield f"{name}: {what}{way}", problems
    finally:
        await model.close()


async def _try_structure(model: Model) -> list[str]:
    asked = Line("user", 'What is 2 + 3? Reply with JSON only: {"sum": number}')
    completion = usable.whole(await model.complete(Request((asked,), _TOKENS, schema=_SCHEMA)))
    try:
        usable.fields(completion, sum=int)
    except ModelFailed:
        return Shortcomings(
            ["It did not answer in JSON, which boundary checks, skills and the listener need. Try another model."]
        )
    return []


async def _try_tools(model: Model) -> list[str]:
    asked = Line("user", "Use the search tool to find our deploy day, then name the day.")
    request = Request((asked,), _TOKENS, tools=(tools.SEARCH,))
    completion = await model.complete(request)
    if completion.without_tools:
        return Shortcomings(
            [
                "The server refuses tools, and the model gave no structured answer in their place, so it can look up "
                "and prepare nothing. Turn tools on there, choose another model, or set MINUTEBOOK_TOOL_STEPS=0."
            ]
        )
    if not (calls := completion.calls):
        usable.whole(completion)
        return Shortcomings(["It called no tool when asked to, so it may never look anything up. Try another model."])
    written = completion.written_calls
    results = (Line("tool", "D1 AGREED: We deploy on Tuesdays.", call_id=call.id) for call in calls)
    completion = await model.complete(replace(request, lines=(asked, Line("assistant", "", calls), *results)))
    if not completion.calls:
        usable.whole(completion)
    return _Written() if written else []
