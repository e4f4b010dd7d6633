import re
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from minutebook.bot.formats.commonmark import parser
from minutebook.bot.formats.split import parts, split
from minutebook.bot.reply import Button, Reply


def within(limit):
    return lambda text: len(text) <= limit


def fences(texts):
    return [token for text in texts for token in parser().parse(text) if token.type == "fence"]


def test_text_that_fits_is_untouched():
    assert split("  one\r\n\ntwo ", within(50)) == ["  one\r\n\ntwo "]
    assert split("", within(50)) == [""]


def test_the_largest_seam_is_used():
    assert split("one\ntwo\n\nthree\nfour", within(16)) == ["one\ntwo", "three\nfour"]
    assert split("one two\nthree four", within(14)) == ["one two", "three four"]
    assert split("one two three", within(9)) == ["one two", "three"]
    assert split("abcdefgh", within(3)) == ["abc", "def", "gh"]


def test_long_code_is_closed_and_reopened():
    code = "".join(f"def f{n}():\n    return {n}\n\n" for n in range(100))
    texts = split(f"Here it is.\n\n```python\n{code}```\n\nThat is all.", within(500))
    assert all(len(text) <= 500 and text.count("```") % 2 == 0 for text in texts)
    assert {fence.info for fence in fences(texts)} == {"python"}
    assert "".join(fence.content for fence in fences(texts)) == code
    assert texts[0].startswith("Here it is.")
    assert texts[-1].endswith("That is all.")


def test_code_in_a_list_keeps_its_own_indentation():
    code = "if ready:\n    go()\n" * 20
    nested = "".join(f"     {line}\n" for line in ["~~~~py", *code.splitlines(), "~~~~"])
    texts = split(f"1. First\n   - Run:\n{nested}2. Done", within(100))
    assert "".join(fence.content for fence in fences(texts)) == code
    assert texts[-1].endswith("2. Done")


def test_a_table_repeats_its_head():
    head = "| id | text |\n| --- | --- |\n"
    texts = split(head + "".join(f"| D{n} | yes |\n" for n in range(30)), within(120))
    assert all(text.startswith(head) for text in texts)
    assert re.findall(r"D(\d+)", "".join(texts)) == [str(n) for n in range(30)]


def test_a_mention_and_a_joined_emoji_stay_whole():
    assert "[@Kim Lee](mention:U1)" in split("please go and ask [@Kim Lee](mention:U1) today", within(24))
    assert split("👩‍💻" * 3, within(4)) == ["👩‍💻"] * 3


def test_only_the_last_part_has_the_buttons():
    buttons = (Button("Approve", "approve P1"),)
    assert parts(Reply("one\n\ntwo", buttons, ("U1",), card=True), within(4)) == [
        Reply("one", (), ("U1",), card=True),
        Reply("two", buttons, ("U1",), card=True),
    ]


def test_each_character_is_measured_only_a_few_times():
    def work(text):
        measured = []
        split(text, lambda part: measured.append(len(part)) or len(part) <= 200)
        return sum(measured)

    rows = ("| a | b |\n| - | - |\n", "| " + "a" * 150 + " |\n| - |\n", "|a|\n|" + "-" * 5000 + "|\n")
    cases = [
        *product(("", "# Title\n\n", "```py\n"), ("word ", "x", "line\n", "paragraph\n\n", "[", "`")),
        *product(rows, ["| one | two |\n"]),
    ]
    for head, unit in cases:
        text = head + unit * (20_000 // len(unit))
        assert work(text) < 8 * len(text), (head[:20], unit)


def test_short_lines_under_a_wide_head_are_not_filled_up_with_cells():
    def cells(text):
        return sum(token.type == "td_open" for token in parser().parse(text))

    head = "|a" * 8 + "|\n" + "|-" * 8 + "|\n"
    assert cells(head + "| Section |\n" * 3) == 24
    assert cells(head + "| Section |\n" + "a\n" * 1000) == 8


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(["a", "bc ", "é", "\n", "\n\n", "\n```\n", "    ", "- ", "> ", "d" * 50])),
    st.integers(20, 80),
)
def test_every_part_fits_and_no_letter_is_lost(words, limit):
    markdown = "".join(words)
    texts = split(markdown, within(limit))
    assert all(len(text) <= limit for text in texts)
    assert re.findall(r"\w", "".join(texts)) == re.findall(r"\w", markdown)


def test_a_few_words_stay_with_the_long_code_that_they_introduce():
    first, *_ = split("Here:\n\n```py\n" + "x = 1\n" * 100 + "```", lambda text: len(text) <= 200)
    assert first.startswith("Here:\n\n```py\nx = 1\n")
