import asyncio
import json
import socket
from dataclasses import replace

import pytest
from structlog.testing import capture_logs

from minutebook.adapters.model.client import ChatModel, Server
from minutebook.bot.ports.model import Failure, Line, ModelFailed, Request, Tool, ToolCall
from tests.kit.model_server import LACKS, Answer, Error, ModelServer

ASK = Request((Line("system", "Be brief."), Line("user", "When do we deploy?")), max_tokens=50)
SEARCH = Tool("search", "Search the pack", {"type": "object"})


@pytest.fixture
async def server():
    async with ModelServer("On Tuesdays.") as server:
        yield server


@pytest.fixture
def waits():
    return []


@pytest.fixture
async def connect(server, waits):
    models = []

    async def sleep(seconds):
        waits.append(seconds)

    def connect(name=server.model, **changes):
        models.append(ChatModel(replace(Server(server.url, server.key), **changes), name, sleep=sleep))
        return models[-1]

    yield connect
    for model in models:
        await model.close()


async def failure_of(model, request=ASK):
    with pytest.raises(ModelFailed) as caught:
        await model.complete(request)
    return caught.value


async def test_a_plain_turn_is_one_request_with_usage(server, connect):
    completion = await connect().complete(ASK)
    assert (completion.text, completion.cut) == ("On Tuesdays.", False)
    assert (completion.prompt_tokens, completion.answer_tokens) == (14, 4)
    [request] = server.requests
    assert request["max_tokens"] == 50
    assert "temperature" not in request


async def test_text_is_shown_before_the_answer_ends_and_thinking_never(server, connect):
    hold, shown = asyncio.Event(), []
    server.script(Answer(["<thi", "nk>a secret</th", "ink>\nOn ", "Tuesdays."], gap=0.001, hold=hold))
    completion = await connect().complete(ASK, lambda text: (shown.append(text), hold.set()))
    assert shown[0] == "On"
    assert all("On Tuesdays.".startswith(text) for text in shown)
    assert completion.text == "On Tuesdays."


@pytest.mark.parametrize("closing", ["</think>", "</thinking>", "</thought>"])
async def test_a_model_that_thinks_without_an_opening_tag_is_held_back_once_known(server, connect, closing):
    server.default = Answer(["a secret", closing, "On ", "Tuesdays."], gap=0.002)
    model, shown = connect(), []
    assert (await model.complete(ASK)).text == "On Tuesdays."
    assert (await model.complete(ASK, shown.append)).text == "On Tuesdays."
    assert "secret" not in str(shown)


@pytest.mark.parametrize("fault", ["", "plain"])
async def test_tool_calls_go_there_and_back(server, connect, fault):
    server.script(Answer(calls=(("search", '{"q": "deploy"}'), ("search", "{}")), fault=fault))
    model = connect()
    calls = (await model.complete(replace(ASK, tools=(SEARCH,)))).calls
    assert calls == (ToolCall("call-0", "search", '{"q": "deploy"}'), ToolCall("call-1", "search", "{}"))
    results = [Line("tool", "D1", call_id=call.id) for call in calls]
    again = replace(ASK, lines=(*ASK.lines, Line("assistant", "", calls), *results))
    assert (await model.complete(again)).text == "On Tuesdays."


@pytest.mark.parametrize(
    ("answer", "text", "cut"),
    [
        (Answer("On Tue", finish="length"), "On Tue", True),
        (Answer("Yes.", fault="plain"), "Yes.", False),
        (Answer("Yes.", prompt_tokens=0), "Yes.", False),
        (Answer("Yes.", fault="linger"), "Yes.", False),
        (Answer(["\ud83d", "\ude00 a\x00b \ud83d"]), "😀 ab \ufffd", False),
    ],
    ids=["length", "plain JSON", "no usage", "never closed", "halves of an emoji"],
)
async def test_unusual_answers_are_read(server, connect, answer, text, cut):
    server.script(answer)
    completion = await connect().complete(ASK)
    assert (completion.text, completion.cut, server.count) == (text, cut, 1)


@pytest.mark.parametrize("lacks", [[name] for name in LACKS if name != "json_object"] + [list(LACKS)], ids=str)
async def test_what_a_server_lacks_is_left_out_and_remembered(server, connect, lacks):
    server.lacks = set(lacks)
    model = connect(temperature=0.2)
    request = replace(ASK, tools=(SEARCH,), schema={"required": ["weekday"]})
    assert (await model.complete(request)).text == "On Tuesdays."
    tries = server.count
    await model.complete(request)
    assert tries > 1
    assert server.count == tries + 1
    assert "weekday" in json.dumps(server.requests[-1])
    assert "Be brief." in json.dumps(server.requests[-1])


async def test_a_refusal_that_only_mentions_tools_does_not_switch_them_off(server, connect):
    server.script(*[Error(400, "Bad input near 'which tool'")] * 2)
    model, request = connect(), replace(ASK, tools=(SEARCH,))
    assert (await failure_of(model, request)).failure is Failure.REFUSED
    await model.complete(request)
    assert "tools" in server.requests[-1]


