"""Direct messages to someone else, and reactions, with piped lines."""

# The fixture is imported.
# ruff: noqa: F811

import re

import pytest

from tests.terminal.test_chat import chat  # noqa: F401 (fixture)


@pytest.mark.needs("chasing")
def test_a_request_to_bob_is_marked_kept_unread_and_pressed_from_the_channel(chat):
    out = chat("/propose We deploy on Tuesdays.", "ask @bob P1")
    [number] = re.findall(r"\[(\d+)\] Alex · bob's DM with Alex", out)
    assert f"/as bob, then /press {number} approve" in out
    out = chat(f"/press {number} approve", "/as bob", f"/press {number} approve", "/as carol", "/as bob")
    assert "That is in bob's direct message" in out
    assert f"[{number}] Alex · DM with Alex · unread" in out
    assert out.count(f"bob has a direct message from Alex: [{number}]") == 1
    assert "r1 is commit" in out


def test_a_thumbs_up_is_confirmed_before_it_counts(chat):
    out = chat("/propose We deploy on Tuesdays.", "/as bob", "/react +1", "/press approve")
    asked, _, confirmed = out.partition("› /press approve")
    assert ("Do you approve P1" in asked, "r1 is commit" in asked, "r1 is commit" in confirmed) == (True, False, True)


@pytest.mark.needs("choices")
def test_ten_options_are_ticked_by_number_and_by_a_word_of_the_label(chat):
    options = "; ".join(f"Room {number}" for number in range(1, 11))
    out = chat(f"choose: Where? options: {options}", "/react 10", "/as bob", "/press room 1", "/react 2", "/unreact 2")
    last = out.rpartition("› /unreact 2")[2]
    assert re.findall(r"(Room \d+) · 1 tick \((\w+)\)", last) == [("Room 1", "bob"), ("Room 10", "alice")]
    assert re.findall(r"(Room \d+) · .*\n┃ +\[[A-J]: \1\]", last) == options.split("; ")


@pytest.mark.needs("capture")
def test_a_checklist_has_its_buttons_by_their_rows_and_no_instructions(chat, tmp_path):
    (notes := tmp_path / "notes.md").write_text("Decision: We use tabs.\n\nDecision: We ship on Tuesdays.\n")
    out = chat(f"/attach {notes} @Alex capture")
    assert out.index("We use tabs") < out.index("[Drop 1]") < out.index("We ship on Tuesdays")
    assert "React" not in out
