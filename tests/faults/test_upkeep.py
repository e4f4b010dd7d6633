"""Upkeep and topics, while the bot crashes at every boundary."""

from datetime import date

import pytest

from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes
from tests.features.topics.test_topics import all_under, drafted
from tests.kit.decisions import decide

pytestmark = pytest.mark.slow


async def test_no_crash_repeats_or_loses_a_review_or_a_press(chat, monkeypatch):
    await decide(chat, "Code freeze.", until=date(2027, 3, 1))
    await decide(chat, "We use Heroku.", by=chat.carol, review=date(2027, 3, 2))
    crashes = Crashes(chat, monkeypatch)
    await chat.wait("1d")
    digest = chat.reply()
    assert digest.reply.mentions == ("carol",)

    await chat.carol.clicks(digest, "D2 still holds")
    assert "Carol says that D2 still holds" in chat.reply()
    await chat.carol.clicks(digest, "Take out D1")
    assert "Remove D1" in chat.card()
    assert {"SendDigest.write", "Received.write", "Post.post"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_repeats_or_loses_a_draft_of_topics(chat, monkeypatch):
    await chat.restart(answer_tokens=30)
    await decide(chat, "One.", "Two.")
    chat.model.default = all_under("numbers")
    crashes = Crashes(chat, monkeypatch)
    await chat.carol.says("@Alex topics suggest")

    _, draft = chat.replies()
    assert "topics for 2 decisions" in draft
    assert drafted(chat) == {"D1": "numbers", "D2": "numbers"}
    assert {"SuggestTopics.complete", "SuggestTopics.write", "Post.post"} <= set(crashes.at)
    assert_sound(chat)
