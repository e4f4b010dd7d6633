"""`doctor` says which of an answer, a structured answer and a tool round work."""

# The fixtures are imported.
# ruff: noqa: F811

import pytest

from tests.cli.test_doctor import doctor  # noqa: F401 (fixture)
from tests.kit.model_server import Answer, Error, ModelServer

CALL = Answer(calls=(("search", '{"query": "deploy"}'),))


def capable(body):
    if "response_format" in body:
        return '{"sum": 5}'
    return CALL if "tools" in body and body["messages"][-1]["role"] == "user" else "OK"


@pytest.fixture
def models():
    with ModelServer(capable).in_thread() as server:
        yield server


def test_a_thinking_model_passes_all_three_with_the_effort_that_is_set(doctor, models):
    models.thinks, models.on_call = 800, {"extra_content": {"signature": "abc"}}
    result = doctor(**models.environment, MINUTEBOOK_REASONING_EFFORT="Low")
    assert "ok      Model\nok      Model: structured answer\nok      Model: tool round\n" in result.out
    assert [request["reasoning_effort"] for request in models.requests] == ["low"] * 4


def test_an_empty_answer_fails(doctor, models):
    models.thinks = 800
    result = doctor(**models.environment, MINUTEBOOK_THINKING_TOKENS="100")
    assert (result.failed, "MINUTEBOOK_THINKING_TOKENS" in result.out) == (["Model"], True)


def test_a_tools_result_that_is_refused_fails(doctor, models):
    models.script("OK", '{"sum": 5}', CALL, Error(400, "Function call is missing a signature."))
    assert doctor(**models.environment).failed == ["Model: tool round"]


def test_what_a_model_cannot_do_is_a_warning(doctor, models):
    models.default, models.lacks = "Five.", {"tools"}
    result = doctor(**models.environment)
    assert "warning Model: structured answer" in result.out
    assert "warning Model: tool round" in result.out
    assert (result.failed, "Everything" in result.out) == ([], False)


def test_it_says_when_structured_answers_take_the_place_of_tools(doctor, models):
    models.lacks = {"tools"}
    models.script("OK", '{"sum": 5}', '{"calls": [{"tool": "search", "arguments": {"query": "deploy"}}], "say": ""}')
    models.default = '{"calls": [], "say": "Tuesday."}'
    assert "ok      Model: tool round, through structured answers\n" in doctor(**models.environment).out
