"""What the bot says lands once, where it was sent, and notifies only whom it names."""

import re
from dataclasses import replace

import pytest

from minutebook.bot.ports.platform import Gone, Place, Unavailable
from minutebook.bot.reply import Button, Reply

LONG = "\n\n".join(f"Paragraph {n}. " + "All is well & good. " * 40 for n in range(90))


async def test_a_reply_lands_in_the_asking_thread(rig, room, thread):
    message = await rig.platform.post(thread, Reply("On Tuesdays"), "answer")
    [shown] = await rig.posts(thread)
    assert shown.id == message
    assert "On Tuesdays" in shown.text
    assert await rig.posts(room) == []


async def test_a_post_can_stand_in_a_channel_or_a_direct_message(rig, room):
    for number, place in enumerate((room, Place(await rig.direct()))):
        message = await rig.platform.post(place, Reply("Good morning"), f"digest:{number}")
        assert [shown.id for shown in await rig.posts(place)] == [message]


async def test_a_post_is_found_by_its_key_even_after_an_edit(rig, room, thread):
    for number, place in enumerate((room, thread)):
        since, key = rig.now(), f"{number}.a:b_c-".ljust(64, "x")
        message = await rig.platform.post(place, Reply("Same"), key)
        await rig.platform.post(place, Reply("Same"), f"other:{number}")
        assert await rig.platform.find(place, key, since) == message
        await rig.platform.edit(place, message, Reply("Changed"))
        assert await rig.platform.find(place, key, since) == message
        assert await rig.platform.find(place, "never-sent", since) is None


async def test_nothing_is_found_under_a_question_with_no_answer(rig, thread):
    assert await rig.platform.find(thread, "answer", rig.now()) is None


async def test_an_edit_replaces_text_and_buttons(rig, thread):
    card = Reply("Waiting", (Button("Approve", "approve P1"),), card=True)
    message = await rig.platform.post(thread, card, "card")
    if rig.platform.capabilities.buttons:
        assert (await rig.posts(thread))[0].buttons == ("Approve",)
    await rig.platform.edit(thread, message, Reply("Approved"))
    [shown] = await rig.posts(thread)
    assert ("Approved" in shown.text, "Waiting" in shown.text, shown.buttons) == (True, False, ())


async def test_a_post_can_be_deleted_twice(rig, thread):
    message = await rig.platform.post(thread, Reply("Thinking"), "answer")
    await rig.platform.delete(thread, message)
    await rig.platform.delete(thread, message)
    assert await rig.posts(thread) == []


async def test_editing_a_deleted_post_says_it_is_gone(rig, thread, needs):
    needs("deletions")
    message = await rig.platform.post(thread, Reply("P1"), "card")
    await rig.delete(thread, message)
    with pytest.raises(Gone):
        await rig.platform.edit(thread, message, Reply("P1 is approved"))


async def test_a_long_code_block_arrives_whole(rig, thread, needs):
    needs("size limit")
    lines = [f"{'    ' * (n % 3)}value_{n} = compute({n}, '{'x' * 200}')" for n in range(300)]
    code = "\n".join(lines)
    parts = rig.platform.parts(Reply(f"Here it is\n\n```python\n{code}\n```\n\nThat is all"))
    assert len(parts) > 1
    for number, part in enumerate(parts):
        await rig.platform.post(thread, part, f"answer:{number}")
    texts = [shown.text for shown in await rig.posts(thread)]
    assert all(text.count("```") % 2 == 0 for text in texts)
    assert re.findall(r" *value_.*\)", "\n".join(texts)) == lines
    assert "Here it is" in texts[0]
    assert "That is all" in texts[-1]


@pytest.mark.parametrize("card", [False, True])
async def test_every_part_fits_an_edit_and_the_last_has_the_buttons(rig, thread, card):
    buttons = (Button("Approve", "approve P1"),)
    parts = rig.platform.parts(Reply(LONG, buttons, card=card))
    assert [part.buttons for part in parts] == [()] * (len(parts) - 1) + [buttons]
    assert re.findall(r"\d+", "".join(part.text for part in parts)) == [str(n) for n in range(90)]
    message = await rig.platform.post(thread, Reply("Thinking"), "answer")
    await rig.platform.edit(thread, message, parts[0])
    assert "Paragraph 0" in (await rig.posts(thread))[0].text


@pytest.mark.parametrize("card", [False, True])
async def test_no_text_notifies_anyone(rig, thread, card):
    text = (
        "@everyone @here @channel @room <!channel> <!here> <!subteam^S1> <@&1> `<!everyone>` "
        f"&lt;!channel&gt; [all](!channel) {rig.mention(rig.bob)} [@Bob](mention:{rig.bob})"
    )
    reply = Reply(text, card=card)
    message = await rig.platform.post(thread, reply, "answer")
    [posted] = await rig.posts(thread)
    await rig.platform.edit(thread, message, replace(reply, text=f"{text} again"))
    await rig.platform.whisper(thread, rig.alice, reply)
    for shown in (posted, *await rig.posts(thread), *await rig.whispers(rig.alice)):
        assert shown.notified == frozenset()
        assert all(word in shown.text for word in ("everyone", "here", "channel", "room"))


async def test_a_listed_mention_notifies_that_person_alone(rig, thread):
    text = f"[@Bob](mention:{rig.bob}) and [@Alice](mention:{rig.alice})"
    await rig.platform.post(thread, Reply(text, mentions=(rig.bob,)), "answer")
    assert (await rig.posts(thread))[0].notified == {rig.bob}


async def test_a_whisper_of_any_length_reaches_one_person(rig, room, thread):
    await rig.platform.whisper(thread, rig.alice, Reply(LONG[:9000]))
    heard = "".join(shown.text for shown in await rig.whispers(rig.alice))
    assert re.findall(r"Paragraph \d+", heard) == re.findall(r"Paragraph \d+", LONG[:9000])
    assert await rig.whispers(rig.bob) == await rig.posts(thread) == await rig.posts(room) == []


async def test_a_rate_limit_is_waited_out_or_reported_as_harmless(rig, room, needs):
    needs("faults")
    rig.fail_next_post("rate limit")
    try:
        await rig.platform.post(room, Reply("Hello"), "hello")
    except Unavailable as error:
        outcome = (error.unsure, error.retry_seconds > 0, len(await rig.posts(room)))
    else:
        outcome = (False, True, len(await rig.posts(room)) - 1)
    assert outcome == (False, True, 0)


@pytest.mark.parametrize("how", ["server error", "answer lost"])
async def test_a_failed_post_ends_as_exactly_one(rig, room, needs, how):
    needs("faults")
    since = rig.now()
    rig.fail_next_post(how)
    try:
        message = await rig.platform.post(room, Reply("Hello"), "hello")
    except Unavailable as error:
        found = await rig.platform.find(room, "hello", since) if error.unsure else None
        message = found or await rig.platform.post(room, Reply("Hello"), "hello")
    assert [shown.id for shown in await rig.posts(room)] == [message]


async def test_each_message_has_its_own_permalink(rig, thread, needs):
    needs("permalinks")
    answer = await rig.platform.post(thread, Reply("On Tuesdays"), "answer")
    links = {
        rig.platform.permalink(thread, answer),
        rig.platform.permalink(Place(rig.channel), thread.thread),
    }
    assert [link.startswith("http") for link in links] == [True, True]


async def test_an_idle_adapter_has_room_to_stream(rig, thread, needs):
    needs("streaming")
    assert rig.platform.can_stream(thread)
