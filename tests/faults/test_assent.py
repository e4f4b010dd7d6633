"""Confirmations, reasons, concerns and suggestions, while the bot crashes at every boundary."""

import pytest

from tests.conversations.test_assent import TEXT, asked, proposed, without_buttons
from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes

pytestmark = pytest.mark.slow


async def test_no_crash_repeats_or_loses_a_confirmation(chat, monkeypatch):
    without_buttons(chat)
    card = await proposed(chat)
    crashes = Crashes(chat, monkeypatch)
    await chat.bob.reacts(card, "👍")
    offer = asked(chat, chat.bob, "Do you approve P1")
    assert not chat.read(lambda tx: tx.votes.where())
    await chat.bob.reacts(offer)

    chat.replies()
    assert chat.pack.revision == 1
    assert {"Received.write", "WriteTo.write", "Post.post"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_repeats_or_loses_a_private_notice(chat, monkeypatch):
    card = await proposed(chat)
    crashes = Crashes(chat, monkeypatch)
    await chat.bob.reacts(card, "👍")
    assert "Do you approve P1" in chat.private(chat.bob)
    await chat.gus.reacts(card, "❌")
    assert "leave a concern" in chat.private(chat.gus)
    assert {"Received.write", "Whisper.write"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_repeats_or_loses_a_reason_or_a_concern(chat, monkeypatch):
    without_buttons(chat)
    card = await proposed(chat)
    crashes = Crashes(chat, monkeypatch)
    for person, question in ((chat.bob, "Why do you object to P1"), (chat.gus, "What is your concern about P1")):
        await person.reacts(card, "❌")
        chat.replies()
        asked(chat, person, question)
        await person.dm.says(f"Too soon for {person.id}.")
        await person.reacts(chat.private(person))

    assert "Gus has left a concern" in chat.reply()
    assert "Bob objects: Too soon for bob." in card
    assert "Gus has a concern: Too soon for gus." in card
    assert {"Received.write", "WriteTo.write", "Post.post", "Post.edit"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_repeats_or_loses_a_suggestion(chat, monkeypatch):
    card = await proposed(chat)
    crashes = Crashes(chat, monkeypatch)
    await chat.bob.says("@Alex suggest P1: We deploy daily.", under=card)
    suggestion = chat.reply()
    await chat.alice.clicks(suggestion, "Take it")

    assert "What changed" in chat.reply()
    assert "was taken" in suggestion
    assert chat.read(lambda tx: tx.proposals.find().version) == 2
    assert {"Received.write", "Post.post", "Post.edit"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_repeats_or_loses_a_late_objection(chat, monkeypatch):
    await chat.agree(TEXT)
    without_buttons(chat)
    crashes = Crashes(chat, monkeypatch)
    await chat.carol.says("@Alex reject P1 too soon")
    await chat.carol.reacts(chat.reply())

    (card,) = [each for each in chat.replies() if "P2 · proposed by Carol" in each]
    assert "Carol's reason: too soon" in card
    assert {"Received.write", "Post.post", "Post.edit"} <= set(crashes.at)
    assert_sound(chat)
