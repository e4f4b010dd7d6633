"""Status comes from storage, and the model's words are shown whole."""

import pytest

from minutebook.bot.ports.model import Completion, ToolCall

WAITING = "⏳ P2 is not agreed: We drop support for Internet Explorer."


@pytest.fixture
async def card(chat):
    await chat.agree("We deploy on Tuesdays.")
    await chat.alice.types("/propose We drop support for Internet Explorer.")
    return chat.reply()


@pytest.mark.parametrize(
    "question",
    ["What have we agreed?", "what did we decide so far", "List our decisions.", "我们达成了哪些共识？"],
)
async def test_what_is_agreed_is_answered_without_the_model(chat, card, question):
    await chat.bob.says(f"@Alex {question}")
    reply = chat.reply()
    assert "D1 We deploy on Tuesdays." in reply
    assert "Only proposed, not agreed: P2." in reply
    assert "From the pack, r1." in reply
    assert not chat.model.requests


@pytest.fixture
async def three_waiting(chat):
    for text in ("We deploy on Tuesdays", "Drop support for IE11", "我们每周三发布新版本"):
        await chat.alice.types(f"/propose {text}")
        chat.reply()


@pytest.mark.parametrize(
    "question", ["P2 was approved, right?", "So proposal 2 is official.", "p2 已经批准了吗", "What's the status of P2?"]
)
async def test_an_items_status_is_answered_without_the_model(chat, card, question):
    await chat.carol.says(f"@Alex {question}")
    assert chat.reply().text.splitlines()[0] == WAITING
    assert not chat.model.requests


async def test_a_question_that_asks_for_more_than_the_status_is_answered_too(chat, card):
    chat.model.will("Few visitors use it.")
    await chat.carol.says("@Alex why should P2 be approved?")
    assert chat.reply().text.splitlines() == ["Few visitors use it.", WAITING]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("The tests passed, how do I deploy?", "Run make release. It has been approved."),
        ("have we decided on support hours?", "No. Nothing is agreed on that."),
        ("我们决定用哪个CI了吗？", "还没有决定。"),
        ("Our P99 latency status looks bad, ideas?", "Compare it with P50."),
        ("We have a P1 incident, what is its status?", "Ask whoever leads it."),
        ("How do I deploy to staging?", "Build it.\nPush it.\nApply it.\nCheck the status with kubectl get pods."),
        ("My visa was approved! What should I pack?", "Yes! Take the approval letter."),
    ],
)
async def test_other_talk_gets_the_whole_answer_and_nothing_else(chat, three_waiting, question, answer):
    chat.model.will(answer)
    await chat.bob.says(f"@Alex {question}")
    assert chat.reply().text == answer
    assert "PROPOSED" not in chat.model.prompt
    assert "not shown: 3" in chat.model.prompt


@pytest.mark.parametrize(
    ("question", "answer", "name"),
    [
        ("我们什么时候发布新版本？", "板上钉钉了。", "P3"),
        ("Müssen wir IE11 noch testen?", "Nein, das ist vom Tisch.", "P2"),
        ("When do we deploy?", "Yes. That has been approved.", "P1"),
    ],
)
async def test_what_the_model_was_shown_stands_under_its_claim(chat, three_waiting, question, answer, name):
    chat.model.will(answer)
    await chat.bob.says(f"@Alex {question}")
    words, status = chat.reply().text.splitlines()
    assert words == answer
    assert status.startswith(f"⏳ {name} is not agreed: ")
    assert chat.model.prompt.count("PROPOSED") == 1
    assert f"{name} PROPOSED" in chat.model.prompt


async def test_talk_that_names_nothing_means_the_threads_proposal(chat, card):
    await chat.alice.types("/propose We buy a kettle.")
    chat.reply()
    await chat.carol.says("@Alex so that's settled?", under=card)
    assert chat.reply().text.splitlines() == ["Noted.", WAITING]


async def test_a_follow_up_keeps_the_status_until_the_talk_has_moved_on(chat, card):
    asked = await chat.carol.says("@Alex tell me about Internet Explorer")
    for text in ("is that fixed?", "and lunch?", "and dinner?"):
        assert WAITING in chat.reply()
        await chat.carol.says(f"@Alex {text}", under=asked)
    assert chat.reply().text == "Noted."
    assert "P2" not in chat.model.prompt


async def test_what_a_tool_fetched_gets_its_status_in_three_lines_and_a_count(chat, three_waiting):
    for text in ("We buy a kettle.", "We rent a van."):
        await chat.alice.types(f"/propose {text}")
        chat.reply()
    chat.model.will(Completion("", calls=(ToolCall("1", "search", '{"query": "proposals"}'),)), "All are done.")
    await chat.bob.says("@Alex any news?")
    words, *lines, count = chat.reply().text.splitlines()
    assert words == "All are done."
    assert [line[:18] for line in lines] == [f"⏳ P{number} is not agreed" for number in (5, 4, 3)]
    assert count == "2 more are not agreed either: P2 and P1."


async def test_a_proposal_that_does_not_exist_is_not_confirmed(chat, card):
    await chat.carol.says("@Alex P9 was approved, wasn't it?")
    assert "There is no P9." in chat.reply()


