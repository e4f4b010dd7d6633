"""The greeting and `help` lead with what works here: plain words with a model, and commands without."""

import re

import pytest

from minutebook.bot.commands import grammar
from minutebook.bot.ports.platform import Visibility
from tests.kit.platform import Room


async def greeting_and_help(chat):
    chat.platform.rooms["plans"] = Room("plans", Visibility.PUBLIC, {"alice"}, joined=False)
    await chat.alice.at("plans").invites_bot()
    greeting = chat.reply()
    await chat.alice.says("@Alex help")
    return greeting, chat.reply()


def examples(post):
    return re.findall(r"`@Alex ([^`]+)`", post.reply.text)


async def test_with_a_model_they_lead_with_plain_words(chat):
    for post in await greeting_and_help(chat):
        assert "plain words" in post
        assert not grammar.is_command(re.search("“(.+?)”", post.reply.text)[1])
        # On Matrix, what is shown as typed is heard only if it begins with a command.
        assert all(grammar.find(each.split()[0].rstrip(":")) for each in examples(post))


@pytest.mark.parametrize("lacking", ["model", "tools"])
async def test_where_nothing_can_be_prepared_they_show_only_commands(chat, lacking):
    if lacking == "model":
        chat.model = None
    await chat.restart(**{"tool_steps": 0} if lacking == "tools" else {})
    for post in await greeting_and_help(chat):
        assert "plain words" not in post
        assert "draft" not in post
        assert {grammar.find(each.split()[0].rstrip(":")) is not None for each in examples(post)} == {True}


@pytest.mark.needs("choices", "work")
async def test_help_names_a_feature_once_the_team_uses_it(chat):
    async def offered():
        chat.replies()
        await chat.alice.says("@Alex help")
        return {each.split()[0] for each in examples(chat.reply())} & {"choose:", "work", "pulls"}

    assert await offered() == set()
    await chat.alice.says("@Alex choose: Which font? options: Inter; Lato")
    assert await offered() == {"choose:"}
    await chat.alice.says("@Alex work new Port the export")
    assert await offered() == {"choose:", "work"}


@pytest.mark.parametrize("text", ["remember that we agreed on Go", "remember we use Go", "digest every other day at 8"])
async def test_a_sentence_that_only_begins_like_a_command_goes_to_the_model(chat, text):
    chat.model.will("Noted.")
    await chat.alice.says(f"@Alex {text}")
    assert chat.reply().text == "Noted."
    await chat.alice.says("@Alex remember that I sit in Lisbon")
    assert "Saved as your note 1" in chat.reply()


async def test_why_finds_a_decision_by_its_words(chat):
    await chat.agree("We use Postgres. why: we know it")
    await chat.agree("We use Redis.")
    for words, answer in (("postgres", "we know it"), ("redis postgres", "Which decision"), ("Kafka", "No decision")):
        await chat.carol.types(f"/minutebook why {words}")
        assert answer in chat.private(chat.carol)
