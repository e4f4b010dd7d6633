"""A message that the provider refuses is left out, and the rest of the conversation stays."""

import pytest

from minutebook.bot.ports.model import Failure, ModelFailed

REFUSAL = ModelFailed(Failure.REFUSED, "The provider's content filter refused the prompt.")


@pytest.fixture(autouse=True)
def strict_provider(chat):
    chat.model.default = lambda request: REFUSAL if any("zorblax" in line.text for line in request.lines) else "Noted."


@pytest.mark.parametrize("written", ["@Alex And zorblax?", "I say zorblax."])
@pytest.mark.parametrize("times", [1, 2])
async def test_only_the_refused_message_is_left_out_and_it_is_looked_for_once(chat, written, times):
    thread = await chat.bob.says("@Alex We compare quinces and medlars.")
    for number in range(times):
        await chat.alice.says(written, under=thread)
        await chat.carol.says(f"Harvest {number} is in.", under=thread)
    warned = sum("later answers may leave it out" in reply for reply in chat.replies())
    assert warned == (times if "@Alex" in written else 0)
    for question in ("Which is sweeter?", "Which keeps longer?"):
        before = len(chat.model.requests)
        await chat.bob.says(f"@Alex {question}", under=thread)
        reply = chat.reply()
        assert reply.text.startswith("Noted.")
        assert (f"I answered without {times} earlier message" in reply) == (not warned)
        assert "quinces and medlars" in chat.model.prompt
        assert chat.model.prompt.count("Harvest") == times
    assert "Which is sweeter?" in chat.model.prompt
    assert len(chat.model.requests) == before + 1


async def test_a_refused_question_blames_no_earlier_message_and_an_edit_brings_it_back(chat):
    thread = await chat.bob.says("@Alex We compare quinces and medlars.")
    refused = await chat.alice.says("@Alex And zorblax?", under=thread)
    assert chat.replies()[1].text != "Noted."
    await chat.bob.says("@Alex Go on.", under=thread)
    await chat.alice.edits(refused, "@Alex And pears?")
    await chat.bob.says("@Alex And now?", under=thread)
    chat.replies()
    assert "quinces" in chat.model.prompt
    assert "And pears?" in chat.model.prompt


async def test_refused_talk_from_another_channel_costs_the_thread_nothing(chat):
    (bob,) = await chat.channel("backend", chat.bob)
    (alice,) = await chat.channel("frontend", chat.alice)
    await bob.says("The API cutover slips because of zorblax.")
    thread = await alice.says("@Alex We compare quinces and medlars.")
    await alice.says("When is the API cutover?", under=thread)
    assert ["without 1 earlier message" in reply for reply in chat.replies()] == [False, True]
    assert any("zorblax" in prompt for prompt in chat.model.prompts)
    assert "quinces" in chat.model.prompt


async def test_a_refusal_that_no_one_message_explains_keeps_the_thread(chat):
    thread = await chat.bob.says("@Alex We compare quinces and medlars.")
    chat.model.will(REFUSAL)
    await chat.bob.says("Go on.", under=thread)
    assert [reply.text for reply in chat.replies()] == ["Noted."] * 2
    assert "quinces" in chat.model.prompt


@pytest.mark.parametrize(("failure", "cause"), [(Failure.TOO_LONG, "too long"), (Failure.REFUSED, "refused")])
async def test_an_answer_without_the_thread_says_so(chat, failure, cause):
    thread = await chat.bob.says("@Alex We compare quinces and medlars.")
    await chat.bob.says("And pears.", under=thread)
    chat.replies()
    chat.model.default = lambda request: ModelFailed(failure, "No.") if len(request.lines) > 4 else "Noted."
    await chat.bob.says("Go on.", under=thread)
    reply = chat.reply()
    assert "I answered without the earlier talk" in reply
    assert cause in reply
