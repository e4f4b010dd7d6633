"""A question's owner and date, typed in chat or written in a file."""

from datetime import date

import pytest

from minutebook.bot.features.importing.formats.handwritten import read_handwritten
from minutebook.bot.formats.questions import Asked, read_question

TODAY, DUE = date(2026, 12, 16), date(2027, 1, 15)


@pytest.mark.parametrize(
    "when",
    [
        *["15 January 10am PST", "Jan 15, 10:00 UTC+2", "5 p.m. ET on Jan 15", "15 Jan EOD (Pacific time)"],
        *["2027-01-15 17:00 Europe/Berlin", "15 January AoE", "Jan 15 @ 9.30am", "15 Jan 17h00", "5pm jan 15"],
        *[
            "1月15日下午3点",
            "1月15日 10:00",
            "北京时间1月15号晚上八点半前",
            "2027年1月15日（周五）",
            "2027-01-15 (Fri)",
        ],
    ],
)
def test_a_date_may_have_a_time_and_a_zone(when):
    assert read_question(f"Which font? by {when}", TODAY) == Asked("Which font?", None, DUE)


DETAILED = [
    ("要不要租车 — 负责人：李，决定日期：2027-01-15", "要不要租车", "李", DUE),
    ("要不要租车？（負責人：李；決定日期：2027年1月15日）", "要不要租车？", "李", DUE),
    ("要不要租车？责任人：李 期限：1月15日", "要不要租车？", "李", DUE),
    ("要不要租车？@李 1月15日前", "要不要租车？", "李", DUE),
    ("要不要租车？负责人：李，1月15日前决定", "要不要租车？", "李", DUE),
    ("Which font - Owner: Kim, decide by: 15 Jan", "Which font", "Kim", DUE),
    ("Which font? Assignee: Kim | Decision date: 2027-01-15", "Which font?", "Kim", DUE),
    ("Which font? Owner: Kim, due date: 2027-01-15", "Which font?", "Kim", DUE),
    ("Which font? Owner: Kim, 2027-01-15", "Which font?", "Kim", DUE),
    ("logo? @bob", "logo?", "bob", None),
    ("logo? (@Bob Ray)", "logo?", "Bob Ray", None),
    ("logo? @bob by 15 Jan", "logo?", "bob", DUE),
    ("logo? by 15 Jan @bob", "logo?", "bob", DUE),
]
PLAIN = [
    *["logo? @bob said blue", "logo? ask @bob", "Should we hire @bob", "logo? @here", "Mail? kim@example.com"],
    *[
        "Is @bob the owner?",
        "决定日期是哪天",
        "期限多长合适",
        "Which day? Friday",
        "Who: Kim or Bob?",
        "Do we decide by vote",
    ],
]


@pytest.mark.parametrize(("line", "text", "owner", "due"), [*DETAILED, *((line, line, "", None) for line in PLAIN)])
def test_chat_and_files_read_the_same_details(line, text, owner, due):
    asked = read_question(line, TODAY)
    assert (asked.text, (asked.owner or "").lstrip("@"), asked.due) == (text, owner, due)
    (taken,) = read_handwritten("pack.md", f"## Open\n\n- {line}\n", TODAY).taken
    assert (taken.item.text, taken.item.owner.name if taken.item.owner else "", taken.item.due) == (text, owner, due)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("租车？负责人：李，优先级：高", "租车？\n优先级：高"),
        ("Car? Owner: 李; Priority: high", "Car?\nPriority: high"),
    ],
)
def test_an_unknown_label_is_no_part_of_a_name(line, text):
    (taken,) = read_handwritten("pack.md", f"## Open\n\n- {line}\n", TODAY).taken
    assert (taken.item.text, taken.item.owner.name) == (text, "李")
