import re
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minutebook.bot.features.importing.formats.handwritten import read_handwritten
from minutebook.bot.formats.pack import write_pack
from minutebook.storage.records.pack import Item, ItemChange, Kind, Pack, Pending, Who

TODAY = date(2026, 12, 16)
ENGLISH = ["Agreed", "Proposed", "Open", "Privacy boundaries", "Change rule", "Notes"]
NAMES = [
    ENGLISH,
    [name.upper() for name in ENGLISH],
    ["decisions", "pending decisions", "open questions", "do not share", "change process", "other"],
    ["已达成共识", "提议中", "待解决问题", "隐私边界", "变更规则", "备注"],
    [
        "✅ Agreed / 已确认",
        "提案（Proposed）",
        "Open (with owners)",
        "隱私邊界 Privacy",
        "Change rule",
        "Links",
    ],
]
HEADINGS = [
    "## {}",
    "##{} ##",
    "{}\n---",
    "**{}**",
    "**{}:**",
    "{}:",
    "{}",
    "3. {}",
    "二、{}",
    "【{}】",
    "== {} ==",
]
BULLETS = [
    "- ",
    "* ",
    "• ",
    "1. ",
    "1) ",
    "（1）",
    "1、",
    "– ",
    "- [ ] ",
    "  - ",
    "\t•\t",
    "D1: ",
    "- **D1** ",
    "",
]
CONTENT = [
    ["Ship on Tuesdays.", "用 Postgres。"],
    ["Ship daily."],
    ["Who pays?"],
    ["Salaries."],
    ["Two agree."],
    ["Hi."],
]


def read(text):
    return read_handwritten("pack.md", text, TODAY)


def items(text):
    return [f"{taken.item.kind}:{taken.item.text}" for taken in read(text).taken]


def check(names=ENGLISH, heading="## {}", bullet="- "):
    sections = [
        "\n".join([heading.format(n), *(bullet + e for e in each)]) for n, each in zip(names, CONTENT, strict=True)
    ]
    text = "\n\n".join(["Acme and us", "# Context Pack", "Version: 2\nPurpose: Launch", *sections])
    assert items(text) == ["D:Ship on Tuesdays.", "D:用 Postgres。", "Q:Who pays?", "B:Salaries."]
    assert read(text).purpose == "Launch"
    assert {"Acme and us", "Version: 2", "Ship daily.", "Two agree.", "Hi."} <= {e.text for e in read(text).left}


@pytest.mark.parametrize("heading", HEADINGS)
def test_reads_any_style_of_heading_in_either_language(heading):
    for names in NAMES:
        check(names, heading)


@pytest.mark.parametrize("bullet", BULLETS)
def test_reads_any_style_of_bullet(bullet):
    check(bullet=bullet)


@pytest.mark.parametrize(
    "rest",
    [
        "## Proposed\n- Maybe",
        "### Proposed\n- Maybe",
        "Proposed:\n- Maybe",
        "Proposed\n- Maybe",
        "Proposed: Maybe",
        "- Proposed\n  - Maybe",
        "### Still under review\n- Maybe",
        "## Proposed\n### Decisions\n- Maybe",
        "## Decisions (proposed)\n- Maybe",
        "## Decisions we have not made\n- Maybe",
        "## Rejected decisions\n- Maybe",
        "## Ideas\n- Maybe",
        "## Ideas\n### Decisions for later\n- Maybe",
        "- Maybe (proposed by Kim)",
        "- [pending] Maybe",
        "- Maybe\n  - Status: rejected",
        "- ~~Maybe~~",
        "<!--\n- Maybe\n-->",
        "\n| Decision | Status |\n|--|--|\n| Maybe | draft |",
        "\nMaybe this is only a remark.",
    ],
)
def test_what_is_not_agreed_is_listed_and_never_taken(rest):
    text = f"# Pack\n## Agreed\n- Sure\n{rest}\n"
    assert items(text) == ["D:Sure"]
    assert any("Maybe" in left.text for left in read(text).left)


