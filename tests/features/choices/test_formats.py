"""Reading a choice, and telling a list of options from a proposal."""

import time
from datetime import date

import pytest

from minutebook.bot.features.choices.formats import (
    as_a_list,
    as_criteria,
    as_decision,
    decides_for,
    options_in,
    read_choice,
)

TODAY = date(2027, 3, 1)


@pytest.mark.parametrize(
    ("text", "question", "options", "details"),
    [
        ("Which CI? options: A; B; C by friday", "Which CI?", "A|B|C", "by friday"),
        ("Which CI? Options: x, y or z; by friday", "Which CI?", "x|y|z", "by friday"),
        ("Which CI? owner @Kim options: x; y", "Which CI? owner @Kim", "x|y", ""),
        ("Which CI? x; y owner @Kim by 3 May", "Which CI?", "x|y", "owner @Kim by 3 May"),
        ("Which CI?\n- x, y; z\n- w\nby friday", "Which CI?", "x, y; z|w", "by friday"),
        ("Which CI?\noptions:\n1. x\n2. y", "Which CI?", "x|y", ""),
        ("Which CI? by friday\nA) x\nB) y", "Which CI? by friday", "x|y", ""),
        ("Lunch: pizza, sushi", "Lunch", "pizza|sushi", ""),
        ("Postgres or MySQL?", "", "Postgres|MySQL", ""),
        ("Budget? 1,000, 2,500 or 10,000", "Budget?", "1,000|2,500|10,000", ""),
        ("Queue? SQS (cheap, but lock-in), Redis", "Queue?", "SQS (cheap, but lock-in)|Redis", ""),
        ("When? options: ship by monday; ship by friday", "When?", "ship by monday|ship by friday", ""),
        ("When? options: Monday; Friday", "When?", "Monday|Friday", ""),
        ("When? 9:00; 10:30", "When?", "9:00|10:30", ""),
        ("Order? options: by name; by size", "Order?", "by name|by size", ""),
        ("Who leads? options: @Kim; @Lee by friday", "Who leads?", "@Kim|@Lee", "by friday"),
        ("用哪个数据库？甲、乙还是丙", "用哪个数据库？", "甲|乙|丙", ""),
    ],
)
def test_a_choice_as_typed(text, question, options, details):
    typed = read_choice(text, TODAY)
    assert (typed.question, "|".join(typed.options), typed.details) == (question, options, details)


@pytest.mark.parametrize("count", [2, 9, 10])
def test_options_come_back_from_the_pack(count):
    options = tuple(f"x; y {number}" for number in range(count))
    assert options_in(as_criteria(options, "")) == options_in(as_criteria(options, "cost")) == options
    assert options_in("one of us has tried it") == ()


@pytest.mark.parametrize(
    "text",
    [
        "one of these: A, B, C",
        "one of the following:\nRedis\nSQS",
        "For CI we use one of these:\n1. Actions\n2. Buildkite",
        "Which queue?\n- Redis\n- SQS",
        "Which queue? Redis or SQS",
        "Which queue? options: Redis, SQS",
        "options:\n- Redis\n- SQS",
        "三选一：甲、乙、丙",
        "用哪个？甲还是乙",
    ],
)
def test_a_list_of_options(text):
    assert as_a_list(text, TODAY)


@pytest.mark.parametrize(
    "text",
    [
        "We support these browsers: Chrome, Firefox, Safari",
        "these three things:\n- Tabs\n- Squash merges\n- No Friday deploys",
        "- Tabs\n- Squash merges",
        "Do we ship on Fridays? No, never.",
        "We use Redis.\noptions: SQS; Kafka",
        "Which queue? Redis.\nwhy: we run it\ntopic: infra",
        "One of us is on call, day or night.",
        "Deploys need a yes from Kim or Lee.",
        "支持的浏览器：甲、乙、丙",
    ],
)
def test_a_proposal_that_only_looks_like_one(text):
    assert as_a_list(text, TODAY) is None


@pytest.mark.parametrize("piece", ["(", ",", " or ", "; by", "\nby friday", "one of ", "?"])
def test_a_long_message_is_read_quickly(piece):
    began = time.process_time()
    as_a_list("Which? " + piece * (40_000 // len(piece)), TODAY)
    assert time.process_time() - began < 1


@pytest.mark.parametrize(
    ("question", "decision"),
    [
        ("Which CI?", "Go (Which CI?)"),
        ("Which language? It must be fast.", "Go (Which language? It must be fast)"),
        ("用哪种语言？", "Go（用哪种语言？）"),
        ("أي لغة؟", "Go (أي لغة؟)"),
        ("Language", "Language: Go"),
        ("语言", "语言：Go"),
        ("The language of every service that we write", "Go (The language of every service that we write)"),
        ("Go or Rust?", "Go"),
    ],
)
def test_a_decision_leads_with_its_winner_and_is_known_by_it(question, decision):
    assert as_decision(question, ("Go", "Rust"), "Go") == decision
    assert (decides_for(decision, "Go"), decides_for(decision, "Rust")) == (True, False)
    assert decides_for(f"{question} Go", "Go")


@pytest.mark.parametrize(
    ("question", "winner", "decision"),
    [
        ("Which CI?", "Drone (hosted)", "Drone (hosted) — Which CI?"),
        ("Which CI (for now)?", "Drone", "Drone — Which CI (for now)?"),
        ("用哪个？", "云端（托管）", "云端（托管）——用哪个？"),
    ],
)
def test_a_decision_never_doubles_its_brackets(question, winner, decision):
    assert as_decision(question, (), winner) == decision
    assert decides_for(decision, winner)
