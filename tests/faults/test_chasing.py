"""Requests, reminders and outcomes, while the bot crashes at every boundary."""

from datetime import timedelta

import pytest

from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes
from tests.features.chasing.conftest import answer, name_approvers, notice, propose

pytestmark = [pytest.mark.slow, pytest.mark.needs("chasing")]


@pytest.fixture(autouse=True)
async def bob_approves(chat):
    await answer(chat.alice, "digest off")
    await name_approvers(chat, "@Bob")


async def jump(chat, hours):
    """Each start sets a timer, so stopping at every timer would crash all the way there."""
    chat.clock.advance(timedelta(hours=hours))
    await chat.tick()


async def test_no_crash_repeats_or_loses_a_request_its_line_or_the_outcome(chat, monkeypatch):
    talk = await chat.carol.says("Which day suits?")
    crashes = Crashes(chat, monkeypatch)
    await chat.alice.says("@Alex propose We deploy on Tuesdays.", under=talk)
    _, line = chat.replies()
    request = notice(chat.bob)

    await chat.bob.reacts(request)
    chat.replies()
    assert ("agreed in r2" in request, "is agreed" in line, "is agreed" in notice(chat.alice)) == (True, True, True)
    assert {"AfterCard.write", "SendNotices.write", "WriteTo.write", "Post.post", "Post.edit"} <= set(crashes.at)
    assert not chat.platform.notices
    assert_sound(chat)


async def test_no_crash_repeats_or_loses_word_of_an_objection_or_an_amendment(chat, monkeypatch):
    card = await propose(chat.alice)
    notice(chat.bob)
    crashes = Crashes(chat, monkeypatch)
    await chat.bob.reacts(card, "❌")
    assert "Why do you object to P" in notice(chat.bob)
    objection = notice(chat.alice)
    assert "blocked by Bob" in objection

    await chat.alice.types("/amend P2: We deploy on Mondays.")
    chat.replies()
    assert "which you objected to" in notice(chat.bob)
    assert "has been amended since" in objection
    assert {"SendNotices.write", "RenewLetter.write", "WriteTo.write"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_repeats_or_loses_a_reminder_a_nudge_or_an_ask(chat, monkeypatch):
    for text in ("Tabs.", "Spaces."):
        await propose(chat.alice, text)
    await chat.wait("47 hours")
    chat.platform.notices.clear()
    crashes = Crashes(chat, monkeypatch)
    await jump(chat, hours=2)
    assert "Reminder: 2 proposals wait for you" in notice(chat.bob)

    await jump(chat, hours=25)
    await answer(chat.alice, "nudge P2")
    assert "Alice reminds you of P2" in notice(chat.bob)
    await answer(chat.alice, "ask @Carol P3")
    assert "Alice asks you to look at P3" in notice(chat.carol)
    assert {"SendNotices.write", "WriteTo.write", "Post.post"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_repeats_or_loses_the_mention_for_someone_back_with_a_closed_channel(chat, monkeypatch):
    chat.platform.closed.add("bob")
    await answer(chat.bob, "away until today")
    card = await propose(chat.alice)
    crashes = Crashes(chat, monkeypatch)
    await jump(chat, hours=24)

    assert chat.reply().reply.mentions == ("bob",)
    assert "Away" not in card
    assert {"EndAbsence.write", "SendNotices.write", "WriteTo.write"} <= set(crashes.at)
    assert_sound(chat)