@pytest.mark.parametrize(
    "step",
    [Error(429), Error(503), *(Answer("On Mon", fault=f) for f in ("cut", "drop", "garble", "error"))],
    ids=["429", "503", "cut", "drop", "garble", "error"],
)
async def test_a_passing_fault_is_retried_twice_and_no_more(server, connect, step):
    model = connect()
    server.script(step, step)
    assert (await model.complete(ASK)).text == "On Tuesdays."
    server.script(step, step, step)
    assert (await failure_of(model)).failure is Failure.UNAVAILABLE
    assert server.count == 6


async def test_retry_after_is_obeyed_unless_it_is_too_long(server, connect, waits):
    server.script(Error(429, headers={"Retry-After": "7"}), Error(429, headers={"Retry-After": "600"}))
    assert (await failure_of(connect())).failure is Failure.UNAVAILABLE
    assert waits == [7]


@pytest.mark.parametrize(
    ("step", "failure", "remedy"),
    [
        (Error(429, "You exceeded your quota", "insufficient_quota"), Failure.MISCONFIGURED, "credit"),
        (Error(400, "Too big", "context_length_exceeded"), Failure.TOO_LONG, "MINUTEBOOK_PROMPT_TOKENS"),
        (Error(400, "This model's maximum context length is 4096"), Failure.TOO_LONG, "PROMPT_TOKENS"),
        (Error(500, "No room", "exceed_context_size_error"), Failure.TOO_LONG, "PROMPT_TOKENS"),
        (Error(400, "Flagged: When do we deploy?", "content_filter"), Failure.REFUSED, "filter"),
        (Answer("On", finish="content_filter"), Failure.REFUSED, "filter"),
        (Answer(fault="page"), Failure.MISCONFIGURED, "OPENAI_BASE_URL"),
    ],
)
async def test_a_lasting_fault_is_not_retried_and_names_its_remedy(server, connect, step, failure, remedy):
    server.script(step)
    failed = await failure_of(connect())
    assert (failed.failure, server.count) == (failure, 1)
    assert remedy in str(failed)
    assert "deploy" not in str(failed)


async def test_wrong_settings_are_named_and_the_key_is_not(server, connect):
    failed = await failure_of(connect(key="sk-wrong"))
    assert "OPENAI_API_KEY" in str(failed)
    assert "sk-wrong" not in str(failed)
    assert "Set MINUTEBOOK_MODEL" in str(await failure_of(connect("gone")))
    assert "/v1" in str(await failure_of(connect(url=server.url.removesuffix("/v1"))))


async def test_a_server_that_is_down_is_unavailable(connect):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        failed = await failure_of(connect(url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"))
    assert failed.failure is Failure.UNAVAILABLE


@pytest.mark.parametrize("fault", ["hang", "stall", "ping"])
async def test_silence_ends_the_call(server, connect, fault):
    server.script(Answer("On", fault=fault))
    assert "MINUTEBOOK_MODEL_TIMEOUT" in str(await failure_of(connect(silence_seconds=0.15)))
    assert server.count <= 1


async def test_an_endless_trickle_meets_the_deadline(server, connect):
    server.script(Answer("On", fault="trickle"))
    assert "MINUTEBOOK_MODEL_DEADLINE" in str(await failure_of(connect(deadline_seconds=0.15)))


async def test_a_prompt_that_the_server_silently_cut_is_logged(server, connect):
    model, long = connect(), Request((Line("user", "word " * 4000),), 50)
    server.script(Answer("Yes."), Answer("Yes.", prompt_tokens=17))
    with capture_logs() as logs:
        await model.complete(long)
        await model.complete(long)
    assert [entry["prompt_tokens"] for entry in logs] == [17]


async def test_a_server_that_does_not_speak_http_is_blamed_on_the_url(connect):
    async def greet(reader, writer):
        await reader.read(65536)
        writer.write(b"SSH-2.0-OpenSSH\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(greet, "127.0.0.1", 0) as other:
        model = connect(url=f"http://127.0.0.1:{other.sockets[0].getsockname()[1]}/v1")
        with pytest.raises(ModelFailed, match="OPENAI_BASE_URL"):
            await model.complete(ASK)


@pytest.mark.parametrize(
    "answer",
    [
        Answer("word " * 40_000),
        Answer(["word " * 20] * 2000),
        Answer("word " * 40_000, fault="plain"),
        Answer("word " * 79, fault="trickle"),
    ],
)
async def test_a_server_that_ignores_the_token_limit_is_cut_at_it(server, connect, answer):
    server.script(answer)
    shown = []
    completion = await connect(deadline_seconds=10).complete(ASK, shown.append)
    assert (len(completion.text), completion.cut, server.count) == (600, True, 1)
    assert completion.text.startswith("word word")
    assert all(len(text) <= 600 for text in shown)


async def test_thinking_does_not_count_towards_the_cut_unless_it_runs_on(server, connect):
    server.script(Answer(["<think>", "hm " * 500, "</think>", "Yes."]), Answer("<think>" + "hm " * 2000, fault="stall"))
    model = connect(deadline_seconds=10)
    first, second = await model.complete(ASK), await model.complete(ASK)
    assert [(each.text, each.cut) for each in (first, second)] == [("Yes.", False), ("", True)]
