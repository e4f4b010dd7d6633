"""Turns of an ordinary day, said in the channel and not in a thread."""

import pytest

from tests.conversations.test_plain_words import asks, waiting


async def test_a_second_yes_does_not_confirm_the_card_that_was_corrected(chat):
    await asks(chat.alice, "question: Which font? by friday")
    await chat.wait("1m")
    await asks(chat.alice, "question: Which font? by thursday")
    for _ in range(2):
        await chat.alice.says("@Alex yes")
    chat.replies()
    assert [item.due.strftime("%A") for item in chat.pack.items] == ["Thursday"]


async def test_talk_with_others_leaves_the_card_open_to_a_yes(chat):
    await asks(chat.alice, "propose We drop IE11.")
    await chat.wait("1m")
    await chat.alice.says("Bob, lunch?")
    await chat.bob.says("@Alex hello")
    await chat.alice.says("@Alex yes")
    chat.replies()
    assert waiting(chat)


@pytest.mark.parametrize("question", ["What did we decide, and why?", "Which decisions did we make and when?"])
async def test_asking_for_more_than_the_list_reaches_the_model(chat, question):
    await chat.agree("We use Redis.\nwhy: it is fast")
    await chat.bob.says(f"@Alex {question}")
    assert chat.reply().text.startswith("Noted.")
