"""A lock-out and its mending, told while the bot crashes at every boundary."""

from tests.conversations.test_lockout import PRESS, all_three, told
from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes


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