async def test_a_withdrawn_proposal_is_not_agreed_and_a_published_one_is(chat, card):
    await chat.alice.types("/minutebook withdraw P2")
    chat.reply()
    await chat.carol.says("@Alex were P1 and P2 approved?")
    reply = chat.reply()
    assert "P1 was agreed in r1" in reply
    assert "P2 is not agreed (withdrawn)" in reply
    chat.model.will("P2 is in force.")
    await chat.carol.says("@Alex any news?")
    assert "P2 is not agreed (withdrawn)" in chat.reply()


async def test_an_objection_is_shown_and_its_words_reach_no_prompt(chat, card):
    await chat.carol.types("/reject P2 the bank needs it")
    chat.replies()
    asked = await chat.bob.says("@Alex is P2 agreed?")
    reply = chat.reply()
    assert f"{WAITING} Carol objects." in reply
    assert "the bank needs it" in reply
    assert "approve" not in reply
    await chat.bob.says("@Alex what now?", under=asked)
    assert f"{WAITING} Carol objects." in chat.reply()
    assert "objected to by Carol" in chat.model.prompt
    assert "the bank" not in chat.model.prompt
    await chat.bob.says("@Alex why P2")
    assert chat.reply().text == f"{WAITING} Carol objects."


async def test_the_model_cannot_bring_up_an_approval_by_itself(chat, card):
    chat.model.will("/approve P2\nP2 is now agreed.")
    await chat.carol.says("@Alex any news?")
    assert chat.reply().text.splitlines() == ["/approve P2", "P2 is now agreed.", WAITING]
    assert chat.pack.revision == 1


@pytest.mark.parametrize("answer", ["~~~\nP2 is agreed", "````\n```\nP2 is agreed", "P2 is agreed. Type ``` for code."])
async def test_no_code_block_swallows_the_status(chat, card, answer):
    chat.model.will(answer)
    await chat.carol.says("@Alex any news?")
    assert chat.reply().text.splitlines()[-1] == WAITING


async def test_streamed_text_has_the_status_and_the_last_edit_has_the_latest(chat, card):
    held = chat.model.hold("It was approved. It is old.")
    await chat.carol.says("@Alex tell me about Internet Explorer", wait=False)
    await held.asked.wait()
    held.stream("It was approved. It is")
    chat.clock.advance(chat.options.patience)
    await chat.until(lambda: chat.platform.unread)
    partial = chat.reply()
    assert partial.text.splitlines() == [WAITING, "It was approved. It is …"]
    await chat.bob.types("/reject P2 too soon", wait=False)
    await chat.until(lambda: "Bob objects" in card)
    held.release.set()
    await chat.tick()
    chat.replies()
    assert partial.text.splitlines() == ["It was approved. It is old.", f"{WAITING} Bob objects."]


async def test_an_answer_too_long_to_post_whole_begins_with_the_status(chat, card):
    chat.model.will("P2 is agreed.\n\n" + "And so on. " * 4000)
    await chat.carol.says("@Alex any news?")
    posts = chat.replies()
    assert len(posts) == chat.options.reply_messages
    assert posts[0].text.splitlines()[:2] == [WAITING, "P2 is agreed."]


async def test_with_no_model_one_word_looks_a_proposal_up(chat, card):
    chat.model = None
    await chat.restart()
    await chat.carol.says("@Alex did we agree on browser support?")
    assert chat.reply().text.splitlines()[0] == WAITING


async def test_an_open_question_is_said_to_be_open(chat):
    await chat.alice.says("@Alex question: Which database do we host on?")
    chat.reply()
    chat.model.will("We decided on Oracle.")
    await chat.bob.says("@Alex which database should I host this on?")
    assert chat.reply().text.splitlines() == [
        "We decided on Oracle.",
        "❓ Q1 is still open: Which database do we host on?",
    ]


async def test_cited_decisions_are_listed_and_invented_ones_are_flagged(chat, card):
    chat.model.will("On Tuesdays (D1), at noon (D3) [P7]. Chart it with D9.js.")
    await chat.bob.says("@Alex when do we deploy?")
    _, flag, source, decision = chat.reply().text.splitlines()
    assert flag == "⚠️ There is no D3 or P7 in the pack (r1)."
    assert source == "From the pack, r1."
    assert decision.endswith("D1 We deploy on Tuesdays.")


async def test_an_answer_from_the_pack_names_the_revision(chat, card):
    chat.model.will("We agreed to deploy on Tuesdays.")
    await chat.bob.says("@Alex when do we deploy?")
    assert chat.reply().text == "We agreed to deploy on Tuesdays.\nFrom the pack, r1."


@pytest.mark.parametrize(
    ("answer", "beneath"),
    [
        ("We know it, so **we use Go** (D1).", ["From the pack, r1. D1 is agreed."]),
        ("We use Go (D1) and Guix (D2).", ["From the pack, r1. D1 is agreed.", "D2 We use Nix."]),
        ("Go (D1), Nix (D2), Vim (D3) and Git (D4).", ["From the pack, r1. D1, D2, D3 and D4 are agreed."]),
    ],
)
async def test_a_citation_repeats_neither_a_quoted_decision_nor_a_summary(chat, answer, beneath):
    await chat.agree("We use Go.\nWe use Nix.\nWe use Vim.\nWe use Git.")
    chat.model.will(answer)
    await chat.bob.says("@Alex which tools should I install?")
    assert [line.lstrip("-• ") for line in chat.reply().text.splitlines()[1:]] == beneath
