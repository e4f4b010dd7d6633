"""Reminders and replies under the digest, while the bot crashes at every boundary."""

import pytest

from tests.conversations.test_digest import ask
from tests.conversations.test_digest_replies import reading
from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes

pytestmark = pytest.mark.slow


@pytest.mark.needs("reminders")
@pytest.mark.parametrize("closed", [False, True])
async def test_no_crash_repeats_or_loses_a_reminder(chat, monkeypatch, closed):
    chat.platform.closed |= {"bob"} if closed else set()
    crashes = Crashes(chat, monkeypatch)
    await chat.bob.says("@Alex remind me in 1 hour tea")
    assert len(chat.replies()) <= 1, "a private notice comes at most once"
    await chat.wait("2h")
    (sent,) = chat.replies() if closed else chat.notices(chat.bob)
    assert ("a reminder of yours is due" if closed else "tea") in sent
    assert {"ReminderDue.write", "WriteTo.write", "Post.post"} <= set(crashes.at)
    assert_sound(chat)


@pytest.mark.needs("reminders")
async def test_no_crash_repeats_or_loses_a_reminder_that_is_put_off(chat, monkeypatch):
    await chat.bob.says("@Alex remind me in 1 hour tea")
    chat.replies()
    await chat.wait("1h")
    (first,) = chat.notices(chat.bob)
    crashes = Crashes(chat, monkeypatch)
    await chat.bob.clicks(first, "In an hour")
    assert "I'll remind you" in chat.private(chat.bob)
    await chat.wait("2h")

    (again,) = chat.notices(chat.bob)
    assert "tea" in again
    assert {"Received.write", "ReminderDue.write", "WriteTo.write", "Post.post"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_repeats_or_loses_what_a_reply_to_the_digest_does(chat, monkeypatch):
    await ask(chat, "Which font? owner @Carol")
    await ask(chat, "Where is the offsite? owner @Bob")
    crashes = Crashes(chat, monkeypatch)
    await chat.wait("1d")
    digest = chat.reply()
    await chat.bob.says("Q2: Lisbon", under=digest)
    await chat.bob.clicks(chat.reply(), "Do it")
    (proposal,) = [each for each in chat.replies() if each.place.thread == digest.id]
    assert "P1 · proposed by Bob" in proposal

    chat.model.default = reading("Q1", owner="Alice")
    await chat.carol.says("Alice has the font now", under=digest)
    assert len(chat.replies()) <= 1, "a private notice comes at most once"
    assert [each.commands for each in chat.read(lambda tx: tx.errands.where())] == [("question Q1 owner Alice",)]
    assert {"ReadReply.complete", "ReadReply.write", "Post.post"} <= set(crashes.at)
    assert_sound(chat)
