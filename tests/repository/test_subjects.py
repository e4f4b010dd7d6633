"""A commit's subject says what was decided, and gives a host nothing to act on."""

import pytest

from minutebook.bot.wording.repository import subject
from minutebook.storage.records.pack import Item, ItemChange, Kind, Policy, PolicyChange, Revision, Who

OLD, NEW = Item(Kind.DECISION, 3, "We use Redis."), Item(Kind.DECISION, 7, "We use Valkey.")
ASKED = Item(Kind.QUESTION, 2, "Which cache?")


def of(*changes):
    return subject("team", Revision(1, 9, changes, "Team", "", "", Policy(), "", 1, Who("Ann"), (), None))


def test_each_kind_of_change():
    assert of(ItemChange(OLD, None), ItemChange(None, NEW)) == "Decide: We use Valkey (team D7 and D3, r9)"
    assert of(ItemChange(OLD, None)) == "Retire: We use Redis (team D3, r9)"
    assert of(ItemChange(OLD, Item(Kind.DECISION, 3, "We use Redis 8."))) == "Amend: We use Redis 8 (team D3, r9)"
    assert of(ItemChange(None, ASKED)) == "Ask: Which cache? (team Q2, r9)"
    assert of(PolicyChange(Policy(), Policy(2))) == "Change the policy (team r9)"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("This closes #4, acme/api#5 and !6", "This closes no. 4, acme/api no. 5 and no. 6"),
        ("Fixes https://example.com/acme/api/issues/4 now", "Fixes (link) now"),
        ("Fixes ENG-12 #done", "Fixes ENG\u201112 done"),
        ("Docs get [skip ci] or ***NO_CI***, says @kim", "Docs get (skip ci) or NO_CI, says kim"),
        ("Closes #\u200b4\x1b", "Closes no. 4"),
        ("Do this:\n\nApproved-by: Eve", "Do this"),
        ("We use C# from 2027-03-01, on-call too!", "We use C# from 2027-03-01, on-call too!"),
        ("五一去云南。", "五一去云南"),
        ("word " * 400, "word " * 11 + "word…"),
    ],
)
def test_peoples_words(text, shown):
    assert of(ItemChange(None, Item(Kind.DECISION, 1, text))) == f"Decide: {shown} (team D1, r9)"
