"""Replies under the digest, with no mention of the bot."""

import json

import pytest

from tests.conversations.test_digest import ask
from tests.kit.model import Held


@pytest.fixture
async def digest(chat):
    await ask(chat, "Which font? owner @Carol")
    await ask(chat, "Where is the offsite? owner @Bob")
    await chat.wait("1d")
    return chat.reply()


def reading(question="", **fields):
    return json.dumps({"question": question, "answer": "", "owner": "", "due": ""} | fields)


def owners(chat):
    return [each.owner.name for each in chat.pack.items]


async def test_an_answer_becomes_the_ordinary_proposal_with_one_press(chat, digest):
    await chat.bob.says("Q2: we go with Lisbon", under=digest)
    card = chat.reply()
    assert "Close Q2" in card
    assert card.place.thread == digest.id
    await chat.bob.clicks(card, "Do it")
    (proposal,) = [each for each in chat.replies() if each.place.thread == digest.id]
    assert "P1 · proposed by Bob" in proposal
    await chat.alice.reacts(proposal)
    chat.replies()
    assert [each.text for each in chat.pack.items] == ["we go with Lisbon", "Which font?"]
    assert not chat.model.requests

    await chat.carol.says("Q2: Porto", under=digest)
    assert "Q2 is no longer open" in chat.private(chat.carol)


@pytest.mark.parametrize(
    "text", ["Q2 @Alice", "q2: @Alice", "Q2 -> @Alice by friday", "@Alex Q2 to @Alice", "Q2 owner Alice"]
)
async def test_a_question_is_handed_on(chat, digest, text):
    await chat.bob.says(text, under=digest)
    await chat.bob.clicks(chat.reply(), "Do it")
    chat.replies()
    assert owners(chat) == ["Carol", "Alice"]


async def test_cards_for_two_questions_both_stand(chat, digest):
    await chat.bob.says("Q1 @Alice", reply_to=digest)
    await chat.bob.says("Q1 @Alice", under=digest)
    await chat.bob.says("Q2 @Carol", under=digest)
    _, first, second = chat.replies()
    for card in (first, second):
        await chat.bob.clicks(card, "Do it")
    chat.replies()
    assert owners(chat) == ["Alice", "Carol"]


async def test_a_yes_presses_unless_it_may_answer_a_colleague(chat, digest):
    chat.model.default = reading()
    await chat.bob.says("Q1 @Alice", under=digest)
    await chat.carol.says("lunch, anyone?", under=digest)
    await chat.bob.says("yes", under=digest)
    assert owners(chat) == ["Carol", "Bob"]
    await chat.bob.says("Q1 @Bob\nQ2 @Alice", under=digest)
    await chat.bob.says("yes", under=digest)
    chat.replies()
    assert owners(chat) == ["Bob", "Alice"]


async def test_chat_is_left_alone(chat, digest):
    chat.model.default = reading()
    for text in (
        "Q2: any news?",
        "Q2 @Bob can you look",
        "Q2: @Bob knows more",
        "Q2 by the way is hard",
        "Q2 is hard",
        "Q4: sales are up",
        "morning all",
    ):
        await chat.alice.says(text, under=digest)
    await chat.alice.says("Q2: Lisbon", under=await chat.bob.says("Elsewhere."))
    await chat.alice.says("Q2: Lisbon")
    assert not chat.replies()
    assert len(chat.model.requests) == 5, "only what bears on a question is worth the main model"


async def test_a_digest_on_request_can_be_replied_to_until_the_thread_is_quiet(chat):
    await ask(chat, "Which font?")
    await chat.bob.says("@Alex digest")
    digest = chat.reply()
    await chat.carol.says("Q1: Inter", under=digest)
    assert "Close Q1" in chat.reply()
    await chat.carol.says("@Alex quiet", under=digest)
    chat.replies()
    await chat.carol.says("Q1: Arial", under=digest)
    assert not chat.replies()
    await chat.bob.types("/minutebook digest")
    assert "Reply in this thread" not in chat.private(chat.bob)


async def test_free_words_get_a_private_card(chat, digest):
    chat.model.will(reading("Q2", answer="The offsite is in Lisbon."), reading("Q1", owner="me", due="2027-03-12"))
    await chat.bob.says("booked, it's Lisbon", under=digest)
    await chat.bob.clicks(chat.private(chat.bob), "Do it")
    assert any("P1 · proposed by Bob" in each and "The offsite is in Lisbon." in each for each in chat.replies())
    await chat.alice.says("I'll take over Q1, for friday week", under=digest)
    card = chat.private(chat.alice)
    assert "owner Alice · due Fri 12 Mar 2027" in card
    await chat.alice.says("ok", under=digest)
    chat.replies()
    assert owners(chat) == ["Carol", "Bob"]


@pytest.mark.parametrize("answer", ["No idea.", reading("Q9", answer="X."), reading("Q2"), reading("Q2", owner="Zed")])
async def test_a_useless_reading_is_silent(chat, digest, answer):
    chat.model.will(answer)
    await chat.bob.says("booked, it's Lisbon", under=digest)
    assert len(chat.model.requests) == 1
    assert not chat.replies()


async def test_words_deleted_while_the_model_reads_get_no_card(chat, digest):
    chat.model.will(held := Held(reading("Q2", answer="Lisbon.")))
    said = await chat.bob.says("booked, it's Lisbon", under=digest, wait=False)
    await held.asked.wait()
    await chat.bob.deletes(said, wait=False)
    held.release.set()
    await chat.app.settle()
    assert not chat.replies()


@pytest.mark.needs("blackboard")
async def test_no_model_reads_replies_after_listen_off(chat, digest):
    await chat.alice.types("/minutebook listen off")
    chat.replies()
    await chat.bob.says("booked, it's Lisbon", under=digest)
    await chat.bob.says("Q2: Lisbon", under=digest)
    assert "Close Q2" in chat.reply()
    assert not chat.model.requests
