"""Each story is told while the bot crashes at every boundary of it. People must see what they would have seen anyway.

To cover a new feature, add a story. With FAULTS=singly, each boundary also gets a telling of its own, which is slow.
"""

import os
from datetime import timedelta

import pytest

from tests.conversations.test_plain_words import prepares
from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes
from tests.kit.platform import LIMIT

STORIES = []
# The others are left to CI.
QUICK = ("a_newcomers_question", "an_approval")
SINGLY = range(1, 100) if os.environ.get("FAULTS") == "singly" else ()


def story(*boundaries, given=None):
    """The boundaries named are some that it must pass, so that it cannot quietly stop reaching them.

    `given` sets the scene before the crashes begin, since each of them costs a restart.
    """

    def add(tell):
        marks = () if SINGLY or tell.__name__ in QUICK else pytest.mark.slow
        STORIES.append(pytest.param(tell, boundaries, given, id=tell.__name__, marks=marks))
        return tell

    return add


@story("Received.write", "Answer.complete", "Answer.write", "Post.post", "Post.write")
async def a_newcomers_question(chat):
    question = await chat.person("Dana").says("@Alex hello")

    answer = chat.reply()
    assert (answer.text, answer.place.thread) == ("Noted.", question.id)


@story("Answer.complete", "Answer.write", "Post.post", "Post.write")
async def a_long_answer(chat):
    paragraphs = ["one " * (LIMIT // 5), "two " * (LIMIT // 5)]
    chat.model.default = "\n\n".join(paragraphs)
    question = await chat.alice.says("@Alex count for me")

    answer = chat.replies()
    assert [part.text for part in answer] == [each.strip() for each in paragraphs]
    assert {part.place.thread for part in answer} == {question.id}


@story("Post.edit")
async def a_slow_answer(chat):
    complete = chat.model.complete

    async def slowly(request, on_text=None):
        while not chat.platform.sent:
            chat.clock.advance(timedelta(seconds=1))
            await chat.app.tick()
        return await complete(request, on_text)

    chat.model.complete = slowly
    await chat.alice.says("@Alex take your time")

    answer = chat.reply()
    assert answer.text == "Noted."
    assert answer.versions[0] == "Thinking…"


@story("SyncRepository._run", "SyncRepository.write", "Post.edit")
async def an_approval(chat):
    await chat.alice.types("/propose We deploy on Tuesdays.")
    card = chat.reply()
    await chat.bob.reacts(card)

    assert "P1 is approved by Bob. The pack is now r1." in chat.reply()
    assert chat.git("rev-parse", "--short=7", "HEAD").strip() in card
    assert chat.git("show", "HEAD:.minutebook/team/PACK.md").count("We deploy on Tuesdays.") == 1


@story("Answer.complete", "Answer.write", "Post.post", "Received.write", "Post.edit")
async def a_request_and_its_press(chat):
    chat.model.default = prepares("propose We deploy on Tuesdays.", "digest off")
    await chat.alice.says("@Alex note that we deploy on Tuesdays, and stop the digest")
    card = chat.reply()
    assert not chat.read(lambda tx: tx.proposals.where())
    await chat.alice.says("yes", under=card)

    proposal, digest = chat.replies()
    assert ("P1 · proposed by Alice" in proposal, "off in this channel" in digest) == (True, True)
    assert "Done, as Alice confirmed" in card
    assert chat.read(lambda tx: (len(tx.proposals.where()), tx.errands.where())) == (1, [])


async def a_waiting_proposal(chat):
    await chat.alice.types("/propose We deploy on Tuesdays.")
    chat.reply()


@story("SendDigest.write", given=a_waiting_proposal)
async def a_digest(chat):
    await chat.wait("1d")

    assert "We deploy on Tuesdays." in chat.reply()


@story("CatchUp.write", "Discover.write")
async def a_catch_up(chat):
    await chat.stop()
    chat.model.default = lambda request: "Second." if "and then" in request.lines[-1].text else "First."
    question = await chat.alice.says("@Alex what comes first?")
    await chat.alice.says("@Alex and then?", under=question)
    await chat.start()

    assert [(sent.text, sent.place.thread) for sent in chat.replies()] == [
        ("First.", question.id),
        ("Second.", question.id),
    ]


@pytest.mark.parametrize("only", [None, *SINGLY])
@pytest.mark.parametrize(("tell", "boundaries", "given"), STORIES)
async def test_no_crash_changes_a_story(chat, monkeypatch, tell, boundaries, given, only):
    if given:
        await given(chat)
    crashes = Crashes(chat, monkeypatch, only)
    await tell(chat)

    assert_sound(chat)
    if only is None:
        assert set(boundaries) <= set(crashes.at)
    elif not crashes.at:
        pytest.skip("the story has fewer boundaries")
