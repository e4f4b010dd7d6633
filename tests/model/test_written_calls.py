"""Where a server refuses tools, the model makes the same calls in one structured answer."""

# The fixtures are imported.
# ruff: noqa: F811

import json
from dataclasses import replace

import pytest

from minutebook.adapters.model.written_calls import words_so_far
from minutebook.bot.ports.model import Line
from tests.kit.model_server import Answer, Error
from tests.model.test_client import ASK, SEARCH, connect, server, waits  # noqa: F401 (fixtures)

WITH_TOOLS = replace(ASK, tools=(SEARCH,))
CALL = '{"tool": "search", "arguments": {"q": "部署"}}'
CALLING = f'{{"calls": [{CALL}], "say": ""}}'


def answered(calls):
    results = [Line("tool", "D1: Tuesdays", call_id=call.id) for call in calls]
    return replace(WITH_TOOLS, lines=(*ASK.lines, Line("assistant", "", calls), *results))


@pytest.mark.parametrize("lacks", [(), ("json_schema",), ("json_schema", "json_object", "system", "stream")], ids=str)
async def test_a_round_of_calls_is_written_as_text(server, connect, lacks):
    server.lacks = {"tools", *lacks}
    server.script(CALLING, '{"calls": [], "say": "On Tuesdays."}')
    model = connect()
    (call,) = (await model.complete(WITH_TOOLS)).calls
    assert (call.name, json.loads(call.arguments)) == ("search", {"q": "部署"})

    before = server.count
    completion = await model.complete(answered((call,)))
    assert (completion.text, completion.calls, completion.without_tools) == ("On Tuesdays.", (), False)
    assert server.count == before + 1
    opening, *_, calling, result = server.requests[-1]["messages"]
    assert SEARCH.description in opening["content"]
    assert calling == {"role": "assistant", "content": CALLING}
    assert (result["role"], result["content"].endswith("D1: Tuesdays")) == ("user", True)


@pytest.mark.parametrize(
    ("written", "words", "calls"),
    [
        (f"```json\n{CALLING}\n```", "", 1),
        (f"Let me look.\n{CALLING}", "", 1),
        (f"<think>Hmm {{}}</think>{CALLING}", "", 1),
        (CALL, "", 1),
        (f"[{CALL}]", "", 1),
        (f'{{"calls": {CALL}}}', "", 1),
        ('{"say": "One\nTwo \\u0000\\ud83d", "calls": [null, 3]}', "One\nTwo \ufffd", 0),
        ('{"answer": "On Tuesdays."}', "On Tuesdays.", 0),
        ('{"calls": [], "say": "He said "no" to it"}', "", 0),
        ('{"calls": ' + "[" * 2000, "", 0),
        ("On Tuesdays.", None, 0),
        ('Use `{"port": 80}`.', None, 0),
        ('Send `{"say": "hi"}` to the speaker.', None, 0),
        ('```json\n{"port": "80"}\n```', None, 0),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_a_loose_structure_is_read_and_anything_else_is_plain_words(server, connect, written, words, calls):
    server.lacks, server.default = {"tools"}, written
    completion = await connect().complete(WITH_TOOLS)
    assert (completion.text, len(completion.calls)) == (written if words is None else words, calls)


@pytest.mark.parametrize("around", ["{}", "```json\n{}\n```"])
@pytest.mark.parametrize("ascii_only", [True, False])
def test_wherever_a_stream_has_got_to_only_the_words_show(around, ascii_only):
    words = 'Say "好" \\ 😀\n`{x}`'
    text = around.format(json.dumps({"calls": [json.loads(CALL)], "say": words}, ensure_ascii=ascii_only))
    shown = [words_so_far(text[:end]) for end in range(len(text) + 1)]
    assert [each for each in shown if not words.startswith(each)] == []
    assert shown[-1] == words


async def test_an_answer_that_is_cut_keeps_its_words_and_makes_no_call(server, connect):
    server.lacks, shown = {"tools"}, []
    server.default = Answer([f'{{"calls": [{CALL}], ', '"say": "On', " Tues"], finish="length", gap=0.01)
    completion = await connect().complete(WITH_TOOLS, shown.append)
    assert (completion.text, completion.cut, completion.calls) == ("On Tues", True, ())
    assert all(each and "On Tues".startswith(each) for each in shown)


async def test_after_a_garbled_call_that_turn_is_written_and_the_next_has_tools(server, connect):
    server.script(Error(500, "error parsing tool call: invalid character"), CALLING)
    model = connect()
    await model.complete(answered((await model.complete(WITH_TOOLS)).calls))
    await model.complete(WITH_TOOLS)
    assert ["tools" in body for body in server.requests] == [True, False, False, True]
