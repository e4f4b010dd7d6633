"""No reply, and no end of an outage, fills a channel. What is not posted can be asked for."""

import re

import pytest

from minutebook.bot.ports.platform import Unavailable
from minutebook.storage.records.places import Role

LONG = "\n\n".join(f"Point {number}. " + "word " * 600 for number in range(11))


def points(replies):
    return [int(number) for each in replies for number in re.findall(r"Point (\d+)", each.text)]


def kept(chat):
    return chat.read(lambda tx: tx.remainders.where())


async def long_answer(chat, person):
    chat.model.will(LONG)
    question = await person.says("@Alex tell me everything")
    return question, chat.replies()


async def many_notes(chat):
    for number in range(12):
        await chat.bob.types(f"/remember Point {number} " + "word " * 380)
    chat.replies()
    await chat.restart(reply_messages=2)
    await chat.bob.types("/memory")
    return chat.replies()


async def test_a_long_answer_comes_five_messages_at_a_time_and_loses_nothing(chat):
    question, first = await long_answer(chat, chat.alice)
    assert len(first) == 5
    assert "7 more messages. To read on, say @Alex more." in first[-1]
    await chat.restart()
    await chat.bob.says("@Alex more", under=question)
    second = chat.replies()
    await chat.alice.types("/more")
    third = chat.replies()

    assert (len(second), len(third)) == (5, 3)
    assert points(first + second + third) == list(range(11))
    assert {each.place.thread for each in second + third} == {question.id}
    assert len(chat.model.requests) == 1
    await chat.alice.types("/more")
    assert "nothing more" in chat.private(chat.alice)
    await chat.alice.says("@Alex more", under=question)
    assert chat.reply().text == "Noted."


async def test_a_reply_that_just_fits_is_whole(chat):
    await chat.restart(reply_messages=11)
    _, replies = await long_answer(chat, chat.alice)
    assert (len(replies), points(replies), kept(chat)) == (11, list(range(11)), [])


@pytest.mark.parametrize("erased", ["question", "earlier message", "person"])
async def test_the_rest_of_an_answer_goes_with_its_source(chat, erased):
    earlier = await chat.bob.says("@Alex hello")
    chat.model.will(LONG)
    question = await chat.alice.says("@Alex tell me everything", under=earlier)
    await chat.carol.deletes(await chat.carol.says("Something unrelated."))
    assert kept(chat)
    if erased == "person":
        await chat.alice.types("/forget me")
    else:
        await chat.alice.deletes(question if erased == "question" else earlier)
    chat.replies()

    assert not kept(chat)


async def test_the_rest_is_not_posted_elsewhere_or_to_a_new_reader(chat):
    alice, _ = await chat.channel("leads", chat.alice, chat.bob, private=True)
    question, _ = await long_answer(chat, alice)
    for outsider in (chat.carol, chat.carol.dm):
        await outsider.types("/more")
        assert "nothing more" in chat.private(chat.carol)

    await chat.person("Hal", Role.GUEST, channel=None).joins("leads")
    await alice.says("@Alex more", under=question)
    assert "have changed" in chat.private(alice)


@pytest.mark.parametrize("where", ["channel", "direct message"])
async def test_the_rest_of_a_private_reply_stays_private(chat, where):
    replies = await many_notes(chat)
    assert len(replies) == 2
    await chat.carol.types("/more")
    assert "nothing more" in chat.private(chat.carol)

    while "To read on" in replies[-1]:
        await (chat.bob if where == "channel" else chat.bob.dm).says("@Alex more")
        replies += chat.replies()
    assert sorted(points(replies)) == list(range(12))
    assert all(each.to == "bob" or each.place.channel == "dm-bob" for each in replies)


@pytest.mark.parametrize("end", ["erasure", "time"])
async def test_the_rest_of_a_commands_reply_does_not_last(chat, end):
    await many_notes(chat)
    assert kept(chat)
    await (chat.bob.types("/forget 12") if end == "erasure" else chat.wait("26h"))
    chat.replies()
    assert not kept(chat)


async def outage(chat, questions, length, *, unsure=False):
    await chat.alice.types("/digest off")
    chat.reply()
    chat.platform.spare = False
    chat.platform.fail("post", Unavailable("down", unsure=unsure), times=1000)
    chat.model.will(*(f"Point {number}." for number in range(questions)))
    asked = [await chat.bob.says(f"@Alex question {number}") for number in range(questions)]
    await chat.wait(length)
    chat.platform.faults.clear()
    return asked


@pytest.mark.parametrize("unsure", [False, True])
async def test_after_a_long_outage_one_notice_stands_for_the_stale_answers(chat, unsure):
    asked = await outage(chat, 30, "15h", unsure=unsure)
    await chat.alice.says("@Alex are you back?")
    await chat.wait("2m")
    answer, notice = chat.replies()
    assert answer.text == "Noted."
    assert "held back the answers" in notice

    await chat.bob.says("@Alex more", under=asked[7])
    assert chat.reply().text == "Point 7."


@pytest.mark.parametrize(("questions", "length"), [(8, "20m"), (3, "2h")])
async def test_answers_that_are_only_late_are_posted_after_a_new_one(chat, questions, length):
    await outage(chat, questions, length)
    held = chat.model.hold("I am back.")
    await chat.alice.says("@Alex are you back?", wait=False)
    await held.asked.wait()
    chat.clock.advance(chat.options.patience * 30)
    await chat.app.tick()
    await chat.app.settle(ignoring=("turns/",))
    held.release.set()
    await chat.app.settle()
    await chat.wait("10s")

    first, *late = chat.replies()
    assert first.text == "I am back."
    assert sorted(points(late)) == list(range(questions))
