from datetime import date

import pytest

from minutebook.bot.formats.questions import Asked, read_question
from minutebook.bot.formats.wishes import as_decision, read_wishes

MONDAY, FRIDAY = date(2027, 3, 1), date(2027, 3, 5)


def read(text):
    return [" ".join(filter(None, (wish.verb, wish.target, wish.text))) for wish in read_wishes(text)]


@pytest.mark.parametrize(
    "text",
    [
        "- A\n- B",
        "•A\n•B",
        "1. A\n2) B",
        "1、A\n2、B",
        "（1）A\n（2）B",
        "① A\n② B",
        "- [ ] A\n- [ ] B",
        "these:\n• A\n• B",
        "the following two things:\n\n1. “A”\n2. “B”",
        "“A\nB”",
        "> - A\n> - B",
    ],
)
def test_a_pasted_list_is_one_change_a_line(text):
    assert read(text) == ["decision A", "decision B"]


@pytest.mark.parametrize(
    ("text", "wishes"),
    [
        ("“We pair.”", ["decision We pair."]),
        ("「周五发布」", ["decision 周五发布"]),
        ("delete d1", ["remove D1"]),
        ("to remove D1 because we moved", ["remove D1"]),
        ("drop D1 and D2, because we moved", ["remove D1", "remove D2"]),
        ("删除Ｄ１、Ｄ２", ["remove D1", "remove D2"]),
        ("change Ｄ１：周一，不是周二", ["change D1 周一，不是周二"]),
        ("replace D1 with “We pair”", ["change D1 We pair"]),
        ("to change D1 - We pair", ["change D1 We pair"]),
        ("change D1 tomorrow is off", ["change D1 tomorrow is off"]),
        ("answer to Q1: Ours", ["answer Q1 Ours"]),
        ("answer Q1 yes", ["answer Q1 yes"]),
        ("close Q1", ["answer Q1"]),
        ("quorum 2", ["policy quorum 2"]),
        ("approvers @kim and @lee", ["policy approvers @kim and @lee"]),
    ],
)
def test_a_change_is_read_however_it_is_typed(text, wishes):
    assert read(text) == wishes


@pytest.mark.parametrize(
    "text",
    [
        "“Done” means “deployed”",
        "update Q3 targets monthly",
        "close Q4 books by January",
        "drop 4",
        "polİcy quorum 2",
        "remove D1 from the wiki",
        "quorum matters to us",
        "1.5 days is the limit",
        "Releases go like this:\n1. tag\n2. push",
    ],
)
def test_a_decision_is_kept_as_it_is(text):
    assert read(text) == [f"decision {text}"]


@pytest.mark.parametrize(
    ("question", "answer", "decision"),
    [
        ("Do we pair?", "yes", "Do we pair? yes"),
        ("Do we pair?", "No, not before March.", "Do we pair? No, not before March."),
        ("Host", "Our own", "Host: Our own"),
        ("谁负责？", "小王", "谁负责？ 小王"),
        ("Do we pair?", "No meetings on Fridays.", "No meetings on Fridays."),
        ("Do we pair?", "No-one pairs on Fridays.", "No-one pairs on Fridays."),
        ("何时发布？", "我们每周五发布。", "我们每周五发布。"),
    ],
)
def test_an_answer_that_cannot_stand_alone_takes_its_question_along(question, answer, decision):
    assert as_decision(question, answer) == decision


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("Which host? owner: Dan, deadline: friday", Asked("Which host?", "Dan", FRIDAY)),
        ("“Which host?” (owner @dan, by friday)", Asked("Which host?", "@dan", FRIDAY)),
        ("谁负责部署？负责人：@dan，截止周五", Asked("谁负责部署？", "@dan", FRIDAY)),
        ("负责人是谁？", Asked("负责人是谁？")),
        ("截止日期是哪天", Asked("截止日期是哪天")),
        ("deadline for the launch", Asked("deadline for the launch")),
        ("owner dan", Asked("", "dan")),
        ("who is the owner now", Asked("who is the owner now")),
        ("Which order (by name)", Asked("Which order (by name)")),
    ],
)
def test_a_questions_details_are_read_however_they_are_typed(text, asked):
    assert read_question(text, MONDAY) == asked
