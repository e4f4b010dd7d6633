"""A capture, with a crash at every boundary."""

import pytest

from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes
from tests.kit.capture import Finder, transcript

pytestmark = [pytest.mark.slow, pytest.mark.needs("capture")]


async def test_a_capture_that_is_killed_midway_ends_in_one_checklist_and_one_proposal(chat, monkeypatch):
    Finder(chat)
    crashes = Crashes(chat, monkeypatch)
    await chat.alice.says("@Alex capture", files={"call.txt": transcript(4)})
    card = chat.reply()
    assert "4 candidates" in card
    assert [card.text.count(f"“We will build part{number}.”") for number in range(4)] == [1] * 4

    await chat.alice.clicks(card, "Tick all")
    await chat.alice.clicks(card, "Submit")
    chat.card()
    assert [len(each.changes) for each in chat.read(lambda tx: tx.proposals.where())] == [4]
    assert_sound(chat)
    assert {"GatherSource.write", "ReadPiece.complete", "ReadPiece.write"} <= set(crashes.at)


async def test_a_capture_of_another_channel_outlasts_the_doubt_about_its_readers(chat, monkeypatch):
    Finder(chat)
    alice, bob = await chat.channel("secret", chat.alice, chat.bob, private=True)
    await bob.says("We will buy Initech")
    await alice.says("@Alex pack")
    chat.replies()
    Crashes(chat, monkeypatch)
    await alice.dm.says("capture #secret since yesterday")
    draft = chat.reply()
    assert "Initech" in draft
    assert not draft.deleted

    await alice.leaves("secret")
    assert draft.deleted
