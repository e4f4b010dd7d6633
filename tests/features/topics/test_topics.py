"""Listing topics, and the model's suggestions."""

import asyncio
import json
import re

import pytest

from minutebook.bot.persona.prompt import line_tokens
from minutebook.bot.ports.model import Completion, Failure, ModelFailed
from tests.kit.decisions import decide, reword


def asked_about(request):
    return re.findall(r"^(D\d+): ", request.lines[-1].text, re.MULTILINE)


def answer(*pairs):
    return json.dumps({"topics": [{"id": name, "topic": topic} for name, topic in pairs]})


def all_under(topic):
    return lambda request: answer(*((name, topic) for name in asked_about(request)))


async def suggested(chat):
    await chat.carol.says("@Alex topics suggest")
    begun, result = chat.replies()
    assert "A draft will follow" in begun
    return result


def drafted(chat):
    (draft,) = chat.read(lambda tx: tx.drafts.where())
    return {change.item.id: change.item.record.topic for change in draft.changes}


async def test_topics_are_listed_with_counts(chat):
    await decide(chat, "Hire slowly.", topic="*people*")
    await decide(chat, "We use Postgres.", topic="Infra")
    await decide(chat, "We use Nginx.", topic="infra")
    await decide(chat, "Tabs.")
    await chat.bob.says("@Alex topics")
    text = chat.reply().reply.text
    assert "- Infra (2)\n- \\*people\\* (1)" in text
    assert "1 decision has no topic" in text
    assert not chat.model.requests


async def test_a_large_pack_without_topics_points_to_them(chat):
    await decide(chat, *(f"Rule {n} is that we do this thing in the usual way, every time." for n in range(90)))
    await chat.bob.types("/pack")
    assert "topics suggest" in chat.private(chat.bob)


async def test_suggestions_are_a_draft_and_then_one_proposal(chat):
    await decide(chat, "We use Postgres.", topic="Infra")
    await decide(chat, "We use Nginx.", "Hire slowly.", why="It suits us.")
    chat.model.will(answer(("D2", "infra"), ("D3", "hiring")))
    draft = await suggested(chat)
    assert "- Infra" in chat.model.prompt
    assert asked_about(chat.model.requests[0]) == ["D2", "D3"]
    assert "Hire slowly." in draft
    assert not chat.read(lambda tx: tx.proposals.where(state="waiting"))

    await chat.carol.clicks(draft, "Submit")
    card = chat.card()
    await chat.carol.says("@Alex topics suggest")
    assert "No decision needs a topic" in chat.private(chat.carol)
    assert chat.pack.revision == 2
    await chat.bob.reacts(card)
    assert "The pack is now r3" in chat.reply()
    assert [each.record.topic for each in chat.pack.items] == ["Infra", "Infra", "hiring"]
    assert chat.pack.items[2].record.why == "It suits us."


async def test_a_slash_command_gets_a_private_draft(chat):
    await decide(chat, "Tabs.")
    chat.model.default = all_under("style")
    await chat.carol.types("/minutebook topics suggest")
    _, draft = chat.replies()
    assert draft.to == "carol"
    await chat.bob.types(f"/minutebook {draft.reply.buttons[0].command}")
    assert "no such draft" in chat.private(chat.bob)


@pytest.mark.parametrize(
    "text", ["We keep a long rule about servers. " * 20, "服务器的规则很长。" * 40], ids=["en", "zh"]
)
async def test_batches_keep_to_the_budget_and_share_their_topics(chat, text):
    await chat.restart(prompt_tokens=1000)
    await decide(chat, *(f"{n} {text}" for n in range(30)))
    chat.model.will(all_under("Servers"))
    chat.model.default = all_under("servers")
    draft = await suggested(chat)
    assert "topics for 30 decisions" in draft
    assert len(chat.model.requests) > 1
    assert max(sum(map(line_tokens, request.lines)) for request in chat.model.requests) <= 1000
    assert [name for each in chat.model.requests for name in asked_about(each)] == [f"D{n}" for n in range(1, 31)]
    assert "- Servers" in chat.model.prompt
    assert set(drafted(chat).values()) == {"Servers"}
    await chat.carol.clicks(draft, "Submit")
    assert "Topics for 30 decisions, and no other change to them:\nServers (30)" in chat.card()


async def test_only_usable_suggestions_are_kept(chat):
    await decide(chat, "Kept.", topic="infra")
    await decide(chat, *(f"Rule {n}." for n in range(7)))
    entries = [("D1", "other"), ("D99", "x"), ("D2", "x" * 41), ("D3", ""), ("D4", "None"), ("D5", 5), (["D6"], "x")]
    chat.model.will(answer(*entries, ("D7", "on\ncall"), ("D7", "again"), ("D8", "部署")))
    assert "5 decisions got no topic" in await suggested(chat)
    assert drafted(chat) == {"D7": "on call", "D8": "部署"}


@pytest.mark.parametrize("bad", ["Sure!", '{"topics": "infra"}', '{"topics": [7]}', Completion(answer(), cut=True)])
async def test_an_unusable_answer_is_a_failure(chat, bad):
    await decide(chat, "Tabs.")
    chat.model.will(bad)
    reply = await suggested(chat)
    assert "couldn't get an answer" in reply
    assert "propose change D1 topic:" in reply


@pytest.mark.parametrize(("failure", "found"), [(Failure.BUDGET, ["D1"]), (Failure.REFUSED, ["D1", "D3"])])
async def test_a_failure_midway_keeps_what_was_found(chat, failure, found):
    await chat.restart(answer_tokens=30)
    await decide(chat, "One.", "Two.", "Three.")
    chat.model.will(all_under("counting"), ModelFailed(failure, "No."), all_under("counting"))
    assert "got no topic" in await suggested(chat)
    assert list(drafted(chat)) == found


async def test_a_topic_that_someone_sets_meanwhile_stands(chat):
    await decide(chat, "One.", "Two.")
    held = chat.model.hold(answer(("D1", "numbers"), ("D2", "numbers")))
    settle = chat.app.settle
    chat.app.settle = lambda ignoring=(): settle(("topics/",))
    await chat.carol.says("@Alex topics suggest")
    await asyncio.wait_for(held.asked.wait(), 10)
    await reword(chat, 1, topic="mine")
    await chat.bob.says("@Alex topics suggest")
    assert "already working" in chat.private(chat.bob)
    held.release.set()
    await settle()
    assert "topics for 1 decision" in chat.reply()
    assert drafted(chat) == {"D2": "numbers"}


async def test_with_no_model_it_says_what_to_type(chat):
    chat.model = None
    await chat.restart()
    await decide(chat, "Tabs.")
    await chat.carol.says("@Alex topics suggest")
    assert "propose change D1 topic: NAME" in chat.reply()
