import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from minutebook.bot.formats.layout import SIGNPOST
from minutebook.bot.formats.revision import RevisionError, read_revision, write_revision
from minutebook.bot.rules.changes import apply, between, inverse, numbered, stale
from minutebook.storage.records.pack import Item, ItemChange, Kind, Policy, Revision, Who
from tests.formats.test_pack import PACK, any_pack, outline, someone

AT = datetime(2026, 3, 2, 9, 30, 1, 500, tzinfo=UTC)
ADD = ItemChange(None, Item(Kind.DECISION, 3, "Fridays off."))
FILE = write_revision(Revision(1, 4, (ADD,), "Acme", "", "", Policy(), "ab", 5, Who("Ann"), (Who("Bo"),), AT))


def test_any_revision_reads_back_exactly_and_forges_nothing():
    rng = random.Random(3)
    for _ in range(100):
        new = any_pack(rng)
        header = (new.title, new.purpose, new.owner, new.policy)
        people = (someone(rng), (someone(rng),))
        revision = Revision(7, 2, between(PACK, new), *header, "ab", 3, *people, AT, {"P": 3, "D": 7})
        text = write_revision(replace(revision, id=9, commit="c", pushed=True))
        assert read_revision(text, 7) == read_revision(text.replace("\n", "\r\n"), 7) == revision
        assert [shape for shape, _ in outline(text)].count("heading_open") == 3


def test_a_revision_tells_people_what_happened():
    assert "- Proposed by: Ann\n- Approved by: Bo\n- Published: 2026-03-02 09:30 UTC" in FILE
    assert "- Add D3: Fridays off." in FILE


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (FILE[:-40], "no readable record"),
        ("Notes", "no readable record"),
        (FILE.replace('"format": 1', '"format": 99'), "newer minutebook"),
        (FILE.replace('"proposal": 5', '"proposal": "soon"'), "`proposal`"),
        (FILE.replace('500Z"', '500"'), "without a zone"),
    ],
)
def test_a_damaged_revision_is_refused_with_the_cause(text, problem):
    with pytest.raises(RevisionError, match=problem):
        read_revision(text, 1)


def test_the_signpost_stays_short():
    assert len(SIGNPOST.splitlines()) < 30


def test_the_changes_between_two_packs_lead_from_one_to_the_other():
    new = any_pack(random.Random(4))
    changes = between(PACK, new)
    assert not stale(PACK, changes)
    assert not between(apply(PACK, changes), new)
    assert stale(new, changes) == tuple(change for change in changes if change.before is not None)


def test_an_undone_removal_comes_back_under_a_new_id():
    removal = ItemChange(PACK.items[0], None)
    back, counters = numbered(inverse([removal]), {"D": 2, "Q": 1})
    decisions = apply(apply(PACK, [removal]), back).section(Kind.DECISION)
    assert [(item.id, item.text) for item in decisions] == [
        ("D2", "Prices are in euros."),
        ("D3", "We deploy on Tuesdays."),
    ]
    assert counters == {"D": 3, "Q": 1}