def test_says_where_and_why():
    (left,) = read("## Agreed\n- Sure\n\n## Proposed\n- Maybe\n").left
    assert (str(left.origin), left.text) == ("pack.md:5", "Maybe")
    assert "only proposed" in left.reason


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Agreed\n- One that\n  wraps\n  - and nests\n- Two", ["D:One that wraps\n- and nests", "D:Two"]),
        ("## Agreed\n- Run:\n  ```\n  ## Open\n  ```", ["D:Run:\n```\n## Open\n```"]),
        ("## Agreed\n- One\n```\n## Open\n- Two?", ["D:One ```", "Q:Two?"]),
        (
            "## Agreed\n### Open source\n- Use MIT\n### Use Go\nIt is fast.",
            ["D:Open source: Use MIT", "D:Use Go\n\nIt is fast."],
        ),
        ("# Team decisions\n## Agreed\n- One\n## Notes\n- Two", ["D:One"]),
        ("# Team decisions\n- One", ["D:One"]),
        ("## Agreed\nWe agreed on these:\n- One (draft PRs too)", ["D:One (draft PRs too)"]),
        ("1. Agreed\n1.1 One\n1.2 Two\n\n2. Open\n2.1 Three?", ["D:One", "D:Two", "Q:Three?"]),
        ("Agreed:\n1. One\n\n2. Two:\n- Three", ["D:One", "D:Two:", "D:Three"]),
        ("## Open\n**Wait, due to rain?**\nOwner: Kim", ["Q:Wait, due to rain?"]),
        ("\x1b[1m## Agreed\x1b[0m\n-\u00a0One\u200b", ["D:One"]),
        ("# Draft pack\n## Agreed\n- One\n## Open\n- None", ["D:One"]),
        ("Agreed: One\nProposed: Two\nOpen: Three?", ["D:One", "Q:Three?"]),
        ("- Agreed\n  - One\n  - Two\n- Open\n  - Three?", ["D:One", "D:Two", "Q:Three?"]),
        (
            "## Agreed\n- Privacy\n- 1.5 days\n- Q1 is for hiring",
            ["D:Privacy", "D:1.5 days", "D:Q1 is for hiring"],
        ),
        ("## Agreed\nUse Go\nUse Git\n- - -\n## Open\n- [x] Done?", ["D:Use Go", "D:Use Git"]),
    ],
)
def test_entries_keep_their_shape(text, expected):
    assert items(text) == expected


@pytest.mark.parametrize(
    "entry",
    [
        "- Who pays?\n  - Owner: Kim\n  - Due: 2027-03-03\n  - Criteria: cost (net)",
        "- Who pays? (owner: @Kim, due 3 March, criteria: cost (net))",
        "Q1. Who pays? — **Owner:** Kim; **Deadline:** March 3rd; Decision criteria: cost (net)",
        "1、Who pays?（负责人：Kim，截止日期：3月3日，判断标准：cost (net)）",
        "* Who pays?\n  * **Owner**: Kim\n  * **Due**: 3 March\n  * **Criteria**: cost (net)",
        "- [O1] Who pays? — owner Kim — due 2027-03-03 — criteria: cost (net)",
        "- Who pays? Owner: Kim, by 3 March. Criteria: cost (net)",
        "Who pays?\nOwner: Kim\nDue: 3 Mar\nCriteria: cost (net)",
        "|#|Owner|Question|Due|Criteria|\n|-|-|-|-|-|\n| Q1 | Kim | Who pays? | 3 March | cost (net) |",
    ],
)
def test_reads_a_questions_details(entry):
    (taken,) = read(f"## Open\n{entry}").taken
    assert taken.item == Item(Kind.QUESTION, 0, "Who pays?", Who("Kim"), date(2027, 3, 3), "cost (net)")


def test_an_ambiguous_date_is_kept_as_text_and_reported():
    found = read("## Open\n- Who pays? Due: 03/04")
    assert found.taken[0].item == Item(Kind.QUESTION, 0, "Who pays?\nDue: 03/04")
    assert "2027-03-04 or 2027-04-03" in found.left[0].reason


def test_a_date_without_a_year_counts_from_the_headers_date():
    assert read("Date: 2025-01-10\n## Open\n- Who? Due: 3 March").taken[0].item.due == date(2025, 3, 3)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text(min_size=1) | st.sampled_from(["x (proposed)", "None", "a\n## Open\n- b", "Owner: Kim"]))
def test_reads_minutebooks_own_output_exactly(text):
    decision = Item(Kind.DECISION, 3, f"A {text} z")
    question = Item(Kind.QUESTION, 1, "Who?", Who("Kim", "slack:T1/U2"), TODAY, "Cost")
    pending = [Pending(4, (ItemChange(None, Item(Kind.DECISION, 0, "Maybe")),), "Kim", "Lee")]
    found = read(write_pack(Pack("Acme", 2, TODAY, "Launch", items=(decision, question)), pending))
    assert [taken.item for taken in found.taken] == [replace(decision, number=0), replace(question, number=0)]
    assert found.purpose == "Launch"
    assert any("Maybe" in left.text and "only proposed" in left.reason for left in found.left)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([*HEADINGS, *(f"{b}{{}}" for b in BULLETS), "| {} |", "```", ""]),
            st.sampled_from([*ENGLISH, *[""] * 9]),
        )
    )
)
def test_no_line_is_dropped_silently(shapes):
    text = "\n".join(shape.format(name or f"marker{n}x") for n, (shape, name) in enumerate(shapes))
    found = repr(read(text))
    assert set(re.findall(r"marker\d+x", text)) == set(re.findall(r"marker\d+x", found))
