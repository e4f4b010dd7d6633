from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from markdown_it import MarkdownIt

from minutebook.bot.formats.pack import pack_hash, read_pack, write_pack
from minutebook.bot.formats.revision import RevisionError, read_revision, write_revision
from minutebook.bot.formats.survey import edit_of
from minutebook.storage.records.pack import Item, ItemChange, Kind, Pack, Policy, Record, Revision, Who
from tests.formats.test_decision_file import D7, RECORD

KIM = Who("Kim", "slack:T1/U1")
D1 = Item(Kind.DECISION, 1, "We deploy on Tuesdays.", record=Record(why="Quiet day"), added=date(2026, 2, 1))
ITEMS = (D1, D7, Item(Kind.QUESTION, 1, "Which host?", owner=KIM))
PACK = Pack(
    "Acme", 3, date(2026, 3, 2), items=ITEMS, policy=Policy(approvers=(KIM, Who("", "x/--> y", True))), format=2
)


def proposed(old, new):
    assert old in write_pack(PACK)
    return edit_of(PACK, write_pack(PACK).replace(old, new).encode())


@pytest.mark.parametrize("field", Record.__slots__)
def test_the_hash_covers_every_field_of_a_record(field):
    without = replace(D7, record=replace(RECORD, **{field: getattr(Record(), field)}))
    assert pack_hash(replace(PACK, items=(D1, without, ITEMS[2]))) != pack_hash(PACK)


def test_the_file_alone_gives_its_hash():
    assert pack_hash(read_pack(write_pack(PACK))) == pack_hash(PACK)


def test_accounts_read_back_and_are_not_rendered():
    assert read_pack(write_pack(PACK)).policy == PACK.policy
    tokens = MarkdownIt().parse(write_pack(PACK))
    shown = "".join(part.content for token in tokens for part in token.children or () if part.type == "text")
    assert "Kim" in shown
    assert "U1" not in shown


@pytest.mark.parametrize("topic", ["infra", "Open", "change rule:", "Topic: x", "C#", "<b>", "部署"])
def test_a_pack_that_nobody_edited_proposes_nothing(topic):
    pack = replace(PACK, items=(replace(D1, record=Record(topic=topic)), *ITEMS[1:]))
    assert edit_of(pack, write_pack(pack).encode()) is None
    assert edit_of(pack, write_pack(pack, today=date(2030, 1, 1)).encode()) is None
    assert edit_of(pack, write_pack(pack).rpartition("<!--")[0].encode()) is None


@pytest.mark.parametrize(
    ("old", "new", "fields"),
    [
        ("Until: 2027-01-05", "Until: 2027-02-01", {"until": date(2027, 2, 1)}),
        ("  - Until: 2027-01-05\n", "", {"until": None}),
        ("### infra\n", "", {"topic": ""}),
        (
            "`deploy/queue.yml`",
            "docs/*, `a,b`\n  - Why: Cheap",
            {"paths": ("src/queue/**", "docs/*", "a,b"), "why": "Cheap"},
        ),
    ],
)
def test_an_edited_field_keeps_the_rest_of_the_record(old, new, fields):
    assert proposed(old, new).changes == (ItemChange(D7, replace(D7, record=replace(RECORD, **fields))),)


def test_a_new_entry_takes_the_topic_that_it_stands_under():
    added = Item(Kind.DECISION, 0, "Keys rotate.", record=Record(topic="security"))
    assert proposed("## Proposed", "### security\n- Keys rotate.\n## Proposed").changes == (ItemChange(None, added),)


def test_a_record_cannot_be_slipped_into_a_revision_whose_hash_would_not_cover_it():
    at = datetime(2026, 3, 2, tzinfo=UTC)
    revision = Revision(1, 1, (ItemChange(None, D7),), "Acme", "", "", Policy(), "", 1, KIM, (KIM,), at, format=2)
    assert read_revision(write_revision(revision), 1) == revision
    with pytest.raises(RevisionError, match="format cannot hold"):
        read_revision(write_revision(replace(revision, format=1)), 1)
