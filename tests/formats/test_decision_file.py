import random
from dataclasses import replace
from datetime import date

import pytest
from markdown_it import MarkdownIt

from minutebook.bot.formats.decision_file import DecisionError, read_decision, write_decision
from minutebook.storage.records.pack import Former, Item, Kind, Record

RECORD = Record(
    why="One less system to run",
    instead_of=("SQS (lock-in)", "Redis streams"),
    topic="infra",
    paths=("src/queue/**", "deploy/queue.yml"),
    replaces=(3,),
    until=date(2027, 1, 5),
    review=date(2026, 9, 1),
    decided=date(2026, 3, 2),
    source="https://example.com/notes",
    title="The job queue",
    context="We have:\n\n- Postgres\n- no Redis",
)
D7 = Item(Kind.DECISION, 7, "We use Postgres for the job queue.", record=RECORD)
PIECES = ["\n", "\n\n", "## Status", "# ", "- ", "1. ", "```", "\n```\nx\n```\n", "---", "===", "<b>", "\\", "`", ", "]
PIECES += ["&#x41;", "Topic: x", "word", "  ", "|", "**", "> ", "\u2028", "<!--", "决定", "- Date: 1"]


def test_a_record_reads_back_whole():
    assert read_decision(write_decision(D7)).item == D7
    assert read_decision(write_decision(D7).replace("\n", "\r\n")).item == D7
    bare = Item(Kind.DECISION, 1, "We deploy on Tuesdays.")
    assert read_decision(write_decision(bare)).item == bare


@pytest.mark.parametrize(
    ("left", "successors", "status"),
    [(date(2026, 5, 1), (9,), "superseded"), (date(2027, 1, 6), (), "ended"), (date(2027, 1, 5), (), "removed")],
)
def test_the_file_says_how_a_decision_left(left, successors, status):
    found = read_decision(write_decision(Former(D7, 12, left, successors)))
    assert (found.item, found.status, found.successors) == (D7, status, successors)


def test_any_text_reads_back_and_adds_no_heading():
    chance = random.Random(1)

    def text():
        return "".join(chance.choices(PIECES, k=6)).strip() or "x"

    for _ in range(300):
        texts = {name: text() for name in ("why", "topic", "source", "title", "context")}
        item = replace(D7, text=text(), record=replace(RECORD, instead_of=(text(), text()), paths=(text(),), **texts))
        written = write_decision(item)
        assert read_decision(written).item == item
        assert sum(token.type == "heading_open" for token in MarkdownIt().parse(written)) == 6


def test_a_bad_value_is_refused_with_its_line():
    with pytest.raises(DecisionError, match="Line 8: write this like `Until: 2027-03-31`"):
        read_decision(write_decision(D7).replace("Until: 2027-01-05", "Until: 5/1"))
