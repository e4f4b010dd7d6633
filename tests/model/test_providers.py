"""The ways in which today's models and their providers differ from plain Chat Completions."""

# The fixtures are imported.
# ruff: noqa: F811

from dataclasses import replace

import pytest

from minutebook.bot.ports.model import Failure, Line
from tests.kit.model_server import Answer, Error
from tests.model.test_client import ASK, SEARCH, connect, failure_of, server, waits  # noqa: F401 (fixtures)

WITH_TOOLS = replace(ASK, tools=(SEARCH,))


async def tool_round(server, model, request=WITH_TOOLS, fault=""):
    server.script(Answer(calls=(("search", '{"q": "deploy"}'),) * 2, fault=fault))
    server.default = "On Tuesdays."
    calls = (await model.complete(request)).calls
    assert len(calls) == 2
    results = [Line("tool", "D1", call_id=call.id) for call in calls]
    completion = await model.complete(replace(request, lines=(*request.lines, Line("assistant", "", calls), *results)))
    assert completion.text == "On Tuesdays."
    assert "tools" in server.requests[-1]


@pytest.mark.parametrize("thinks", [48, 800])
@pytest.mark.parametrize("form", ["reasoning", "reasoning_content", "tags", "usage", "total", "error"])
async def test_thinking_gets_room_of_its_own_and_is_paid_for(server, connect, form, thinks):
    server.thinks, server.thinks_in = thinks, form
    model = connect()
    for requests in (2, 3):
        completion = await model.complete(ASK)
        assert (completion.text, completion.cut, server.count) == ("On Tuesdays.", False, requests)
        assert completion.answer_tokens > thinks


async def test_thinking_that_outgrows_its_room_gives_a_cut_answer(server, connect):
    server.thinks = 800
    completion = await connect(thinking_tokens=100).complete(ASK)
    assert (completion.text, completion.cut, server.count) == ("", True, 2)


async def test_a_probe_gets_no_room_to_think(server, connect):
    server.thinks, server.thinks_in = 800, "error"
    assert (await connect().complete(replace(ASK, probe=True))).cut
    assert server.count == 1


async def test_room_that_the_server_does_not_have_is_reduced(server, connect):
    server.thinks, server.most_tokens = 800, 4096
    assert (await connect().complete(ASK)).text == "On Tuesdays."


@pytest.mark.parametrize("effort", ["none", "high"])
async def test_a_set_effort_is_sent_and_needs_no_second_try(server, connect, effort):
    server.thinks = 800
    assert (await connect(reasoning_effort=effort).complete(ASK)).text == "On Tuesdays."
    assert [request["reasoning_effort"] for request in server.requests] == [effort]


async def test_an_effort_that_the_model_refuses_is_left_out_with_a_warning(server, connect, logs):
    server.efforts = set()
    assert (await connect(reasoning_effort="low").complete(ASK)).text == "On Tuesdays."
    assert any("MINUTEBOOK_REASONING_EFFORT" in each["event"] for each in logs if each["log_level"] == "warning")


@pytest.mark.parametrize("fault", ["", "plain"])
async def test_what_is_attached_to_a_call_or_its_message_goes_back_whole(server, connect, fault):
    thought = {"type": "reasoning.text", "index": 0, "format": "v1"}
    sealed = {"type": "reasoning.encrypted", "index": 0, "data": "xyz"}
    server.on_call = {"extra_content": {"google": {"thought_signature": "abc"}}}
    server.on_message = {"musing": "ha ha ", "reasoning_details": [thought | {"text": "ab", "signature": "s"}, sealed]}
    server.message_pieces = [
        {"musing": "ha ", "reasoning_details": [thought | {"text": "a"}]},
        {"musing": "ha ", "reasoning_details": [thought | {"text": "b", "signature": None}]},
        {"musing": None, "reasoning_details": [thought | {"signature": "s"}, sealed]},
    ]
    await tool_round(server, connect(), fault=fault)
    assert server.count == 2


