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
        assert not grammar.is_command(examples(post)[0])


@pytest.mark.parametrize("lacking", ["model", "tools"])
async def test_where_nothing_can_be_prepared_they_show_only_commands(chat, lacking):
    if lacking == "model":
        chat.model = None
    await chat.restart(**{"tool_steps": 0} if lacking == "tools" else {})
    for post in await greeting_and_help(chat):
        assert "plain words" not in post
        assert "draft" not in post
        assert {grammar.find(each.split()[0].rstrip(":")) is not None for each in examples(post)} == {True}
