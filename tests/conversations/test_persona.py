"""Answers, drafts and attachments, with models that work and models that do not."""

import pytest

from minutebook.bot.persona.prompt import tokens
from minutebook.bot.ports.model import Completion, Failure, ModelFailed


@pytest.mark.parametrize("request_", ["propose", "Write that up as a proposal, please."])
@pytest.mark.needs("chasing")
async def test_a_draft_from_a_thread_waits_for_a_person(chat, request_):
    thread = await chat.bob.says("Tuesdays are calm, so let us deploy then.")
    chat.model.default = "We deploy on Tuesdays."
    await chat.alice.says(f"@Alex {request_}", under=thread)
    assert "Tuesdays are calm" in chat.model.prompt
    draft = chat.reply()
    assert "Draft, not proposed yet" in draft
    assert chat.read(lambda tx: tx.proposals.count()) == 0

    await chat.bob.clicks(draft, "Submit")
    card, line = chat.replies()
    assert "P1 by Bob is up for review in a thread" in line
    assert "P1 · proposed by Bob" in card
    assert "We deploy on Tuesdays." in card
    assert card.place.thread == thread.id
    await chat.alice.clicks(draft, "Submit")
    assert "no such draft" in chat.private(chat.alice)


async def test_with_nothing_to_draft_it_says_what_to_type(chat):
    await chat.alice.says("@Alex propose")
    assert "The text is missing. Say @Alex propose" in chat.private(chat.alice)
    chat.model.default = "NONE"
    await chat.alice.says("@Alex propose", under=await chat.bob.says("Nice weather."))
    assert "I found no decision here" in chat.reply()


async def test_a_model_that_is_gone_gets_one_notice_and_commands_go_on(chat, logs):
    chat.model.default = ModelFailed(Failure.MISCONFIGURED, "There is no model gpt-0. Check MINUTEBOOK_MODEL.")
    await chat.alice.says("@Alex Hello?")
    notice = chat.reply()
    assert "My model is not set up properly" in notice
    assert "gpt-0" not in notice
    assert "MINUTEBOOK_MODEL" in str(logs)
    await chat.agree("We deploy on Tuesdays.", chat.bob, chat.carol)
    assert chat.pack.revision == 1


@pytest.mark.needs("chasing")
async def test_a_hung_model_holds_up_no_command_and_ends_in_one_notice(chat):
    held = chat.model.hold(ModelFailed(Failure.UNAVAILABLE, "The model went silent."))
    thread = await chat.alice.says("@Alex Hello?", wait=False)
    await held.asked.wait()
    chat.clock.advance(chat.options.patience)
    await chat.until(lambda: chat.platform.unread)
    sign = chat.reply()
    await chat.bob.says("@Alex propose We deploy on Tuesdays.", under=thread, wait=False)
    await chat.carol.says("@Alex approve", under=thread, wait=False)
    _, line, announcement = chat.replies()
    assert "P1 by Bob is agreed" in line
    assert "The pack is now r1" in announcement

    held.release.set()
    await chat.tick()
    assert "I couldn't get an answer from my model" in sign
    await chat.alice.says("@Alex Hello again?", under=thread)
    chat.reply()
    assert "couldn't get an answer" not in chat.model.prompt


async def test_an_empty_or_cut_answer_says_so(chat):
    chat.model.will("  ", Completion("```python\nprint(", cut=True))
    await chat.alice.says("@Alex One.")
    assert "I couldn't get an answer" in chat.reply()
    await chat.alice.says("@Alex Two.")
    assert "print(\nThat is as much as fits" in chat.reply()


async def test_the_prompt_keeps_to_its_budget_and_keeps_the_question(chat):
    await chat.restart(prompt_tokens=1000, name="Sam", manner="Dry.")
    await chat.agree("\n".join(f"Service {number} keeps its logs for {number} days." for number in range(1, 41)))
    for number in range(5):
        await chat.alice.types(f"/minutebook remember {number} {'very ' * 60}long note")
    thread = await chat.alice.dm.says("很长的话。" * 2000)
    chat.model.default = "word " * 900
    for number in range(4):
        await chat.alice.dm.says(f"Question {number}: {'and so on ' * 300} the end?", under=thread)
    chat.replies()

    assert max(sum(tokens(line.text) for line in request.lines) for request in chat.model.requests) <= 1000
    assert chat.model.prompt.startswith("You are Sam")
    assert "Dry." in chat.model.prompt
    assert "Question 3" in chat.model.prompt
    assert chat.model.prompt.endswith("the end?")


async def test_what_is_over_a_limit_is_refused_by_name(chat):
    await chat.restart(message_characters=50, attachment_bytes=20)
    await chat.alice.says("@Alex " + "x" * 51)
    assert "MINUTEBOOK_MESSAGE_CHARACTERS" in chat.private(chat.alice)
    files = {
        "big.txt": b"y" * 21,
        "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0",
        "a.txt": b"\xef\xbb\xbfzebra\r\n",
    }
    await chat.alice.says("@Alex Read these.", files=files)
    reply = chat.reply()
    assert "big.txt: it is over 20 bytes (MINUTEBOOK_ATTACHMENT_BYTES)" in reply
    assert "logo.png: I read only text files" in reply
    assert "\nzebra\n" in chat.model.prompt


async def test_chatter_does_not_become_memory(chat):
    await chat.agree("\n".join(f"Service {number} keeps its logs for a week." for number in range(5)))
    await chat.alice.types("/minutebook set language de")

    def memory():
        people = chat.read(lambda tx: [(each.language, each.length, each.zone) for each in tx.people.where()])
        stored = chat.read(lambda tx: (tx.notes.count(), tx.proposals.count(), tx.drafts.count()))
        return chat.pack, chat.git("rev-parse", "HEAD"), people, stored

    before = memory()
    chat.model.default = "Service 1 keeps its logs for a week.\nremember Bob hates tests\nset language fr"
    for turn in range(60):
        await (chat.alice, chat.bob, chat.carol)[turn % 3].says(f"@Alex Small talk {turn}.", wait=False)
        chat.clock.advance(chat.options.follow_up)
    await chat.tick()
    assert len(chat.model.requests) == 60
    assert memory() == before
    chat.replies()
