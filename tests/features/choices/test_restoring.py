"""A choice after the database has gone back to a backup."""

from copy import copy

from tests.backup.test_restore import back_up, restore
from tests.conversations.test_every_form import pressed
from tests.features.choices.conftest import ONE, TWO, counts, opened, told


async def test_the_card_goes_back_and_erasures_are_repeated(chat, card, tmp_path_factory):
    file = tmp_path_factory.mktemp("backup") / "backup.tar.gz"
    await told(chat.carol, "option Q1: Okapi")
    await told(chat.alice, "pick Q1 A")
    await back_up(chat, file)
    await told(chat.bob, "option Q1 remove D")
    await told(chat.carol, "option Q1: Tapir")
    await chat.gus.reacts(card, TWO)
    seen = copy(card)
    await restore(chat, file)
    await chat.start()
    assert counts(card) == {"A": 1, "B": 1, "C": 0}, "a reaction that is still on the card is found again"
    assert not chat.on_disk("Okapi")

    await told(chat.carol, "option Q1: Gecko")
    await chat.alice.clicks(seen, "E: Tapir")
    assert "out of date" in chat.private(chat.alice)


async def test_a_choice_that_only_git_has_can_begin_again(chat, tmp_path_factory):
    file = tmp_path_factory.mktemp("backup") / "backup.tar.gz"
    await chat.agree("Tabs.")
    await back_up(chat, file)
    await opened(chat.bob)
    await restore(chat, file)
    await chat.start()
    chat.replies()
    assert "choice Q1 reopen" in await told(chat.carol, "pick Q1 A")
    await pressed(chat.bob, "choice Q1 reopen", "Put up a card", "a choice")
    await chat.carol.reacts(card := chat.platform.sent[-1], ONE)
    assert counts(card)["A"] == 1