async def test_a_server_that_wants_thinking_on_every_earlier_answer_gets_the_field(server, connect):
    server.thinks, server.thinks_in = 5, "reasoning_content"
    later = replace(WITH_TOOLS, lines=(*ASK.lines, Line("assistant", "Which service?"), Line("user", "Billing.")))
    await tool_round(server, connect(), later)
    sent = [each["reasoning_content"] for each in server.requests[-1]["messages"] if each["role"] == "assistant"]
    assert sent == ["", "hmm " * 5]


async def test_a_server_that_refuses_its_own_field_is_asked_without_it(server, connect):
    server.on_message = {"channel": "analysis"}
    model = connect()
    server.script(Answer(calls=(("search", "{}"),)), Error(400, "property 'channel' is unsupported"))
    (call,) = (await model.complete(WITH_TOOLS)).calls
    server.on_message = {}
    lines = (*ASK.lines, Line("assistant", "", (call,)), Line("tool", "D1", call_id=call.id))
    assert (await model.complete(replace(WITH_TOOLS, lines=lines))).text == "On Tuesdays."
    assert "channel" not in server.requests[-1]["messages"][2]


@pytest.mark.parametrize(("text", "cut"), [("On Tuesdays.", False), ("word" * 50, True)])
async def test_a_stream_that_ends_properly_needs_no_finish_reason(server, connect, text, cut):
    server.script(Answer(text, fault="unreasoned"))
    completion = await connect().complete(ASK)
    assert (completion.text, completion.cut, server.count) == (text, cut, 1)


@pytest.mark.parametrize(
    ("effort", "apis", "takes_none", "field"),
    [
        ("", {"chat"}, True, "messages"),
        ("high", {"chat"}, True, "messages"),
        ("high", {"chat", "responses"}, True, "input"),
        ("", {"chat", "responses"}, False, "input"),
        ("", {"responses"}, False, "input"),
    ],
)
async def test_tools_work_where_they_need_no_thinking_or_the_responses_api(
    server, connect, effort, apis, takes_none, field
):
    server.thinks, server.tools_need_no_thinking, server.apis = 800, True, apis
    server.efforts -= set() if takes_none else {"none"}
    model = connect(reasoning_effort=effort)
    await model.complete(WITH_TOOLS)
    before = server.count
    await tool_round(server, model)
    assert server.count == before + 2
    assert field in server.requests[-1]


@pytest.mark.parametrize("fault", ["", "plain"])
@pytest.mark.parametrize("thinks", [0, 20])
async def test_the_responses_api_answers_with_a_schema_and_with_tools(server, connect, thinks, fault):
    server.apis, server.thinks = {"responses"}, thinks
    server.script(Answer(["On ", "Tuesdays."], fault=fault))
    model, schema = connect(api="responses"), {"type": "object", "properties": {}, "additionalProperties": False}
    completion = await model.complete(replace(ASK, schema=schema))
    assert (completion.text, completion.answer_tokens) == ("On Tuesdays.", 3 + thinks)
    assert (server.requests[-1]["store"], server.requests[-1]["text"]["format"]["schema"]) == (False, schema)
    await tool_round(server, model, fault=fault)


@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (Answer("On", fault="cut"), Failure.UNAVAILABLE),
        (Answer("On", fault="error"), Failure.UNAVAILABLE),
        (Answer("On", finish="content_filter"), Failure.REFUSED),
    ],
)
async def test_a_response_that_does_not_end_well_is_a_failure(server, connect, answer, failure):
    server.apis, server.default = {"responses"}, answer
    assert (await failure_of(connect())).failure is failure


async def test_an_answer_that_the_provider_had_no_resources_to_finish_is_asked_again(server, connect):
    server.script(Answer("On Mon", finish="insufficient_system_resource"))
    assert (await connect().complete(ASK)).text == "On Tuesdays."


async def test_one_garbled_tool_call_does_not_switch_tools_off(server, connect):
    server.script(Error(500, "error parsing tool call: invalid character"))
    model = connect()
    assert (await model.complete(WITH_TOOLS)).without_tools
    await tool_round(server, model)


async def test_a_closed_schema_is_sent_as_strict(server, connect):
    schema = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}
    model = connect()
    for each in (schema, schema | {"additionalProperties": False}):
        await model.complete(replace(ASK, schema=each))
    assert [each["response_format"]["json_schema"].get("strict") for each in server.requests] == [None, True]
