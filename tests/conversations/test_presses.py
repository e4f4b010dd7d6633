"""A press runs only what its person saw, and a card keeps nothing that has been erased."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from minutebook.bot import events
from minutebook.bot.ports.platform import Unavailable
from tests.conversations.test_plain_words import asks, prepares, waiting


def cards(chat):
    return chat.read(lambda tx: tx.errands.where())


async def slowly(chat, *commands):
    """Alice's request, its sign of work, and the answer that is still to come."""
    held = chat.model.hold(prepares(*commands))
    said = await chat.alice.says("@Alex see to that", wait=False)
    await held.asked.wait()
    async with asyncio.timeout(10):
        while not chat.platform.unread:
            chat.clock.advance(timedelta(seconds=1))
            await chat.app.tick()
            await chat.app.settle(ignoring=("turns/",))
    return said, chat.reply(), held


@pytest.mark.parametrize("way", ["yes", "reaction"])
@pytest.mark.needs("chasing")
async def test_a_card_takes_the_place_of_the_sign_of_work_and_a_press_on_that_sign_is_none(chat, way):
    said, sign, held = await slowly(chat, "propose Tabs.")
    key, at = chat.platform.stamp()
    early = replace(said, key=key, id=key, at=at, thread=said.id, text="yes")
    if way == "reaction":
        early = events.Reacted(key=key, channel="general", at=at, message=sign.id, sender="alice", emoji="✅")
    chat.clock.advance(timedelta(seconds=3))
    held.release.set()
    await chat.app.settle()
    assert ("Shall I do this" in sign, chat.replies()) == (True, [])

    await chat.deliver(chat.platform, early)
    chat.replies()
    assert not waiting(chat)
    await chat.alice.clicks(sign, "Do it")
    card, *lines = chat.replies()
    assert "P1 · proposed" in card
    # The early "yes" made a conversation of the thread.
    assert [each.text for each in lines] == ["P1 by Alice is up for review in a thread: Tabs."] * (way == "yes")


async def test_a_yes_is_no_press_while_the_card_cannot_be_posted(chat):
    chat.platform.fail("post", Unavailable("down", unsure=True))
    chat.model.will(prepares("propose Tabs."))
    said = await chat.alice.says("@Alex see to that")
    await chat.alice.says("@Alex yes", under=said)
    await chat.wait("5m")
    chat.replies()
    assert not waiting(chat)


@pytest.mark.parametrize("minutes", [-5, 5])
async def test_a_yes_counts_whatever_the_platforms_clock_says(chat, minutes):
    chat.platform.ahead = timedelta(minutes=minutes)
    card = await asks(chat.alice, "propose Tabs.")
    await chat.alice.says("yes", under=card)
    assert "P1 · proposed" in chat.reply()


async def test_a_yes_to_a_question_about_a_correction_is_no_press(chat):
    held = chat.model.hold(prepares("propose We ship on Friday."))
    chat.model.will("Do you mean this Thursday?")
    said = await chat.alice.says("@Alex we ship on Friday", wait=False)
    await held.asked.wait()
    await chat.alice.says("@Alex no, Thursday", under=said, wait=False)
    chat.clock.advance(timedelta(milliseconds=500))
    held.release.set()
    await chat.app.settle()
    await chat.alice.says("yes", under=said)
    chat.replies()
    assert not waiting(chat)


async def test_outside_threads_a_yes_answers_the_latest_request(chat):
    await asks(chat.alice, "propose Tabs.")
    await chat.alice.says("@Alex is it lunch time?")
    await chat.alice.says("@Alex yes")
    chat.replies()
    assert not waiting(chat)

    await asks(chat.alice, "propose Spaces.")
    await chat.alice.says("@Alex yes")
    assert "Spaces" in chat.reply()


@pytest.mark.needs("chasing")
async def test_a_yes_in_reply_to_something_is_about_that(chat):
    await chat.bob.types("/propose Tabs.")
    proposal = chat.reply()
    first = await asks(chat.alice, "propose Spaces.")
    await asks(chat.alice, "digest off", under=first)
    await chat.alice.says("@Alex yes", under=first, reply_to=proposal)
    chat.replies()
    assert len(cards(chat)) == 2

    await chat.alice.says("@Alex yes", under=first, reply_to=first)
    card, line = chat.replies()
    assert ("P2 · proposed" in card, "up for review in a thread" in line) == (True, True)


