import pytest

from minutebook.bot.features.importing.formats.decision_records import (
    as_decision,
    looks_like_record,
    read_record,
    with_supersessions,
)
from minutebook.bot.features.importing.formats.found import Left
from minutebook.bot.features.importing.formats.statuses import Standing

BODY = "## Context\n\nWe need a store.\n\n## Decision\n\nWe will use\nPostgres.\n\n## Consequences\n\nBackups.\n"
FORMS = {
    "nygard": "# 4. Pick a store\n\nDate: 2024-01-01\n\n## Status\n\n{}\n\n" + BODY,
    "status last": "# ADR-004: Pick a store\n\n" + BODY + "\n## Status\n{}\n",
    "madr 2": "# Pick a store\n\n* Status: {}\n* Deciders: Kim\n\n" + BODY,
    "madr 4": '---\n# Optional.\nstatus: "{}"\ndate: 2024-01-01\n---\n# Pick a store\n\n' + BODY,
    "toml": '+++\ntitle = "Pick a store"\nstatus = "{}"\n+++\n' + BODY,
    "bold": "# Pick a store\n\n**Date**: 2024-01-01 · **Status:** {}\n\n" + BODY,
    "in the heading": "# Pick a store\n\n## Status: {}\n\n" + BODY,
    "table of fields": "# Pick a store\n\n| | |\n|--|--|\n| **Status** | {} |\n| Date | 2024 |\n\n" + BODY,
    "table of columns": "# Pick a store\n\n| Status | Date |\n|--|--|\n| {} | 2024 |\n\n" + BODY,
    "table without bars": "# Pick a store\n\nStatus | {}\n---|---\nDate | 2024\n\n" + BODY,
    "at the foot": "# Pick a store\n\n" + BODY + "\n---\n**Status**: {}\n",
    "one word": "# Pick a store\n\n*{}*\n\n" + BODY,
    "title section": "# ADR 4\n## Title\nPick a store\n## Status\n{}\n" + BODY,
    "underlined": "Pick a store\n=====\n\nStatus\n------\n{}\n\nDecision\n-----\nWe will use Postgres.\n",
    "asciidoc": "= Pick a store\n\n== Status\n\n{}\n\n== Decision\n\nWe will use Postgres.\n",
    "anchors": "# Pick a store {{#pick}}\n\n## Status {{#status}}\n\n{}\n\n" + BODY,
    "plain": "Pick a store\r\n\r\nSTATUS\r\n{}\r\n\r\nDecision:\r\nWe will use Postgres.\r\n",
    "fields only": "# Pick a store\n\nStatus: {}\n\n**Decision:** We will use Postgres.\n",
    "chinese": "# Pick a store\n\n## 状态\n\n{}\n\n## 决策\n\nWe will use Postgres.\n",
}
STATUSES = {
    Standing.ACCEPTED: [
        *[
            "ACCEPTED",
            "✅ Approved on 3 March",
            "accepted; supersedes ADR-2",
            "已接受",
            "Proposed → Accepted",
        ],
        "Accepted\n\nSupersedes [2. Rejected requests](0002-x.md)",
        "Accepted\n\nSuperseded by: none",
        "Accepted\n\nWe talked about the rejected option at length.",
        "2024-01-01 proposed\n2024-02-01 accepted",
        "- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded",
    ],
    Standing.PENDING: [
        "Pending",
        "Draft",
        "Not yet accepted",
        "Proposed\n\nIt will be accepted in May.",
        "未通过",
    ],
    Standing.REJECTED: ["Rejected", "Withdrawn", "Decided against", "已拒绝"],
    Standing.SUPERSEDED: [
        *["Deprecated", "Partly superseded", "Accepted (superseded by 7)", "~~Accepted~~ Obsolete"],
        "Accepted\n\nSuperceded by [7. Other](0007-other.md)",
    ],
    Standing.UNCLEAR: [
        *["Purple", "Accepted, pending review", "Accepted?", "Proposed\nAccepted", "Will be accepted"],
        *["{proposed | rejected | accepted | superseded by ADR-1}", "Accepted → Proposed"],
    ],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("standing", [Standing.ACCEPTED, Standing.REJECTED])
def test_reads_each_form_of_record(form, standing):
    record = read_record("0004-store.md", FORMS[form].format(standing))
    assert (record.title, record.status, record.standing) == ("Pick a store", standing, standing)
    assert record.decision == ("We will use Postgres.",)


@pytest.mark.parametrize(("status", "meant"), [(s, meant) for meant, each in STATUSES.items() for s in each])
def test_reads_a_status_in_the_teams_words(status, meant):
    assert read_record("0004-store.md", FORMS["nygard"].format(status)).standing is meant


@pytest.mark.parametrize(
    ("file", "top"),
    [
        ("4-a.md", "# Store\n\nStatus: accepted\n\n> **Superseded by [ADR 9](9-b.md)**\n"),
        ("4-a.md", "---\nstatus: accepted\nsuperseded_by:\n  - 9\n---\n# Store\n"),
        ("4-a.md", "# [Deprecated] Store\n\nStatus: accepted\n"),
        ("superseded/4-a.md", "# Store\n"),
    ],
)
def test_a_mark_of_retirement_outweighs_the_status(file, top):
    assert read_record(file, top + BODY).standing is Standing.SUPERSEDED


def test_a_title_about_replacing_something_is_no_status():
    record = read_record("4-a.md", "# Mongo replaced by Postgres\nStatus: accepted\n" + BODY)
    assert record.standing is Standing.ACCEPTED


def test_a_status_in_an_example_or_an_option_is_not_the_records():
    text = "# Store\n\n```\nStatus: accepted\n```\n<!-- Status: accepted -->\n"
    text += f"## Options\nStatus: accepted\n{BODY}"
    assert read_record("0004-store.md", text).standing is Standing.UNSTATED


@pytest.mark.parametrize(
    ("status", "old"),
    [
        ("Accepted\n\nSupersedes [1. Old](0001-old.md)", Standing.SUPERSEDED),
        ("accepted; supersedes ADR-0001", Standing.SUPERSEDED),
        ("Proposed\n\nSupersedes ADR-0001", Standing.ACCEPTED),
        ("Accepted\n\nSupersedes: none. See ADR-0001", Standing.ACCEPTED),
    ],
)
def test_an_accepted_record_retires_the_one_that_it_supersedes(status, old):
    files = {"a/0001-old.md": "Accepted", "b/0001-other.md": "Accepted", "a/0002-new.md": status}
    records = with_supersessions([read_record(f, FORMS["nygard"].format(s)) for f, s in files.items()])
    assert [record.standing for record in records[:2]] == [old, Standing.ACCEPTED]


@pytest.mark.parametrize("file", ["README.md", "index.md", "0000-template.md", "adr-template-bare.md"])
def test_indexes_and_templates_are_not_records(file):
    assert isinstance(read_record(file, FORMS["nygard"].format("Accepted")), Left)


@pytest.mark.parametrize("file", ["0007-template-engine.md", "0007-store/README.md", "store.md"])
def test_a_record_may_be_named_like_one(file):
    assert read_record(file, FORMS["nygard"].format("Accepted")).standing is Standing.ACCEPTED


def test_other_documents_are_not_records():
    assert "not a decision record" in read_record("notes.md", "# Notes\n\nHello.\n").reason
    assert not looks_like_record("# Pack\n## Context\nUs.\n## Decisions\n- One\n")


def test_an_item_is_the_title_the_decision_and_a_link():
    text = "# Store\n## Decision Outcome\nUse it:\n\n```sh\n# run\n  it\n```\n\n### Consequences\n* Good\n"
    taken, left = as_decision(read_record("4-a.md", text), "adr/4-a.md", 2000)
    assert taken.item.text == "Store\nUse it:\n\n```sh\n# run\n  it\n```\nRecord: adr/4-a.md"
    assert left is None


@pytest.mark.parametrize("decision", ["word " * 100, "Short.\n\n" + "word " * 100, "字" * 500])
def test_a_long_decision_is_cut_and_says_so(decision):
    taken, left = as_decision(read_record("4-a.md", f"# Store\n## Decision\n{decision}"), "4-a.md", 100)
    assert len(taken.item.text) <= 100
    assert taken.item.text.endswith("[…]\nRecord: 4-a.md")
    assert "100 characters" in left.reason
