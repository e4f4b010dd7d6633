"""Choices, while the bot crashes at every boundary."""

import pytest

from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes
from tests.features.choices.conftest import ONE, TWO, counts, opened, told

pytestmark = [pytest.mark.slow, pytest.mark.needs("choices")]


def posts(chat, words):
    return [each for each in chat.platform.sent if words in each]


async def test_no_crash_repeats_or_loses_a_card_a_tick_or_the_winner(chat, monkeypatch):
    crashes = Crashes(chat, monkeypatch)
    card = await opened(chat.bob)
    await chat.carol.reacts(card, TWO)
    # A press that ran twice would untick.
    await chat.alice.clicks(card, "B: Buildkite")
    chat.replies()
    assert "added option D" in await told(chat.gus, "option Q1: Woodpecker")
    assert counts(card) == {"A": 0, "B": 2, "C": 0, "D": 0}
    await chat.wait("5d")
    chat.replies()

    assert len(posts(chat, "Q1 · closed")) == len(posts(chat, "proposed by Bob")) == 1
    assert {"Received.write", "Post.post", "CloseChoice.write"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_repeats_or_loses_the_owners_close(chat, monkeypatch):
    card = await opened(chat.bob)
    await chat.carol.reacts(card, TWO)
    crashes = Crashes(chat, monkeypatch)
    await chat.bob.says("@Alex close Q1")

    assert "Buildkite (Which CI?)" in chat.reply()
    assert "went to review as P1" in card
    assert {"Received.write", "Post.post", "Post.edit"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_asks_the_owner_twice_or_not_at_all(chat, monkeypatch):
    card = await opened(chat.bob)
    await chat.carol.reacts(card, ONE)
    await chat.alice.reacts(card, TWO)
    crashes = Crashes(chat, monkeypatch)
    await chat.wait("5d")
    chat.replies()
    (request,) = [each for each in chat.notices(chat.bob) if "Which shall I propose?" in each]
    await chat.bob.reacts(request, TWO)

    assert "Buildkite (Which CI?)" in chat.reply()
    assert "B was picked" in request
    assert {"CloseChoice.write", "WriteTo.write"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_repeats_the_mention_of_an_owner_who_cannot_be_written_to(chat, monkeypatch):
    await opened(chat.bob)
    chat.platform.closed.add("bob")
    Crashes(chat, monkeypatch)
    await chat.wait("5d")

    assert sum("you pick" in each for each in chat.replies()) == 1
    assert_sound(chat)


async def test_no_crash_makes_two_choices_of_one_list(chat, monkeypatch):
    Crashes(chat, monkeypatch)
    await chat.bob.dm.says("propose one of these: Redis, SQS")
    await chat.bob.clicks(chat.private(chat.bob), "Open a choice")
    chat.replies()

    assert len(posts(chat, "Q1 · a choice")) == len(chat.pack.items) == 1
    assert_sound(chat)