async def test_neither_another_app_nor_someone_who_has_left_can_press(chat):
    card = await asks(chat.alice, "propose Tabs.")
    for text in ("yes", "do 1"):
        key, at = chat.platform.stamp()
        where = {"key": key, "id": key, "at": at, "channel": "general", "thread": card.place.thread}
        await chat.deliver(
            chat.platform, events.Said(**where, sender="alice", text=text, addressed=True, through_app=True)
        )
        chat.private(chat.alice)
    await chat.alice.leaves("general")
    await chat.alice.dm.says("do 1")
    assert "no longer open" in chat.replies()[-1]
    assert not waiting(chat)


async def test_a_card_shows_every_proposal_that_it_withdraws(chat):
    for text in ("Tabs.", "Spaces."):
        await chat.alice.types(f"/propose {text}")
    chat.replies()
    card = await asks(chat.alice, "withdraw P1 P2")
    assert ("Tabs." in card, "Spaces." in card) == (True, True)


async def test_if_one_command_fails_none_is_done_and_the_asker_is_told_so(chat):
    await chat.alice.types("/propose Tabs.")
    chat.reply()
    card = await asks(chat.alice, "withdraw P1", "amend P1: Spaces.")
    await chat.alice.clicks(card, "Do it")
    assert "None of it was done" in chat.private(chat.alice)
    assert (len(waiting(chat)), "Done" in card) == (1, False)


async def test_a_command_that_an_earlier_one_alters_is_shown_again(chat):
    await chat.alice.types("/question Which font?")
    chat.replies()
    card = await asks(chat.alice, "question Q1 owner @Bob", "propose answer Q1: Inter.", "propose remove Q1")
    await chat.alice.clicks(card, "Do it")

    (again,) = [each for each in chat.replies() if "Shall I do this" in each]
    assert ("Done" in card, "Inter" in card, "Inter" in again, waiting(chat)) == (True, False, True, [])
    await chat.alice.clicks(again, "Do it")
    chat.replies()
    assert len(waiting(chat)) == 2


async def test_a_card_whose_command_is_gone_says_so(chat):
    card = await asks(chat.alice, "propose Tabs.")
    await chat.store.write(lambda tx: tx.errands.update_where({"id": 1}, commands=("juggle 3 balls",)))
    await chat.alice.clicks(card, "Do it")
    assert "no longer open" in chat.private(chat.alice)


async def test_forget_me_takes_back_their_cards(chat):
    card = await asks(chat.alice, "remember I like okapis")
    await chat.alice.types("/minutebook forget me")
    chat.reply()
    assert card.deleted
    assert not chat.on_disk("okapis")


async def test_a_card_goes_with_the_note_that_it_may_repeat(chat):
    await chat.alice.dm.says("remember I like okapis")
    chat.reply()
    card = await asks(chat.alice.dm, "propose Our mascots are okapis.")
    other = await asks(chat.bob, "propose Tabs.")
    await chat.alice.dm.says("forget 1")
    chat.reply()
    assert (card.deleted, other.deleted) == (True, False)
    assert not chat.on_disk("okapis")


async def test_a_card_goes_with_the_talk_that_it_may_repeat(chat):
    said = await chat.bob.says("@Alex we might buy okapis")
    chat.reply()
    card = await asks(chat.alice, "propose We buy okapis.", under=said)
    await chat.bob.deletes(said)
    assert card.deleted
    assert not chat.on_disk("okapis")


async def test_a_card_goes_with_the_proposal_that_it_shows(chat):
    said = await chat.bob.says("@Alex propose We buy okapis.")
    await chat.alice.says("@Alex aprove P1")
    chat.replies()
    await chat.bob.deletes(said)
    chat.replies()
    assert not chat.on_disk("okapis")


async def test_a_confirmations_mark_is_noticed_however_it_is_written(chat):
    chat.model.will("&#9745;&#xfe0f; **Done, as Alice confirmed**")
    await chat.alice.says("@Alex note that we drop IE11")
    assert "Nothing was changed by this answer" in chat.reply()
