"""Which item a request is about, when it gives no id."""

import pytest

from tests.conversations.test_plain_words import prepares, shows


async def two_questions(chat):
    first = await chat.alice.says("@Alex question: Which font? owner @Bob")
    await chat.alice.says("@Alex question: Which host? owner @Carol")
    await chat.wait("1h")
    chat.replies()
    return first


async def test_in_a_questions_thread_the_model_is_shown_that_question(chat):
    first = await two_questions(chat)
    await chat.bob.says("@Alex this one is hard", under=first)

    assert "Q1 is still open" in chat.reply()
    assert "Which font?" in chat.model.prompt
    assert "Which host?" not in chat.model.prompt


async def test_a_word_of_the_request_tells_two_questions_apart(chat):
    await two_questions(chat)
    chat.model.will(prepares("question Q? by friday"))
    await chat.alice.says("@Alex the font thing can wait until friday")
    assert "Change Q1" in chat.reply()


async def test_if_the_words_point_away_from_their_own_question_they_are_asked(chat):
    await two_questions(chat)
    chat.model.will(prepares("question Q? by friday"))
    await chat.carol.says("@Alex the font thing can wait until friday")
    assert "Which question do you mean?" in chat.reply()


async def test_a_near_miss_that_fits_two_proposals_lists_them(chat):
    await chat.bob.types("/propose Tabs.")
    await chat.bob.types("/propose Redis.")
    chat.replies()
    await chat.bob.says("@Alex withdraw my proposal")
    assert "Which proposal do you mean?\nP1 Tabs.\nP2 Redis." in chat.private(chat.bob)


async def test_the_help_for_a_vote_sends_the_model_to_the_tool_that_shows_its_card(chat):
    chat.model.will(shows("help reject"))
    await chat.bob.says("@Alex I am against that idea")
    chat.reply()
    assert chat.model.requests[-1].lines[-1].text.startswith("prepare")


@pytest.mark.parametrize(("name", "form"), [("facts", "fact remove F3"), ("fact", "show: facts")])
async def test_the_help_for_a_list_and_for_one_of_its_items_cover_each_other(chat, name, form):
    chat.model.will(shows(f"help {name}"))
    await chat.bob.says("@Alex that fact is out of date")
    chat.reply()
    assert form in chat.model.requests[-1].lines[-1].text


async def test_whoever_rewords_a_colleagues_proposal_is_shown_how_to_suggest(chat):
    await chat.bob.types("/propose Tabs.")
    chat.replies()
    await chat.carol.says("@Alex amend P1: Spaces.")
    assert "suggest P1: TEXT" in chat.private(chat.carol)
