"""A lock-out and its mending, told while the bot crashes at every boundary."""

import pytest

from tests.conversations.test_lockout import PRESS, all_three, told
from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes

pytestmark = pytest.mark.slow


async def test_the_owner_is_told_once_and_one_press_makes_one_proposal(chat, monkeypatch):
    await all_three(chat)
    crashes = Crashes(chat, monkeypatch, None)
    await chat.carol.leaves("general")
    await chat.alice.clicks(await told(chat), PRESS)

    (card,) = [each for each in chat.replies() if each.place.channel == "general"]
    assert "P2 · proposed by Alice" in card
    assert "Needs 1 more approval: Bob." in card
    assert_sound(chat)
    assert {"ConfirmLockout.write", "WriteTo.write", "Post.post", "Received.write"} <= set(crashes.at)


async def test_an_owner_who_cannot_be_written_to_is_mentioned_once(chat, monkeypatch):
    await all_three(chat)
    chat.platform.closed.add("alice")
    crashes = Crashes(chat, monkeypatch)
    await chat.carol.leaves("general")
    await chat.wait("3m")

    notice = chat.reply()
    assert ("can no longer be met" in notice, notice.reply.mentions) == (True, ("alice",))
    assert {"ConfirmLockout.write", "WriteTo.write", "Post.post"} <= set(crashes.at)
    assert_sound(chat)
