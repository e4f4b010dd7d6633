"""Who may post in a channel, as each platform says it."""

import pytest

from minutebook.adapters.slack.directory import _posters
from minutebook.bot.ports.platform import Member
from minutebook.storage.records.places import Role
from tests.matrix.state import ALICE, KIM, member, room, setting

MEMBERS = [Member("a", "", Role.ADMIN), Member("b", "", Role.TRUSTED), Member("g", "", Role.GUEST, ("S1",))]


@pytest.mark.parametrize(
    ("limit", "posters"),
    [
        ({"type": [], "user": []}, None),
        ({"type": ["ra"]}, None),
        ({"type": ["regular"]}, {"a", "b"}),
        ({"type": ["admin"], "subteam": ["S1"]}, {"a", "g"}),
        ({"type": ["admin"], "user": ["b"]}, {"a", "b"}),
    ],
)
def test_slack_restricts_posting_by_role_group_and_name(limit, posters):
    assert _posters({"properties": {"posting_restricted_to": limit}}, MEMBERS) == posters


def test_matrix_needs_the_power_level_and_more_than_an_invitation():
    assert room(member(KIM)).info().may_post(KIM)
    assert not room(member(KIM, membership="invite")).info().may_post(KIM)
    assert room(member(KIM), setting("power_levels", events_default=50)).info().posters == {ALICE}


def test_an_encrypted_matrix_room_also_needs_the_level_for_encrypted_events():
    state = member(KIM), setting("power_levels", events={"m.room.encrypted": 50})
    assert room(*state).info().may_post(KIM)
    assert room(*state, setting("encryption")).info().posters == {ALICE}
