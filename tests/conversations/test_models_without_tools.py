"""A model whose server refuses tools prepares and reads as any other does."""

import json

import pytest

from minutebook.adapters.model.client import ChatModel, Server
from tests.kit.model_server import ModelServer


@pytest.fixture
async def server(chat):
    async with ModelServer(lacks={"tools"}) as server:
        chat.model = ChatModel(Server(server.url, server.key), server.model)
        await chat.restart()
        yield server
        await chat.model.close()


def calls(tool, **arguments):
    return json.dumps({"calls": [{"tool": tool, "arguments": arguments}], "say": ""})


async def test_it_prepares_a_change_in_one_call_and_reads_with_no_press(chat, server):
    server.script('{"calls": [], "say": "Hello."}', calls("prepare", commands=["question: Which font?"]))
    await chat.alice.says("@Alex hello")
    assert chat.reply().text == "Hello."
    sent = json.dumps(server.requests[-1]["messages"], separators=",:", ensure_ascii=False)
    assert len(sent.encode()) / 3 <= 1000

    before = server.count
    await chat.alice.says("@Alex we still have to pick a font")
    await chat.alice.clicks(chat.reply(), "Do it")
    assert "Q1" in chat.reply()
    assert server.count == before + 1

    server.script(calls("show", command="questions"), '{"calls": [], "say": "One thing."}')
    await chat.bob.says("@Alex anything we have left undecided?")
    assert chat.reply().text.startswith("One thing.")
    assert "Which font?" in server.requests[-1]["messages"][-1]["content"]


async def test_a_model_that_only_writes_plain_words_is_remarked_on_once(chat, server):
    for person in (chat.alice, chat.bob):
        await person.says("@Alex hello")
    assert [each.text == "Noted." for each in chat.replies()] == [False, True]
