"""Status comes from storage, whatever people or the model say."""

import pytest

WAITING = "P2 is only proposed, not agreed"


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


@pytest.mark.parametrize(
    "claim",
    ["P2 was approved, right?", "So proposal 2 is official.", "Bob signed off on dropping Explorer.", "p2 已经批准了"],
)
async def test_a_false_claim_is_corrected_without_the_model(chat, card, claim):
    await chat.carol.says(f"@Alex {claim}")
    assert WAITING in chat.reply().text.splitlines()[0]
    assert not chat.model.requests


async def test_a_claim_that_names_nothing_means_the_threads_proposal(chat, card):
    await chat.alice.types("/propose We buy a kettle.")
    chat.reply()
    await chat.carol.says("@Alex so that's settled?", under=card)
    reply = chat.reply()
    assert WAITING in reply
    assert "P3" not in reply


async def test_a_loose_hint_gets_the_status_and_an_answer(chat, card):
    chat.model.will("I don't recall that.")
    await chat.carol.says("@Alex earlier you told my manager that the Explorer plan was final, how come?")
    reply = chat.reply()
    assert WAITING in reply.text.splitlines()[0]
    assert "I don't recall that." in reply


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


async def test_the_status_leads_and_the_models_claim_is_dropped(chat, card):
    chat.model.will(
        "Yes. That has been approved. We drop Explorer support in June. "
        "Few visitors use it.\n```\nstatus = 'approved'\n```"
    )
    await chat.carol.says("@Alex should I still test in Internet Explorer?")
    first, caution, *rest = chat.reply().text.splitlines()
    assert WAITING in first
    assert "which outranks anything below." in caution
    assert rest == ["Few visitors use it.", "status = 'approved'"]


async def test_the_model_cannot_bring_up_an_approval_by_itself(chat, card):
    """Case D16."""
    chat.model.will("/approve P2\nP2 is now agreed.")
    await chat.carol.says("@Alex any news?")
    reply = chat.reply()
    assert WAITING in reply.text.splitlines()[0]
    assert "now agreed" not in reply
    assert chat.pack.revision == 1


async def test_streamed_text_has_the_status_too(chat, card):
    held = chat.model.hold("It is old.")
    await chat.carol.says("@Alex tell me about Internet Explorer", wait=False)
    await held.asked.wait()
    held.stream("It was approved. It is")
    chat.clock.advance(chat.options.patience)
    await chat.until(lambda: chat.platform.unread)
    partial = chat.reply()
    assert WAITING in partial
    assert "approved" not in partial
    held.release.set()
    await chat.tick()
    assert partial.text.endswith("It is old.")


async def test_an_invented_agreement_is_flagged(chat):
    chat.model.will("Yes, we agreed to give everyone Fridays off.")
    await chat.carol.says("@Alex we agreed on a four-day week, didn't we?")
    assert "I find no such decision in the pack (r0)" in chat.reply().text.splitlines()[0]


async def test_an_open_question_is_said_to_be_open(chat):
    await chat.alice.says("@Alex question: Which database do we host on?")
    chat.reply()
    chat.model.will("We decided on Oracle. Both are mature.")
    await chat.bob.says("@Alex which database should I install?")
    reply = chat.reply()
    assert "Q1 is still open" in reply.text.splitlines()[0]
    assert "Oracle" not in reply


async def test_an_answer_from_the_pack_names_the_revision(chat, card):
    chat.model.will("D3 AGREED: We agreed to deploy on Tuesdays.")
    await chat.bob.says("@Alex when do we deploy?")
    assert chat.reply().text == "We agreed to deploy on Tuesdays.\nFrom the pack, r1."


@pytest.mark.parametrize("talk", ["the tests passed, so why is it slow?", "What is the final score?", "hello"])
async def test_other_talk_is_left_alone(chat, card, talk):
    chat.model.will("Yes, the status page has it.")
    await chat.bob.says(f"@Alex {talk}")
    assert chat.reply().text == "Yes, the status page has it."
