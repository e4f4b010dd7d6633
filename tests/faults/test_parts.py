"""Setting a change apart, while the bot crashes at every boundary."""

import pytest

from tests.conversations.test_parts import agreed, proposed, texts
from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes

pytestmark = pytest.mark.slow


async def test_no_crash_divides_a_proposal_twice_or_loses_a_change(chat, monkeypatch):
    await proposed(chat)
    crashes = Crashes(chat, monkeypatch)
    await chat.bob.says("@Alex object to 2 in P1: spaces")
    posts = [each for each in chat.replies() if "in a thread" not in each]
    said, rest, apart = sorted(posts, key=lambda each: each.text)
    assert "That is now P2" in said
    assert "Bob objects: spaces" in apart
    await chat.bob.reacts(rest)

    chat.replies()
    assert agreed(chat) == ["We use Go.", "We ship on Fridays."]
    assert texts(chat, 2) == ["We use tabs."]
    assert chat.read(lambda tx: tx.proposals.count()) == 2
    assert {"Received.write", "Post.post", "Post.edit"} <= set(crashes.at)
    assert_sound(chat)
