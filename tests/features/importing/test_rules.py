from dataclasses import replace
from datetime import UTC, datetime

import pytest

from minutebook.bot.features.importing.formats.found import Found, Origin, Taken
from minutebook.bot.features.importing.rules import plan_import
from minutebook.storage.records.pack import Item, ItemChange, Kind, Pack, Policy, PurposeChange, Revision, Who
from minutebook.storage.records.review import Proposal

NOW = datetime(2026, 1, 1, tzinfo=UTC)
D1 = Item(Kind.DECISION, 1, "Use Go.\nRecord: adr/1.md")
ADDED = (ItemChange(None, D1),)
WAITING = [Proposal(1, 4, ADDED, None, "import", NOW, NOW)]
HISTORY = [Revision(1, 1, ADDED, "", "", "", Policy(), "", 1, Who("Kim"), (), NOW)]


def plan(*texts, items=(), waiting=(), history=(), **found):
    taken = tuple(Taken(Origin("file"), Item(Kind.DECISION, 0, text)) for text in texts)
    result = plan_import(Found(taken, **found), Pack("", items=items), waiting, history, 50)
    return [change for _, change in result.changes], [left.reason for left in result.left]


@pytest.mark.parametrize("text", [D1.text, "use  GO", "Use Go.\nRecord: https://example.com/1.md"])
@pytest.mark.parametrize(
    ("seen", "reason"),
    [
        ({"items": (D1,), "history": HISTORY}, "already in the pack as D1"),
        ({"waiting": WAITING}, "already waiting in P4"),
        ({"history": HISTORY}, "was D1, which has since been changed or removed"),
    ],
)
def test_what_the_project_has_seen_is_not_proposed_again(text, seen, reason):
    assert plan(text, **seen) == ([], [reason])


def test_an_entry_is_taken_once():
    changes, reasons = plan("Use Go", "Use go.")
    assert (len(changes), reasons) == (1, ["repeats an earlier entry"])


def test_an_edited_record_changes_its_item():
    text = "Use Rust.\nRecord: adr/1.md"
    assert plan(text, items=(D1,)) == ([ItemChange(D1, replace(D1, text=text))], [])
    assert plan(text, waiting=WAITING) == ([], ["P4 already waits with a change for this record"])


def test_a_retired_record_removes_its_item_once():
    assert plan(items=(D1,), retired=("adr/1.md", "adr/2.md")) == ([ItemChange(D1, None)], [])
    removal = [replace(WAITING[0], changes=(ItemChange(D1, None),))]
    assert plan(items=(D1,), waiting=removal, retired=("adr/1.md",)) == ([], [])


def test_an_entry_that_is_too_long_does_not_stop_the_others():
    changes, (reason,) = plan("x" * 51, "Short")
    assert [change.after.text for change in changes] == ["Short"]
    assert "MINUTEBOOK_ITEM_CHARACTERS" in reason


def test_a_purpose_is_proposed_once():
    changes, _ = plan(purpose="Launch")
    assert changes == [PurposeChange("", "Launch")]
    assert plan(purpose="Launch", waiting=[replace(WAITING[0], changes=tuple(changes))])[0] == []
