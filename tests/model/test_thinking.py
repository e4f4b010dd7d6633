import json

import pytest

from minutebook.adapters.model.answer import Answer
from minutebook.adapters.model.thinking import so_far, without_thinking


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<think>hm</think>\n\nYes.", "Yes."),
        ("hm, well</think>Yes.", "Yes."),
        ("<think>hm, and then the tokens ran out", ""),
        ("Yes.<think>or?</think> Really.", "Yes. Really."),
        ("<think>an odd ``` fence</think>Yes.", "Yes."),
        ("Models write `<think>` and `</think>`.", "Models write `<think>` and `</think>`."),
        ("```xml\n<think>kept</think>\n```", "```xml\n<think>kept</think>\n```"),
        ("1 < 2 <", "1 < 2 <"),
    ],
)
def test_thinking_is_dropped(text, answer):
    assert without_thinking(text) == answer


def test_no_prefix_of_a_stream_shows_thinking_or_half_a_tag():
    text = "<think>secret</think>Yes. <thinking>more</thinking>Really<thought>or not</thought>."
    assert all("Yes. Really.".startswith(so_far(text[:end])) for end in range(len(text) + 1))


CALL = '<tool_call>\n{"name": "search", "arguments": {"query": "bike shed"}}\n</tool_call>'


def calls_in(finish="stop", **message):
    answer = Answer()
    answer.feed(json.dumps({"choices": [{"message": message, "finish_reason": finish}]}).encode())
    answer.end()
    return [(call.name, json.loads(call.arguments)) for call in answer.completion().calls]


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content", "content"])
def test_a_call_that_ends_an_unclosed_thought_is_the_answer(field):
    thought = f"<think>It goes in <tool_call> and </tool_call> tags. So:\n\n{CALL}\n"
    assert calls_in(**{field: thought}) == [("search", {"query": "bike shed"})]


@pytest.mark.parametrize(
    "message",
    [
        {"reasoning": CALL, "content": "It is in room 14."},
        {"reasoning": f"{CALL} No, that would not help."},
        {"reasoning": CALL, "finish": "length"},
        {"reasoning": '<tool_call>{"name": "search"</tool_call>'},
        {"reasoning": '<tool_call>["search"]</tool_call>'},
    ],
)
def test_a_call_that_was_only_considered_is_not_made(message):
    assert calls_in(**message) == []
