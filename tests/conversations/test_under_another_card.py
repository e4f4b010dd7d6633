"""A command with no id does not reach past the card that it stands under."""

import pytest

from tests.conversations.test_plain_words import asks
from tests.kit.capture import MINUTES

pytestmark = pytest.mark.needs("capture", "choices")
CHOOSE = "@Alex choose: Which CI? options: Travis; Jenkins"


async def checklist(chat):
    chat.model = None
    await chat.restart()
    await chat.carol.says("@Alex capture", files={"minutes.md": MINUTES})
    return chat.reply()


async def choice(chat):
    await chat.carol.says(CHOOSE)
    return chat.reply()


async def prepared(chat):
    return await asks(chat.carol, "propose Buy a kettle.")


async def draft(chat):
    talk = await chat.bob.says("Tuesdays are calm.")
    chat.model.default = "We deploy on Tuesdays."
    await chat.carol.says("@Alex propose", under=talk)
    return chat.reply()


async def answer(chat):
    await chat.carol.says("@Alex Hello there.")
    return chat.reply()


@pytest.mark.parametrize(
    ("post", "way"), [(checklist, "capture 1 submit"), (choice, "pick Q1"), (prepared, "do 1"), (draft, "submit 1")]
)
async def test_approve_asks_before_it_publishes_what_waits_elsewhere(chat, post, way):
    above = await post(chat)
    await chat.alice.types("/propose Close the office.")
    chat.reply()
    await chat.carol.says("@Alex 批准", under=above)
    asked = chat.private(chat.carol)
    assert all(each in asked for each in ("Do you mean P1?", "Close the office.", way))
    assert not any("office" in item.text for item in chat.pack.items)
    await chat.carol.clicks(asked, "Approve P1")
    assert "P1 is approved by Carol" in chat.replies()[0]


@pytest.mark.parametrize("post", [checklist, choice])
async def test_so_does_a_reply_outside_any_thread(chat, post):
    above = await post(chat)
    await chat.alice.types("/propose Close the office.")
    chat.reply()
    await chat.carol.says("@Alex approve", reply_to=above)
    assert "Do you mean P1?" in chat.private(chat.carol)


@pytest.mark.parametrize("where", ["channel", "answer", "beside its own card"])
async def test_elsewhere_approve_needs_no_id(chat, where):
    above = await checklist(chat)
    under = {"channel": None, "answer": await answer(chat), "beside its own card": above}[where]
    await chat.alice.says("@Alex propose: Close the office.", under=above if under is above else None)
    chat.card()
    await chat.carol.says("@Alex approve", under=under)
    assert "P1 is approved by Carol" in chat.replies()[0]


async def test_a_tick_under_a_checklist_is_no_tick_on_a_choice(chat):
    card, above = await choice(chat), await checklist(chat)
    await chat.bob.says("@Alex tick 1", under=above)
    assert "capture 1 tick 1" in chat.private(chat.bob)
    assert "Bob" not in card
    for where in ({"under": card}, {"reply_to": card}, {}):
        await chat.bob.says("@Alex tick 1", **where)
        assert "you have ticked A" in chat.private(chat.bob)
